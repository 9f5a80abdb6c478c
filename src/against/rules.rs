//! The rules of a suite, and how one set is not provably as strict as another.
//!
//! Every struct is taken apart without `..` here. So a new key does not compile until it is either
//! compared, or named as one that cannot loosen the gate.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::cases::{Matches, input_of, shared};
use super::ways::Ways;
use crate::baseline::Cluster;
use crate::case::{Assertion, Case, first_half_id};
use crate::cassette;
use crate::error::listed;
use crate::gate::{Limits, Policy};
use crate::metric::{Gauge, Metric};
use crate::stats::Fixed;
use crate::suite::{
    Labelled, MinimalPair, MutantSettings, Reasoning, SnapshotRule, Subject, Suite, SuiteGauge,
    SuiteMetric, is_tagged,
};
use crate::targets::{DeclaredTarget, Repeats, RunSettings};
use crate::text::counted;

const MOST_ASSERTIONS_SHOWN: usize = 5;
const IS_OFF: &str = "`regression` is off";

/// All that decides whether a suite's replies pass.
pub(super) struct Rules<'a> {
    suite: &'a Suite,
    snapshot: Option<SnapshotRule>,
    max_errors: usize,
    /// `None` where the suite leaves it to its target, which is not built for the ref.
    repeats: Option<Repeats>,
    /// `max_repeats`, or the fixed number.
    most_repeats: usize,
    live: bool,
    cassette: Option<&'a cassette::Settings>,
    reasoning: Reasoning,
    mutants: &'a MutantSettings,
    /// Only the kind counts: the target's other settings are what a branch is meant to change.
    target_kind: Option<&'a str>,
    rival: Option<String>,
    minimal_pairs: HashSet<[Option<&'a str>; 3]>,
    calibration: HashSet<(u64, &'a Subject, Option<u64>)>,
    cases: &'a [Case],
    metrics: Vec<MetricRules<'a>>,
}

struct MetricRules<'a> {
    name: &'a str,
    definition: Definition<'a>,
    tags: BTreeSet<&'a String>,
    /// For each case, whether it counts.
    covers: Vec<bool>,
    limits: Limits,
    is_implied: bool,
    /// `None` without a `regression` test.
    policy: Option<Policy>,
    max_fooled: Option<Fixed>,
    min_agreement: Option<Fixed>,
}

enum Definition<'a> {
    Metric(&'a dyn Metric),
    Gauge(Gauge),
}

impl<'a> Rules<'a> {
    pub fn of(suite: &'a Suite) -> Self {
        #[rustfmt::skip]
        let Suite {
            declared_target, declared_rival, metrics, gauges, cases, minimal_pairs, calibration, run,
            live, snapshot, reasoning, cassette, mutants,
            // These are compared in `checkers.rs`, or through what is read from them.
            scoring_files: _, settings: _,
            // These name the system under test, or affect only what is stored and reported.
            target: _, rival: _, case_rows: _, outputs: _, found: _, description: _, warnings: _,
            reads_tool_calls: _, unseen_cases: _, secrets: _, digest: _, shortened: _,
        } = suite;
        #[rustfmt::skip]
        let RunSettings {
            max_errors, repeats,
            // This is compared through `most_repeats`.
            max_repeats: _,
            // A call that these cut short is an error.
            concurrency: _, timeout: _, retries: _, rate: _, max_calls: _,
        } = run;
        let metric = |declared: &'a SuiteMetric| {
            #[rustfmt::skip]
            let SuiteMetric {
                name, metric, tags, covers, limits, policy, is_gated, max_fooled, min_agreement,
                is_implied,
                // The signature holds these.
                kind: _, k: _, place: _,
            } = declared;
            MetricRules {
                name,
                definition: Definition::Metric(metric.as_ref()),
                tags: tags.iter().collect(),
                covers: covers.clone(),
                limits: *limits,
                is_implied: *is_implied,
                policy: is_gated.then_some(*policy),
                max_fooled: Some(*max_fooled),
                min_agreement: *min_agreement,
            }
        };
        let gauge =
            |SuiteGauge { name, limits, gauge, tags, place: _ }: &'a SuiteGauge| MetricRules {
                name,
                definition: Definition::Gauge(*gauge),
                tags: tags.iter().collect(),
                covers: cases.iter().map(|case| is_tagged(case, tags)).collect(),
                limits: *limits,
                is_implied: false,
                policy: None,
                max_fooled: None,
                min_agreement: None,
            };
        let pair = |MinimalPair { case, paraphrase, flipped }: &'a MinimalPair| {
            [case.answers().first(), paraphrase.output.as_ref(), flipped.output.as_ref()]
                .map(|it| it.map(String::as_str))
        };
        let labelled =
            |row: &'a Labelled| (row.digest(""), &row.subject, row.label.value().map(f64::to_bits));
        Self {
            suite,
            snapshot: *snapshot,
            max_errors: *max_errors,
            repeats: *repeats,
            most_repeats: run.most_repeats(),
            live: *live,
            cassette: cassette.as_ref(),
            reasoning: *reasoning,
            mutants,
            target_kind: declared_target.as_ref().map(DeclaredTarget::kind),
            rival: declared_rival.as_ref().map(DeclaredTarget::settings),
            minimal_pairs: minimal_pairs.iter().map(pair).collect(),
            calibration: calibration.given().map(labelled).collect(),
            cases,
            metrics: metrics.iter().map(metric).chain(gauges.iter().map(gauge)).collect(),
        }
    }

    /// Each way in which these rules may let through what `theirs` would not.
    pub fn looser_than(&self, theirs: &Self, matches: &Matches) -> Vec<String> {
        #[rustfmt::skip]
        let Self {
            snapshot, max_errors, repeats, most_repeats, live, target_kind, rival, minimal_pairs,
            calibration, metrics, reasoning, cassette, mutants,
            // `compare_cases` compares these.
            cases: _, suite: _,
        } = theirs;
        let mut ways = Ways::default();
        match (snapshot, self.snapshot) {
            (Some(before), Some(now)) => {
                ways.note(now < *before, format!("`snapshot` is no longer `{before}`"))
            }
            (before, _) => ways.note(before.is_some(), IS_OFF),
        }
        ways.moved(self.max_errors > *max_errors, "max_errors", max_errors, self.max_errors);
        // Neither `auto` nor a fixed number fails every run that the other does.
        let (before, most) = match repeats {
            None if !self.suite.has_external_target() => (Repeats::Fixed(1), 1),
            _ => (repeats.unwrap_or(Repeats::Auto), *most_repeats),
        };
        match (before, self.suite.run.repeats()) {
            (Repeats::Fixed(1), _) if theirs.suite.has_only_preferences() => {}
            (Repeats::Auto, Repeats::Auto) => {
                ways.moved(self.most_repeats < most, "max_repeats", most, self.most_repeats)
            }
            (Repeats::Fixed(_), Repeats::Fixed(now)) => {
                ways.moved(now < most, "repeats", most, now)
            }
            (before, now) => ways.moved(true, "repeats", before, now),
        }
        ways.note(self.live && !live, "the suite became `live`");
        ways.0.extend(cassette.iter().flat_map(|before| before.loosened_by(self.cassette)));
        // Either way some check passes more: `contains` with the reasoning, and `not_contains` without.
        ways.moved(self.reasoning != *reasoning, "reasoning", reasoning, self.reasoning);
        if let MutantSettings { min, skip, is_off: false } = mutants {
            ways.note(self.mutants.is_off, "`mutants` is off");
            ways.moved(self.mutants.min < *min, "mutants.min", min, self.mutants.min);
            let skipped = self.mutants.skip.iter().filter(|kind| !skip.contains(kind));
            ways.list("kind", "of mutant newly skipped", skipped.map(|kind| kind.word()));
        }
        let kind =
            |kind: Option<&str>| kind.map_or("recorded outputs".into(), |kind| format!("`{kind}`"));
        let had_cases = !theirs.cases.is_empty();
        let has_other_target = had_cases && self.target_kind != *target_kind;
        ways.moved(has_other_target, "target", kind(*target_kind), kind(self.target_kind));
        let has_fewer_pairs = !minimal_pairs.is_subset(&self.minimal_pairs);
        for (key, is_looser, is_gone) in [
            ("beat", rival.is_some() && self.rival != *rival, self.rival.is_none()),
            ("minimal_pairs", has_fewer_pairs, self.minimal_pairs.is_empty()),
            ("calibration", !calibration.is_subset(&self.calibration), self.calibration.is_empty()),
        ] {
            ways.note(
                is_looser,
                format!("`{key}` {}", if is_gone { "is gone" } else { "changed" }),
            );
        }
        ways.note(had_cases && self.cases.is_empty(), "every case is gone");
        self.compare_cases(theirs, matches, &mut ways);

        let ours = |name: &str| self.metrics.iter().find(|now| now.name == name);
        let removed = metrics.iter().map(|it| it.name).filter(|it| ours(it).is_none());
        ways.list("metric", "removed", removed);
        for (before, now) in metrics.iter().filter_map(|before| Some((before, ours(before.name)?)))
        {
            let mut of_metric =
                now.looser_than(before, !minimal_pairs.is_empty(), self.snapshot.is_some());
            let has_left = |&(their, our): &(usize, usize)| {
                before.covers[their]
                    && !now.covers[our]
                    && self.cases[our].known_failure().is_none()
            };
            let left = shared(matches).filter(has_left).map(|it| &self.cases[it.1].id);
            of_metric.list("case", "left it", left);
            ways.0.extend(of_metric.0.into_iter().map(|way| format!("{}: {way}", before.name)));
        }
        ways.0
    }

    fn compare_cases(&self, theirs: &Self, matches: &Matches, ways: &mut Ways) {
        let ours = || matches.iter().map(|our| our.map(|it| &self.cases[it]));
        let all = || theirs.cases.iter().zip(ours());
        let kept = || all().filter_map(|(before, now)| Some((before, now?)));
        let those = |is_looser: fn(&Case, &Case) -> bool| {
            kept().filter(move |(before, now)| is_looser(before, now)).map(|(_, now)| &now.id)
        };
        let is_narrowed = self.suite.case_rows.are_narrowed();
        let gone =
            if is_narrowed { "removed, or left out by `where` or `sample`" } else { "removed" };
        ways.list("case", gone, all().filter(|it| it.1.is_none()).map(|it| &it.0.id));
        let marked =
            those(|before, now| before.known_failure().is_none() && now.known_failure().is_some());
        ways.list("case", "newly a `known_failure`", marked);
        let has_stubs = kept().any(|(before, now)| before.stubs().or(now.stubs()).is_some());
        let what =
            if has_stubs { "with another input or other stubs" } else { "with another input" };
        ways.list("case", what, those(|before, now| input_of(before) != input_of(now)));
        let mut weakened: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
        for (before, now) in kept() {
            for assertion in before.assertions().iter().filter(|it| !is_kept(it, now)) {
                weakened.entry(assertion.condition.text()).or_default().push(&now.id);
            }
        }
        for (text, ids) in weakened.iter().take(MOST_ASSERTIONS_SHOWN) {
            let what = format!("without `{text}` or an assertion that is provably as strict");
            ways.list("case", &what, ids);
        }
        let more = weakened.len().saturating_sub(MOST_ASSERTIONS_SHOWN);
        ways.note(more > 0, format!("the same for {}", counted(more, "more assertion")));
        if theirs.metrics.iter().any(|metric| metric.policy.is_some_and(|policy| policy.by_tag)) {
            let untagged = those(|before, now| before.tags.iter().any(|it| !now.tags.contains(it)));
            ways.list("case", "lost a tag, under `by_tag`", untagged);
        }

        // Cases that were independent count for less in one cluster, which makes a drop harder to show.
        let mut first_in: BTreeMap<Cluster<'_>, Cluster<'_>> = BTreeMap::new();
        let is_joined = |&(before, now): &(_, _)| {
            *first_in.entry(cluster_of(now)).or_insert(cluster_of(before)) != cluster_of(before)
        };
        let joined = kept().filter(is_joined).filter(|_| theirs.snapshot.is_some());
        ways.list("case", "joined another's `cluster`", joined.map(|it| &it.1.id));

        let excused =
            all().filter(|(before, now)| before.must_pass && now.is_none_or(|now| !now.must_pass));
        let excused: BTreeSet<_> = excused.map(|(before, _)| &before.id).collect();
        ways.note(!excused.is_empty(), format!("`must_pass` is gone from {}", listed(excused)));
        let is_disarmed = |&(their, our): &(usize, usize)| {
            let binds_there = |name: &String| {
                theirs.suite.metrics.iter().any(|it| it.name == *name && it.covers[their])
                    && theirs.suite.unbinding(their).all(|it| it.name != *name)
            };
            theirs.cases[their].must_pass
                && self.suite.unbinding(our).any(|it| binds_there(&it.name))
        };
        let disarmed = shared(matches).filter(is_disarmed).map(|it| &self.cases[it.1].id);
        ways.list("`must_pass` case", "no longer bound by a metric without a threshold", disarmed);
    }
}

fn is_kept(theirs: &Assertion, case: &Case) -> bool {
    let implies_it = |ours: &Assertion| ours.condition.implies(&*theirs.condition);
    // Most are unchanged, and are found sooner by their identity.
    let same = case.assertions().iter().filter(|ours| *ours == theirs);
    same.chain(case.assertions()).any(implies_it)
}

fn cluster_of(case: &Case) -> Cluster<'_> {
    Cluster::of(first_half_id(&case.id).unwrap_or(&case.id), case.cluster.as_deref())
}

impl MetricRules<'_> {
    fn looser_than(&self, theirs: &Self, had_minimal_pairs: bool, has_baseline: bool) -> Ways {
        #[rustfmt::skip]
        let Self {
            definition, tags, limits: Limits { min, max }, policy, max_fooled, min_agreement,
            is_implied,
            // `Rules::looser_than` compares these, as it has the cases.
            name: _, covers: _,
        } = theirs;
        let mut ways = Ways::default();
        let is_as_strict = match (definition, &self.definition) {
            (Definition::Gauge(Gauge::Cost(before)), Definition::Gauge(Gauge::Cost(now))) => {
                now.input_price >= before.input_price && now.output_price >= before.output_price
            }
            (before, now) => before.signature() == now.signature(),
        };
        let (before, now) = (definition.signature(), self.definition.signature());
        ways.note(!is_as_strict, format!("its definition went from `{before}` to `{now}`"));
        // No signature has the address, yet a server may ignore the name of the model.
        if let (Definition::Metric(before), Definition::Metric(now)) =
            (definition, &self.definition)
        {
            let urls = before.properties().judge_url.zip(now.properties().judge_url);
            ways.note(urls.is_some_and(|it| it.0 != it.1), "its judge has another `base_url`");
        }
        let named = |tags: &BTreeSet<&String>| {
            if tags.is_empty() { "every case".into() } else { listed(tags) }
        };
        ways.moved(self.tags != *tags, "tags", named(tags), named(&self.tags));
        ways.limit("min", *min, self.limits.min, Fixed::lt);
        ways.note(
            self.is_implied && !is_implied && *min == Some(Fixed::ONE),
            "it is no longer listed, so a case may miss in under half of its replies",
        );
        ways.limit("max", *max, self.limits.max, Fixed::gt);
        ways.limit("min_agreement", *min_agreement, self.min_agreement, Fixed::lt);
        // A branch that brings the first pairs may say which metrics are blind to them.
        let max_fooled = max_fooled.filter(|_| had_minimal_pairs);
        ways.limit("max_fooled", max_fooled, self.max_fooled, Fixed::gt);
        match (policy, self.policy) {
            (Some(before), Some(now)) => ways.0.extend(now.looser_than(before)),
            (before, _) => ways.note(before.is_some() && has_baseline, IS_OFF),
        }
        ways
    }
}

impl Definition<'_> {
    fn signature(&self) -> String {
        match self {
            Self::Metric(metric) => metric.signature(),
            Self::Gauge(gauge) => gauge.signature(),
        }
    }
}

/// Gives `ours` the `regression` and `snapshot` settings of `theirs`, unless its own are as strict.
/// A stricter one applies at once, or it would first fail on the ref, after the merge.
pub(super) fn impose(theirs: &Suite, ours: &mut Suite) {
    for gated in theirs.metrics.iter().filter(|declared| declared.is_gated) {
        if let Some(declared) = ours.metrics.iter_mut().find(|it| it.name == gated.name)
            && (!declared.is_gated || !declared.policy.looser_than(&gated.policy).is_empty())
        {
            (declared.policy, declared.is_gated) = (gated.policy, true);
        }
    }
    ours.snapshot = ours.snapshot.max(theirs.snapshot);
}
