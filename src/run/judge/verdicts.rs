//! Where verdicts are made: a run's metrics held against its baseline and its rival.

use std::collections::{BTreeMap, BTreeSet};

use crate::baseline::Scores;
use crate::gate::auto::Evidence;
use crate::gate::{Judgement, Pairing, Policy, Require, Unpaired, Verdict, compare, judge};
use crate::run::plan::Pairings;
use crate::suite::{Suite, SuiteMetric};
use crate::threads::map_each;

/// By the index of each metric that was compared.
pub(super) type Verdicts = BTreeMap<usize, Result<Judgement, Unpaired>>;

/// The metrics that have a `regression` test.
pub(super) fn gated(suite: &Suite) -> Vec<(usize, Policy)> {
    let gated = suite.metrics.iter().enumerate().filter(|(_, declared)| declared.is_gated);
    gated.map(|(metric, declared)| (metric, declared.policy)).collect()
}

/// The metrics that have a `beats` test.
pub(super) fn contested(suite: &Suite) -> Vec<(usize, Policy)> {
    let to_beat = |declared: &SuiteMetric| Policy { require: Require::Better, ..declared.policy };
    suite.contested().map(|(metric, declared)| (metric, to_beat(declared))).collect()
}

/// Under `repeats: auto`, the replies so far beside a baseline's.
pub(super) fn evidence<'a>(suite: &Suite, pairing: &'a Pairing<'a>) -> Option<Evidence<'a>> {
    let limit = suite.auto_repeats()?;
    let mut tags: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for case in &suite.cases {
        for tag in &case.tags {
            tags.entry(tag).or_default().extend(pairing.now.position(&case.id));
        }
    }
    let tags = tags.into_values().map(Vec::from_iter).collect();
    Some(Evidence::new(pairing, gated(suite), limit).with_tags(tags))
}

/// The verdicts to report, and whether the run improved on the suite's own baseline: some metric
/// is `improved`, or under `repeats: auto` a steady system only gained.
pub(super) fn against_baseline(
    suite: &Suite,
    pairings: &Pairings<'_>,
    is_own_kept: bool,
) -> (Verdicts, bool) {
    let judge = |pairing: &Option<Pairing<'_>>, metrics: &[_]| {
        pairing.as_ref().map(|it| judge_all(it, metrics, suite.auto_repeats())).unwrap_or_default()
    };
    // A branch that has accepted its gains cannot be better than them too.
    let to_hold = |(metric, policy)| (metric, Policy { require: Require::Held, ..policy });
    let own = judge(&pairings.own, &gated(suite).into_iter().map(to_hold).collect::<Vec<_>>());
    let mut verdicts = judge_all(&pairings.main, &gated(suite), suite.auto_repeats());
    let has_improved = (if pairings.own.is_some() { &own } else { &verdicts })
        .values()
        .any(|it| it.as_ref().is_ok_and(|it| it.verdict == Verdict::Improved));
    let on_own = evidence(suite, pairings.own.as_ref().unwrap_or(&pairings.main));
    let has_improved = has_improved || on_own.is_some_and(|it| it.has_steady_gains());
    let fails = |judged: &Result<Judgement, _>| judged.as_ref().is_ok_and(|it| !it.passes());
    for (metric, on_own) in own {
        let replaces = match &verdicts[&metric] {
            // A new metric that scores only edited cases has nothing on the ref to be compared with.
            Err(why) => *why == Unpaired::NoCase,
            Ok(on_ref) => on_ref.passes() && is_own_kept && fails(&on_own),
        };
        verdicts.extend(replaces.then_some((metric, on_own)));
    }
    verdicts
        .extend(judge(&pairings.ref_alone, &gated(suite)).into_iter().filter(|it| fails(&it.1)));
    (verdicts, has_improved)
}

pub(super) fn against_rival(suite: &Suite, rival: &Scores, own: &Scores) -> Verdicts {
    judge_all(&Pairing::new(rival, own), &contested(suite), suite.auto_repeats())
}

/// Compares the given columns of `pairing.now`, and judges them together. Under `repeats: auto`,
/// `auto_repeats` is the most replies that a case gets.
pub(super) fn judge_all(
    pairing: &Pairing<'_>,
    columns: &[(usize, Policy)],
    auto_repeats: Option<usize>,
) -> Verdicts {
    if let Some(limit) = auto_repeats {
        return Evidence::new(pairing, columns.to_vec(), limit).judge().into_iter().collect();
    }
    let (mut unpaired, mut paired, mut compared) = (Vec::new(), Vec::new(), Vec::new());
    let comparisons = map_each(columns, |(column, policy)| compare(pairing, *column, policy));
    for (&(column, policy), comparison) in columns.iter().zip(comparisons) {
        match comparison {
            Ok(comparison) => {
                paired.push(column);
                compared.push((comparison, policy));
            }
            Err(why) => unpaired.push((column, Err(why))),
        }
    }
    paired.into_iter().zip(judge(compared).into_iter().map(Ok)).chain(unpaired).collect()
}
