//! The tests that a suite has.

use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use super::{Suite, SuiteMetric};
use crate::metric::Role;
use crate::text::plain;

/// One test of a suite. The text is a metric's name, or a case's id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Test {
    Load,
    /// A shard's only test, as it judges nothing.
    Collect,
    /// The only test of a look at some cases.
    Look,
    /// The only test of a run of mutants.
    Mutants,
    Run,
    Cassette,
    Threshold(String),
    Regression(String),
    Beats(String),
    Preference(String),
    MinimalPairs(String),
    Agreement(String),
    Case(String),
    Snapshot,
}

impl Test {
    /// The words that follow a suite's name in the tests of one that loaded.
    pub const KINDS: [&str; 11] = [
        "mutants",
        "run",
        "cassette",
        "threshold",
        "regression",
        "beats",
        "preference",
        "minimal_pairs",
        "agreement",
        "case",
        "snapshot",
    ];

    /// The name that libtest, filters and reports know it by.
    pub fn name(&self, suite: &str) -> String {
        let (kind, subject) = match self {
            Self::Load => ("load", None),
            Self::Collect => ("collect", None),
            Self::Look => ("look", None),
            Self::Mutants => ("mutants", None),
            Self::Run => ("run", None),
            Self::Cassette => ("cassette", None),
            Self::Threshold(metric) => ("threshold", Some(metric)),
            Self::Regression(metric) => ("regression", Some(metric)),
            Self::Beats(metric) => ("beats", Some(metric)),
            Self::Preference(metric) => ("preference", Some(metric)),
            Self::MinimalPairs(metric) => ("minimal_pairs", Some(metric)),
            Self::Agreement(metric) => ("agreement", Some(metric)),
            Self::Case(id) => ("case", Some(id)),
            Self::Snapshot => ("snapshot", None),
        };
        let subject = subject.map_or(String::new(), |subject| format!("::{subject}"));
        plain(&format!("{suite}::{kind}{subject}"))
    }
}

impl Suite {
    pub fn tests(&self) -> Vec<Test> {
        let name = |declared: &SuiteMetric| declared.name.clone();
        let metrics_that = |have_test: fn(&SuiteMetric) -> bool| {
            self.metrics.iter().filter(move |declared| have_test(declared)).map(name)
        };
        let mut tests = Vec::new();
        if !self.cases.is_empty() || self.calibration.given().next().is_some() {
            tests.push(Test::Run);
        }
        tests.extend(self.cassette.is_some().then_some(Test::Cassette));
        if !self.cases.is_empty() {
            let budgeted = self.gauges.iter().filter(|declared| declared.limits.are_set());
            tests.extend(metrics_that(|it| it.limits.are_set()).map(Test::Threshold));
            tests.extend(budgeted.map(|declared| Test::Threshold(declared.name.clone())));
            tests.extend(metrics_that(SuiteMetric::has_regression_test).map(Test::Regression));
            tests
                .extend(metrics_that(|it| it.is_gated && it.is_preference()).map(Test::Preference));
            tests.extend(self.contested().map(|(_, declared)| Test::Beats(name(declared))));
        }
        tests.extend(self.tried_on_pairs().map(|(_, declared)| Test::MinimalPairs(name(declared))));
        let held_to_labels = self.metrics.iter().filter(|it| self.has_agreement_test(it));
        tests.extend(held_to_labels.map(name).map(Test::Agreement));
        let must_pass = self.cases.iter().filter(|case| case.must_pass);
        tests.extend(must_pass.map(|case| Test::Case(case.id.clone())));
        tests.extend(self.has_baseline().then_some(Test::Snapshot));
        tests
    }

    pub fn has_baseline(&self) -> bool {
        self.snapshot.is_some() && !self.cases.is_empty() && !self.metrics.is_empty()
    }

    /// The metrics that score a case and cannot fail its `must_pass` test.
    pub fn unbinding(&self, case: usize) -> impl Iterator<Item = &SuiteMetric> {
        let scoring = move || self.metrics.iter().filter(move |it| it.scores(case));
        // Without any threshold the case needs full marks.
        let has_bar = scoring().any(SuiteMetric::has_bar);
        scoring().filter(move |declared| {
            let is_held_to_baseline = declared.metric.is_binary() && self.has_baseline();
            has_bar && !declared.has_bar() && !is_held_to_baseline
        })
    }

    /// The metrics, with their index, that the rival's replies can be scored on.
    pub fn contested(&self) -> impl Iterator<Item = (usize, &SuiteMetric)> {
        let is_contested = |declared: &SuiteMetric| {
            let part = declared.metric.role().part();
            !declared.is_preference() && self.rival.as_ref().is_some_and(|rival| rival.gives(part))
        };
        self.metrics.iter().enumerate().filter(move |(_, declared)| is_contested(declared))
    }

    /// The metrics, with their index, that compare answers and can score a minimal pair.
    pub fn tried_on_pairs(&self) -> impl Iterator<Item = (usize, &SuiteMetric)> {
        self.metrics.iter().enumerate().filter(|(_, SuiteMetric { metric, .. })| {
            metric.role() == Role::Answer
                && self.minimal_pairs.iter().any(|pair| metric.admits(&pair.case))
        })
    }

    /// The most calls to a judge that the minimal pairs and the labels take.
    #[cfg(feature = "cli")]
    pub fn judge_calls_of_trials(&self) -> usize {
        let of_pairs = self.tried_on_pairs().flat_map(|(_, SuiteMetric { metric, .. })| {
            let admitted = self.minimal_pairs.iter().filter(|pair| metric.admits(&pair.case));
            admitted.map(|pair| 2 * metric.judge_calls(&pair.case))
        });
        let trials = self.metrics.iter().flat_map(|declared| self.calibration.trials(declared));
        let of_labels = trials.map(|it| it.metric.judge_calls(&it.row.case));
        of_pairs.chain(of_labels).sum()
    }

    /// The metrics, with their index, that some label tests.
    pub fn calibrated(&self) -> impl Iterator<Item = (usize, &SuiteMetric)> {
        self.metrics.iter().enumerate().filter(|(_, declared)| self.calibration.tests(declared))
    }

    /// Until the files under `calibration` exist and have a label, every judge has a test, which fails.
    pub fn has_agreement_test(&self, declared: &SuiteMetric) -> bool {
        let Calibration { is_in_files, missing, .. } = &self.calibration;
        declared.min_agreement.is_some()
            || (*is_in_files
                && self.calibration.asks_about(declared)
                && (!missing.is_empty() || self.calibrated().next().is_none()))
    }
}
