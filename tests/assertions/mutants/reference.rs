//! Mutants of public data. `--nocapture` shows the counts.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::suggestions::assert_sound;
use super::{mutants, run};
use crate::support::{Project, Ran, reference, reference_rows};

const BFCL: &str = "gpt-4o-mini-2024-07-18-FC";

fn of_kind<'a>(ran: &'a Ran, kind: &str) -> Vec<&'a Value> {
    mutants(ran).iter().filter(|mutant| mutant["kind"] == kind).collect()
}

fn references() -> Vec<Value> {
    let row = |pair: Value| {
        let (id, text) = (pair["id"].to_string(), &pair["reference"]);
        json!({"id": id, "input": format!("Translate sentence {id}"), "expected": text, "output": text})
    };
    reference_rows("data/text/pairs.jsonl").into_iter().map(row).collect()
}

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn guarded_f1_catches_negation_and_token_f1_does_not() {
    let project = Project::with_suite("metrics: [guarded_f1, token_f1]\ndataset: c.jsonl");
    let ran = run(project.write_rows("evals/c.jsonl", references()));
    let negated = of_kind(&ran, "negate");
    let [guarded, plain] = ["guarded_f1", "token_f1"].map(|metric| {
        negated
            .iter()
            .filter(|it| it["caught_by"].as_array().unwrap().contains(&metric.into()))
            .count()
    });
    println!("of {} negated, guarded_f1 catches {guarded} and token_f1 {plain}", negated.len());
    assert!(
        negated.len() >= 300 && guarded * 100 >= negated.len() * 95 && plain * 2 < negated.len()
    );
}

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn a_weak_suite_gets_sound_suggestions_for_most_of_what_it_misses() {
    let with_replies = |cases: &str, replies: &str| {
        let inputs =
            reference_rows(cases).into_iter().map(|it| (it["id"].clone(), it["input"].clone()));
        let inputs: HashMap<Value, Value> = inputs.collect();
        let mut rows = reference_rows(replies);
        rows.retain(|row| inputs.contains_key(&row["id"]));
        rows.iter_mut().for_each(|row| row["input"] = inputs[&row["id"]].clone());
        rows
    };
    let ifeval = with_replies(
        "data/assertions/ifeval-cases.jsonl",
        "data/assertions/ifeval-gpt-4o-2024-08-06.jsonl",
    );
    let bfcl =
        with_replies("data/agents/bfcl-cases.jsonl", &format!("data/agents/bfcl-{BFCL}.jsonl"));
    for (name, rows, kinds) in [
        ("references", references(), &["number", "empty"][..]),
        ("IFEval", ifeval, &["number", "empty"]),
        ("BFCL", bfcl, &["drop_call", "argument", "extra_call"]),
    ] {
        // Any check of the text would catch `empty`.
        let project =
            Project::with_suite("assert: [not_tool_calls: [delete_all]]\ndataset: c.jsonl");
        let ran = run(project.write_rows("evals/c.jsonl", rows.clone()));
        assert!(assert_sound(&ran, "", &Vec::from_iter(rows.into_iter().step_by(16))) > 50);
        for kind in kinds {
            let mut missed = of_kind(&ran, kind);
            missed.retain(|mutant| mutant["result"] == "missed");
            let suggested = missed.iter().filter(|it| it["suggestion"].is_string()).count();
            println!("{name}: {suggested} of {} missed `{kind}` get a suggestion", missed.len());
            assert!(missed.len() >= 20 && suggested * 100 >= missed.len() * 80, "{name}, {kind}");
        }
    }
}

/// Whether the pattern names `value` as one that it allows, or allows any.
fn allows(pattern: &Value, value: &Value) -> bool {
    match (pattern, value) {
        _ if pattern.get("$any").is_some() => true,
        _ if pattern.get("$optional").is_some() => allows(&pattern["$optional"], value),
        _ if pattern.get("$any_of").is_some() => {
            pattern["$any_of"].as_array().unwrap().iter().any(|it| allows(it, value))
        }
        (Value::Object(keys), Value::Object(values)) => {
            values.iter().all(|(key, value)| keys.get(key).is_some_and(|it| allows(it, value)))
        }
        (Value::Array(items), Value::Array(values)) => {
            items.len() == values.len()
                && items.iter().zip(values).all(|(it, value)| allows(it, value))
        }
        _ => pattern == value || (pattern.is_number() && pattern.as_f64() == value.as_f64()),
    }
}

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn tool_calls_misses_only_the_arguments_that_bfcl_leaves_open() {
    let [cases, replies] =
        ["cases", BFCL].map(|it| reference(&format!("data/agents/bfcl-{it}.jsonl")));
    let suite =
        json!({"dataset": cases, "target": {"recorded": replies}, "metrics": ["tool_calls"]});
    let ran = run(&Project::with_suite(&suite.to_string()));
    let verdicts = reference_rows("data/agents/expected-bfcl.jsonl");
    let right = verdicts.iter().filter(|row| row[BFCL]["exact"].as_f64() == Some(1.0)).count();
    assert_eq!(ran.suite()["cases"], right);
    for kind in ["drop_call", "extra_call"] {
        let all = of_kind(&ran, kind);
        println!("{} `{kind}` of {right} right replies", all.len());
        assert!(
            all.len() * 10 >= right * 9 && all.iter().all(|it| it["result"] == "caught"),
            "{kind}"
        );
    }
    let (cases, changed) =
        (reference_rows("data/agents/bfcl-cases.jsonl"), of_kind(&ran, "argument"));
    let missed = Vec::from_iter(changed.iter().filter(|it| it["result"] == "missed"));
    println!("{} of {} `argument` are missed", missed.len(), changed.len());
    assert!(changed.len() * 2 > right);
    for mutant in missed {
        let case = cases.iter().find(|case| case["id"] == mutant["id"]).unwrap();
        let is_open = |call: &Value| {
            let mut expected = case["expected_calls"].as_array().unwrap().iter();
            expected.any(|it| {
                it["name"] == call["name"] && allows(&it["arguments"], &call["arguments"])
            })
        };
        assert!(mutant["tool_calls"].as_array().unwrap().iter().all(is_open), "{mutant}\n{case}");
    }
}
