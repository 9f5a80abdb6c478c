//! Why a test failed, and what to do about it.

mod cases;
mod cassette;
mod chance;
mod comparison;
mod errors;
mod preference;

mod snapshot;
mod threshold;
mod trials;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};

#[cfg(feature = "cli")]
pub(crate) use self::cassette::every_miss;
use super::figures::shown_all;
use super::{Paint, mutants, problems};
use crate::error::Problem;
use crate::outcome::{CaseOutcome, Fault, MetricOutcome, Outcome, Results, State};
use crate::stats::Fixed;
use crate::suite::Test;
use crate::text::{counted, plain};

/// How many cases or rows a failure gives as examples.
const MOST_SHOWN: usize = 3;

/// The message of one failed test. It may refer to the outcome's other failures, in any order.
pub(crate) fn message(outcome: &Outcome, test: &Test, paint: Paint) -> String {
    message_among(outcome, test, None, &AlreadyShown::default(), paint)
}

/// The messages of failed `tests` that are read in order, without the outcome's other failures.
/// Together they are complete, and none repeats what an earlier one showed.
pub(crate) fn messages(outcome: &Outcome, tests: &[&Test], paint: Paint) -> Vec<String> {
    let already_shown = AlreadyShown::default();
    tests
        .iter()
        .map(|test| message_among(outcome, test, Some(tests), &already_shown, paint))
        .collect()
}

/// Of the `failed` tests of a suite without results, the one that says why.
pub(super) fn telling<'a>(outcome: &Outcome, failed: &[&'a Test]) -> Option<&'a Test> {
    let is_of_cassette = outcome.cassette.as_ref().is_some_and(|it| it.has_failed);
    let cassette = failed.iter().find(|test| is_of_cassette && ***test == Test::Cassette);
    cassette.or(failed.first()).copied()
}

fn message_among(
    outcome: &Outcome,
    test: &Test,
    together: Option<&[&Test]>,
    already_shown: &AlreadyShown,
    paint: Paint,
) -> String {
    let first = || {
        let failed = together.map_or_else(|| outcome.failures().collect(), <[_]>::to_vec);
        telling(outcome, &failed).unwrap_or(test)
    };
    let message = match &outcome.state {
        State::NotMeasured(_) if test != first() => {
            format!("not measured: see {}", first().name(&outcome.name))
        }
        State::NotLoaded(faults) | State::NotMeasured(faults) => match outcome.misses() {
            Some(misses) => cassette::missed(misses, &outcome.commands, paint).join("\n"),
            None => problems::errors(faults, paint),
        },
        State::Ignored | State::Collected { .. } | State::Removed => String::new(),
        State::Mutated(mutation) => mutants::failure(mutation, mutants::MOST_LISTED, paint),
        State::Measured(results) => {
            let failure = Failure { outcome, results, test, together, already_shown, paint };
            let explained = failure.explain().unwrap_or_default();
            [explained, failure.one_reply(), failure.judged_anew()].concat().join("\n")
        }
    };
    let after = super::cassette::after_failure(outcome).into_iter().filter(|_| test == first());
    after.fold(message, |message, paragraph| format!("{message}\n\n{paragraph}"))
}

/// What the earlier failures of a suite have shown, which a later one need not show again.
#[derive(Default)]
struct AlreadyShown {
    /// By the lines that describe a case, the name of the test that gave them.
    cases: RefCell<HashMap<Vec<String>, String>>,
    paragraphs: RefCell<HashSet<Vec<String>>>,
}

/// One failed test, with all that is needed to explain it.
#[derive(Clone, Copy)]
struct Failure<'a> {
    outcome: &'a Outcome,
    results: &'a Results,
    test: &'a Test,
    /// The failures that are shown with this one, itself included. `None` stands for all of them.
    together: Option<&'a [&'a Test]>,
    already_shown: &'a AlreadyShown,
    paint: Paint,
}

impl Failure<'_> {
    fn explain(self) -> Option<Vec<String>> {
        let test = self.test;
        let metric = |name: &str| self.results.metric(name);
        if let Some(metric) = self.results.unscored(test) {
            return Some(self.unscored(metric));
        }
        match test {
            Test::Load | Test::Collect | Test::Cassette | Test::Mutants => None,
            Test::Look => self.look(),
            Test::Run => Some(self.errors()),
            Test::Threshold(name) => {
                metric(name).map_or_else(|| self.budget(name), |metric| self.threshold(metric))
            }
            Test::Regression(name) => self.regression(metric(name)?),
            Test::Beats(name) => self.beats(metric(name)?),
            Test::Preference(name) => Some(self.preference(metric(name)?)),
            Test::MinimalPairs(name) => self.minimal_pairs(metric(name)?),
            Test::Agreement(name) => self.agreement(metric(name)?),
            Test::Case(id) => Some(self.must_pass(self.results.case(id)?)),
            Test::Snapshot => self.snapshot(),
        }
    }

    /// Says why a look fails. Its cases are shown in full elsewhere.
    fn look(self) -> Option<Vec<String>> {
        let mut ids: BTreeMap<Fault, Vec<&str>> = BTreeMap::new();
        for (case, fault) in self.outcome.partial.as_ref()?.faults(self.results) {
            ids.entry(fault).or_default().push(&case.id);
        }
        let line = |(fault, ids): (Fault, Vec<&str>)| {
            format!("{} {fault}: {}", counted(ids.len(), "case"), shown_all(&ids, ", "))
        };
        Some(ids.into_iter().map(line).collect())
    }

    /// Explains, once, why a failure that may be due to chance was not checked with more replies.
    fn one_reply(self) -> Vec<String> {
        let may_be_chance = match self.test {
            Test::Threshold(name) | Test::Beats(name) => self.results.metric(name).is_some(),
            Test::Regression(name) => {
                self.results.metric(name).is_some_and(|it| self.results.metrics[it].has_dropped())
            }
            test => matches!(test, Test::Case(_)),
        };
        let words = format!(
            "The baseline holds one reply to a case, so this run could not allow for chance. If the system samples, record it anew on code that you trust, with {} or EVALGATE_ACCEPT=1 and without shards.",
            self.paint.action("--accept")
        );
        self.once_if(self.results.follows_one_reply && may_be_chance, words)
    }

    /// Explains, once, that a judge which is asked afresh may score the same output otherwise.
    fn judged_anew(self) -> Vec<String> {
        let is_regraded = |(index, metric): (usize, &MetricOutcome), case: &CaseOutcome| {
            let change = self.results.change(case, index).unwrap_or_default();
            let explains = match self.test {
                Test::Threshold(name) | Test::Regression(name) => *name == metric.name,
                Test::Case(id) => *id == case.id,
                test => *test == Test::Snapshot,
            };
            explains && change != Fixed::ZERO && case.now.error.is_none() && case.has_same_output()
        };
        let mut judged = self.results.metrics.iter().enumerate().filter(|it| it.1.asks_a_judge);
        let applies = self.outcome.cassette.is_none()
            && judged.any(|metric| self.results.cases.iter().any(|it| is_regraded(metric, it)));
        let words = format!(
            "A case with the baseline's output got another score. Unless its contexts or calls changed, the judge answered otherwise, as it may wherever its cache is missing.\nTo keep its verdicts, set {} in place of any `live: true` and record it, or keep the cache folder between runs. A model that takes it is steadier with {} under `judge`.",
            self.paint.action("`cassette: true`"),
            self.paint.action("`params: {temperature: 0}`")
        );
        self.once_if(applies, words)
    }

    fn once_if(self, applies: bool, paragraph: String) -> Vec<String> {
        let lines = vec![String::new(), paragraph];
        if applies && self.is_new(&lines) { lines } else { Vec::new() }
    }

    /// True only the first time that it is asked about these lines.
    fn is_new(self, paragraph: &[String]) -> bool {
        self.already_shown.paragraphs.borrow_mut().insert(paragraph.into())
    }

    fn test_name(self, test: &Test) -> String {
        test.name(&self.outcome.name)
    }

    /// Whether the message of this failed test is shown too.
    fn is_shown(self, test: &Test) -> bool {
        self.together.is_none_or(|tests| tests.contains(&test))
    }

    /// Adds the failure of `test`, which caused this one, unless it is shown anyway.
    fn cause(self, test: &Test) -> Vec<String> {
        if self.is_shown(test) || self.results.passes(test) {
            return Vec::new();
        }
        let lines = Failure { test, ..self }.explain().unwrap_or_default();
        if !self.is_new(&lines) {
            return Vec::new();
        }
        let heading = format!("\n{} also fails:", self.paint.strong(self.test_name(test)));
        [heading].into_iter().chain(lines).collect()
    }
}

fn first_problems<'a>(all: impl Iterator<Item = &'a Problem>) -> impl Iterator<Item = String> {
    all.take(MOST_SHOWN).map(|problem| format!("  {}", plain(&problem.to_string())))
}
