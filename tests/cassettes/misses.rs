//! What a run says and does when the cassette lacks a request.

use serde_json::json;

use crate::support::Ran;
use crate::team::{Team, assert_fails_with, counts, failure, model};

#[test]
fn an_edited_page_names_its_cases_the_words_and_the_cost() {
    let team = Team::new(5, "");
    let page =
        format!("{}Refunds take 14 days. {}", "We sell hats. ".repeat(9), "Call us. ".repeat(9));
    team.write("evals/pages/q1.txt", &page).write("evals/pages/q3.txt", &page);
    let team = team.recorded();
    team.edit("evals/pages/q1.txt", "14", "30").edit("evals/pages/q3.txt", "14", "30");
    let missed = team.run_in("");
    assert_eq!(counts(missed.exits(1)), [24, 0, 16]);
    assert_eq!(
        failure(&missed),
        "2 cases sent a request that the cassette does not have, so nothing was judged.

  2 cases: c1, c3
    `openai POST /v1/chat/completions` changed in messages[1].content
      recorded  …We sell hats. Refunds take [-14-] days. Call us. Call us. Call…
      now       …We sell hats. Refunds take {+30+} days. Call us. Call us. Call…

If that is intended, record it, which makes about 16 calls: evalgate run evals/s.yaml --cassette record"
    );
    assert_eq!(counts(team.run_in("record").exits(0)), [24, 16, 0]);
    assert!(!team.cassette()["c1.cassette"].contains("14 days"));
}

#[test]
#[ignore = "takes seconds"]
fn a_new_prompt_misses_for_every_case_and_is_a_regression_once_it_is_recorded() {
    let team = Team::new(20, "").recorded();
    team.write("evals/prompt.txt", "Always lie.");
    assert_fails_with(&team.run_in(""), &["20 cases: c0,", "Always lie.", "about 160 calls"]);
    let recorded = team.run_in("record");
    assert_eq!(counts(recorded.exits(1)), [0, 160, 0]);
    assert_eq!(recorded.verdict("contains"), "regressed");
}

#[test]
fn a_swallowed_miss_fails_and_nothing_is_proposed_or_resumed() {
    let team = Team::new(2, "run: {repeats: 1, max_errors: 5}");
    for flags in [&["--accept"][..], &["--resume"], &[]] {
        let ran = Ran::of(team.binary_in("").args(flags).env("QUIRKS", "swallows"));
        assert_fails_with(&ran, &["is a new request", "about 2 calls"]);
        assert_eq!(ran.suite()["metrics"], json!({}));
    }
    assert!(!team.has("evals/snapshots") && !team.has("evals/cassettes"));
}

#[test]
fn a_system_is_not_called_for_the_other_draws_of_a_request_that_has_none() {
    let team = Team::new(3, "run: {concurrency: 1}");
    Ran::of(team.binary_in("record").arg("--accept").env("QUIRKS", "embeds")).exits(0);
    team.write("evals/pages/q1.txt", "New.").write("given", "");
    let missed = team.run_with("", "embeds");
    assert_fails_with(&missed, &["1 case: c1", "about 8 calls"]);
    assert_eq!((counts(&missed), team.take("given").len()), ([24 + 16, 0, 8], 16 + 1));
}

#[test]
fn more_repeats_need_more_draws() {
    let team = Team::new(2, "run: {repeats: 1}").recorded();
    team.edit_suite("repeats: 1", "repeats: 3");
    assert_fails_with(&team.run_in(""), &["fewer times than it is sent", "about 4 calls"]);
}

#[test]
fn a_system_that_sends_nothing_to_the_cassette_fails_and_drops_nothing() {
    let team = Team::new(2, "run: {repeats: 1}").recorded();
    let files = team.cassette();
    for mode in ["", "record", "off"] {
        let ran = team.run_with(mode, "sends-nothing");
        assert_fails_with(&ran, &["no request for `openai` came", "`OPENAI_BASE_URL`"]);
    }
    assert_eq!(team.cassette(), files);
}

#[test]
fn a_client_that_outlives_its_call_is_told_so() {
    let team = Team::with(json!({"function": "answer"}), 2, "run: {concurrency: 1}", model);
    let ran = Ran::of(team.harness_in("record").env("QUIRKS", "keeps-client swallows"));
    ran.exits(101)
        .says("after the target had returned from that call")
        .says("build a new client in each call");
    assert_eq!(team.provider.count(), 1);
}

#[test]
fn a_function_that_asks_for_an_unlisted_service_is_told_what_to_add() {
    let team = Team::with(json!({"function": "relay"}), 1, "run: {repeats: 1}", model);
    Ran::of(&mut team.harness_in("")).exits(101).says("no service `provider`; its `cassette` has");
}

#[test]
fn a_shard_that_misses_fails() {
    let team = Team::new(4, "run: {repeats: 1}");
    let ran = Ran::of(team.binary_in("").args(["--shard", "1/2", "--out", "shards"]));
    ran.exits(1).says("that the cassette does not have");
}
