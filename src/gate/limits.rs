//! What a value, or a single case, has to reach whatever the baseline says.

use serde::{Deserialize, Serialize};

use crate::stats::Fixed;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub min: Option<Fixed>,
    pub max: Option<Fixed>,
}

impl Limits {
    pub fn are_set(self) -> bool {
        self.min.is_some() || self.max.is_some()
    }

    pub fn allow(self, value: Fixed) -> bool {
        self.min.is_none_or(|min| value >= min) && self.max.is_none_or(|max| value <= max)
    }
}

/// The threshold of a suite that has assertions and does not list their metric. It is for the score
/// of each case, so that a system that is nearly always right does not fail for one stray reply.
pub(crate) fn holds_in_most_replies(score: Fixed) -> bool {
    2 * score.0 > Fixed::ONE.0
}

/// Whether a `must_pass` case fails under `repeats: auto`: at two misses in eight replies.
pub(crate) fn misses_too_often(misses: usize, replies: usize) -> bool {
    misses >= replies.min(2).max(replies.div_ceil(4))
}
