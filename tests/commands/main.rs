//! Looks and the commands other than `run` through the real binary, and the
//! simulation of the gate.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod compare;
mod explain;
mod help;
mod hints;
mod init;
#[cfg(unix)]
mod last_run;
mod log;
#[cfg(unix)]
mod looking;
#[cfg(unix)]
mod old_logs;
mod onboarding;
mod plan;
#[cfg(unix)]
mod replay;
#[cfg(unix)]
mod service;
mod simulation;
mod workspace;

use serde_json::json;
use support::Project;

const SUITE: &str = "metrics: [exact_match]\ndataset: data/cases.jsonl\n";

/// Writes the cases of `SUITE`, from `c000`, with a wrong output for the first `wrong`.
fn record(project: &Project, cases: usize, wrong: usize) {
    let row = |case| {
        let output = if case < wrong { "Bergen" } else { "Oslo" };
        json!({"id": format!("c{case:03}"), "input": format!("question {case}"), "expected": "Oslo", "output": output})
    };
    project.write_rows("evals/data/cases.jsonl", (0..cases).map(row));
}

/// `SUITE` with `settings`, and a baseline of right answers.
fn accepted(settings: &str, cases: usize) -> Project {
    let project = Project::with_suite(&format!("{SUITE}{settings}"));
    record(&project, cases, 0);
    project.run_and_accept().exits(0);
    project
}
