//! What a run does about its baseline: leave it, propose another, or record itself.

use std::borrow::Cow;

use super::Options;
use super::against::Terms;
use super::outcome::{BaselineOutcome, Measured, MetricOutcome, NoBaseline, Written};
use crate::baseline::{Scores, Store, Stored, Update};
use crate::error::Place;
use crate::gate::{
    Changes, Judgement, Pairing, Policy, Require, Verdict, carry_over, compare, judge,
};

/// A suite's baseline as it was found.
pub(super) struct Baseline {
    store: Store,
    stored: Stored,
    is_exact: bool,
    terms: Terms,
    /// The ref's baseline, completed from the stored one.
    merged: Option<Scores>,
}

impl Baseline {
    pub fn load(store: Store, is_exact: bool, terms: Terms) -> Self {
        let stored = store.load();
        let merged = terms.scores.as_ref().map(|theirs| match &stored {
            Stored::Found(ours) => theirs.completed_from(ours),
            _ => theirs.clone(),
        });
        Self { store, stored, is_exact, terms, merged }
    }

    pub fn pair_with<'a>(&'a self, now: &'a Scores) -> Option<Pairing<'a>> {
        match (&self.merged, &self.stored) {
            (Some(merged), _) => Some(Pairing::new(merged, now).with_earlier_clusters()),
            (None, Stored::Found(before)) => Some(Pairing::new(before, now)),
            (None, _) => None,
        }
    }

    /// With the ref's cases alone, if the branch has added to them: new cases must not dilute a drop.
    pub fn pair_with_ref_alone<'a>(&'a self, now: &'a Scores) -> Option<Pairing<'a>> {
        let theirs =
            self.terms.scores.as_ref().filter(|&theirs| Some(theirs) != self.merged.as_ref())?;
        Some(Pairing::new(theirs, now).with_earlier_clusters())
    }

    /// Before anything is written.
    pub fn outcome(&self, pairing: Option<&Pairing<'_>>, options: &Options) -> BaselineOutcome {
        let absence = || match &self.stored {
            Stored::Damaged(problem) | Stored::Newer(problem) => {
                NoBaseline::Unreadable(problem.clone())
            }
            _ => NoBaseline::Missing,
        };
        BaselineOutcome {
            file: Place::file(&self.store.snapshot),
            against: options
                .against
                .as_ref()
                .filter(|_| self.merged.is_some())
                .map(|reference| reference.name.clone()),
            loosened: self.terms.loosened.clone(),
            is_exact: self.is_exact,
            // The branch's own file has to be sound too, as it becomes the ref's once merged.
            changes: pairing
                .filter(|_| matches!(self.stored, Stored::Found(_)))
                .map(Changes::between)
                .ok_or_else(absence),
            written: Written::Nothing,
            proposal: None,
        }
    }

    /// The metrics that this run holds and the branch's committed baseline does not. Merging that file
    /// would let the next branch drop as far, unseen.
    fn lowered(&self, measured: &Measured) -> Vec<String> {
        let (Some(theirs), Stored::Found(ours)) = (&self.terms.scores, &self.stored) else {
            return Vec::new();
        };
        let pairing = Pairing::new(theirs, ours).with_earlier_clusters();
        let lowered = |metric: &MetricOutcome| {
            let policy = Policy {
                require: Require::Held,
                ..metric.judgement().filter(|run| theirs != ours && run.passes())?.policy
            };
            let comparison = compare(&pairing, ours.column(&metric.name)?, &policy).ok()?;
            let Judgement { comparison, .. } =
                judge(vec![(comparison, policy)]).pop().filter(|stored| !stored.passes())?;
            Some(format!(
                "{}: its committed baseline went from {:.3} to {:.3}; record this run instead",
                metric.name, comparison.before, comparison.now
            ))
        };
        measured.metrics.iter().filter_map(lowered).collect()
    }

    /// Writes what the run calls for, and notes that in `measured`.
    pub fn update(&self, options: &Options, measured: &mut Measured, now: &Scores) {
        let is_first = matches!(self.stored, Stored::Missing);
        let mut proposal = None;
        let written = if !measured.is_within_max_errors() {
            // An earlier run's proposal must not pass for this one's.
            self.withdraw(options.update);
            Ok(Written::Refused)
        } else if options.update == Update::Record
            || (options.update == Update::RecordFirst && is_first)
        {
            let is_unchanged = matches!(&self.stored, Stored::Found(before) if before == now);
            if is_unchanged { self.store.withdraw() } else { self.store.record(now) }
                .map(|()| Written::Recorded)
        } else {
            proposal = self.proposal(measured, now);
            match (&proposal, options.update) {
                (None, update) => {
                    self.withdraw(update);
                    Ok(Written::Nothing)
                }
                (Some(_), Update::Nothing) if options.report_dir.is_some() => Ok(Written::Exported),
                (Some(_), Update::Nothing) => Ok(Written::Withheld),

                (Some(proposal), _) => self.store.propose(proposal).map(|()| Written::Proposed),
            }
        };
        let lowered =
            if written == Ok(Written::Recorded) { Vec::new() } else { self.lowered(measured) };
        if let Some(outcome) = &mut measured.baseline {
            outcome.loosened.extend(lowered);
            outcome.written = written.unwrap_or_else(Written::Failed);
            outcome.proposal =
                proposal.filter(|_| options.report_dir.is_some()).map(Cow::into_owned);
        }
    }

    /// A proposal that cannot be removed cannot be accepted there either, so it is no failure.
    fn withdraw(&self, update: Update) {
        if update != Update::Nothing {
            drop(self.store.withdraw());
        }
    }

    /// The baseline stays put while changes are held, so that small drops add up against it.
    fn proposal<'a>(&self, measured: &Measured, now: &'a Scores) -> Option<Cow<'a, Scores>> {
        let outcome = measured.baseline.as_ref()?;
        let (Some(pairing), Ok(changes)) = (self.pair_with(now), &outcome.changes) else {
            return (!matches!(self.stored, Stored::Newer(_))).then_some(Cow::Borrowed(now));
        };
        let mut judgements = measured.metrics.iter().filter_map(|metric| metric.judgement());
        let has_moved = judgements
            .any(|judgement| !judgement.passes() || judgement.verdict == Verdict::Improved);
        let has_unpaired =
            measured.metrics.iter().any(|metric| matches!(metric.regression, Some(Err(_))));
        let proposal = if has_moved || (self.is_exact && !changes.rescored_cases.is_empty()) {
            Cow::Borrowed(now)
        } else {
            (changes.alter_the_suite() || has_unpaired).then(|| Cow::Owned(carry_over(&pairing)))?
        };
        // Against a ref, the branch may have accepted this already.
        Some(proposal).filter(
            |proposal| !matches!(&self.stored, Stored::Found(stored) if *stored == **proposal),
        )
    }
}
