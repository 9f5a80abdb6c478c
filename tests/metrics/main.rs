//! BLEU, ROUGE, extraction, the checks and the tests of metrics, through the binary.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod calibration;
mod checks;
mod extraction;
mod gating;
mod labels;
mod manual;
mod reference;

use serde_json::Value;
use support::Project;

/// A suite with `metrics`, whose `key` names a file of `rows`.
fn project(metrics: &str, key: &str, rows: impl IntoIterator<Item = Value>) -> Project {
    let project = Project::with_suite(&format!("metrics: {metrics}\n{key}: {ROWS}\n"));
    project.write_rows(&format!("evals/{ROWS}"), rows);
    project
}

const ROWS: &str = "data/rows.jsonl";
