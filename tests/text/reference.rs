//! Against the official SQuAD script's values on XQuAD and NQ-open.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::run;
use crate::support::{Project, Ran, assert_near, reference, reference_json, reference_rows};

const BY_SQUAD: &str = "normalise: squad\nmetrics: [exact_match, token_f1]";

fn paragraphs(language: &str) -> Vec<Value> {
    let file = reference_json(&format!("data/qa/xquad.{language}.json"));
    let articles = file["data"].as_array().unwrap().iter();
    articles.flat_map(|article| article["paragraphs"].as_array().unwrap().clone()).collect()
}

/// The gold answer of each question id.
fn answers(language: &str) -> HashMap<String, Value> {
    let paragraphs = paragraphs(language);
    let questions = paragraphs.iter().flat_map(|paragraph| paragraph["qas"].as_array().unwrap());
    questions.map(|qa| (id(qa).to_owned(), qa["answers"][0]["text"].clone())).collect()
}

fn id(row: &Value) -> &str {
    row["id"].as_str().unwrap()
}

fn scores_by_id(ran: &Ran) -> HashMap<&str, &Value> {
    let results = ran.suite()["results"].as_array().unwrap();
    assert_eq!(results.len(), 1190);
    results.iter().map(|result| (id(result), &result["scores"])).collect()
}

#[test]
#[ignore = "reads the reference data"]
fn each_answer_of_five_systems_scores_as_under_the_official_script() {
    let (gold, rows) = (answers("en"), reference_rows("data/qa/expected-per-question.jsonl"));
    for system in rows[0]["em"].as_object().unwrap().keys() {
        let outputs = reference_json(&format!("data/qa/predictions/{system}.json"));
        let case = |(id, answer): (&String, &Value)| json!({"id": id, "expected": answer, "output": outputs[id].as_str().unwrap_or("")});
        let ran = run(BY_SQUAD, gold.iter().map(case));
        let scores = scores_by_id(&ran);
        for row in &rows {
            assert_near(&scores[id(row)]["exact_match"], row["em"][system].as_f64().unwrap(), 0.0);
            assert_near(&scores[id(row)]["token_f1"], row["f1"][system].as_f64().unwrap(), 1e-6);
        }
    }
}

#[test]
#[ignore = "reads the reference data"]
fn german_and_chinese_score_as_under_the_official_script() {
    let (english, rows) = (answers("en"), reference_rows("data/qa/expected-normalisation.jsonl"));
    for language in ["de", "zh"] {
        let gold = answers(language);
        let against_gold = |output: &dyn Fn(&Value) -> Value| {
            let case =
                |row| json!({"id": id(row), "expected": gold[id(row)], "output": output(row)});
            run(BY_SQUAD, rows.iter().map(case))
        };
        let ran = against_gold(&|row| english[id(row)].clone());
        let scores = scores_by_id(&ran);
        for row in &rows {
            let expected = &row["en_answer_vs"][language];
            assert_near(&scores[id(row)]["exact_match"], expected["em"].as_f64().unwrap(), 0.0);
            assert_near(&scores[id(row)]["token_f1"], expected["f1"].as_f64().unwrap(), 1e-6);
        }
        assert_eq!(
            against_gold(&|row| row["normalised"][language].clone()).value("exact_match"),
            1.0
        );
    }
}

#[test]
#[ignore = "reads the reference data"]
fn a_chinese_answer_less_one_character_gets_partial_credit_except_under_squad() {
    let is_han = |c: char| ('\u{4e00}'..='\u{9fff}').contains(&c);
    let gold = answers("zh");
    let four_han = |answer: &&str| answer.chars().count() == 4 && answer.chars().all(is_han);
    let cut = |answer: &str| json!({"expected": answer, "output": answer.chars().skip(1).collect::<String>()});
    let ran = run(
        "metrics: {token_f1: {normalise: squad}, by_character: {use: token_f1}}",
        gold.values().filter_map(Value::as_str).filter(four_han).map(cut),
    );
    assert!(ran.suite()["cases"].as_u64().unwrap() > 50);
    assert_eq!(ran.value("token_f1"), 0.0);
    assert_near(&ran.metric("by_character")["value"], 6.0 / 7.0, 1e-6);
}

#[test]
#[ignore = "reads the reference data"]
fn dpr_on_nq_open_scores_as_under_the_official_script() {
    let dataset = json!({
        "path": reference("data/open-qa/predictions/NQ_DPR.jsonl"),
        "columns": {"input": "question", "expected": "answer", "output": "prediction"},
    });
    let suite = format!("regression: off\n{BY_SQUAD}\ndataset: {dataset}");
    let ran = Project::with_suite(&suite).run();
    assert_eq!(ran.exits(0).suite()["cases"], 3610);
    let official = &reference_json("data/open-qa/expected.json")["systems"]["NQ_DPR"]["recomputed"];
    for (metric, percent) in [("exact_match", "full_em"), ("token_f1", "full_f1")] {
        assert_near(
            &ran.metric(metric)["value"],
            official[percent].as_f64().unwrap() / 100.0,
            1e-6,
        );
    }
}

#[test]
#[ignore = "reads the reference data"]
fn bm25_passages_hold_the_answers_that_the_reference_finds() {
    let (gold, paragraphs) = (answers("en"), paragraphs("en"));
    let rows = reference_rows("data/retrieval/bm25/expected-top5.jsonl");
    let text = |hit: &Value| {
        let index: usize = hit[0].as_str().unwrap()[1..].parse().unwrap();
        paragraphs[index]["context"].clone()
    };
    let case = |row: &Value| {
        let contexts: Value = row["top5"].as_array().unwrap().iter().map(text).collect();
        json!({"id": id(row), "expected": gold[id(row)], "contexts": contexts})
    };
    for (rule, hits) in [("substring", [1098, 1172]), ("word", [1097, 1171])] {
        let options = format!("{{match: {rule}, normalise: squad}}");
        let metrics =
            format!("metrics: {{answer_in_context@1: {options}, answer_in_context@5: {options}}}");
        let ran = run(&metrics, rows.iter().map(case));
        let scores = scores_by_id(&ran);
        for (k, hits) in [1, 5].into_iter().zip(hits) {
            let metric = format!("answer_in_context@{k}");
            let found = |row: &Value| scores[id(row)][&metric] == 1.0;
            assert_eq!(rows.iter().filter(|row| found(row)).count(), hits, "{metric} {rule}");
            for row in &rows {
                let within =
                    |rule| row["first_answer_rank"][rule].as_u64().is_some_and(|rank| rank <= k);
                // Word edges lie between the reference's two rules.
                assert!([within("token"), found(row), within("substring")].is_sorted(), "{row}");
            }
        }
        ran.never_says("so short");
    }
}

/// A suite with each metric twice: by its name under `squad`, and as `default_…` under the default.
fn both_ways(metrics: &[&str]) -> String {
    let twice = |name| format!("{name}: {{normalise: squad}}, default_{name}: {{use: {name}}}");
    format!("metrics: {{{}}}", metrics.iter().map(twice).collect::<Vec<_>>().join(", "))
}

#[test]
#[ignore = "reads the reference data"]
fn the_default_is_within_three_thousandths_of_each_systems_official_figures() {
    let (gold, mut systems) = (answers("en"), Vec::<(String, Vec<Value>, [f64; 2])>::new());
    let percents = |of: &Value, keys: [&str; 2]| keys.map(|key| of[key].as_f64().unwrap() / 100.0);
    for (system, means) in
        reference_json("data/qa/expected-means.json")["systems"].as_object().unwrap()
    {
        let outputs = reference_json(&format!("data/qa/predictions/{system}.json"));
        let case = |(id, answer): (&String, &Value)| json!({"expected": answer, "output": outputs[id].as_str().unwrap_or("")});
        systems.push((
            system.clone(),
            gold.iter().map(case).collect(),
            percents(means, ["exact_match", "f1"]),
        ));
    }
    let judged = reference_rows("data/open-qa/expected-per-question.jsonl");
    let question = |row: &Value| row["question"].as_str().unwrap().trim_end_matches('?').to_owned();
    let in_301: HashSet<String> = judged.iter().map(question).collect();
    for (system, figures) in
        reference_json("data/open-qa/expected.json")["systems"].as_object().unwrap()
    {
        let rows = reference_rows(&format!("data/open-qa/predictions/{system}.jsonl"));
        let case = |row: &Value| json!({"expected": row["answer"], "output": row["prediction"].get(0).unwrap_or(&row["prediction"])});
        let some = rows.iter().filter(|row| in_301.contains(&question(row))).map(case).collect();
        let figures = &figures["recomputed"];
        systems.push((
            format!("{system} on 301"),
            some,
            percents(figures, ["nq301_em", "nq301_f1"]),
        ));
        if rows.len() > 301 {
            systems.push((
                system.clone(),
                rows.iter().map(case).collect(),
                percents(figures, ["full_em", "full_f1"]),
            ));
        }
    }
    assert_eq!(systems.len(), 16);
    for (system, cases, official) in systems {
        // The script lets an empty output match an answer like `*`, as two systems' outputs do once.
        let one_case = if system.starts_with("NQ_FiD") { 1.0 / cases.len() as f64 } else { 0.0 };
        let ran = run(&both_ways(&["exact_match", "token_f1"]), cases);
        for (metric, official) in ["exact_match", "token_f1"].into_iter().zip(official) {
            let default = &ran.metric(&format!("default_{metric}"))["value"];
            println!("{system} {metric}: {:+.4}", default.as_f64().unwrap() - official);
            assert_near(&ran.metric(metric)["value"], official, one_case + 1e-6);
            assert_near(default, official, 0.003);
        }
    }
}

#[test]
#[ignore = "reads the reference data"]
fn the_default_is_within_three_thousandths_of_squad_on_labels_and_sentences() {
    const METRICS: [&str; 4] = ["exact_match", "token_f1", "guarded_f1", "contains"];
    let compare = |what: &str, ran: &Ran, figure: &dyn Fn(&Value) -> f64| {
        for metric in METRICS {
            let gap = figure(ran.metric(&format!("default_{metric}"))) - figure(ran.metric(metric));
            println!("{what} {metric}: {gap:+.4}");
            assert!(gap.abs() <= 0.003, "{what} {metric}: {gap}");
        }
    };
    let trial = |key: &str, rows: Vec<Value>| {
        let project = Project::with_suite(&format!("{}\n{key}: data/r.jsonl", both_ways(&METRICS)));
        project.write_rows("evals/data/r.jsonl", rows).run()
    };
    let row = |row: Value| json!({"expected": row["answer"], "output": row["prediction"], "label": row["human"]});
    let labelled =
        reference_rows("data/open-qa/expected-judged-answers.jsonl").into_iter().map(row);
    let ran = trial("calibration", labelled.collect());
    for figure in ["spearman", "kappa"] {
        compare(figure, &ran, &|metric| metric["agreement"][figure].as_f64().unwrap());
    }
    for file in ["critical_id8_negation", "critical_id7_antonym"] {
        let items = reference_json(&format!("data/negation/{file}.flores.json"));
        let items = items.as_array().unwrap();
        let pair = |it: &Value| json!({"reference": it["mt_sent"], "paraphrase": it["eng_sent"], "flipped": it["pert_sent"]});
        let ran = trial("minimal_pairs", items.iter().map(pair).collect());
        let share = |metric: &Value| {
            metric["minimal_pairs"]["separated"].as_f64().unwrap() / items.len() as f64
        };
        compare(&format!("{file} separated"), &ran, &share);
        for (expected, output) in
            [("mt_sent", "eng_sent"), ("mt_sent", "pert_sent"), ("eng_sent", "pert_sent")]
        {
            let cases =
                items.iter().map(|it| json!({"expected": it[expected], "output": it[output]}));
            let ran = run(&both_ways(&METRICS), cases);
            compare(&format!("{file} {output}"), &ran, &|metric| metric["value"].as_f64().unwrap());
        }
    }
}
