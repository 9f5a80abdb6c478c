//! Whether the same system, asked again, would show a metric's change.

use serde::{Deserialize, Serialize};

use crate::stats::Fixed;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Chance {
    pub finding: Finding,
    /// The whole passes that the values come from.
    pub passes: usize,
    /// No case varied, before or now.
    pub is_steady: bool,
    /// The share of shuffles that move as far as the run did, in the same direction.
    pub p_chance: Fixed,
    /// The ids of the cases whose every reply scores under all their earlier ones.
    pub broken: Vec<String>,
    /// The ids of the cases whose every reply scores above all their earlier ones.
    pub mended: Vec<String>,
    /// About the smallest drop that would have failed, if any would.
    pub detectable_drop: Option<Fixed>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Finding {
    /// The change is within `min_drop`, or chance explains it.
    Same,
    Worse,
    Better,
    /// Errors ended the run before the metric was decided.
    Unfinished,
}
