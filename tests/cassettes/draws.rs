//! Which response each request gets.

use serde_json::json;

use crate::server::Response;
use crate::support::Ran;
use crate::team::{Team, counts, program};

#[test]
fn under_auto_all_draws_are_held_and_each_run_uses_them_at_any_concurrency() {
    let team = Team::new(3, "run: {concurrency: 7}").recorded();
    assert_eq!(team.provider.count(), 24);
    let baseline = team.read("evals/snapshots/s.snap");
    team.take("received");
    team.edit_suite("concurrency: 7", "concurrency: 1");
    assert_eq!(counts(Ran::of(team.binary_in("").arg("--accept")).exits(0)), [24, 0, 0]);
    let each_draw = (0..3).flat_map(|case| (0..8).map(move |it| format!("yes q{case} #{it}")));
    assert_eq!(team.take("received"), Vec::from_iter(each_draw));
    assert_eq!(team.read("evals/snapshots/s.snap"), baseline);
}

#[test]
fn a_request_that_one_call_sends_twice_has_two_draws() {
    let team = Team::new(1, "run: {repeats: 2, concurrency: 1}\nregression: off");
    assert_eq!(counts(&team.run_with("record", "asks-twice")), [0, 4, 0]);
    team.take("received");
    assert_eq!(counts(&team.run_with("", "asks-twice")), [4, 0, 0]);
    assert_eq!(team.read("received"), "yes q0 #0\nyes q0 #1\nyes q0 #2\nyes q0 #3\n");
}

#[test]
fn one_draw_serves_embeddings_and_a_service_that_does_not_sample() {
    let team = Team::new(3, "run: {repeats: 4}");
    let ran = Ran::of(team.binary_in("record").arg("--accept").env("QUIRKS", "embeds"));
    assert_eq!(counts(ran.exits(0)), [11, 13, 0]);
    assert!(!team.read("evals/snapshots/s.snap").contains("same request"));

    let team = Team::new(3, "run: {repeats: 4}");
    team.edit_suite("/v1'", "/v1', samples: false");
    assert_eq!(team.recorded().provider.count(), 3);
}

#[test]
fn renaming_reordering_and_copying_cases_sends_nothing() {
    let team = Team::new(2, "run: {repeats: 2}").recorded();
    let cases = [("copy", "q1"), ("c1", "q1"), ("renamed", "q0")];
    team.write_rows(
        "evals/cases.jsonl",
        cases.map(|(id, input)| json!({"id": id, "input": input})),
    );
    assert_eq!(counts(&team.run_in("")), [6, 0, 0]);
    assert_eq!(counts(&team.run_in("record")), [6, 0, 0]);
    let files = team.cassette();
    assert_eq!(Vec::from_iter(files.keys()), ["c1.cassette", "copy.cassette", "renamed.cassette"]);
    assert_eq!(files["copy.cassette"].replace("\"copy\"", "\"c1\""), files["c1.cassette"]);
}

#[test]
fn cases_that_share_their_draws_are_one_cluster() {
    let team = Team::new(3, "run: {repeats: 2}");
    team.edit("evals/cases.jsonl", "q2", "q0");
    team.run_in("record").exits(1);
    team.evalgate(&["accept"]).exits(0);
    assert_eq!(team.provider.count(), 4);
    assert_eq!(team.read("evals/snapshots/s.snap").matches("same request as c0").count(), 2);
    team.run_in("").exits(0);
    assert!(!team.has("evals/snapshots/s.snap.new"));
}

/// Each case is right in half its draws. The prompt's length shifts which those are for the first three
/// cases, and with the word `worse` in the prompt they are right only once.
fn coin_flipper() -> Team {
    let team = Team::with(program(true), 20, "run: {concurrency: 1}", |asked| {
        let said = |at: usize| asked.body["messages"][at]["content"].as_str().unwrap_or_default();
        let (prompt, input) = (said(0), said(2));
        let heeds_prompt = ["q0", "q1", "q2"].contains(&input);
        let right_draws = if heeds_prompt && prompt.contains("worse") { 1 } else { 4 };
        let shift = if heeds_prompt { prompt.len() } else { 0 };
        let draw = (asked.attempt + shift) % 8;
        Response::completion(if draw < right_draws { "yes" } else { "no" })
    });
    team.recorded()
}

#[test]
#[ignore = "takes seconds"]
fn cases_that_score_as_before_add_no_noise_to_the_test_of_the_others() {
    // Three cases fall from 4 of 8 to 1 of 8. By the hypergeometric distribution, 0.7% of their
    // shuffles fall as far, and 19% would if all twenty cases were shuffled.
    for (mode, code, verdict) in [("record", 1, "regressed"), ("off", 0, "held")] {
        let team = coin_flipper();
        team.write("evals/prompt.txt", "This is worse.");
        assert_eq!(team.run_in(mode).exits(code).verdict("contains"), verdict);
    }
}

#[test]
#[ignore = "takes seconds"]
fn a_passing_run_proposes_other_draws_until_they_are_accepted() {
    let team = coin_flipper();
    team.edit("evals/prompt.txt", "page.", "page!!");
    for mode in ["record", "replay"] {
        team.run_in(mode).exits(0);
        assert!(team.has("evals/snapshots/s.snap.new"));
    }
    let printed = Ran::of(team.binary().arg("run")).printed();
    assert!(printed.contains("3 cases scored differently on the cassette"), "{printed}");
    team.evalgate(&["accept"]).exits(0);
    team.run_in("replay").exits(0);
    assert!(!team.has("evals/snapshots/s.snap.new"));
}
