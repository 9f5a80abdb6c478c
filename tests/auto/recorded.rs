//! Several recorded replies for a case.

use serde_json::{Value, json};

use crate::support::{Project, assert_near, reference_json, reference_rows};

const REPLIES: &str = "evals/data/replies.jsonl";

/// Every case expects `1`.
fn recorded(
    keys: &str,
    ids: impl Iterator<Item = Value>,
    replies: impl IntoIterator<Item = Value>,
) -> Project {
    let files = "target: {recorded: data/replies.jsonl}\ndataset: data/cases.jsonl";
    let project = Project::with_suite(&format!("{files}\n{keys}\n"));
    let case = |id| json!({"id": id, "input": id, "expected": "1"});
    project.write_rows("evals/data/cases.jsonl", ids.map(case)).write_rows(REPLIES, replies);
    project
}

/// One row for each digit of each case, pass by pass.
fn rows(cases: &[&str]) -> Vec<Value> {
    let row = |pass, (id, outputs): (usize, &&str)| {
        Some(json!({"id": format!("c{id}"), "output": outputs.get(pass..=pass)?}))
    };
    (0..10).flat_map(|pass| cases.iter().enumerate().filter_map(move |it| row(pass, it))).collect()
}

fn suite(keys: &str, cases: &[&str]) -> Project {
    recorded(keys, (0..cases.len()).map(|id| json!(format!("c{id}"))), rows(cases))
}

#[test]
fn replies_are_taken_as_they_stand_or_by_their_repeat_column() {
    let project =
        suite("run: {repeats: 2}\nregression: off\nmetrics: {exact_match: 0.1}", &["110"]);
    assert_eq!(project.run().exits(0).never_says("only scores").value("exact_match"), 1.0);
    let numbered = |repeats: [u8; 3]| {
        let rows = repeats.into_iter().zip(["1", "1", "0"]);
        project.write_rows(
            REPLIES,
            rows.map(|(n, output)| json!({"id": "c0", "repeat": n, "output": output})),
        )
    };
    assert_eq!(numbered([2, 1, 0]).run().value("exact_match"), 0.5);
    numbered([0, 1, 1])
        .run()
        .exits(2)
        .says("a second reply with `repeat` 1")
        .says("replies.jsonl:3");
    numbered([1, 2, 3]).run().exits(2).says("none with 0");
    project.edit_suite("data/replies.jsonl", "{path: data/replies.jsonl, columns: {repeat: null}}");
    project.run().exits(0);
    project
        .edit_suite("repeats: 2", "repeats: 4")
        .run()
        .exits(2)
        .says("`c0` has 3 replies, and `repeats` is 4");
    project
        .edit_suite("repeats: 4", "repeats: 1")
        .run()
        .exits(2)
        .says("a second reply")
        .says("repeats: auto");
}

#[test]
fn auto_uses_the_replies_there_are() {
    let keys = "run: {repeats: auto}\nmetrics: [exact_match]";
    let project = suite(keys, &["1111111100"; 10]);
    assert_eq!(project.run_and_accept().exits(0).value("exact_match"), 0.8);
    let mut luck = ["0011111111"; 10];
    luck[..3].fill("0001111111");
    assert_eq!(project.write_rows(REPLIES, rows(&luck)).run().exits(0).value("exact_match"), 0.77);
    let worse = project.write_rows(REPLIES, rows(&["1111100000"; 10])).run();
    assert_eq!(
        worse.says("right in 8 of 10 replies and is now right in 5 of 10").verdict("exact_match"),
        "regressed"
    );
    suite(keys, &["11", "110", "0"]).run().says("only 2 of each case's are used");
}

#[test]
fn auto_takes_a_single_reply_to_repeat() {
    let project = suite("run: {repeats: auto}\nmetrics: [exact_match]", &["1"; 32]);
    project.run_and_accept().exits(0).never_says("only scores");
    let mut one_broken = ["1"; 32];
    one_broken[7] = "0";
    project.write_rows(REPLIES, rows(&one_broken)).run().exits(1).says("c7");
    project.edit_suite("[exact_match]", "[pass@2]").run().exits(2).says("record as many");
}

#[test]
fn one_broken_case_has_one_verdict_in_every_format() {
    let project = suite("run: {repeats: auto}\nmetrics: [exact_match]", &["1"; 32]);
    project.run_and_accept().exits(0);
    let mut one_broken = ["1"; 32];
    one_broken[7] = "0";
    project.write_rows(REPLIES, rows(&one_broken));
    assert_eq!(project.run().verdict("exact_match"), "regressed");
    let all_say = |code: i32, verdict: &str, other: &str| {
        for format in ["text", "markdown", "html", "json"] {
            let ran = project.evalgate(&["run", "--format", format]);
            ran.exits(code).says(verdict).never_says(other);
        }
    };
    all_say(1, "regressed", "inconclusive");
    project.evalgate(&["run", "--format", "junit"]).says("exact_match regressed");

    project.edit_suite("metrics:", "regression: {inconclusive: warn}\nmetrics:");
    all_say(0, "inconclusive", "regressed");
    // With fixed repeats, nothing rules out chance.
    project.edit_suite("run: {repeats: auto}\nregression: {inconclusive: warn}\n", "");
    all_say(1, "inconclusive", "regressed");
    project.evalgate(&["run", "--format", "html"]).says("is inconclusive, down by 0.031");
}

#[test]
#[ignore = "needs the reference data"]
fn cruxevals_samples_give_its_published_pass_at_1_and_5() {
    let questions = reference_rows("data/repeats/cruxeval.jsonl");
    let published = reference_json("data/repeats/expected.json");
    assert_eq!(published.as_object().unwrap().len(), 6);
    for (setting, figures) in published.as_object().unwrap() {
        let replies = questions.iter().flat_map(|question| {
            let samples = question[setting].as_str().unwrap().chars();
            samples.map(|sample| json!({"id": question["id"], "output": sample}))
        });
        let keys = "run: {repeats: auto}\nregression: off\nmetrics: {pass@1: 0.1, pass@5: 0.1}";
        let ran =
            recorded(keys, questions.iter().map(|question| question["id"].clone()), replies).run();
        for name in ["pass@1", "pass@5"] {
            assert_near(
                &ran.exits(0).metric(name)["value"],
                figures[name].as_f64().unwrap(),
                1.5e-6,
            );
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn tau_benchs_rewards_give_its_published_pass_to_the_1_to_4() {
    let trials = reference_rows("data/agents/expected-tau.jsonl");
    let ids = trials.iter().filter(|trial| trial["repeat"] == 0).map(|trial| trial["id"].clone());
    let reply = |trial: &Value| json!({"id": trial["id"], "repeat": trial["repeat"], "output": trial["reward"]});
    let keys = "run: {repeats: 4}\nregression: off\nmetrics: {pass^1: 0.1, pass^2: 0.1, pass^3: 0.1, pass^4: 0.1}";
    let ran = recorded(keys, ids, trials.iter().map(reply)).run();
    for (k, published) in (1..).zip([0.42, 0.273, 0.22, 0.2]) {
        assert_near(&ran.exits(0).metric(&format!("pass^{k}"))["value"], published, 5e-4);
    }
}
