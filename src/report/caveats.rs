//! The ways in which tests pass without the gate having held. The last line of the text report and
//! the headline of every other report name each that applies.

use std::collections::BTreeMap;

use crate::gate::Verdict;
use crate::outcome::{MetricOutcome, Outcome, PreferenceOutcome, Purpose, Results, State};
use crate::setting::choice;
use crate::suite::Test;
use crate::text::counted;

choice! {
    /// The status of a run, a suite or a metric. The most urgent is listed first.
    #[derive(PartialOrd, Ord)]
    pub(super) enum Standing {
        Failed = "failed",
        /// Its tests passed, but something in this run was let through.
        Doubtful = "doubtful",
        Passed = "passed",
        /// No gate was run.
        Untested = "untested",
    }
}

/// The gravest is listed first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Caveat {
    Waived,
    Accepted,
    Inconclusive,
    ExcusedTag,
    PositionBias,
    ToleratedError,
    ToleratedMutant,
    KnownFailure,
    Ungated,
    Look,
    Mutants,
    Shard,
    CaseTests,
    AgreementTests,
    Ignored,
}

impl Caveat {
    /// The best standing that a suite with this caveat can have.
    fn standing(self) -> Standing {
        use Caveat::*;
        match self {
            Waived | Accepted | Inconclusive | ExcusedTag | PositionBias | ToleratedError
            | ToleratedMutant => Standing::Doubtful,
            // A known failure is there on every run, so flagging it would drown out the caveats that are new.
            KnownFailure => Standing::Passed,
            Ungated | Look | Mutants | Shard | CaseTests | AgreementTests | Ignored => {
                Standing::Untested
            }
        }
    }

    fn words(self, count: usize) -> String {
        let of = |noun| counted(count, noun);
        let was = if count == 1 { "was" } else { "were" };
        match self {
            Self::Waived => format!("an approval waived the gate of {}", of("suite")),
            Self::Accepted => format!("the run was accepted as the baseline of {}", of("suite")),
            Self::Inconclusive => format!("{} {was} inconclusive", of("metric")),
            Self::ExcusedTag => format!("{} regressed", of("tag")),
            Self::PositionBias => {
                format!("{} mostly chose by the order of the outputs", of("judge"))
            }
            Self::ToleratedError => format!("{} {was} tolerated", of("error")),
            Self::ToleratedMutant => format!("{} got through", of("mutant")),
            Self::KnownFailure => format!("{} {was} not counted", of("known failure")),
            Self::Ungated => format!("{} had no score that could fail", of("suite")),
            Self::Look => "a look is no gate".into(),
            Self::Mutants => "a run of mutants is no gate".into(),
            Self::Shard => "a shard only collects replies".into(),
            Self::CaseTests => format!("only single cases of {} were tested", of("suite")),
            Self::AgreementTests => format!("only the labels of {} were tested", of("suite")),
            Self::Ignored => format!("{} {was} not run", of("live suite")),
        }
    }
}

/// How often each caveat applies to some suites.
#[derive(Default)]
pub(crate) struct Caveats(BTreeMap<Caveat, usize>);

impl Caveats {
    pub(super) fn of(outcomes: &[Outcome]) -> Self {
        let mut caveats = Self::default();
        outcomes.iter().for_each(|outcome| caveats.add(outcome));
        caveats
    }

    pub fn add(&mut self, outcome: &Outcome) {
        self.count(Caveat::Waived, is_waived(outcome).into());
        match (&outcome.state, outcome.partial.as_ref().map(|it| &it.purpose)) {
            (State::NotLoaded(_) | State::NotMeasured(_) | State::Removed, _) => {}
            (State::Ignored, _) => self.count(Caveat::Ignored, 1),
            (State::Collected { .. }, _) => self.count(Caveat::Shard, 1),
            (State::Mutated(mutation), _) => {
                let catches = mutation.catches();
                self.count(Caveat::Mutants, 1);
                if outcome.passed() {
                    self.count(Caveat::ToleratedMutant, catches.total() - catches.caught);
                }
            }
            (_, Some(Purpose::Look { .. })) => self.count(Caveat::Look, 1),
            (_, Some(Purpose::CaseTests)) => self.count(Caveat::CaseTests, 1),
            (_, Some(Purpose::AgreementTests)) => self.count(Caveat::AgreementTests, 1),
            (State::Measured(results), None) => self.add_whole_run(outcome, results),
        }
    }

    fn add_whole_run(&mut self, outcome: &Outcome, results: &Results) {
        let is_ungated = outcome.tests.iter().all(|it| matches!(it.0, Test::Run | Test::Cassette));
        self.count(Caveat::Ungated, is_ungated.into());
        let is_accepted = results.baseline.as_ref().is_some_and(|it| it.is_accepted && it.is_own());
        self.count(Caveat::Accepted, is_accepted.into());
        for metric in &results.metrics {
            let is_biased = |it: &PreferenceOutcome| it.found.follow_position();
            self.count(Caveat::Inconclusive, passes_inconclusive(metric).into());
            self.count(Caveat::ExcusedTag, metric.excused_tags().count());
            self.count(Caveat::PositionBias, metric.preference.iter().any(is_biased).into());
        }
        if results.is_within_max_errors() {
            self.count(Caveat::ToleratedError, results.all_errors());
        }
        self.count(Caveat::KnownFailure, results.known_failures().count());
    }

    fn count(&mut self, caveat: Caveat, count: usize) {
        if count > 0 {
            *self.0.entry(caveat).or_default() += count;
        }
    }

    pub(super) fn gravest(&self) -> Option<Caveat> {
        self.0.keys().next().copied()
    }

    /// The standing of one suite that has these caveats and no failed test.
    pub(super) fn standing(&self) -> Standing {
        self.0.keys().map(|caveat| caveat.standing()).min().unwrap_or(Standing::Passed)
    }

    /// Like "1 metric was inconclusive, and 2 errors were tolerated".
    pub fn words(&self) -> Option<String> {
        let mut all: Vec<String> = self.0.iter().map(|(it, &count)| it.words(count)).collect();
        let last = all.pop()?;
        Some(if all.is_empty() { last } else { format!("{}, and {last}", all.join(", ")) })
    }
}

fn passes_inconclusive(metric: &MetricOutcome) -> bool {
    metric.decision().is_some_and(|it| it.verdict == Verdict::Inconclusive && it.passes())
}

fn is_waived(outcome: &Outcome) -> bool {
    outcome.approval.as_ref().is_some_and(|approval| !approval.waived.is_empty())
}

/// Whether a caveat applies to a metric whose tests pass.
pub(super) fn is_let_through(outcome: &Outcome, metric: &MetricOutcome) -> bool {
    is_waived(outcome)
        || metric.has_dropped()
        || passes_inconclusive(metric)
        || metric.excused_tags().next().is_some()
}
