//! How a known failure fared. Its case has no score and no error, so that nothing counts them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{AssertionOutcome, CaseOutcome, CaseResult, Results};
use crate::error::Place;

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

impl CaseOutcome {
    pub fn known_failure(&self) -> Option<&KnownFailureOutcome> {
        self.details.as_ref()?.known_failure.as_deref()
    }

    /// The case as it is shown by itself, which for a known failure is with its scores.
    pub fn as_scored(&self) -> Cow<'_, Self> {
        let Some(known) = self.known_failure() else { return Cow::Borrowed(self) };
        let mut case = Self { now: known.result.clone(), rival: None, ..self.clone() };
        case.set_before(None);
        let details = case.details.get_or_insert_default();
        details.assertions.clone_from(&known.assertions);
        details.extras.iter_mut().for_each(|extras| extras.replies = [].into());
        Cow::Owned(case)
    }
}

impl Results {
    pub fn known_failures(&self) -> impl Iterator<Item = (&CaseOutcome, &KnownFailureOutcome)> {
        self.cases.iter().filter_map(|case| Some((case, case.known_failure()?)))
    }

    pub fn mended_failures(&self) -> impl Iterator<Item = (&CaseOutcome, &KnownFailureOutcome)> {
        self.known_failures().filter(|(_, known)| known.is_mended)
    }
}
