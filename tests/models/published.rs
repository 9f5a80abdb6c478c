//! The figures of `docs/how/reference-data.md`, on public data.
//!
//! These take a fixed slice of it. `EVALGATE_ALL_DATA=1` takes all, which needs many minutes, and
//! `--nocapture` prints the figures.

use serde_json::{Value, json};

use crate::reference::XSMALL;
use crate::support::{Project, assert_near, reference, reference_json, reference_rows};

fn takes_all() -> bool {
    std::env::var_os("EVALGATE_ALL_DATA").is_some_and(|value| value == "1")
}

/// Every `step`th of `rows`, or all of them.
fn slice(rows: Vec<Value>, step: usize) -> Vec<Value> {
    rows.into_iter().step_by(if takes_all() { 1 } else { step }).collect()
}

#[test]
#[ignore = "downloads a model and reads reference data"]
fn entailment_separates_the_negation_and_antonym_pairs_of_demetr() {
    // PyTorch fails on 4 of 500 and 6 of 490.
    for (file, failures) in [("id8_negation", 4), ("id7_antonym", 6)] {
        let items = reference_json(&format!("data/negation/critical_{file}.flores.json"));
        let pair = |it: &Value| json!({"reference": it["mt_sent"], "paraphrase": it["eng_sent"], "flipped": it["pert_sent"]});
        let pairs = slice(items.as_array().unwrap().iter().map(pair).collect(), 5);
        let project = Project::with_suite(&format!(
            "metrics: {{entailment: {{{XSMALL}}}}}\nminimal_pairs: p.jsonl"
        ));
        let ran = project.write_rows("evals/p.jsonl", pairs.clone()).run();
        let found = &ran.metric("entailment")["minimal_pairs"];
        println!("{file}: {found}");
        let missed = pairs.len() as u64 - found["separated"].as_u64().unwrap();
        assert!(missed == failures || (missed < failures && !takes_all()), "{found}");
    }
}

/// Of the 301 questions in file order, the first, third, … chose the options. The others are held out.
fn judged_answers() -> [Vec<Value>; 2] {
    let (mut questions, mut halves) = (Vec::new(), [Vec::new(), Vec::new()]);
    for row in reference_rows("data/open-qa/expected-judged-answers.jsonl") {
        let number =
            questions.iter().position(|known| *known == row["question"]).unwrap_or_else(|| {
                questions.push(row["question"].clone());
                questions.len() - 1
            });
        halves[number % 2].push(json!({"input": row["question"], "expected": row["answer"], "output": row["prediction"], "label": row["human"]}));
    }
    halves
}

#[test]
#[ignore = "downloads a model and reads reference data"]
fn entailment_agrees_with_people_more_than_token_f1_does() {
    let project = Project::with_suite(&format!(
        "calibration: rows.jsonl
metrics:
  token_f1:
  plain: {{use: entailment, {XSMALL}}}
  question: {{use: entailment, {XSMALL}, question: true}}
  lenient: {{use: entailment, {XSMALL}, question: true, ignore_neutral: true}}"
    ));
    let kappas = |name: &str, rows: Vec<Value>| {
        let ran = project.write_rows("evals/rows.jsonl", rows).run();
        ["token_f1", "plain", "question", "lenient"].map(|metric| {
            let agreement = &ran.exits(0).metric(metric)["agreement"];
            println!("{name}, {metric}: {agreement}");
            agreement["kappa"].as_f64().unwrap()
        })
    };
    let [chosen_on, held_out] = judged_answers();
    let [token_f1, .., lenient] = kappas("held out", slice(held_out.clone(), 3));
    assert!(lenient > token_f1 + 0.05, "{lenient} against {token_f1}");
    if takes_all() {
        kappas("chosen on", chosen_on.clone());
        // As scikit-learn gives them for the SQuAD script and for PyTorch.
        let all = kappas("all", [chosen_on, held_out].concat());
        for (kappa, expected) in all.into_iter().zip([0.45, 0.48, 0.55]) {
            assert_near(&kappa.into(), expected, 0.015);
        }
    }
}

#[test]
#[ignore = "downloads models and reads reference data"]
fn one_suite_gives_the_recall_of_each_stage_on_xquad() {
    let corpus = json!(reference("data/qa/xquad.en.json"));
    let squad = reference_json("data/qa/xquad.en.json");
    let list = |value: &Value, key: &str| value[key].as_array().unwrap().clone();
    let paragraphs =
        list(&squad, "data").into_iter().flat_map(|article| list(&article, "paragraphs"));
    let cases = paragraphs.enumerate().flat_map(|(number, paragraph)| {
        let case = move |asked: Value| json!({"id": asked["id"], "input": asked["question"], "relevant": format!("p{number:03}")});
        list(&paragraph, "qas").into_iter().map(case)
    });
    let cases = slice(cases.collect(), 12);
    let project = Project::with_suite(&format!(
        "dataset: questions.jsonl
target:
  rerank:
    of: {{rrf: {{k: 5, of: [{{bm25: {{corpus: {corpus}}}}}, {{dense: {{corpus: {corpus}}}}}]}}}}
metrics:
  bm25: {{use: recall@1, stage: bm25}}
  dense: {{use: recall@1, stage: dense}}
  rrf: {{use: recall@1, stage: rrf}}
  recall@1:
  recall@5:"
    ));
    let ran = project.write_rows("evals/questions.jsonl", cases.clone()).run_and_accept();
    let table = project.evalgate(&["run", "--cases"]);
    println!("{}", table.exits(0).says("recall by stage").stdout);

    let stages = ran.suite()["recall_by_stage"]["stages"].as_array().unwrap();
    assert!(stages.iter().map(|stage| &stage["name"]).eq(["bm25", "dense", "rrf", "final"]));
    let by_bm25s = reference_rows("data/retrieval/bm25/expected-top5.jsonl");
    let is_first =
        |case: &&Value| by_bm25s.iter().any(|it| it["id"] == case["id"] && it["gold_rank"] == 1);
    let share = cases.iter().filter(is_first).count() as f64 / cases.len() as f64;
    assert_near(&ran.metric("bm25")["value"], share, 1e-6);
    assert!(ran.value("dense") > 0.8);
    assert!(["bm25", "dense", "rrf"].iter().all(|stage| ran.value("recall@1") > ran.value(stage)));
}

#[test]
#[ignore = "downloads a model and reads reference data"]
fn a_negated_mutant_is_a_contradiction_and_a_harmless_one_an_entailment() {
    let case = |it: Value| json!({"id": it["id"].to_string(), "input": it["id"], "expected": it["reference"], "output": it["reference"]});
    let cases = Vec::from_iter(reference_rows("data/text/pairs.jsonl").into_iter().map(case));
    let project = Project::with_suite("metrics: [exact_match]\ndataset: c.jsonl");
    let made = project.write_rows("evals/c.jsonl", cases.clone()).evalgate(&[
        "run",
        "--mutants",
        "--format",
        "json",
    ]);
    project.write("evals/s.yaml", format!(
        "regression: off\ndataset: c.jsonl
metrics: {{of_all: {{use: entailment, {XSMALL}}}, of_two: {{use: entailment, ignore_neutral: true, {XSMALL}}}}}"
    ));
    for (kind, least_made, class, least_share) in
        [("negate", 300, 1, 0.95), ("harmless", 500, 0, 0.99)]
    {
        let pair = |mutant: &Value| {
            let good = cases.iter().find(|case| case["id"] == mutant["id"]).unwrap();
            json!({"id": mutant["id"], "input": mutant["id"], "output": good["output"], "expected": mutant["output"]})
        };
        let mutants = made.suite()["mutants"].as_array().unwrap().iter();
        let pairs = Vec::from_iter(mutants.filter(|it| it["kind"] == kind).map(pair));
        let count = pairs.len();
        let pairs = slice(pairs, 8);
        let ran = project.write_rows("evals/c.jsonl", pairs.clone()).run();
        // The two scores give all three chances: of entailment, of contradiction and of neither.
        let is_of_class = |pair: &&Value| {
            let scores = &ran.case(pair["id"].as_str().unwrap())["scores"];
            let [entails, of_two] = ["of_all", "of_two"].map(|it| scores[it].as_f64().unwrap());
            let chances = [entails, entails / of_two - entails, 1.0 - entails / of_two];
            chances.iter().all(|&chance| chances[class] >= chance)
        };
        let agreed = pairs.iter().filter(is_of_class).count();
        println!("{kind}: {count} mutants, and the model agrees on {agreed} of {}", pairs.len());
        assert!(count >= least_made && agreed as f64 >= least_share * pairs.len() as f64);
    }
}
