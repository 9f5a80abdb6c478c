//! A case's description and assertions. They are boxed, since the cases of a large dataset have none.

use serde::{Deserialize, Serialize};

use super::{CaseResult, Extras};
use crate::error::Place;
use crate::stats::Fixed;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CaseDetails {
    pub description: Option<Box<str>>,
    /// The list is empty if no metric checked them.
    pub assertions: Box<[AssertionOutcome]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extras: Option<Box<Extras>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_failure: Option<Box<KnownFailureOutcome>>,
}

/// How a known failure fared. Its case has no score and no error, so that nothing counts them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct KnownFailureOutcome {
    pub reason: Box<str>,
    /// Where the mark is written.
    pub place: Place,
    /// Every case under the mark met its bars in as many replies as a case can get.
    pub is_mended: bool,
    pub result: CaseResult,
    pub assertions: Box<[AssertionOutcome]>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct AssertionOutcome {
    #[serde(with = "crate::case::shared")]
    pub text: std::sync::Arc<str>,
    pub place: Place,
    /// The share of the case's replies for which it holds.
    pub held: Fixed,
    /// That share in the baseline, if the case can be paired.
    pub held_before: Option<Fixed>,
    /// It holds less often than in the baseline, and chance does not explain that.
    #[serde(default)]
    pub has_broken: bool,
    /// Why it does not hold for the reply that is shown.
    pub reason: Option<Box<str>>,
}

impl AssertionOutcome {
    pub fn holds(&self) -> bool {
        self.held == Fixed::ONE
    }

    pub fn holds_less_often(&self) -> bool {
        self.held_before.is_some_and(|before| self.held < before)
    }
}
