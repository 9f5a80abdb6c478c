//! A suite's `preference` metrics, and the checks that its other keys allow them.

use super::{Subject, Suite, SuiteMetric};
use crate::baseline::{Outputs, Scores};
use crate::case::{SharedText, turns_around};
use crate::error::{Problem, Problems};
use crate::metric::Role;
use crate::targets::Repeats;

impl SuiteMetric {
    /// Such a metric scores no reply by itself, so its column has no tallies and is not stored.
    pub fn is_preference(&self) -> bool {
        self.metric.role() == Role::Preference
    }

    /// Whether it gives the replies to this case a score.
    pub fn scores(&self, case: usize) -> bool {
        self.covers[case] && !self.is_preference()
    }

    pub fn has_regression_test(&self) -> bool {
        self.is_gated && !self.is_preference()
    }
}

impl Suite {
    /// The `preference` metrics, each with its index among the suite's metrics.
    pub fn preferences(&self) -> impl Iterator<Item = (usize, &SuiteMetric)> {
        self.metrics.iter().enumerate().filter(|(_, declared)| declared.is_preference())
    }

    pub fn has_only_preferences(&self) -> bool {
        self.preferences().count() == self.metrics.len().max(1)
    }

    pub fn has_preference_on(&self, case: usize) -> bool {
        self.preferences().any(|(_, declared)| declared.covers[case])
    }

    /// The baseline that a `preference` compares with: its own, or that of its matrix's first entry.
    pub fn opposing_baseline(&self) -> Option<Scores> {
        self.preferences().next()?;
        let stored = self.found.first_entry().as_ref().unwrap_or(&self.found).store().load();
        stored.scores().map(|scores| self.merged_baseline(vec![scores.clone()]))
    }

    /// The user's earlier turns. The assistant's are left out, as they belong to only one of the two runs that are compared.
    pub fn users_turns_before(&self, case: usize) -> Option<SharedText> {
        let turns = &self.cases[turns_around(&self.cases, case).start..case];
        let turns: Vec<_> = turns.iter().map(|it| format!("user: {}", it.input.text())).collect();
        (!turns.is_empty()).then(|| turns.join("\n").into())
    }

    /// Gives a stored baseline the columns that a snapshot leaves out, so that they are not new in each run.
    pub(super) fn add_preference_columns(&self, scores: &mut Scores) {
        for (_, declared) in self.preferences() {
            if scores.column(&declared.name).is_some() {
                continue;
            }
            scores.columns.push(declared.column());
            for row in &mut scores.rows {
                for tallies in row.replies.iter_mut().chain([&mut row.tallies]) {
                    *tallies = tallies.iter().cloned().chain([None]).collect();
                }
            }
        }
    }
}

pub(super) fn check(suite: &mut Suite, problems: &mut Problems) {
    for (_, SuiteMetric { name, place, limits, .. }) in suite.preferences() {
        let (fault, help) = if limits.are_set() {
            ("is 0.5 for any unchanged system, so it takes no threshold", "remove it")
        } else if suite.cases.is_empty() {
            continue;
        } else if suite.snapshot.is_none() {
            (
                "needs a baseline, which `regression: off` drops",
                "remove the suite's `regression: off`, and set it on the other metrics instead",
            )
        } else if suite.outputs != Outputs::Full {
            ("compares whole outputs with the baseline's", "add `outputs: full` to the suite")
        } else {
            continue;
        };
        problems.push(Problem::at(place, format!("`{name}` {fault}")).help(help));
    }
    check_labels(suite, problems);
    // Only one reply to a case is compared, so more would be paid for and not read.
    if suite.gauges.is_empty() && suite.has_only_preferences() {
        suite.run.repeats.get_or_insert(Repeats::Fixed(1));
    }
}

fn check_labels(suite: &mut Suite, problems: &mut Problems) {
    let Some((_, first)) = suite.preferences().next() else {
        // A column that happens to have the name `other` then means nothing.
        return suite.calibration.labels.iter_mut().for_each(|row| row.case.details = None);
    };
    let has_others =
        suite.metrics.iter().any(|it| it.metric.role().takes_labels() && !it.is_preference());
    for row in suite.calibration.given().filter(|row| row.case.other_output().is_none()) {
        let meant = match &row.subject {
            Subject::Metric(name) => suite.preferences().map(|it| it.1).find(|it| it.name == *name),
            Subject::EveryMetric => Some(first).filter(|_| !has_others),
            Subject::Rubric(_) => None,
        };
        if let Some(declared) = meant {
            let message = format!("`other` is missing, and `{}` needs it", declared.name);
            let help = "give the output that `output` is compared with";
            problems.push(Problem::at(&row.case.place, message).help(help));
        }
    }
}
