//! Which tests a measured suite passes.

use super::{
    Agreement, BaselineOutcome, CaseOutcome, CaseResult, GaugeOutcome, MetricOutcome, PairsOutcome,
    Results,
};
use crate::gate::{Decision, misses_too_often};
use crate::stats::Fixed;
use crate::suite::{SnapshotRule, Test};

/// A metric on which a `must_pass` case is under its bar.
pub(crate) struct Shortfall {
    pub metric: usize,
    pub score: Fixed,
    pub bar: Fixed,
    pub kind: Bar,
}

/// What a `must_pass` case is held to on one metric.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bar {
    Threshold,
    FullMarks,
    Baseline,
}

impl Results {
    pub fn passes(&self, test: &Test) -> bool {
        let metric = |name: &str| self.metric(name).map(|index| &self.metrics[index]);
        let decided = |decided: &Option<Result<Decision, _>>| matches!(decided, Some(Ok(decision)) if decision.passes());
        let baseline = self.baseline.as_ref();
        let is_accepted = baseline.is_some_and(|it| it.is_accepted && it.is_own());
        match test {
            Test::Load | Test::Collect | Test::Look | Test::Mutants => false,
            // After a miss nothing is measured.
            Test::Cassette => true,
            Test::Run => self.is_within_max_errors(),
            _ if self.unscored(test).is_some() => false,
            Test::Threshold(name) => match self.metric(name) {
                Some(metric) => self.meets_threshold(metric) && self.meets_it_on_ref(metric),
                None => self
                    .gauge(name)
                    .is_some_and(|it| matches!(it.value, Ok(value) if it.limits.allow(value))),
            },
            Test::Regression(name) => {
                is_accepted || metric(name).is_some_and(|it| decided(&it.regression))
            }
            Test::Beats(name) => metric(name).is_some_and(|metric| decided(&metric.beat)),
            Test::Preference(name) => match metric(name).and_then(|it| it.preference.as_ref()) {
                // Accepting one entry of a matrix does not change the first one's baseline.
                Some(it) if !is_accepted || it.against.entry.is_some() => {
                    it.passes() && self.is_within_max_errors()
                }
                _ => is_accepted,
            },
            Test::MinimalPairs(name) => {
                metric(name).is_some_and(|it| it.minimal_pairs.iter().any(PairsOutcome::passes))
            }
            Test::Agreement(name) => metric(name)
                .is_some_and(|it| it.agreement.iter().any(|it| it.passes(self.max_errors))),
            Test::Case(id) => self
                .case(id)
                .is_some_and(|case| case.now.error.is_none() && self.shortfalls(case).is_empty()),
            Test::Snapshot if self.mended_failures().next().is_some() => false,
            Test::Snapshot => baseline
                .is_some_and(|it| it.loosened.is_empty() && (it.is_accepted || it.is_current())),
        }
    }

    pub fn meets_threshold(&self, index: usize) -> bool {
        let metric = &self.metrics[index];
        match &metric.estimate {
            Some(_) if metric.is_implied => self.each_meets(index, |case| &case.now),
            estimate => estimate.as_ref().is_some_and(|it| metric.limits.allow(it.value)),
        }
    }

    /// Under `--against`, the threshold must also be met on the ref's version of the cases.
    fn meets_it_on_ref(&self, index: usize) -> bool {
        let metric = &self.metrics[index];
        metric.value_on_ref.is_none_or(|value| match metric.is_implied {
            true => self.each_meets(index, CaseOutcome::compared),
            false => metric.limits.allow(value),
        })
    }

    fn each_meets(&self, metric: usize, result: fn(&CaseOutcome) -> &CaseResult) -> bool {
        let mut scores = self.cases.iter().filter_map(|case| result(case).scores[metric]);
        !scores.any(|score| self.metrics[metric].is_missed_by(score))
    }

    /// The metric of `test`, if it lacks a score for some case.
    pub fn unscored(&self, test: &Test) -> Option<&MetricOutcome> {
        let (Test::Threshold(name) | Test::Regression(name) | Test::Beats(name)) = test else {
            return None;
        };
        self.metrics.iter().find(|metric| metric.name == *name && metric.unscored > 0)
    }

    pub fn metric(&self, name: &str) -> Option<usize> {
        self.metrics.iter().position(|metric| metric.name == name)
    }

    pub fn gauge(&self, name: &str) -> Option<&GaugeOutcome> {
        self.gauges.iter().find(|gauge| gauge.name == name)
    }

    pub fn case(&self, id: &str) -> Option<&CaseOutcome> {
        self.cases.get(self.cases.binary_search_by(|case| case.id.as_str().cmp(id)).ok()?)
    }

    pub fn errors(&self) -> usize {
        self.cases.iter().filter(|case| case.now.error.is_some()).count()
    }

    pub fn rival_errors(&self) -> usize {
        self.cases.iter().filter_map(|case| case.rival.as_ref()?.error.as_ref()).count()
    }

    pub fn calibration_errors(&self) -> impl Iterator<Item = &crate::error::Problem> {
        self.metrics.iter().flat_map(|metric| &metric.agreement).flat_map(|found| &found.errors)
    }

    pub fn all_errors(&self) -> usize {
        self.errors() + self.rival_errors() + self.calibration_errors().count()
    }

    pub fn is_within_max_errors(&self) -> bool {
        self.all_errors() <= self.max_errors
    }

    /// The bar is each metric's threshold. A metric of 0 or 1 that has none must not fall below its
    /// baseline. Where no metric has a threshold the case needs full marks, or its test could never fail.
    /// Every assertion must hold.
    pub fn shortfalls(&self, case: &CaseOutcome) -> Vec<Shortfall> {
        let score = |metric: usize| self.scored_as(case, metric).now.scores[metric];
        let scored: Vec<usize> =
            (0..self.metrics.len()).filter(|&it| score(it).is_some()).collect();
        let is_share = |metric: usize| !self.metrics[metric].pooling.is_lower_better();
        let has_bar = scored.iter().any(|&metric| self.metrics[metric].bar().is_some());
        let has_share = scored.iter().any(|&metric| is_share(metric));
        let shortfall = |metric: usize| {
            let (case, outcome) = (self.scored_as(case, metric), &self.metrics[metric]);
            let before = case.before().and_then(|before| before.scores[metric]);
            let (bar, kind) = match outcome.bar() {
                _ if outcome.is_of_assertions() => (Fixed::ONE, Bar::FullMarks),
                None if !has_bar && (is_share(metric) || !has_share) => {
                    (Fixed::ONE, Bar::FullMarks)
                }
                None | Some(Fixed::ZERO) if outcome.is_binary => (before?, Bar::Baseline),
                bar => (bar?, Bar::Threshold),
            };
            // Under `repeats: auto`, a bar that asks for right replies counts the misses, and excuses
            // one.
            let counts_misses = self.is_auto
                && (outcome.is_binary || (bar == Fixed::ONE && !outcome.needs_several_replies));
            let is_short = |result: &CaseResult| {
                let score = result.scores[metric]?;
                let replies = result.replies.as_deref().filter(|_| counts_misses);
                let is_short =
                    match replies.and_then(|it| Some((*it.misses.get(metric)?, it.count))) {
                        Some((misses, replies)) => misses_too_often(misses, replies),
                        None if is_share(metric) => score < bar,
                        None => score > bar,
                    };
                is_short.then_some(score)
            };
            if kind == Bar::Baseline {
                // If the baseline's own replies would miss this bar, the case has no bar.
                let has_bar = bar > Fixed::ZERO && case.before().and_then(is_short).is_none();
                let score = is_short(case.compared()).filter(|_| has_bar)?;
                return Some(Shortfall { metric, score, bar, kind });
            }
            // What the branch now expects cannot excuse a case that the ref's version fails.
            let score = is_short(&case.now).or_else(|| is_short(case.compared()))?;
            Some(Shortfall { metric, score, bar, kind })
        };
        scored.into_iter().filter_map(shortfall).collect()
    }
}

impl BaselineOutcome {
    /// Whether this branch may accept a run without a maintainer's approval.
    pub fn is_own(&self) -> bool {
        self.against.is_none() && self.loosened.is_empty()
    }

    /// Whether the baseline describes the suite as it now is.
    pub fn is_current(&self) -> bool {
        self.changes.as_ref().is_ok_and(|changes| {
            let awaits_accepting = match self.rule {
                SnapshotRule::Gate => false,
                SnapshotRule::Ratchet => {
                    self.has_gains
                        || !self.mended_cases.is_empty()
                        || !changes.recovered_cases.is_empty()
                }
                SnapshotRule::Exact => !changes.rescored_cases.is_empty(),
            };
            !awaits_accepting && !changes.alter_the_suite()
        })
    }
}

impl PairsOutcome {
    pub fn passes(&self) -> bool {
        let share = Fixed::from(self.fooled.len() as f64 / self.total as f64);
        self.errors.is_empty() && share <= self.max_fooled
    }
}

impl Agreement {
    pub fn passes(&self, max_errors: usize) -> bool {
        self.errors.len() <= max_errors
            && self.spearman.is_ok_and(|spearman| self.min.is_none_or(|min| spearman >= min))
    }
}
