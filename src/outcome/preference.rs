//! How a run's outputs fared against those of a baseline.

use serde::{Deserialize, Serialize};

use crate::gate::{Preferences, Preferred};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PreferenceOutcome {
    pub against: Opponent,
    pub found: Preferences,
    /// In the order of their ids.
    pub losses: Vec<Loss>,
    /// The number of cases whose output the baseline keeps only in part. If there are any, no case is compared.
    pub excerpts: usize,
    /// The suite's own baseline should take this run's outputs.
    pub renews_baseline: bool,
    /// Whether the metric has a `preference` test.
    pub is_gated: bool,
    /// The run beats the outputs that a branch has committed, and by more than it beats the ref's.
    pub is_weakened: bool,
}

/// Says which baseline the other outputs come from. The default is the suite's own.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Opponent {
    pub of_ref: Option<String>,
    /// The first entry of the matrix, if the suite is another one.
    pub entry: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Loss {
    pub id: String,
    pub output: String,
    pub other: String,
    /// The judge's reason, or the error for which the case counts as lost.
    pub reason: String,
}

impl PreferenceOutcome {
    pub fn passes(&self) -> bool {
        matches!(self.found.verdict, Preferred::Held | Preferred::Better) && !self.is_weakened
    }

    pub fn has_dropped(&self) -> bool {
        self.is_gated && self.found.verdict == Preferred::Worse
    }

    /// Says so if the judge of the metric `name` mostly follows position.
    pub fn position_warning(&self, name: &str) -> Option<String> {
        let (splits, judged) = (self.found.splits, self.found.cases() - self.found.equal);
        self.found.follow_position().then(|| {
            format!(
                "the judge of `{name}` mostly follows position: its answer changed with the order in {splits} of {judged} pairs, so it can miss a drop"
            )
        })
    }
}
