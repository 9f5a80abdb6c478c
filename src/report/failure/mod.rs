//! Why a test failed, and what to do about it.

mod cases;
mod chance;
mod comparison;
mod errors;
mod snapshot;
mod threshold;
mod trials;

use super::{Paint, problems};
use crate::error::Problem;
use crate::outcome::{Outcome, Results, State};
use crate::suite::Test;
use crate::text::plain;

/// How many cases or rows a failure gives as examples.
const MOST_SHOWN: usize = 3;

/// The message of one of an outcome's failed tests.
pub(crate) fn message(outcome: &Outcome, test: &Test, paint: Paint) -> String {
    let first = outcome.tests.first().map_or(test, |(first, _)| first);
    match &outcome.state {
        State::NotMeasured(_) if test != first => {
            format!("not measured: see {}", first.name(&outcome.name))
        }
        State::NotLoaded(faults) | State::NotMeasured(faults) => problems::errors(faults, paint),
        State::Ignored | State::Collected { .. } | State::Removed => String::new(),
        State::Measured(results) => {
            Failure { outcome, results, paint }.explain(test).unwrap_or_default().join("\n")
        }
    }
}

/// What every explanation draws on. Each gives its lines.
#[derive(Clone, Copy)]
struct Failure<'a> {
    outcome: &'a Outcome,
    results: &'a Results,
    paint: Paint,
}

impl Failure<'_> {
    fn explain(self, test: &Test) -> Option<Vec<String>> {
        let metric = |name: &str| self.results.metric(name);
        if let Some(metric) = self.results.unscored(test) {
            return Some(self.unscored(metric));
        }
        match test {
            Test::Load | Test::Collect => None,
            Test::Run => Some(self.errors()),
            Test::Threshold(name) => {
                metric(name).map_or_else(|| self.budget(name), |metric| self.threshold(metric))
            }
            Test::Regression(name) => self.regression(metric(name)?),
            Test::Beats(name) => self.beats(metric(name)?),
            Test::MinimalPairs(name) => self.minimal_pairs(metric(name)?),
            Test::Agreement(name) => self.agreement(metric(name)?),
            Test::Case(id) => Some(self.must_pass(self.results.case(id)?)),
            Test::Snapshot => self.snapshot(),
        }
    }

    fn test_name(self, test: &Test) -> String {
        test.name(&self.outcome.name)
    }
}

fn first_problems<'a>(all: impl Iterator<Item = &'a Problem>) -> impl Iterator<Item = String> {
    all.take(MOST_SHOWN).map(|problem| format!("  {}", plain(&problem.to_string())))
}
