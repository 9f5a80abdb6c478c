//! Running models on the CPU, with candle. Each task has a file.

mod batches;
mod bertscore;
mod colbert;
mod cross;
mod embedder;
mod files;
mod hub;
mod language;
mod memo;
mod network;
mod recipe;
#[cfg(test)]
mod tests;
mod tokens;

pub(crate) use bertscore::BertScorer;
pub(crate) use colbert::Colbert;
pub(crate) use cross::{Entailer, Reranker};
pub(crate) use embedder::Embedder;
pub(crate) use files::Files;
pub(crate) use language::LanguageModel;

use crate::error::Problem;

const CONFIG: &str = "config.json";

/// The error's message, without the backtrace that candle adds under `RUST_BACKTRACE`.
fn explain(error: candle_core::Error) -> String {
    match error {
        candle_core::Error::WithBacktrace { inner, .. } => explain(*inner),
        error => error.to_string().lines().next().unwrap_or_default().into(),
    }
}

/// For weights that are missing, or do not fit the configuration.
fn bad_weights(error: candle_core::Error) -> Problem {
    Problem::new(explain(error)).help("check that the model is made for this task, and is whole")
}
