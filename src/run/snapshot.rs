//! What a run does about its baseline: leave it, propose another, or record itself.

use super::outcome::{BaselineOutcome, Measured, NoBaseline, Written};
use crate::baseline::{Scores, Store, Stored, Update};
use crate::error::Place;
use crate::gate::{Changes, Pairing, Verdict, carry_over};

/// A suite's baseline as it was found.
pub(super) struct Baseline {
    store: Store,
    stored: Stored,
    is_exact: bool,
}

impl Baseline {
    pub fn load(store: Store, is_exact: bool) -> Self {
        Self { stored: store.load(), store, is_exact }
    }

    pub fn pair_with<'a>(&'a self, now: &'a Scores) -> Option<Pairing<'a>> {
        let Stored::Found(before) = &self.stored else { return None };
        Some(Pairing::new(before, now))
    }

    /// Before anything is written.
    pub fn outcome(&self, pairing: Option<&Pairing<'_>>) -> BaselineOutcome {
        let absence = || match &self.stored {
            Stored::Damaged(problem) | Stored::Newer(problem) => {
                NoBaseline::Unreadable(problem.clone())
            }
            _ => NoBaseline::Missing,
        };
        let changes = pairing.map(Changes::between).ok_or_else(absence);
        BaselineOutcome {
            file: Place::file(&self.store.snapshot),
            is_exact: self.is_exact,
            changes,
            written: Written::Nothing,
        }
    }

    pub fn update(&self, update: Update, measured: &Measured, now: &Scores) -> Written {
        if !measured.is_within_max_errors() {
            return Written::Refused;
        }
        let is_first = matches!(self.stored, Stored::Missing);
        let written = if update == Update::Record || (update == Update::RecordFirst && is_first) {
            let is_unchanged = matches!(&self.stored, Stored::Found(before) if before == now);
            if is_unchanged { self.store.withdraw() } else { self.store.record(now) }
                .map(|()| Written::Recorded)
        } else {
            match (self.proposal(measured, now), update) {
                (None, Update::Nothing) => Ok(Written::Nothing),
                (Some(_), Update::Nothing) => Ok(Written::Withheld),
                (None, _) => self.store.withdraw().map(|()| Written::Nothing),
                (Some(proposal), _) => self.store.propose(&proposal).map(|()| Written::Proposed),
            }
        };
        written.unwrap_or_else(Written::Failed)
    }

    /// The baseline stays put while changes are held, so that small drops add up against it.
    fn proposal(&self, measured: &Measured, now: &Scores) -> Option<Scores> {
        let outcome = measured.baseline.as_ref()?;
        let (Some(pairing), Ok(changes)) = (self.pair_with(now), &outcome.changes) else {
            return (!matches!(self.stored, Stored::Newer(_))).then(|| now.clone());
        };
        let mut judgements = measured.metrics.iter().filter_map(|metric| metric.judgement());
        let has_moved = judgements
            .any(|judgement| !judgement.passes() || judgement.verdict == Verdict::Improved);
        let has_unpaired =
            measured.metrics.iter().any(|metric| matches!(metric.regression, Some(Err(_))));
        if has_moved || (self.is_exact && !changes.rescored_cases.is_empty()) {
            Some(now.clone())
        } else {
            (changes.alter_the_suite() || has_unpaired).then(|| carry_over(&pairing))
        }
    }
}
