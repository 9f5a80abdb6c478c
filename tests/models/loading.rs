//! A model in a folder: its scores, its signature, its cache and its faults.

use std::f64::consts::FRAC_1_SQRT_2;
use std::fs;

use serde_json::json;

use crate::support::{Project, assert_near};
use crate::tiny;

const SUITE: &str = "\
metrics: {embedding_similarity: {model: ./m}}
cases: [{id: a, input: q, expected: tea, output: hot tea}, {id: b, input: r, expected: hot, output: hot}]";

#[test]
fn the_score_is_the_cosine_with_the_nearest_answer_and_never_below_0() {
    let long = format!("{}{}", "tea ".repeat(16), "hot ".repeat(16));
    let rows = [
        ("half", json!("tea"), "hot tea", FRAC_1_SQRT_2),
        ("nearest", json!(["milk", "hot"]), "hot", 1.0),
        ("opposite", json!("hot"), "cold", 0.0),
        ("silent", json!("tea"), " ", 0.0),
        ("unanswerable", json!(""), "", 1.0),
        ("answered", json!(""), "tea", 0.0),
        // Cut at the model's limit, it would score 0.
        ("long", json!("hot"), &long, FRAC_1_SQRT_2),
    ];
    let suite = "metrics: {embedding_similarity: {model: ./m}}\ndataset: cases.jsonl";
    let project = tiny::project(tiny::encoder(), suite);
    let case = |(id, expected, output, _): &(_, _, _, _)| json!({"id": id, "input": id, "expected": expected, "output": output});
    let ran = project.write_rows("evals/cases.jsonl", rows.iter().map(case)).run_and_accept();
    for (id, _, _, score) in rows {
        assert_near(&ran.exits(0).case(id)["scores"]["embedding_similarity"], score, 1e-6);
    }
    let note = &ran.case("long")["notes"]["embedding_similarity"];
    assert_eq!(note, "too long for the model, so read in 2 windows");
}

#[test]
fn dense_ranks_by_cosine_and_puts_its_prefixes_first() {
    let reciprocal_rank = |options: &str| {
        let suite = format!(
            "target: {{dense: {{corpus: c.jsonl, model: ./m, {options}}}}}\nmetrics: [mrr]\n\
             cases: [{{input: hot, relevant: cold tea}}]"
        );
        let passages =
            ["cold", "cold tea", "tea", "hot"].map(|text| json!({"id": text, "text": text}));
        let project = tiny::project(tiny::encoder(), &suite);
        project.write_rows("evals/c.jsonl", passages).run_and_accept().exits(0).value("mrr")
    };
    assert_eq!(reciprocal_rank(""), 0.333333);
    assert_eq!(reciprocal_rank("k: 2"), 0.0);
    assert_eq!(reciprocal_rank("query_prefix: 'tea cold cold '"), 1.0);
    // The query is now `tea`, and so is the relevant passage alone.
    assert_eq!(reciprocal_rank("query_prefix: 'tea cold ', passage_prefix: 'hot '"), 1.0);
}

#[test]
fn a_folder_may_move_but_other_files_in_it_are_another_metric() {
    let project = tiny::project(tiny::encoder(), SUITE);
    project.run_and_accept().exits(0);
    fs::rename(project.path("evals/m"), project.path("evals/n")).unwrap();
    project.write("evals/s.yaml", SUITE.replace("./m", "./n"));
    assert_eq!(project.run().exits(0).verdict("embedding_similarity"), "held");

    let swapped = project.read("evals/n/tokenizer.json").replace("hot", "x").replace("tea", "y");
    let ran = project.write("evals/n/tokenizer.json", swapped).run();
    ran.exits(1).says("is not comparable with the baseline");
    // Neither word is known now, so they are alike. A result of the old model would be 0.707.
    assert_eq!(ran.case("a")["scores"]["embedding_similarity"], 1.0);
}

fn entries(project: &Project) -> Vec<std::path::PathBuf> {
    let folder = glob::Pattern::escape(project.path(".cache/cache/models").to_str().unwrap());
    glob::glob(&format!("{folder}/*/*")).unwrap().map(Result::unwrap).collect()
}

#[test]
fn a_second_run_computes_nothing_and_a_damaged_entry_is_a_miss() {
    let project = tiny::project(tiny::encoder(), SUITE);
    let first = project.run_and_accept().exits(0).value("embedding_similarity");
    let written = || {
        Vec::from_iter(
            entries(&project).iter().map(|it| it.metadata().unwrap().modified().unwrap()),
        )
    };
    let before = written();
    assert_eq!(project.run().exits(0).value("embedding_similarity"), first);
    assert_eq!((written(), before.len()), (before, 6));

    for entry in entries(&project) {
        let mut bytes = fs::read(&entry).unwrap();
        *bytes.last_mut().unwrap() ^= 0x40;
        fs::write(entry, bytes).unwrap();
    }
    assert_eq!(project.run().exits(0).value("embedding_similarity"), first);
}

#[test]
fn a_model_that_cannot_load_stops_the_suite_with_one_error() {
    let config = String::from_utf8(tiny::encoder().remove(0).1).unwrap();
    let faults = [
        ("config.json", config.replace("bert", "t5"), "its architecture, `t5`, is not supported"),
        (
            "config.json",
            config.replace('{', r#"{"hidden_act":"relu","#),
            r#"`hidden_act: "relu"` is not"#,
        ),
        (
            "config.json",
            config.replace(r#"layers":0"#, r#"layers":1"#),
            "its weights lack `encoder.layer.0",
        ),
        ("config.json", config.replace(r#"heads":1"#, r#"heads":0"#), "it has no attention heads"),
        ("config.json", "{".into(), "`config.json` cannot be read"),
        ("tokenizer.json", "[]".into(), "`tokenizer.json` cannot be read"),
        (
            "model.safetensors",
            "version https://git-lfs".into(),
            "`model.safetensors` cannot be read",
        ),
        ("modules.json", r#"[{"path": "2", "type": "Dense"}]"#.into(), "its module `Dense` is not"),
    ];
    for (file, text, message) in faults {
        let project = tiny::project(tiny::encoder(), SUITE);
        let ran = project.write(&format!("evals/m/{file}"), text).evalgate(&["run"]);
        ran.exits(1)
            .says(message)
            .says("evals/s.yaml:1")
            .never_says("errored")
            .never_says("panicked");
        assert_eq!(ran.printed().matches("cannot load the model `./m`").count(), 1);
        project.evalgate(&["check"]).exits(0);
    }
}

#[test]
fn a_model_for_another_task_is_turned_away() {
    let rerank = "metrics: [mrr]\ntarget: {rerank: {of: {bm25: {corpus: c.jsonl}}, model: ./m";
    let uses = [
        ("metrics: {entailment: {model: ./m}}".into(), "trained for NLI"),
        ("metrics: {perplexity: {model: ./m}}".into(), "is one of `llama`"),
        ("metrics: {bertscore: {model: ./m, layer: 3}}".into(), "it has no layer 3"),
        (format!("{rerank}}}}}"), "choose a cross-encoder"),
        (format!("{rerank}, method: late_interaction}}}}"), "it is not a ColBERT model"),
    ];
    for (start, message) in uses {
        let rest = match &start {
            start if start.contains("target") => "relevant: a",
            start if start.contains("perplexity") => "output: tea",
            _ => "expected: tea, output: tea",
        };
        let suite = format!("{start}\ncases: [{{input: tea, {rest}}}]");
        let project = tiny::project(tiny::encoder(), &suite);
        project.write("evals/c.jsonl", r#"{"id": "a", "text": "tea"}"#);
        project.evalgate(&["run"]).exits(1).says(message);
    }
}
