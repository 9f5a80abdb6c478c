//! The normalisers and the short-answer metrics, through the binary.
#![cfg(feature = "cli")]

mod baselines;
mod checks;
mod in_context;
mod misread;
mod negation;
mod reference;
mod scores;
#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use support::{Project, Ran};

/// Runs a suite of `settings` and `cases`, without a baseline. A case's id is its input by default.
fn run(settings: &str, cases: impl IntoIterator<Item = Value>) -> Ran {
    let project =
        Project::with_suite(&format!("regression: off\ndataset: data/c.jsonl\n{settings}"));
    let complete = |(index, mut case): (usize, Value)| {
        if case["id"].is_null() {
            case["id"] = json!(format!("c{index}"));
        }
        case["input"] = case["id"].clone();
        case
    };
    project.write_rows("evals/data/c.jsonl", cases.into_iter().enumerate().map(complete));
    project.run()
}

/// The score of each case, for cases without ids of their own.
fn scores(ran: &Ran, metric: &str) -> Vec<Option<f64>> {
    let count = ran.suite()["results"].as_array().unwrap().len();
    (0..count).map(|index| ran.case(&format!("c{index}"))["scores"][metric].as_f64()).collect()
}

/// The suite's warnings that hold `words`.
fn warnings(ran: &Ran, words: &str) -> Vec<String> {
    let all = ran.suite()["warnings"].as_array().unwrap().iter().map(Value::to_string);
    all.filter(|warning| warning.contains(words)).collect()
}
