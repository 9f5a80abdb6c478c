//! Real models against what PyTorch makes of them.

use serde_json::{Value, json};

use crate::support::{Project, Ran, assert_near, reference_rows};

pub const XSMALL: &str = "model: cross-encoder/nli-deberta-v3-xsmall";
const SIDES: [&str; 2] = ["paraphrase", "flipped"];

/// Scores each triple as a minimal pair, and as cases like `3-flipped`, `3-flipped-back` (if
/// `both_ways`) with the texts swapped.
fn run_triples(metrics: &str, both_ways: bool) -> (Vec<Value>, Ran) {
    let triples = reference_rows("models/expected.jsonl");
    let mut cases = Vec::new();
    for (triple, side) in triples.iter().flat_map(|triple| SIDES.map(|side| (triple, side))) {
        let (id, reference) = (format!("{}-{side}", triple["id"]), &triple["reference"]);
        cases.push(json!({"id": id, "input": id, "expected": reference, "output": triple[side]}));
        let back = json!({"id": id.clone() + "-back", "input": id, "expected": triple[side], "output": reference});
        cases.extend(both_ways.then_some(back));
    }
    let suite =
        format!("metrics: {metrics}\ndataset: d.jsonl\nminimal_pairs: p.jsonl\nregression: off");
    let project = Project::with_suite(&suite);
    let ran = project
        .write_rows("evals/d.jsonl", cases)
        .write_rows("evals/p.jsonl", triples.clone())
        .run();
    assert_eq!(triples.len(), 24);
    (triples, ran)
}

fn assert_scores(ran: &Ran, triples: &[Value], metric: &str, suffix: &str, pointer: &str) {
    for (triple, side) in triples.iter().flat_map(|triple| SIDES.map(|side| (triple, side))) {
        let expected = triple.pointer(&pointer.replace('*', side)).unwrap().as_f64().unwrap();
        let case = ran.case(&format!("{}-{side}{suffix}", triple["id"]));
        assert_near(&case["scores"][metric], expected, 1e-3);
    }
}

#[test]
#[ignore = "downloads models and reads reference data"]
fn entailment_matches_for_three_models_and_separates_every_triple() {
    let minilm = "model: cross-encoder/nli-MiniLM2-L6-H768";
    for (options, field) in [("", "deberta_base"), (XSMALL, "deberta_xsmall"), (minilm, "minilm")] {
        let (triples, ran) = run_triples(&format!("{{entailment: {{{options}}}}}"), true);
        assert_scores(
            &ran,
            &triples,
            "entailment",
            "",
            &format!("/nli_{field}/*/backward/entailment"),
        );
        assert_scores(
            &ran,
            &triples,
            "entailment",
            "-back",
            &format!("/nli_{field}/*/forward/entailment"),
        );
        if options != minilm {
            assert_eq!(ran.exits(0).metric("entailment")["minimal_pairs"]["separated"], 24);
        }
    }
}

#[test]
#[ignore = "downloads models and reads reference data"]
fn the_similarities_match_and_fail_their_minimal_pairs() {
    let metrics = "{embedding_similarity: , bertscore: , p: {use: bertscore, measure: precision}, r: {use: bertscore, measure: recall}}";
    let (triples, ran) = run_triples(metrics, false);
    assert_scores(&ran, &triples, "embedding_similarity", "", "/cosine/*");
    for (metric, measure) in [("bertscore", "f1"), ("p", "precision"), ("r", "recall")] {
        assert_scores(&ran, &triples, metric, "", &format!("/bertscore/*/{measure}"));
    }
    for (metric, separated) in [("embedding_similarity", 6), ("bertscore", 5)] {
        assert_eq!(ran.metric(metric)["minimal_pairs"]["separated"], separated);
        assert!(ran.failed().contains(&&*format!("s::minimal_pairs::{metric}")));
    }
}

#[test]
#[ignore = "downloads a model and reads reference data"]
fn perplexity_matches() {
    let triples = reference_rows("models/expected.jsonl");
    let sides = |triple| ["reference", "paraphrase", "flipped"].map(|side| (triple, side));
    let texts: Vec<(&Value, &str)> = triples.iter().flat_map(sides).collect();
    let case = |(id, (triple, side)): (usize, &(&Value, &str))| json!({"id": id, "input": id, "output": triple[side]});
    let suite =
        "metrics: {perplexity: {model: HuggingFaceTB/SmolLM2-135M-Instruct}}\ndataset: d.jsonl";
    let ran = Project::with_suite(suite)
        .write_rows("evals/d.jsonl", texts.iter().enumerate().map(case))
        .run_and_accept();
    for (id, (triple, side)) in texts.into_iter().enumerate() {
        let expected = triple["perplexity"][side]["with_bos"].as_f64().unwrap();
        assert_near(&ran.case(&id.to_string())["scores"]["perplexity"], expected, expected * 1e-3);
    }
}

pub fn logbook(days: usize) -> String {
    let entry = |day| format!("On day {day} the crew counted {} gulls.", day * 37 % 101);
    (0..days).map(entry).collect::<Vec<_>>().join(" ")
}

/// The values are from `with_pytorch.py`.
#[test]
#[ignore = "downloads models"]
fn long_texts_match() {
    let run = |metric: &str, case: Value| {
        Project::with_suite(&format!("metrics: {{{metric}}}\ncases: [{case}]")).run_and_accept()
    };
    // Long enough for DeBERTa's far distances, and for a second window of the language model.
    let case =
        json!({"input": "q", "output": logbook(30), "expected": "The crew counted 37 gulls."});
    let ran = run(&format!("entailment: {{{XSMALL}}}"), case);
    assert_near(&ran.metric("entailment")["value"], 0.672652, 1e-4);
    let ran = run("perplexity: ", json!({"input": "q", "output": logbook(75)}));
    assert_near(&ran.says("read in 2 windows").metric("perplexity")["value"], 1.553988, 1e-3);
}
