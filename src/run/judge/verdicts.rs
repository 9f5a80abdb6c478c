//! Where verdicts are made: a run's metrics held against its baseline and its rival.

use std::collections::BTreeMap;

use crate::baseline::Scores;
use crate::gate::{Judgement, Pairing, Policy, Require, Unpaired, compare, judge};
use crate::run::plan::Baseline;
use crate::suite::{Suite, SuiteMetric};
use crate::threads::map_each;

/// By the index of each metric that was compared.
pub(super) type Verdicts = BTreeMap<usize, Result<Judgement, Unpaired>>;

/// Under `--against`, a failure on the ref's cases alone stands, so that new cases cannot dilute a drop.
pub(super) fn against_baseline(
    suite: &Suite,
    baseline: &Baseline,
    pairing: &Pairing<'_>,
) -> Verdicts {
    let gated = suite.metrics.iter().enumerate().filter(|(_, declared)| declared.is_gated);
    let gated: Vec<_> = gated.map(|(metric, declared)| (metric, declared.policy)).collect();
    let ref_alone = baseline.of_ref.as_ref().and_then(|of_ref| of_ref.pair_alone_with(pairing.now));
    let on_ref_alone = ref_alone.map(|pairing| judge_all(&pairing, &gated)).unwrap_or_default();
    let failures =
        on_ref_alone.into_iter().filter(|(_, it)| it.as_ref().is_ok_and(|it| !it.passes()));
    judge_all(pairing, &gated).into_iter().chain(failures).collect()
}

pub(super) fn against_rival(suite: &Suite, rival: &Scores, own: &Scores) -> Verdicts {
    let to_beat = |declared: &SuiteMetric| Policy { require: Require::Better, ..declared.policy };
    let contested: Vec<_> = suite.contested().map(|(metric, it)| (metric, to_beat(it))).collect();
    judge_all(&Pairing::new(rival, own), &contested)
}

/// Compares the given columns of `pairing.now`, and judges them together.
pub(super) fn judge_all(pairing: &Pairing<'_>, columns: &[(usize, Policy)]) -> Verdicts {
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
