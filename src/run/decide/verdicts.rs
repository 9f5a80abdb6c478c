//! Verdicts are made here, by holding a run's metrics against its baseline and its rival.

use crate::baseline::Scores;
use crate::gate::auto::Evidence;
use crate::gate::{Decision, Gate, Pairing, Policy, Require, Unpaired, Verdict, Verdicts};
use crate::run::plan::Pairings;
use crate::suite::{SnapshotRule, Suite, SuiteMetric};

/// Makes the gate of the `beats` tests. A system that its baseline shows to be steady need not repeat
/// itself to beat a steady rival.
pub(super) fn rival_gate(
    suite: &Suite,
    rival: &Scores,
    baseline: Option<&Pairing<'_>>,
) -> Gate<'static> {
    let is_steady = |limit| {
        let evidence = baseline.map(|pairing| Evidence::new(pairing, Vec::new(), limit, None));
        !rival.varies() && evidence.is_some_and(|it| it.is_steady_throughout())
    };
    let auto_repeats = suite.auto_repeats().map(|limit| if is_steady(limit) { 1 } else { limit });
    let to_beat = |declared: &SuiteMetric| Policy { require: Require::Better, ..declared.policy };
    let metrics = suite.contested().map(|(metric, it)| (metric, to_beat(it))).collect();
    Gate { metrics, auto_repeats, slicing: None }
}

/// This says how a run is better than the suite's own baseline.
#[derive(Default)]
pub(super) struct Gains {
    /// Some metric is `improved`, or under `repeats: auto` a steady system only gained.
    pub has_improved: bool,
    /// Under `snapshot: ratchet`, these are the ids of the mended cases of a system that samples.
    pub mended_cases: Vec<String>,
}

pub(super) fn against_baseline(
    suite: &Suite,
    pairings: &Pairings<'_>,
    is_own_kept: bool,
) -> (Verdicts, Gains) {
    let slicing = suite.slicing(pairings.main.now);
    let gate = suite.gate(&slicing);
    // A branch that has accepted its gains cannot be better than them too.
    let mut to_hold = suite.gate(&slicing);
    to_hold.metrics.iter_mut().for_each(|(_, policy)| policy.require = Require::Held);
    let own = pairings.own.as_ref().map(|it| to_hold.decide(it)).unwrap_or_default();
    let mut verdicts = gate.decide(&pairings.main);
    let has_improved = (if pairings.own.is_some() { &own } else { &verdicts })
        .values()
        .any(|it| it.as_ref().is_ok_and(|it| it.verdict == Verdict::Improved));
    let with_own = pairings.own.as_ref().unwrap_or(&pairings.main);
    let evidence = gate.evidence(with_own);
    let has_improved = has_improved || evidence.as_ref().is_some_and(|it| it.has_steady_gains());
    let mended = evidence
        .filter(|it| suite.snapshot == Some(SnapshotRule::Ratchet) && !it.is_steady())
        .map_or_else(Vec::new, |it| it.mended());
    let mended_cases = mended.into_iter().map(|row| with_own.now.rows[row].id.clone()).collect();
    let fails = |decided: &Result<Decision, _>| decided.as_ref().is_ok_and(|it| !it.passes());
    for (metric, on_own) in own {
        let replaces = match &verdicts[&metric] {
            // A new metric that scores only edited cases has nothing on the ref to be compared with.
            Err(why) => *why == Unpaired::NoCase,
            Ok(on_ref) => on_ref.passes() && is_own_kept && fails(&on_own),
        };
        verdicts.extend(replaces.then_some((metric, on_own)));
    }
    let alone = pairings.ref_alone.as_ref().map(|it| gate.decide(it)).unwrap_or_default();
    verdicts.extend(alone.into_iter().filter(|it| fails(&it.1)));
    (verdicts, Gains { has_improved, mended_cases })
}
