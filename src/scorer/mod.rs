//! Metrics that need a program, a judge or a local model.

mod command;
mod judged;
mod local;
mod nli;
mod perplexity;
mod similarity;
mod statements;

pub(crate) use judged::JudgeSettings;

use crate::metric::Kind;

/// The registry, with one line for each family.
pub(crate) const FAMILIES: &[&[Kind]] =
    &[command::KINDS, judged::KINDS, nli::KINDS, similarity::KINDS, perplexity::KINDS];

/// Whether a metric's value runs from 1 upwards, with lower better, and not from 0 to 1.
pub(crate) fn is_unbounded(kind: &str) -> bool {
    kind == perplexity::NAME
}
