//! Measuring retrieval, through the real binary.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod beat;
mod bm25;
mod formats;
mod pointing;
mod ranking;
mod rrf;

/// A path as a YAML string.
fn quoted_reference(relative: &str) -> String {
    serde_json::json!(support::reference(relative)).to_string()
}
