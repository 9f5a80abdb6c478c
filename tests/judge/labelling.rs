//! `evalgate label` in a pseudo-terminal, which util-linux's `script` provides.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::labels::on_sentences;
use crate::mock::*;
use crate::server::Server;
use crate::support::{Project, Ran};

const LABELS: &str = "evals/data/l.jsonl";
const CLEAR: &str = "\x1b[2J";

/// A terminal of 24 rows and 80 columns.
struct Terminal {
    script: Child,
    shown: BufReader<ChildStdout>,
    /// What was printed since the last key, up to the line that lists the keys.
    screen: String,
}

impl Terminal {
    fn open(project: &Project) -> Self {
        let command = r#"stty rows 24 cols 80; echo $$ > pid; exec "$EVALGATE" label s"#;
        let mut script = project.command("script");
        script.args(["--quiet", "--return", "--command", command, "/dev/null"]);
        script.envs([
            ("EVALGATE", env!("CARGO_BIN_EXE_evalgate")),
            ("NO_COLOR", "1"),
            ("SHELL", "sh"),
        ]);
        let mut script = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let shown = BufReader::new(script.stdout.take().unwrap());
        let mut terminal = Self { script, shown, screen: String::new() };
        terminal.wait();
        terminal
    }

    fn wait(&mut self) {
        self.screen.clear();
        while !self.screen.contains("[q]uit") {
            assert!(self.shown.read_line(&mut self.screen).unwrap() > 0, "{}", self.screen);
        }
    }

    fn press(&mut self, key: &str) -> &mut Self {
        self.script.stdin.as_ref().unwrap().write_all(key.as_bytes()).unwrap();
        self.wait();
        self
    }

    #[track_caller]
    fn shows(&mut self, words: &str) -> &mut Self {
        assert!(self.screen.contains(words), "no `{words}` in:\n{}", self.screen);
        self
    }

    fn output(&self) -> String {
        self.screen.split("output │ ").nth(1).unwrap().lines().next().unwrap().into()
    }

    /// Returns all that follows the last question.
    fn quit(mut self) -> String {
        self.script.stdin.as_ref().unwrap().write_all(b"q").unwrap();
        let mut rest = String::new();
        self.shown.read_to_string(&mut rest).unwrap();
        assert!(self.script.wait().unwrap().success(), "{rest}");
        rest
    }
}

/// The judge passes the even cases, and has been asked.
fn judged(server: &Server, keys: &str, cases: usize) -> Project {
    let row = |n: usize| json!({"input": "q", "output": format!("{} {n}", ["so", "not"][n % 2])});
    let project = suite(server, &format!("{keys}\ncalibration: data/l.jsonl"), (0..cases).map(row));
    project.run().exits(1);
    project
}

fn rows(project: &Project) -> Vec<Value> {
    project.read(LABELS).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
#[ignore = "needs util-linux's script"]
fn a_verdict_is_shown_after_the_answer_and_an_answer_can_be_taken_back() {
    let server = Server::new(literal);
    let project = judged(&server, JUDGE, 6);
    let mut terminal = Terminal::open(&project);
    let first = terminal.shows("0 of 6 answered").shows("Is it right").output();
    assert!(!terminal.screen.contains("as it reads"), "{}", terminal.screen);
    let [agreeing, differing] = if first.starts_with("so") { ["y", "n"] } else { ["n", "y"] };
    terminal.press(differing).shows("1 of 6 answered");
    terminal.press("x").shows("the judge disagrees").shows("of 5: as it reads");
    assert_eq!(terminal.press("u").shows("0 of 6 answered").output(), first);
    terminal.press("u").shows("0 of 6").press(agreeing).press("s").shows("the judge agrees");
    assert!(terminal.quit().contains("Added 2 answers"));
    let rows = rows(&project);
    let word = if agreeing == "y" { "yes" } else { "no" };
    assert_eq!(
        (rows.len(), &rows[0]["output"], &rows[0]["label"]),
        (2, &json!(first), &json!({"judge": word}))
    );
    assert_eq!((&rows[1]["label"]["judge"], server.count()), (&json!("skip"), 6));
}

#[test]
#[ignore = "needs util-linux's script"]
fn a_killed_session_loses_no_answer_and_the_next_goes_on_from_there() {
    let project = judged(&Server::new(literal), JUDGE, 6);
    let mut terminal = Terminal::open(&project);
    let due = terminal.press("y").press("s").press("n").output();
    Ran::of(project.command("sh").args(["-c", "kill -9 $(cat pid)"])).exits(0);
    terminal.script.wait().unwrap();
    assert_eq!(rows(&project).len(), 3);
    project.write(LABELS, project.read(LABELS).trim_end());
    let mut terminal = Terminal::open(&project);
    assert_eq!(terminal.shows("3 of 6 answered").output(), due);
    terminal.press("y").press("y").press("y").shows("That was the last");
    terminal.quit();
    assert_eq!(rows(&project).len(), 6);
    project.evalgate(&["label", "s"]).exits(0).says("Every reply has its labels");
}

#[test]
#[ignore = "needs util-linux's script"]
fn the_ending_says_how_far_the_judge_can_be_trusted() {
    let server = Server::new(on_sentences);
    for (keys, metric) in [(JUDGE, "judge"), ("assert: [not_rubric: Is rude]", "assertions")] {
        let project = judged(&server, keys, 20);
        let mut terminal = Terminal::open(&project);
        for _ in 0..20 {
            let output = terminal.output();
            terminal.press(if output.starts_with("so") || output == "not 1" { "y" } else { "n" });
        }
        // Wilson's intervals for 10 of 11 and 9 of 9. At 11/13 it takes 50 of that kind, and at
        // 10/11 it takes 35: 50 × 20/11 and 35 × 20/9 are 91 and 78 labels in all.
        let ending = terminal.quit();
        for words in [
            "It passes 90.9% (62.2% to 98.3%) of the 11 labelled yes.",
            "It fails 100% (70% to 100%) of the 9 labelled no.",
            "About 71 more labels would settle",
        ] {
            assert!(ending.contains(words), "no `{words}` in {ending}");
        }
        let found = project.run().metric(metric)["agreement"].clone();
        assert_eq!(
            (&found["n"], &found["disagreements"][0]["output"]),
            (&json!(20), &json!("not 1"))
        );
    }
}

#[test]
#[ignore = "needs util-linux's script"]
fn all_that_the_judge_saw_is_in_view_as_text_and_its_cassette_answers_the_labels() {
    let server = Server::new(on_sentences);
    let reply = json!({
        "output": "Shipped.\u{1b}[2J\u{1b}]0;title\u{7}\r\u{202e} 北京",
        "contexts": [{"id": "d", "text": "Orders ship daily. ".repeat(200) + "The end."}],
        "tool_calls": [{"name": "find", "arguments": r#"{"z": 1, "a": 2.50}"#, "result": "on its way"}],
    });
    let project = Project::with_suite(&format!(
        "target: {{command: {{argv: [cat, data/reply.json], reply: json}}}}\nrun: {{repeats: 1}}\nregression: off\n\
         judge: {{base_url: '{}/v1', model: m}}\ncassette: true\ncalibration: data/l.jsonl\n\
         metrics: {{a: {{use: judge, rubric: Right}}, b: {{use: judge, rubric: Right, judge: {{model: n}}}}}}\n\
         assert: [rubric: Is kind]\n\
         cases: [{{id: order, turns: [{{input: Hello}}, {{input: Where is it?, expected: [Shipped]}}]}}]",
        server.url
    ));
    project.write("evals/data/reply.json", reply.to_string());
    project.evalgate(&["run", "--cassette", "record"]).exits(1).says("does not exist yet");
    let mut terminal = Terminal::open(&project);
    let mut screens = String::new();
    for key in ["y", "n", "n", "y"] {
        let screen = terminal.screen.rsplit(CLEAR).next().unwrap().replace("\x1b[H", "");
        assert!(
            screen.lines().count() <= 22 && !screen.contains(['\x1b', '\x07', '\u{202e}']),
            "{screen}"
        );
        terminal
            .shows(r"Shipped.\u{1b}[2J")
            .shows("on its way")
            .shows("more lines, which [m] shows");
        terminal.press("m").shows("end.").press(key);
        screens += &screen;
    }
    for words in
        ["a, b: Does the output pass", "earlier │ user: Hello", "expected │ Shipped", "Is kind"]
    {
        assert!(screens.contains(words), "no `{words}` in {screens}");
    }
    terminal.quit();
    let ran = project.run();
    assert_eq!(ran.suite()["cassette"]["missed"], 0, "{}", ran.printed());
    for metric in ["a", "b", "assertions"] {
        assert_eq!(ran.metric(metric)["agreement"]["n"], 2);
    }
}

#[test]
#[ignore = "needs util-linux's script"]
fn a_suite_with_no_file_to_add_to_is_told_what_to_write() {
    let project = suite(&Server::new(literal), JUDGE, numbered(2));
    let mut script = project.command("script");
    script.args(["--quiet", "--return", "--command", r#""$EVALGATE" label s"#, "/dev/null"]);
    let ran = Ran::of(script.env("EVALGATE", env!("CARGO_BIN_EXE_evalgate")));
    ran.exits(2).says("`calibration: data/labels.jsonl`");
}

#[test]
fn without_a_terminal_it_names_the_export_and_without_a_judge_it_says_so() {
    let project = suite(&Server::new(literal), JUDGE, numbered(2));
    project.evalgate(&["label", "s"]).exits(2).says("evalgate label evals/s.yaml --export");
    let unjudged = project.edit_suite(JUDGE, "metrics: [exact_match]").evalgate(&["label", "s"]);
    unjudged.exits(2).says("no judge for labels to test");
}

#[test]
#[ignore = "needs util-linux's script"]
fn no_verdict_on_a_reply_is_shown_until_its_last_question_is_answered() {
    let keys = format!("{JUDGE}\nassert: [rubric: Is kind]");
    let project = judged(&Server::new(on_sentences), &keys, 2);
    let mut terminal = Terminal::open(&project);
    // An idle key draws the screen again, after the remarks that follow the last one.
    assert!(!terminal.press("y").press("x").screen.contains("the judge"), "{}", terminal.screen);
    terminal.press("y").press("x").shows("assertions: you said yes, and the judge");
    terminal.shows("judge: you said yes, and the judge");
    terminal.quit();
}
