//! A part of a metric that is compared by itself, since the metric's value can hide its drop.

use serde::{Deserialize, Serialize};

use super::{Comparison, Policy};
use crate::text::{counted, thousands};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Slice {
    /// The cases that have this tag.
    Tag(String),
    /// One assertion that several cases have, by the name of its part of their tallies. Outcomes
    /// have its text instead.
    Assertion(String),
    /// Every case, without the assertions that it failed already. Those would hide one that broke.
    HeldAssertions,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RegressedSlice {
    pub slice: Slice,
    pub comparison: Comparison,
}

impl Slice {
    pub fn can_fail(&self, policy: &Policy) -> bool {
        policy.by_tag || !matches!(self, Self::Tag(_))
    }
}

impl RegressedSlice {
    pub fn describe(&self, metric: &str) -> String {
        let Comparison { before, now, cases, .. } = &self.comparison;
        let (worse, all) = (thousands(cases.worse), counted(cases.total, "case"));
        let figures = format!("{before:.3} → {now:.3}, with {worse} of its {all} worse");
        match &self.slice {
            Slice::Tag(tag) => format!(
                "the tag `{tag}` regressed on `{metric}`, which passes as a whole: {figures}"
            ),
            Slice::Assertion(text) => format!(
                "the assertion `{text}` regressed, although `{metric}` passes as a whole: {figures}"
            ),
            Slice::HeldAssertions => format!(
                "assertions that held no longer do, in {worse} of {all}; `{metric}` does not drop for a case that already failed another assertion"
            ),
        }
    }
}
