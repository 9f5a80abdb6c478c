//! Datasets as people save them, through the real binary.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod columns;
mod formats;
mod large;
mod limits;
mod markdown;
mod mistakes;
mod narrowing;
mod other_tools;
mod published;
mod silent;

use support::{Project, Ran};

/// Scores the file's own outputs character by character.
fn run(name: &str, contents: impl AsRef<[u8]>) -> Ran {
    project(name).write(&format!("evals/data/{name}"), contents).run()
}

fn project(name: &str) -> Project {
    Project::with_suite(&format!(
        "metrics: {{exact_match: 0}}\nnormalise: none\nregression: off\ndataset: data/{name}\n"
    ))
}
