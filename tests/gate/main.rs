//! The gate through the real binary: loading, verdicts, baselines and reports.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod against;
mod baselines;
mod discovery;
mod errors;
mod folder;
mod format_1;
mod gains;
mod guards;
mod loading;
mod matrix;
mod merges;
mod outputs;
mod published;
mod reports;
mod schema;
mod stale;
mod submodules;
mod terminal;
mod upkeep;
mod verdicts;
mod week;

use serde_json::{Value, json};
use support::Project;

const SNAPSHOT: &str = "evals/snapshots/s.snap";
const PROPOSAL: &str = "evals/snapshots/s.snap.new";
const SUITE: &str = "metrics: [exact_match]\ndataset: cases.jsonl\n";

/// `total` recorded cases, of which the first `wrong` have a wrong output.
fn cases(total: usize, wrong: usize) -> Vec<Value> {
    let case = |number: usize| {
        let output = if number < wrong { "wrong".into() } else { format!("answer {number}") };
        json!({"id": format!("c{number:03}"), "input": format!("question {number}"), "expected": format!("answer {number}"), "output": output})
    };
    (0..total).map(case).collect()
}

impl Project {
    /// A suite over `cases.jsonl`, with a run of `rows` as its baseline.
    fn accepted(suite: &str, rows: Vec<Value>) -> Self {
        let project = Self::with_suite(suite);
        project.set_cases(rows).run_and_accept().exits(0);
        project
    }

    fn set_cases(&self, rows: Vec<Value>) -> &Self {
        self.write_rows("evals/cases.jsonl", rows)
    }
}
