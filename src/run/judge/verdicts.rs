//! Where verdicts are made: a run's metrics held against its baseline and its rival.

use std::collections::BTreeMap;

use crate::baseline::Scores;
use crate::gate::auto::Evidence;
use crate::gate::{Judgement, Pairing, Policy, Require, Unpaired, compare, judge};
use crate::run::plan::Baseline;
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

/// Under `--against`, a failure on the ref's cases alone stands, so that new cases cannot dilute a drop.
pub(super) fn against_baseline(
    suite: &Suite,
    baseline: &Baseline,
    pairing: &Pairing<'_>,
) -> Verdicts {
    let judge = |pairing: &Pairing<'_>| judge_all(pairing, &gated(suite), suite.auto_repeats());
    let ref_alone = baseline.of_ref.as_ref().and_then(|of_ref| of_ref.pair_alone_with(pairing.now));
    let on_ref_alone = ref_alone.as_ref().map(judge).unwrap_or_default();
    let failures =
        on_ref_alone.into_iter().filter(|(_, it)| it.as_ref().is_ok_and(|it| !it.passes()));
    judge(pairing).into_iter().chain(failures).collect()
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
