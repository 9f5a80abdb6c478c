//! The `rrf` target.

use serde_json::json;

use crate::support::Project;

/// `bm25` ranks a, b, c for the one case; the recorded member ranks `recorded`.
fn fusing(recorded: serde_json::Value, rest: &str) -> Project {
    let project = Project::with_suite(&format!(
        "regression: off
cases: [{{id: q, input: tea, relevant: {{a: 3, b: 2, c: 4, d: 1}}}}]
target:
  rrf:
    of: [{{bm25: {{corpus: data/corpus.csv}}}}, {{recorded: data/run.jsonl}}]
{rest}"
    ));
    project
        .write("evals/data/corpus.csv", "id,text\na,tea\nb,tea cake\nc,tea with milk\nd,water\n");
    project.write_rows("evals/data/run.jsonl", [json!({"id": "q", "contexts": recorded})]);
    project
}

#[test]
fn the_fusion_is_that_worked_out_by_arithmetic() {
    // c has 1/63 + 1/61, a 1/61 + 1/64, b 1/62 + 1/65, d 1/62 and x 1/63. The grades fall in that
    // order, and no other order has an nDCG of 1.
    let recorded = json!(["c", "d", "x", "a", "b"]);
    let ran = fusing(recorded.clone(), "metrics: {ndcg: 1, answer_in_context@1: 1}")
        .edit_suite("input: tea", "input: tea, expected: milk")
        .run();
    assert_eq!(ran.exits(0).value("ndcg"), 1.0);

    let cut = fusing(recorded, "    k: 3\nmetrics: {recall@10: 0}").run();
    assert_eq!(cut.exits(0).value("recall@10"), 0.75);
}

#[test]
fn each_members_ranking_is_a_stage() {
    let metrics = "metrics:
  sparse: {use: recall@5, stage: bm25, min: 0}
  stored: {use: recall@5, stage: recorded, min: 0}
  recall@5: 0";
    let ran = fusing(json!(["d"]), metrics).run();
    ran.exits(0);
    assert_eq!(["sparse", "stored", "recall@5"].map(|name| ran.value(name)), [0.75, 0.25, 1.0]);
    let unknown = fusing(json!(["d"]), "metrics: {mrr: {stage: dense, min: 0}}").run();
    unknown.exits(2).says("reads the stage `dense`, which this target does not give");
}

#[test]
fn members_of_one_kind_are_numbered() {
    let project = Project::with_suite(
        "target: {rrf: {of: [{bm25: {corpus: data/c.csv, k: 1}}, {bm25: {corpus: data/c.csv}}]}}
metrics: {first: {use: mrr, stage: bm25_1, min: 0}, second: {use: mrr, stage: bm25_2, min: 0}}
regression: off
cases: [{input: tea, relevant: b}]",
    );
    let ran = project.write("evals/data/c.csv", "id,text\na,tea\nb,tea cake\n").run();
    assert_eq!([ran.exits(0).value("first"), ran.value("second")], [0.0, 0.5]);
}

#[test]
fn a_members_fault_is_the_cases_error() {
    fusing(json!(["A passage, not an id."]), "metrics: {mrr: 0}")
        .run()
        .exits(2)
        .says("ranks no documents");
    let ran = fusing(json!(["d", "A passage, not an id."]), "metrics: {mrr: 0}").run();
    assert_eq!(ran.exits(1).says("`recorded` in `rrf`").value("mrr"), 0.0);
    assert!(ran.failed().contains(&"s::run"));
}

#[test]
fn too_few_members_or_an_unknown_one_do_not_load() {
    let project = Project::with_suite(
        "{target: {rrf: {of: [{bm52: {}}]}}, metrics: [mrr], cases: [{input: a, relevant: a}]}",
    );
    project.evalgate(&["check"]).exits(2).says("two or more").says("did you mean `bm25`?");
}

#[test]
fn a_function_among_the_members_is_for_cargo_test_as_it_is_alone() {
    let project = fusing(json!(["d"]), "metrics: {mrr: 0}");
    project.edit_suite("recorded: data/run.jsonl", "function: f").evalgate(&["check"]).exits(0);
    project.run().exits(2).says("only `cargo test` can call");
}
