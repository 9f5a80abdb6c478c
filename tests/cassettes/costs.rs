//! What is paid for, and what is said to be.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::json;

use crate::server::Response;
use crate::support::Ran;
use crate::team::{Team, counts, model, program};

#[test]
fn a_resumed_refresh_sends_only_what_it_had_not_drawn() {
    static IS_DOWN: AtomicBool = AtomicBool::new(false);
    let team = Team::with(program(true), 3, "run: {repeats: 2, retries: 0}", |asked| {
        match IS_DOWN.load(Relaxed) && asked.body["messages"][2]["content"] == "q2" {
            true => Response::status(401, "no credit"),
            false => model(asked),
        }
    });
    let team = team.recorded();
    let resume = || Ran::of(team.binary_in("refresh").arg("--resume"));
    IS_DOWN.store(true, Relaxed);
    team.run_in("refresh").exits(1);
    assert_eq!(counts(resume().exits(1)), [4, 2, 0]);
    assert_eq!(counts(team.run_in("refresh").exits(1)), [0, 6, 0]);
    IS_DOWN.store(false, Relaxed);
    assert_eq!(counts(resume().exits(0)), [4, 2, 0]);
    assert!(team.cassette().values().all(|file| !file.contains("#0") && !file.contains("#1")));
    // That refresh is over, so there is nothing to resume.
    assert_eq!(counts(resume().exits(0)), [0, 6, 0]);
}

#[test]
fn only_a_call_that_sent_a_request_is_spent() {
    let model_target = json!({"openai": {"base_url": "${PROVIDER}/v1", "model": "m"}});
    for (target, tokens) in [(program(true), 0), (model_target, 2000)] {
        let team = Team::with(target, 3, "run: {repeats: 2}", model);
        if tokens > 0 {
            team.edit_suite("{services: {openai: {url: '${PROVIDER}/v1'}}}", "true");
        }
        let team = team.recorded();
        assert_eq!(team.run_in("").suite()["calls"], 0);
        team.evalgate(&["run"]).exits(0).never_says("spent");
        team.edit("evals/cases.jsonl", "q1", "other");
        let spent = team.run_in("record").suite()["spent"]["target"].clone();
        assert_eq!((&spent["calls"], &spent["input_tokens"]), (&json!(2), &json!(tokens)));
        assert_eq!(team.run_in("off").suite()["calls"], 6);
    }
}

#[test]
fn the_forecast_is_of_recording() {
    let checked = Team::new(3, "").evalgate(&["check"]);
    checked.exits(0).says("costs nothing to replay, and 24 calls to record it all");
}

#[test]
fn max_calls_counts_the_requests_that_are_sent_and_a_second_recording_goes_on() {
    let team = Team::new(5, "run: {repeats: 2, max_calls: 6}");
    assert_eq!(counts(team.run_in("record").exits(1).says("record again")), [0, 6, 0]);
    assert_eq!(team.provider.count(), 6);
    let team = team.recorded();
    assert_eq!(team.provider.count(), 10);
    assert_eq!(counts(team.run_in("").exits(0)), [10, 0, 0]);
}
