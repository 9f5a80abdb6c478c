//! The scores of a run, and the insta snapshot that keeps them.

mod read;
mod scores;
mod store;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use scores::{Cluster, Column, EXCERPT_LENGTH, Row, Scores, Tallies};
pub(crate) use store::{Store, Stored, Update, read_file};
