//! The project as a whole: its manual, its layering and its weight.
#![cfg(feature = "cli")]

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

#[cfg(unix)]
mod guide;
mod layering;
mod manual;
mod page;
mod snippets;

use std::path::{Path, PathBuf};

/// The files of this repository that match a glob.
fn files(pattern: &str) -> Vec<PathBuf> {
    let root = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let files: Vec<_> =
        glob::glob(&format!("{root}/{pattern}")).unwrap().map(Result::unwrap).collect();
    assert!(!files.is_empty(), "nothing matches {pattern}");
    files
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}
