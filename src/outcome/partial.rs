//! A run of some of a suite's cases, which says nothing about the suite as a whole.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{CaseOutcome, Results};
use crate::setting::choice;
use crate::stats::Fixed;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Partial {
    pub purpose: Purpose,
    /// How many cases the suite has.
    pub of: usize,
    /// The cases that came only with a chosen one: its earlier turns, or the other half of its pair.
    pub unchosen: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    Look {
        /// How long ago the replies were given, if they are those of the last run.
        replayed: Option<String>,
        /// No option narrowed the cases down.
        is_of_every_case: bool,
    },
    /// The `case` tests of the chosen cases, and no other test.
    CaseTests,
    /// Some `agreement` tests, which need no case.
    AgreementTests,
}

choice! {
    /// Why a look shows a case as failing. A case gets the first reason that applies.
    /// The words follow a case's id or a count of cases.
    #[derive(PartialOrd, Ord)]
    pub(crate) enum Fault {
        Errored = "errored",
        GotWorse = "got worse",
        MissedAssertion = "missed an assertion",
    }
}

impl Partial {
    pub fn is_look(&self) -> bool {
        matches!(self.purpose, Purpose::Look { .. })
    }

    pub fn is_chosen(&self, case: &CaseOutcome) -> bool {
        !self.unchosen.contains(&case.id)
    }

    pub fn count(&self, results: &Results) -> usize {
        results.cases.len() - self.unchosen.len()
    }

    pub fn faults<'a>(
        &'a self,
        results: &'a Results,
    ) -> impl Iterator<Item = (&'a CaseOutcome, Fault)> {
        let chosen = results.cases.iter().filter(|case| self.is_chosen(case));
        chosen.filter_map(|case| Some((case, results.fault(case)?)))
    }
}

impl Results {
    pub fn fault(&self, case: &CaseOutcome) -> Option<Fault> {
        let gain = |metric: usize| self.change(self.scored_as(case, metric), metric);
        if case.now.error.is_some() {
            Some(Fault::Errored)
        } else if (0..self.metrics.len()).filter_map(gain).any(|gain| gain < Fixed::ZERO) {
            Some(Fault::GotWorse)
        } else {
            case.assertions().iter().any(|it| !it.holds()).then_some(Fault::MissedAssertion)
        }
    }
}
