//! Evaluations of LLM and retrieval systems as ordinary `cargo test`s.
#![allow(dead_code, unused_imports)]

mod baseline;
mod cache;
mod case;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod client;
mod dataset;
mod document;
mod error;
mod gate;
mod harness;
mod metric;
mod models;
mod progress;
mod report;
mod run;
mod scorer;
mod setting;
#[doc(hidden)]
pub mod simulation;
mod stats;
mod suite;
mod target;
mod text;

pub use case::{Context, IntoReply, Reply, Request, Sample};
pub use harness::Harness;
pub use metric::IntoScore;
