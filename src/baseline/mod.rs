//! The scores of a run, and the insta snapshot that keeps them.

mod conflicts;
mod format_1;
mod output;
mod read;
mod scores;
mod store;
mod syntax;
#[cfg(test)]
mod tests;
mod union;
mod write;

pub(crate) use output::{KeptOutput, Outputs};
pub(crate) use scores::{Cluster, Column, Row, Scores, Tallies};
pub(crate) use store::{Basis, Proposal, Store, Stored, Unmerged, Update, read_file};
