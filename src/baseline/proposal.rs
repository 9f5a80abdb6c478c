//! A baseline that waits to be accepted, and what it was made from.

use serde::{Deserialize, Serialize};

use super::Scores;

pub(crate) struct Proposal {
    pub scores: Scores,
    pub basis: Basis,
}

/// Digests of what a run started from. Its proposal is stale once either has changed. In the snapshot
/// they would be a line that every branch changes, so they are kept beside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Basis {
    /// `None` if there was no file.
    pub baseline: Option<u64>,
    pub suite: u64,
    /// A crate's own metric is part of the fingerprint of a case that asserts it, and only a harness knows it.
    pub has_own_metrics: bool,
}
