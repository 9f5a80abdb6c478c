//! The versions that a baseline has had.

use crate::baseline::{Column, Scores};
use crate::stats::Fixed;

pub(crate) struct History {
    pub suite: String,
    /// The newest first.
    pub versions: Vec<Version>,
    /// The version before the oldest of `versions`, if the list is cut short.
    pub earlier: Option<Version>,
}

pub(crate) struct Version {
    /// `None` for the version in the working tree.
    pub commit: Option<Commit>,
    /// The snapshot's path from the repository's root.
    pub path: String,
    /// The accepted values, or why the file cannot be read.
    pub accepted: Result<Accepted, String>,
}

pub(crate) struct Commit {
    pub hash: String,
    /// Like `2026-03-14`.
    pub date: String,
    pub subject: String,
}

pub(crate) struct Accepted {
    pub(super) cases: usize,
    pub(super) metrics: Vec<AcceptedValue>,
}

pub(super) struct AcceptedValue {
    pub metric: Column,
    pub value: Fixed,
    /// How many cases the metric scores.
    pub cases: usize,
}

/// How a value compares with the one that was accepted before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    First,
    /// The metric has another definition, so the two cannot be compared.
    Redefined,
    Changed(Fixed),
}

impl Accepted {
    pub fn of(scores: &Scores) -> Self {
        let value = |(column, metric): (usize, &Column)| {
            let (value, cases) = (scores.value(column)?, scores.scored(column).count());
            Some(AcceptedValue { metric: metric.clone(), value, cases })
        };
        let metrics = scores.columns.iter().enumerate().filter_map(value).collect();
        Self { cases: scores.rows.len(), metrics }
    }
}

impl Version {
    pub(super) fn value(&self, metric: &str) -> Option<&AcceptedValue> {
        self.accepted.as_ref().ok()?.metrics.iter().find(|it| it.metric.name == metric)
    }

    /// The start of its commit's hash.
    pub(super) fn name(&self) -> String {
        self.commit.as_ref().map_or("uncommitted".into(), |commit| format!("{:.8}", commit.hash))
    }
}

impl History {
    /// The names of all metrics, starting with those of the newest version.
    pub(super) fn metrics(&self) -> Vec<&str> {
        let mut names = Vec::new();
        let accepted = self.versions.iter().flat_map(|version| &version.accepted);
        for AcceptedValue { metric, .. } in accepted.flat_map(|accepted| &accepted.metrics) {
            if !names.contains(&metric.name.as_str()) {
                names.push(metric.name.as_str());
            }
        }
        names
    }

    /// The metric's value in the version at `position`, if it has one there.
    pub(super) fn step(&self, position: usize, metric: &str) -> Option<(&AcceptedValue, Step)> {
        let now = self.versions[position].value(metric)?;
        let mut earlier = self.versions[position + 1..].iter().chain(&self.earlier);
        let step = match earlier.find_map(|it| it.value(metric)) {
            None => Step::First,
            Some(before) if before.metric != now.metric => Step::Redefined,
            Some(before) => Step::Changed(now.value - before.value),
        };
        Some((now, step))
    }
}
