//! The ranking metrics on recorded replies.

use serde_json::json;

use crate::support::Project;

fn suite(metrics: &str, cases: &str) -> Project {
    Project::with_suite(&format!("regression: off\nmetrics: {metrics}\ncases: {cases}\n"))
}

#[test]
fn rankings_score_as_in_trec_eval() {
    let ran = suite(
        "{recall@3: 0, precision@3: 0, ndcg@3: 0, map: 0, precision@5: 0}",
        "
- {id: repeated, input: q1, contexts: [k, k, z], relevant: [k, m]}
- {id: partial, input: q2, contexts: [a, x], relevant: [a, b, c]}
- {id: short, input: q3, contexts: [{id: a}], relevant: a}",
    )
    .run();
    let score = |case, metric: &str| &ran.exits(0).case(case)["scores"][metric];
    assert_eq!(score("repeated", "recall@3"), 0.5);
    assert_eq!(score("repeated", "precision@3"), 0.333333);
    assert_eq!(score("repeated", "ndcg@3"), 0.613147);
    assert_eq!(score("partial", "map"), 0.333333);
    assert_eq!(score("short", "precision@5"), 0.2);
}

#[test]
fn an_empty_ranking_is_zero_and_counted() {
    let cases = "[{input: q1, contexts: [], relevant: a}, {input: q2, contexts: [a], relevant: a}]";
    let ran = suite("{mrr: 0.5}", cases).run();
    assert_eq!(ran.exits(0).value("mrr"), 0.5);
    assert_eq!(ran.metric("mrr")["n"], 2);
}

#[test]
fn a_number_and_its_text_are_the_same_document() {
    let project = Project::with_suite(
        "{target: {recorded: data/run.jsonl}, dataset: data/cases.jsonl, metrics: {hit@1: 1}, regression: off}",
    );
    let case = |id, relevant| json!({"id": id, "input": id, "relevant": [relevant]});
    let reply = |id, document| json!({"id": id, "contexts": [{"id": document}]});
    project.write_rows("evals/data/cases.jsonl", [case("a", json!(7)), case("b", json!("7"))]);
    project.write_rows("evals/data/run.jsonl", [reply("a", json!("7")), reply("b", json!(7))]);
    assert_eq!(project.run().exits(0).value("hit@1"), 1.0);
}

#[test]
fn passages_without_ids_and_a_missing_stage_fail_the_run() {
    let passages = "[{input: q, contexts: [The port is 8080.], relevant: network}]";
    let ran = suite("{mrr: 0}", passages).run();
    assert!(ran.exits(1).says("`{id, text}`").failed().contains(&"s::run"));

    let staged = "[{input: q, contexts: [a], stages: {wide: [b, a]}, relevant: a}]";
    assert_eq!(suite("{mrr: {stage: wide, min: 0}}", staged).run().exits(0).value("mrr"), 0.5);
    let ran = suite("{mrr: {stage: wde, min: 0}}", staged).run();
    assert_ne!(ran.says("`wde`").says("`wide`").code, 0);
}

#[test]
fn a_bad_cutoff_or_a_case_without_judgments_does_not_load() {
    let judged = "[{input: q, contexts: [a], relevant: a}]";
    suite("[recall@0]", judged).run().exits(2).says("recall@0");
    suite("[recall]", judged).run().exits(2).says("recall@");
    suite("[mrr]", "[{input: q, contexts: [a]}]").run().exits(2).says("has no `relevant`");
}
