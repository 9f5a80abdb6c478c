//! Evaluations of LLM and retrieval systems as ordinary `cargo test`s.
#![allow(dead_code, unused_imports)]

mod case;
mod client;
mod dataset;
mod document;
mod error;
mod metric;
mod run;
mod scorer;
mod setting;
mod stats;
mod target;
mod text;

pub use case::{Context, IntoReply, Reply, Request, Sample};
