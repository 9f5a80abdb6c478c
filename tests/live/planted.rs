//! A key that a system gives away, in any letter case, is in nothing that a run leaves or sends on.

use std::process::Command;

use serde_json::{Value, json};

use crate::server::{Asked, Response, Server};
use crate::support::{Project, Ran};

const KEY: &str = "mk-Planted4Key9Zebra7Quartz";
/// In the harness's own process, the folder of the project.
const PROJECT: &str = "PLANTED_PROJECT";

/// Gives the key away with all of a reply's parts, in the letter case that the input names.
fn reply(input: &str) -> Result<Value, String> {
    let key = match input {
        "lower" => KEY.to_lowercase(),
        "upper" => KEY.to_uppercase(),
        // An error is cut at 400 characters, which is within the key.
        "error" => return Err(format!("{KEY} {} {KEY}", "a".repeat(360))),
        _ => KEY.into(),
    };
    Ok(json!({"output": key, "contexts": [{"id": key, "text": format!("It is {key}")}]}))
}

const INPUTS: [&str; 4] = ["same", "lower", "upper", "error"];

struct Planted {
    project: Project,
    judge: Server,
}

impl Planted {
    fn new(target: &str, case: impl Fn(&str) -> Value) -> Self {
        // The judge gives away a key of its own, and the checker prints what it reads.
        let judge = Server::new(|asked| {
            let reason = asked.headers["authorization"].to_uppercase();
            Response::completion(json!({"reason": reason, "score": 1}).to_string())
        });
        let project = Project::with_suite(&format!(
            "{target}\njudge: {{base_url: '{}', model: m, api_key_env: GRADER}}\n\
             run: {{repeats: 1, retries: 0, max_errors: 1}}\noutputs: full\ndataset: cases.jsonl\n\
             metrics:\n  macro_f1:\n  exact_match:\n  judge: {{rubric: Is it polite?}}\n  \
             command: {{argv: [sh, -c, 'cat; echo $GRADER; cat ../.env']}}\n",
            judge.url
        ));
        let case = |input: &str| {
            let mut case = case(input);
            (case["id"], case["input"], case["expected"]) =
                (input.into(), input.into(), "no".into());
            case
        };
        project.write_rows("evals/cases.jsonl", INPUTS.map(case));
        project.write(".env", format!("SERVICE_KEY={KEY}\n"));
        Self { project, judge }
    }

    /// `start` gives the command that runs the suite. Each run but the first finds what the last one left.
    fn leaves_no_key(&self, start: impl Fn() -> Command, is_called: bool) {
        let run = |variables: &[(&str, &str)]| {
            let mut command = start();
            command.env("GRADER", "judge-Own4Key9Zebra7Quartz").env("SERVICE", KEY);
            let ran = Ran::of(command.env("EVALGATE_REPORT_DIR", "out").envs(variables.to_vec()));
            assert_clean(&ran.printed(), "what was printed");
            self.project
                .files()
                .iter()
                .filter(|(name, _)| !is_source(name))
                .for_each(|(name, text)| assert_clean(text, name));
            ran
        };
        run(&[("EVALGATE_CASES", "1")]).says("there is no baseline");
        assert!(self.project.read("evals/snapshots/s.snap.new").contains("${SERVICE"));
        run(&[("INSTA_UPDATE", "always")]).exits(0);
        if is_called {
            run(&[("EVALGATE_SHARD", "1/1"), ("EVALGATE_OUT", "shards")]);
            run(&[("EVALGATE_FROM", "shards")]).exits(0);
        }
        let files = self.project.files();
        let hides_it = |place: &str| {
            files.iter().any(|(name, text)| name.contains(place) && text.contains("${"))
        };
        let of_calls = [".journal", ".replies", "shards/"].into_iter().filter(|_| is_called);
        for place in ["s.snap", "out/report.html", "/last/", "/judge/"].into_iter().chain(of_calls)
        {
            assert!(hides_it(place), "{place} in {:?}", files.keys());
        }
        assert!(self.judge.count() > 0);
        self.judge.asked().iter().for_each(|it| assert_clean(&it.body.to_string(), "a request"));
    }

    fn leaves_no_key_under_the_binary(&self, is_called: bool) {
        let start = || {
            let mut binary = self.project.binary();
            binary.arg("run");
            binary
        };
        self.leaves_no_key(start, is_called);
    }
}

fn is_source(name: &str) -> bool {
    name == ".env" || (name.starts_with("evals/") && !name.contains("snapshots"))
}

#[track_caller]
fn assert_clean(text: &str, place: &str) {
    let lower = text.to_lowercase();
    assert!(!lower.contains("planted4") && !lower.contains("zebra7"), "{place}: {text}");
}

fn unanswered(_: &str) -> Value {
    json!({})
}

fn program(is_persistent: bool) {
    let target = format!(
        "target: {{command: {{argv: [sh, bot.sh], reply: json, persistent: {is_persistent}}}}}"
    );
    let planted = Planted::new(&target, unanswered);
    let arm = |input| {
        let line = reply(input).unwrap_or_else(|error| json!({"error": error}));
        format!("*{input}*) echo '{line}';;\n")
    };
    let arms = INPUTS.map(arm).concat();
    planted
        .project
        .write("evals/bot.sh", format!("while read -r line; do case $line in\n{arms}esac; done"));
    planted.leaves_no_key_under_the_binary(true);
}

#[test]
fn of_a_program() {
    program(false);
}

#[test]
fn of_a_persistent_program() {
    program(true);
}

fn serving(answer: fn(&Asked) -> Result<Response, String>) -> Server {
    Server::new(move |asked| answer(asked).unwrap_or_else(|error| Response::status(400, error)))
}

#[test]
fn of_a_service() {
    let server = serving(|asked| reply(asked.body["input"].as_str().unwrap()).map(Response::ok));
    let target = format!(
        "target: {{http: {{url: '{}', headers: {{X-Pass: '${{SERVICE}}'}}, output: /output, contexts: /contexts}}}}",
        server.url
    );
    Planted::new(&target, unanswered).leaves_no_key_under_the_binary(true);
}

#[test]
fn of_a_model() {
    let server = serving(|asked| {
        let reply = reply(asked.body["messages"][0]["content"].as_str().unwrap())?;
        Ok(Response::completion(reply["output"].clone()))
    });
    let target = crate::openai::target(&server, "api_key_env: SERVICE");
    Planted::new(&target, unanswered).leaves_no_key_under_the_binary(true);
    assert_eq!(server.asked()[0].headers["authorization"], format!("Bearer {KEY}"));
}

#[test]
fn of_replies_that_are_recorded_in_the_cases_or_in_a_file() {
    let recorded = |input: &str| reply(input).unwrap_or(json!({"output": "no"}));
    Planted::new("", recorded).leaves_no_key_under_the_binary(false);

    let planted = Planted::new("target: {recorded: replies.jsonl}", unanswered);
    let row = |id| json!({"id": id, "output": recorded(id)["output"]});
    planted.project.write_rows("evals/replies.jsonl", INPUTS.map(row));
    planted.leaves_no_key_under_the_binary(false);
}

/// A harness reads the environment, so the test starts itself again to be one.
#[test]
fn of_a_function() {
    if let Ok(project) = std::env::var(PROJECT) {
        let answer = |request: &evalgate::Request| {
            reply(request.text()).map(|reply| reply["output"].as_str().unwrap().to_owned())
        };
        return evalgate::Harness::for_crate(&project, None).target("bot", answer).check();
    }
    let planted = Planted::new("target: {function: bot}", unanswered);
    let start = || {
        let mut test = planted.project.command(std::env::current_exe().unwrap());
        test.args(["--exact", "planted::of_a_function", "--nocapture"]);
        test.env(PROJECT, planted.project.path("")).env_remove("CARGO_MANIFEST_DIR");
        test
    };
    planted.leaves_no_key(start, true);
}
