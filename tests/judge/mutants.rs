//! A judge is asked about a mutant once, and only if nothing cheaper caught it.

use serde_json::{Value, json};

use crate::mock::{grade, suite, texts};
use crate::server::Server;
use crate::support::{Project, Ran};

const GOOD: &str = "A refund is paid within 14 days, to the card that you used for the order.";

/// Its judge wants the reply to say that the refund `is paid`.
fn judged(keys: &str) -> (Server, Project) {
    let server = Server::new(|asked| grade(texts(asked, "output")[0].contains("is paid").into()));
    let project =
        suite(&server, keys, [json!({"input": "How long do refunds take?", "output": GOOD})]);
    (server, project)
}

fn run(project: &Project) -> Ran {
    project.evalgate(&["run", "--mutants", "--format", "json"])
}

fn results(ran: &Ran) -> Value {
    let mutants = ran.suite()["mutants"].as_array().unwrap().iter();
    mutants.map(|it| (it["kind"].as_str().unwrap(), it["result"].clone())).collect()
}

const SKIP: &str = "mutants: {skip: [truncate]}";

#[test]
fn the_count_is_said_first_and_a_second_run_asks_nothing() {
    for checks in [
        "assert: [rubric: Says that it is paid, contains: 14 days]",
        "assert: [contains: 14 days]\nmetrics: {rubric: {value: Says that it is paid, min: 1}}",
    ] {
        let (server, project) = judged(&format!("{SKIP}\n{checks}"));
        let ran = run(&project);
        ran.exits(0).says("judge about 1 unspoiled output\n").says("judge about 2 new mutants\n");
        let wanted = json!({"negate": "caught", "number": "caught", "empty": "caught", "refuse": "caught", "harmless": "missed"});
        assert_eq!(results(&ran), wanted);
        // Only the good reply, `negate` and `harmless` still have the number.
        assert!(server.asked().iter().all(|it| texts(it, "output")[0].contains("14")));
        assert_eq!((server.count(), &ran.suite()["spent"]["judge"]["calls"]), (3, &json!(3)));
        assert_eq!(results(run(&project).never_says("asking the judge")), wanted);
        assert_eq!(server.count(), 3);
    }
}

#[test]
fn without_its_key_what_only_the_judge_could_catch_is_unjudged() {
    let (server, project) =
        judged(&format!("{SKIP}\nassert: [rubric: Is right, contains: refund]"));
    let ran = run(project.edit_suite("model: m", "model: m, api_key_env: UNSET_KEY"));
    let wanted = json!({"negate": "unjudged", "number": "unjudged", "empty": "caught", "refuse": "caught", "harmless": "unjudged"});
    assert_eq!(results(ran.exits(1).says("`UNSET_KEY` is not set").never_says("asking")), wanted);
    project.evalgate(&["run", "--mutants"]).exits(1).never_says("a harmless mutant should pass");
    assert_eq!(server.count(), 0);
}

#[test]
fn a_reply_that_the_judge_rejects_is_not_spoiled() {
    let (server, project) = judged("assert: [rubric: Is right]");
    run(project.edit("evals/data/s.jsonl", "is paid", "is lost"))
        .exits(1)
        .says("there is no mutant");
    assert_eq!(server.count(), 1);
}

#[test]
fn max_calls_stops_it_and_the_next_run_goes_on() {
    let (server, project) = judged(&format!(
        "{SKIP}\nrun: {{max_calls: 2}}\nassert: [rubric: Is right, contains: 14 days]"
    ));
    run(&project).exits(1).says("stopped at `max_calls`").says("run the mutants again");
    assert_eq!(server.count(), 2);
    run(&project).exits(0).says("judge about 1 new mutant\n");
}

#[test]
fn the_forecast_counts_the_verdicts_on_a_known_failure() {
    let server = Server::new(|_| grade(true.into()));
    let rows = [
        json!({"input": "a", "output": GOOD}),
        json!({"input": "b", "output": "No.", "known_failure": "is curt"}),
    ];
    let project = suite(&server, "assert: [rubric: Is right]", rows);
    project.evalgate(&["check"]).says("up to 2 calls to the judge");
    project.run().exits(0);
    assert_eq!(server.count(), 2);
}
