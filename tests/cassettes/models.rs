//! The calls that evalgate makes itself: to a model target, and to the judge.

use serde_json::json;

use crate::server::{Asked, Response};
use crate::support::Ran;
use crate::team::{KEY, Team, assert_fails_with, counts, model};

const SERVER: &str = "base_url: '${PROVIDER}/v1', api_key_env: OPENAI_API_KEY";

fn model_or_judge(asked: &Asked) -> Response {
    match asked.body["model"].as_str() {
        Some("judge") => Response::completion(json!({"reason": "fine", "score": 5}).to_string()),
        _ => model(asked),
    }
}

/// Three cases with two replies each, which the judge grades.
fn judged(answer: impl Fn(&Asked) -> Response + Send + Sync + 'static) -> Team {
    let team = Team::with(json!({}), 3, "", answer);
    let suite = format!(
        "target: {{openai: {{{SERVER}, model: m, system: Be kind.}}}}\njudge: {{{SERVER}, model: judge}}\n\
         cassette: true\nrun: {{repeats: 2}}\nmetrics: {{judge: {{rubric: Is it polite}}}}\ndataset: cases.jsonl\n"
    );
    team.write("evals/s.yaml", suite);
    team
}

#[test]
fn a_model_and_its_judge_replay_without_a_key_or_an_address() {
    let team = judged(model_or_judge).recorded();
    assert_eq!(team.provider.count(), 12);
    assert_eq!(team.provider.asked()[0].headers["authorization"], format!("Bearer {KEY}"));
    let replayed = team.run_in("");
    assert_eq!((counts(replayed.exits(0)), replayed.value("judge")), ([12, 0, 0], 1.0));
    team.edit_suite("Be kind.", "Be curt.");
    let words = ["`target POST /v1/chat/completions` changed", "Be curt.", "about 12 calls"];
    assert_fails_with(&team.run_in(""), &words);
}

#[test]
fn the_judges_cache_hides_no_miss_and_is_not_read_under_off() {
    let team = judged(|asked| match asked.body["model"] == "m" {
        true => Response::completion("yes"),
        false => model_or_judge(asked),
    });
    let team = team.recorded();
    // Both replies to a case are alike, so they share a verdict.
    assert_eq!(team.provider.count(), 6 + 3);
    team.edit_suite("polite", "true").edit_suite("cassette: true", "cassette: false");
    let verdicts_asked = |mode| {
        let before = team.provider.count();
        team.run_in(mode);
        team.provider.count() - before - 6
    };
    assert_eq!(["record", "record", "off"].map(verdicts_asked), [3, 0, 3]);
    team.edit_suite("cassette: false", "cassette: true");
    assert_fails_with(&team.run_in(""), &["3 cases", "`judge POST", "about 3 calls"]);
}

#[test]
fn a_judge_that_refuses_a_format_replays_whichever_case_comes_first() {
    let team = judged(|asked| match asked.body["response_format"]["type"] == "json_schema" {
        true => Response::status(500, "response_format is not supported"),
        false => model_or_judge(asked),
    });
    let team = team.recorded();
    assert_eq!(counts(Ran::of(team.binary_in("").args(["--only", "c2"])).exits(0)), [4, 0, 0]);
}

#[test]
fn a_lasting_refusal_replays_as_the_same_error() {
    let team = judged(|asked| match asked.body["messages"][1]["content"] == "q1" {
        true => Response::status(400, "the prompt is too long"),
        false => model_or_judge(asked),
    });
    team.edit_suite("repeats: 2", "repeats: 2, max_errors: 1");
    team.recorded().run_in("").exits(0).has_error("c1", "the prompt is too long");
}

#[test]
fn the_verdicts_on_labelled_rows_outlast_a_move_of_their_lines() {
    let team = judged(model_or_judge);
    let rows = "calibration: [{input: a, output: b, label: 1}, {input: c, output: d, label: 0}]";
    team.edit_suite("cassette: true", &format!("cassette: true\n{rows}"));
    let team = team.recorded();
    let files = team.cassette();
    team.edit_suite("target:", "# A comment\ntarget:");
    assert_eq!((counts(&team.run_in("record")), team.cassette()), ([14, 0, 0], files));
}

#[test]
fn mutants_replay_in_every_mode_and_their_verdicts_go_to_the_cache() {
    let team = judged(model_or_judge).recorded();
    let (committed, baseline) = (team.cassette(), team.read("evals/snapshots/s.snap"));
    let mutants = |mode| Ran::of(team.binary_in(mode).arg("--mutants"));
    let having = |ran: &Ran, result: &str| {
        ran.suite()["mutants"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["result"] == result)
            .count()
    };
    // The cassette has the verdicts on the good replies, and without a key there are no others.
    let keyless = mutants("replay");
    let unjudged = having(keyless.exits(1).never_says("asking"), "unjudged");
    assert!(unjudged >= 3 && team.provider.count() == 12);

    for mode in ["refresh", "record", "off"] {
        let ran = mutants(mode);
        assert_eq!(having(ran.exits(1).never_says("unspoiled"), "missed"), unjudged);
        assert_eq!(ran.stderr.contains(&format!("{unjudged} new mutants")), mode == "refresh");
    }
    let asked = team.provider.asked();
    assert!(
        asked.len() == 12 + unjudged && asked[12..].iter().all(|it| it.body["model"] == "judge")
    );
    assert_eq!((team.cassette(), team.read("evals/snapshots/s.snap")), (committed, baseline));

    team.edit_suite("Be kind.", "Be curt.");
    mutants("record").exits(1).says("--cassette record");
    assert_eq!(team.provider.count(), asked.len());
}
