//! The `bm25` target and its corpus.

use serde_json::{Value, json};

use crate::quoted_reference;
use crate::support::{Project, assert_near, reference_json, reference_rows};

const XQUAD: &str = "data/qa/xquad.en.json";

#[test]
#[ignore = "needs the reference data"]
fn the_means_on_xquad_are_those_of_bm25s() {
    let xquad = quoted_reference(XQUAD);
    let ran = Project::with_suite(&format!(
        "target: {{bm25: {{corpus: {xquad}}}}}
dataset: {xquad}
regression: off
normalise: squad
metrics:
  recall@1: 0
  recall@5: 0
  recall@20: 0
  mrr@10: 0
  ndcg@10: 0
  answer_in_context@1: 0
  answer_in_context@5: 0
  substring_1: {{use: answer_in_context@1, match: substring, min: 0}}
  substring_5: {{use: answer_in_context@5, match: substring, min: 0}}
  by_default: {{use: answer_in_context@5, normalise: standard, min: 0}}"
    ))
    .run();
    ran.exits(0);
    let means = &reference_json("data/retrieval/bm25/expected.json")["mean"];
    for (ours, theirs) in [
        ("recall@1", "recall_1"),
        ("recall@5", "recall_5"),
        ("recall@20", "recall_20"),
        ("mrr@10", "recip_rank_10"),
        ("ndcg@10", "ndcg_cut_10"),
    ] {
        assert_near(&ran.metric(ours)["value"], means[theirs].as_f64().unwrap(), 1e-6);
    }
    for (metric, found) in [
        ("substring_1", 1098.0),
        ("substring_5", 1172.0),
        ("answer_in_context@1", 1097.0),
        ("answer_in_context@5", 1171.0),
    ] {
        assert_eq!(ran.metric(metric)["n"], 1190, "{metric}");
        assert_near(&ran.metric(metric)["value"], found / 1190.0, 1e-6);
    }
    assert_near(&ran.metric("by_default")["value"], 1171.0 / 1190.0, 0.003);
}

/// Graded from 5 down to 1, five documents have an nDCG of 1 in that order and in no other.
#[test]
#[ignore = "needs the reference data"]
fn every_top_five_on_xquad_is_that_of_bm25s() {
    let squad = reference_json(XQUAD);
    let under = |parent: &Value, key: &str| parent[key].as_array().unwrap().clone();
    let questions = (under(&squad, "data").into_iter())
        .flat_map(|article| under(&article, "paragraphs"))
        .flat_map(|paragraph| under(&paragraph, "qas"));
    let cases = questions.zip(reference_rows("data/retrieval/bm25/expected-top5.jsonl")).map(
        |(question, expected)| {
            assert_eq!(question["id"], expected["id"]);
            let ids =
                under(&expected, "top5").into_iter().map(|hit| hit[0].as_str().unwrap().to_owned());
            let grades: Value = ids.zip([5, 4, 3, 2, 1]).collect();
            json!({"id": question["id"], "input": question["question"], "relevant": grades})
        },
    );
    let project = Project::with_suite(&format!(
        "target: {{bm25: {{corpus: {}}}}}\ndataset: data/top5.jsonl\nmetrics: {{ndcg@5: 1}}\nregression: off",
        quoted_reference(XQUAD)
    ));
    let ran = project.write_rows("evals/data/top5.jsonl", cases).run();
    assert_eq!(ran.exits(0).metric("ndcg@5")["n"], 1190);
    assert!(under(ran.suite(), "results").iter().all(|case| case["scores"]["ndcg@5"] == 1.0));
}

const CORPUS: &str =
    "id,text\nlong,tea tea tea and much else besides all that\nshort,tea\nother,topic\n";

fn searching(settings: &str, case: &str, corpus: &str) -> Project {
    let project = Project::with_suite(&format!(
        "target: {{bm25: {{corpus: data/corpus.csv, {settings}}}}}
metrics: {{mrr: 0}}
regression: off
cases: [{case}]"
    ));
    project.write("evals/data/corpus.csv", corpus);
    project
}

#[test]
fn k_k1_and_b_change_the_ranking() {
    let mrr = |settings| {
        searching(settings, "{input: tea, relevant: long}", CORPUS).run().exits(0).value("mrr")
    };
    // With a mean length of 11/3, `long` has 3 / (3 + 2.51) and `short` 1 / (1 + 0.55).
    assert_eq!(mrr(""), 0.5);
    assert_eq!(mrr("k: 1"), 0.0);
    assert_eq!(mrr("b: 0"), 1.0);
    assert_eq!(mrr("k1: 0"), 1.0, "a tie, which keeps corpus order");
}

#[test]
fn a_map_is_searched_for_by_its_values() {
    let case = r#"{input: {topic: "hot\ntea"}, relevant: short}"#;
    assert_eq!(searching("", case, CORPUS).run().exits(0).value("mrr"), 1.0);
}

#[test]
fn bad_settings_do_not_load() {
    for (settings, message) in
        [("k: 0", "from 1"), ("b: 75", "0.75"), ("k1: -1", "from 0"), ("kk: 3", "unknown key `kk`")]
    {
        let project = searching(settings, "{input: tea, relevant: long}", CORPUS);
        project.evalgate(&["check"]).exits(2).says("s.yaml:1").says(message);
    }
}

#[test]
fn a_bad_corpus_is_reported_with_its_lines() {
    let check = |corpus| searching("", "{input: tea, relevant: a}", corpus).evalgate(&["check"]);
    check("id,text\na,tea\nb,milk\na,cake\n").exits(2).says("corpus.csv:4").says("corpus.csv:2");
    check("id,text\na,tea\n,milk\n").exits(2).says("corpus.csv:3").says("`id`");
    check("id,prose\na,tea\n").exits(2).says("`text`");
    check("id,text\n").exits(2).says("corpus");
    let ran = searching("", "{input: tea, relevant: a}", "id,text\n").run();
    assert_eq!(ran.exits(2).failed(), ["s::load"]);
}

#[test]
fn relevant_documents_that_the_corpus_lacks_are_warned_of() {
    let run = |case| searching("", case, CORPUS).run();
    run("{id: q, input: tea, relevant: long.md}")
        .exits(0)
        .says("`long.md` is relevant to case `q`");
    run("{input: tea, relevant: {long: 1, gone: 0}}").exits(0).never_says("not in the corpus");
}

#[test]
fn a_metric_of_the_output_is_never_green() {
    let project = Project::with_suite(
        "{target: {bm25: {corpus: data/c.csv}}, metrics: {exact_match: 0}, regression: off, cases: [{input: a, expected: b}]}",
    );
    let ran = project.write("evals/data/c.csv", CORPUS).run();
    ran.exits(2).says("`exact_match` reads an output, which this target does not give");
}
