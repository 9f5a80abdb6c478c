//! A miss in each report: the cases, the words, the cost and the command.

use pulldown_cmark::{Event, Parser};
use serde_json::json;

use crate::support::Ran;
use crate::team::{Team, failure, model};

const MARKUP: &str =
    "::error::<script>alert(1)</script> ]]> ``` </details> %0A \u{1b}[31m ##[error]";
/// [`MARKUP`] as a terminal may show it.
const INERT: &str =
    r"::error::<script>alert(1)</script> ]]> ``` </details> %0A \u{1b}[31m ##\[error]";

fn page(days: &str) -> String {
    format!("{}Refunds take {days} days. {}", "We sell hats. ".repeat(9), "Call us. ".repeat(9))
}

/// Two of five cases retrieve a page that has changed.
fn edited() -> Team {
    let team = Team::new(5, "");
    let write = |team: &Team, days| {
        team.write("evals/pages/q1.txt", page(days)).write("evals/pages/q3.txt", page(days));
    };
    write(&team, "14");
    let team = team.recorded();
    write(&team, MARKUP);
    team
}

fn report(team: &Team, format: &str) -> String {
    let mut binary = team.in_mode(team.binary(), "");
    let ran = Ran::of(binary.args(["run", "--format", format]));
    ran.exits(1).never_says("\u{1b}");
    ran.stdout
}

/// The messages of the `error` annotations.
fn annotations(team: &Team) -> Vec<String> {
    let mut binary = team.in_mode(team.binary(), "");
    Ran::of(binary.arg("run").env("EVALGATE_REPORT_DIR", "report")).exits(1);
    let lines = team.read("report/annotations.txt");
    let message = |line: &str| {
        let start = "::error file=evals/s.yaml,line=1,title=s%3A%3Acassette::";
        line.strip_prefix(start).expect(line).replace("%0A", "\n").replace("%25", "%")
    };
    lines.lines().map(message).collect()
}

#[test]
fn every_report_has_the_whole_message_once_and_as_text() {
    let team = edited();
    let json = team.run_in("");
    let message = failure(&json);
    let changed = format!("{{+{INERT}+}}");
    for words in ["2 cases: c1, c3", "[-14-]", &changed, "about 16 calls", "--cassette record"] {
        assert!(message.contains(words), "no `{words}` in:\n{message}");
    }
    let cassette = &json.suite()["cassette"];
    assert_eq!(cassette["missed_cases"], json!(["c1", "c3"]));
    assert_eq!(cassette["calls_to_record"], 16);

    assert_eq!(report(&team, "text").matches(message).count(), 1);
    assert_eq!(annotations(&team), [message]);
    let markdown = report(&team, "markdown");
    let is_message = |event: &Event| matches!(event, Event::Text(it) if it.trim() == message);
    assert_eq!(Parser::new(&markdown).filter(is_message).count(), 1, "{markdown}");
    let junit = report(&team, "junit");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let errors = junit.descendants().filter(|it| it.is_element() && it.text() == Some(message));
    let names = Vec::from_iter(errors.map(|it| it.parent().unwrap().attribute("name")));
    assert_eq!(names, [Some("s::cassette")]);
    let html = report(&team, "html");
    let shown = &html[html.find("<pre>").unwrap()..html.find("</pre>").unwrap() + 6];
    assert_eq!(roxmltree::Document::parse(shown).unwrap().root_element().text(), Some(message));
}

#[test]
fn a_report_that_cuts_a_long_miss_keeps_the_command_and_explain_has_the_rest() {
    let team = Team::new(14, "run: {repeats: 1}");
    let write = |team: &Team, word: &str| {
        for case in 0..14 {
            let rule = |rule| format!("{}{}", page(""), format!("{word}{case}{rule} ").repeat(30));
            team.write(&format!("evals/pages/q{case}.txt"), [0, 1, 2].map(rule).concat());
        }
    };
    write(&team, "old");
    let team = team.recorded();
    write(&team, "new");
    for report in [report(&team, "markdown"), annotations(&team).remove(0)] {
        let last = "about 14 calls: evalgate run evals/s.yaml --cassette record";
        assert!(report.contains(" more lines\n") && report.contains(last), "{report}");
    }
    assert!(failure(&team.run_in("")).contains("To see why: evalgate explain evals/s.yaml"));
    let explained = team.evalgate(&["explain", "evals/s.yaml"]);
    for case in 0..14 {
        explained.exits(0).says(&format!("1 case: c{case}\n")).says(&format!("{{+new{case}0 "));
    }
}

#[test]
fn explain_shows_a_miss_until_a_run_has_passed_it() {
    let team = edited();
    let message = annotations(&team).remove(0);
    team.evalgate(&["explain", "s"]).exits(0).says(&message);
    team.evalgate(&["explain", "s", "c3"]).exits(0).says(&page("[-14-]"));
    // The replies of the last whole run are still there.
    team.evalgate(&["run", "--replay"]).exits(0).says("replayed from the last run");
    team.run_in("record").exits(0);
    team.evalgate(&["explain", "s", "c3"]).exits(0).says("yes q3").never_says("does not have");
    team.evalgate(&["explain", "s", "--from", "report"]).exits(0).says(&message);
}

#[test]
fn cargo_test_shows_a_miss_once_whichever_tests_are_selected() {
    let team = Team::with(json!({"function": "answer"}), 300, "run: {repeats: 1}", model);
    for filter in ["", "regression", "s::run"] {
        let printed = Ran::of(team.harness_in("").arg(filter)).exits(101).printed();
        let hint = "about 300 calls: EVALGATE_CASSETTE=record cargo test";
        assert_eq!(printed.matches(hint).count(), 1, "{printed}");
        assert_eq!(printed.matches("does not have").count(), 1, "{printed}");
    }
}
