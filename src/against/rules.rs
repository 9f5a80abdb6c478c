//! The rules of a suite, and whether one set is looser than another.
//!
//! Every struct is taken apart without `..` here. So a new key does not compile until it is either
//! compared, or named as one that cannot loosen the gate.

use std::collections::HashSet;
use std::fmt::Display;

use crate::case::Case;
use crate::error::listed;
use crate::gate::Policy;
use crate::stats::Fixed;
use crate::suite::{Limits, SnapshotRule, Suite, SuiteGauge, SuiteMetric};
use crate::target::{Repeats, RunSettings};

const IS_OFF: &str = "`regression` is off";

/// All that decides whether a suite's scores pass.
pub(super) struct Rules<'a> {
    snapshot: Option<SnapshotRule>,
    max_errors: usize,
    repeats: Repeats,
    /// `max_repeats`, or the fixed number.
    most_repeats: usize,
    live: bool,
    has_rival: bool,
    has_minimal_pairs: bool,
    cases: &'a [Case],
    metrics: Vec<MetricRules<'a>>,
}

struct MetricRules<'a> {
    name: &'a str,
    limits: Limits,
    /// `None` without a `regression` test.
    policy: Option<Policy>,
    max_fooled: Option<Fixed>,
    min_agreement: Option<Fixed>,
}

impl<'a> Rules<'a> {
    pub fn of(suite: &'a Suite) -> Self {
        #[rustfmt::skip]
        let Suite {
            declared_rival, metrics, gauges, cases, minimal_pairs, run, live, snapshot,
            // What is measured, and what is only said about it.
            target: _, rival: _, case_rows: _, calibration: _, found: _, description: _, warnings: _,
        } = suite;
        let RunSettings {
            max_errors,
            repeats,
            max_repeats: _,
            concurrency: _,
            timeout: _,
            retries: _,
            rate: _,
        } = run;
        let metric = |declared: &'a SuiteMetric| {
            #[rustfmt::skip]
            let SuiteMetric {
                name, limits, policy, is_gated, max_fooled, min_agreement,
                // The baseline shows a change of these.
                kind: _, k: _, metric: _, tags: _, covers: _, place: _,
            } = declared;
            let (policy, max_fooled) = (is_gated.then_some(*policy), Some(*max_fooled));
            MetricRules { name, limits: *limits, policy, max_fooled, min_agreement: *min_agreement }
        };
        let gauge = |SuiteGauge { name, limits, gauge: _, tags: _, place: _ }: &'a SuiteGauge| {
            MetricRules {
                name,
                limits: *limits,
                policy: None,
                max_fooled: None,
                min_agreement: None,
            }
        };
        Self {
            snapshot: *snapshot,
            max_errors: *max_errors,
            repeats: *repeats,
            most_repeats: run.most_repeats(),
            live: *live,
            has_rival: declared_rival.is_some(),
            has_minimal_pairs: !minimal_pairs.is_empty(),
            cases,
            metrics: metrics.iter().map(metric).chain(gauges.iter().map(gauge)).collect(),
        }
    }

    /// Each way in which these rules let through what `theirs` would not. Unless `are_whole`, some
    /// of their cases could not be read.
    pub fn looser_than(&self, theirs: &Self, are_whole: bool) -> Vec<String> {
        let Self {
            snapshot,
            max_errors,
            repeats,
            most_repeats,
            live,
            has_rival,
            has_minimal_pairs,
            cases,
            metrics,
        } = theirs;
        let mut ways = Ways::default();
        ways.note(snapshot.is_some() && self.snapshot.is_none(), IS_OFF);
        let is_less_exact =
            (*snapshot, self.snapshot) == (Some(SnapshotRule::Exact), Some(SnapshotRule::Gate));
        ways.note(is_less_exact, "`snapshot` is no longer `exact`");
        ways.moved(self.max_errors > *max_errors, "max_errors", max_errors, self.max_errors);
        // Neither `auto` nor a fixed number fails every run that the other does.
        let (is_auto, is_fewer) =
            (self.repeats == Repeats::Auto, self.most_repeats < *most_repeats);
        if is_auto && *repeats == Repeats::Auto {
            ways.moved(is_fewer, "max_repeats", most_repeats, self.most_repeats);
        } else {
            ways.moved(
                is_fewer || is_auto || *repeats == Repeats::Auto,
                "repeats",
                repeats,
                self.repeats,
            );
        }
        ways.note(self.live && !live, "the suite became `live`");
        ways.note(*has_rival && !self.has_rival, "`beat` is gone");
        ways.note(!cases.is_empty() && self.cases.is_empty(), "every case is gone");
        ways.note(*has_minimal_pairs && !self.has_minimal_pairs, "`minimal_pairs` is gone");
        let excused = excused(cases, self.cases, are_whole);
        ways.note(!excused.is_empty(), format!("`must_pass` is gone from {}", listed(excused)));
        for before in metrics {
            let of_metric = match self.metrics.iter().find(|now| now.name == before.name) {
                Some(now) => now.looser_than(before, *has_minimal_pairs, self.snapshot.is_some()),
                None => vec!["it is gone".into()],
            };
            ways.0.extend(of_metric.into_iter().map(|way| format!("{}: {way}", before.name)));
        }
        ways.0
    }
}

impl MetricRules<'_> {
    fn looser_than(
        &self,
        theirs: &Self,
        had_minimal_pairs: bool,
        has_baseline: bool,
    ) -> Vec<String> {
        let Self { name: _, limits: Limits { min, max }, policy, max_fooled, min_agreement } =
            *theirs;
        let mut ways = Ways::default();
        ways.limit("min", min, self.limits.min, Fixed::lt);
        ways.limit("max", max, self.limits.max, Fixed::gt);
        ways.limit("min_agreement", min_agreement, self.min_agreement, Fixed::lt);
        // A branch that brings the first pairs may say which metrics are blind to them.
        ways.limit(
            "max_fooled",
            max_fooled.filter(|_| had_minimal_pairs),
            self.max_fooled,
            Fixed::gt,
        );
        match (policy, self.policy) {
            (Some(before), Some(now)) => ways.0.extend(now.looser_than(&before)),
            (before, _) => ways.note(before.is_some() && has_baseline, IS_OFF),
        }
        ways.0
    }
}

/// The ids of the cases that must pass in `theirs`, and need not in `ours`.
fn excused<'a>(theirs: &'a [Case], ours: &[Case], are_whole: bool) -> Vec<&'a str> {
    // A case that was renamed is known by its fingerprint, and one that was edited by its id.
    let marked = ours.iter().filter(|case| case.must_pass);
    let (ids, fingerprints): (HashSet<_>, HashSet<_>) =
        marked.map(|case| (&case.id, case.fingerprint())).unzip();
    let is_excused = |case: &&Case| {
        case.must_pass && !ids.contains(&case.id) && !fingerprints.contains(&case.fingerprint())
            // With some rows unread, an id may have been derived that the ref never had.
            && (are_whole || ours.iter().any(|ours| ours.id == case.id))
    };
    let mut excused: Vec<&str> =
        theirs.iter().filter(is_excused).map(|case| case.id.as_str()).collect();
    excused.sort();
    excused
}

/// The ways in which a gate was loosened, in words.
#[derive(Default)]
struct Ways(Vec<String>);

impl Ways {
    fn note(&mut self, is_looser: bool, way: impl Into<String>) {
        self.0.extend(is_looser.then(|| way.into()));
    }

    fn moved(&mut self, is_looser: bool, key: &str, before: impl Display, now: impl Display) {
        self.note(is_looser, format!("`{key}` went from {before} to {now}"));
    }

    fn limit(
        &mut self,
        key: &str,
        before: Option<Fixed>,
        now: Option<Fixed>,
        is_looser: fn(&Fixed, &Fixed) -> bool,
    ) {
        match (before, now) {
            (Some(before), Some(now)) => self.moved(is_looser(&now, &before), key, before, now),
            (Some(before), None) => self.0.push(format!("`{key}` of {before} is gone")),
            (None, _) => {}
        }
    }
}

/// Gives `ours` the `regression` and `snapshot` settings of `theirs`.
pub(super) fn impose(theirs: &Suite, ours: &mut Suite) {
    for gated in theirs.metrics.iter().filter(|declared| declared.is_gated) {
        if let Some(declared) = ours.metrics.iter_mut().find(|it| it.name == gated.name) {
            (declared.policy, declared.is_gated) = (gated.policy, true);
        }
    }
    ours.snapshot = theirs.snapshot.or(ours.snapshot);
}
