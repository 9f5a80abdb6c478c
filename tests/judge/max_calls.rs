//! `run.max_calls`, and the count of a judge's calls before and after a run.

use serde_json::json;

use crate::mock::*;
use crate::server::{Asked, Response, Server};
use crate::support::Project;

/// The target gives each case an output of its own, and the judge finds it right.
fn target_and_judge(asked: &Asked) -> Response {
    match asked.line.contains("/ask") {
        true => Response::ok(format!("answer to {}", asked.body["id"])),
        false => grade(5),
    }
}

/// Ten cases, which take twenty calls.
fn judged(server: &Server, run: &str) -> Project {
    let keys = format!("{}\n{JUDGE}\nrun: {{repeats: 1, {run}}}", server.target());
    suite(server, &keys, (0..10).map(|n| json!({"input": format!("{n}")})))
}

#[test]
fn no_run_passes_the_cap_and_resuming_pays_for_nothing_twice() {
    for concurrency in [1, 3, 64] {
        let server = Server::new(target_and_judge);
        let project = judged(&server, &format!("max_calls: 7, concurrency: {concurrency}"));
        let stopped = project.evalgate(&["run"]);
        stopped
            .exits(1)
            .says("stopped at `max_calls`, after 7 calls")
            .says("s.yaml:4")
            .says("`--resume`");
        assert_eq!(server.count(), 7);
        project.evalgate(&["run", "--resume"]).exits(1).says("`max_calls`");
        assert_eq!(server.count(), 14);
        project.evalgate(&["run", "--resume"]).exits(0);
        assert_eq!(server.count(), 20);
    }
}

#[test]
fn a_cap_that_is_just_enough_passes_and_max_errors_excuses_no_other() {
    let server = Server::new(target_and_judge);
    judged(&server, "max_calls: 20").run().exits(0);
    judged(&server, "max_calls: 19, max_errors: 10").run().exits(1).says("`max_calls`");
    assert_eq!(server.count(), 39);
}

#[test]
fn retries_count_and_the_calls_that_remain_wait_for_no_turn() {
    let server = Server::new(|_| Response::with_header(429, "retry-after: 0"));
    let project = judged(&server, "max_calls: 5, retries: 1000000, rate: 1000");
    project.evalgate(&["run"]).exits(1).says("`max_calls`").never_says("429");
    assert_eq!(server.count(), 5);
}

#[test]
fn a_suite_that_finished_is_not_paid_for_again_when_another_is_resumed() {
    let server = Server::new(target_and_judge);
    let project = judged(&server, "max_calls: 15");
    project.write(
        "evals/a.yaml",
        project.read("evals/s.yaml").replace("15}", "20}").replace("model: m", "model: a"),
    );
    project.evalgate(&["run"]).exits(1);
    project.evalgate(&["run", "--resume"]).exits(0);
    assert_eq!(server.count(), 40);
}

#[test]
fn check_forecasts_the_calls_of_every_judged_metric_and_assertion_and_the_run_counts_them() {
    let server = Server::new(|asked| match system(asked).contains("Is polite") {
        true => grade(1),
        false => literal(asked),
    });
    let keys = "metrics: {judge: {rubric: Is it right, min: 0.1}, faithfulness: {max: 1}}\n\
        assert: [rubric: Is polite]\nrun: {max_calls: 12}";
    let project = suite(&server, keys, numbered(3));
    project.evalgate(&["check"]).says("costs up to 12 calls to the judge").never_says("max_calls");
    assert_eq!(project.run().suite()["spent"]["judge"]["calls"], 12);
    assert_eq!(server.count(), 12);
    project.edit_suite("12}", "11}").evalgate(&["check"]).says("`max_calls` stops a run at 11");
}
