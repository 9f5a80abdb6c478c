//! A case beside its results.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{AssertionOutcome, CaseDetails, CaseResult, Extras, KnownFailureOutcome};
use crate::case::SharedText;
use crate::error::Place;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CaseOutcome {
    pub id: String,
    pub place: Place,
    pub input: SharedText,
    /// Empty if the case has none; `[""]` if it is unanswerable.
    pub expected: Box<[String]>,
    /// The ids of the documents graded above 0.
    pub relevant: Box<[String]>,
    pub tags: Box<[String]>,
    /// It is set on both halves of a negation pair.
    pub half: Option<Half>,
    pub now: CaseResult,
    /// The baseline's result. Most equal `now`, and are then marked and not stored twice.
    pub before: Option<Box<CaseResult>>,
    pub is_as_now: bool,
    pub rival: Option<Box<CaseResult>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<CaseDetails>>,
    /// The ref's version of the case under `--against`, if the branch edited what it expects.
    pub on_ref: Option<Box<OnRef>>,
    /// The output changed, and only after the part that the baseline keeps.
    pub has_unseen_change: bool,
    /// The baseline keeps only the start of the output.
    pub is_before_cut: bool,
    /// The output is the baseline's to its end, as their digests show.
    pub has_same_digest: bool,
}

impl CaseOutcome {
    /// The baseline's result, if it can be paired. Its output may be cut short.
    pub fn before(&self) -> Option<&CaseResult> {
        self.before.as_deref().or(self.is_as_now.then_some(&self.now))
    }

    pub fn set_before(&mut self, before: Option<CaseResult>) {
        self.is_as_now = before.as_ref() == Some(&self.now);
        self.before = before.filter(|_| !self.is_as_now).map(Box::new);
    }

    /// Whether the baseline shows that it had this output.
    pub fn has_same_output(&self) -> bool {
        let before = self.before().and_then(CaseResult::output);
        self.has_same_digest || (before.is_some() && before == self.now.output())
    }

    pub fn description(&self) -> Option<&str> {
        self.details.as_ref()?.description.as_deref()
    }

    pub fn assertions(&self) -> &[AssertionOutcome] {
        self.details.as_ref().map_or(&[], |details| &details.assertions)
    }

    pub fn extras(&self) -> Option<&Extras> {
        self.details.as_ref()?.extras.as_deref()
    }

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

    /// The result that is compared with the baseline.
    pub fn compared(&self) -> &CaseResult {
        self.on_ref.as_ref().map_or(&self.now, |on_ref| &on_ref.result)
    }

    /// The assertions that belong to [`Self::compared`].
    pub fn compared_assertions(&self) -> &[AssertionOutcome] {
        self.on_ref.as_ref().map_or(self.assertions(), |on_ref| &on_ref.assertions)
    }

    pub fn is_negated_half(&self) -> bool {
        self.half.is_some_and(|half| half.is_negated)
    }
}

/// A case as the ref has it, with the score that this run's reply gets on it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct OnRef {
    pub expected: Box<[String]>,
    pub result: CaseResult,
    /// Their places are in the ref's files.
    pub assertions: Box<[AssertionOutcome]>,
}

/// A case's part in a negation pair.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Half {
    pub is_negated: bool,
    /// The position of the other half among the cases.
    pub other: u32,
}
