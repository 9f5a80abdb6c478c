//! This module finds what has changed since the baseline, and what needs approval.

use super::verdicts::Gains;
use crate::against::Rescored;
use crate::baseline::{Scores, Stored};
use crate::error::Place;
use crate::gate::Changes;
use crate::outcome::{BaselineOutcome, NoBaseline, Results};
use crate::run::plan::Baseline;
use crate::suite::SnapshotRule;

/// `on_ref` is `now` with its edited cases scored as the ref has them.
pub(super) fn baseline_outcome(
    baseline: &Baseline,
    [now, on_ref]: [&Scores; 2],
    results: &Results,
    rule: SnapshotRule,
    Gains { has_improved, mended_cases }: Gains,
) -> BaselineOutcome {
    let is_accepted = baseline.is_to_be_replaced && results.is_within_max_errors();
    let changes =
        baseline.stored.scores().and(baseline.own_pairing(now)).map(|it| Changes::between(&it));
    // One pass of a system that samples shows gains that are only luck.
    let all_gained = !results.is_auto && changes.as_ref().is_some_and(Changes::are_all_gains);
    let changes = match (&baseline.stored, changes) {
        (Stored::Found(_), Some(changes)) => Ok(changes),
        (Stored::Unmerged(it), _) if !it.may_be_cut => {
            Err(NoBaseline::Unmerged(it.problem.clone()))
        }
        (Stored::Unmerged(it), _) => Err(NoBaseline::Unreadable(it.problem.clone())),
        (Stored::Damaged(problem) | Stored::Newer(problem), _) => {
            Err(NoBaseline::Unreadable(problem.clone()))
        }
        _ => Err(NoBaseline::Missing),
    };
    let has_dropped = results.metrics.iter().any(|metric| metric.has_dropped());

    // The branch's own file is checked too, as it becomes the ref's once merged.
    let committed = if is_accepted { Some(now) } else { baseline.stored.scores() };
    let weakened = baseline.of_ref.as_ref().zip(committed).map(|(of_ref, committed)| {
        // A metric that fails its own test need not be named twice.
        let held = results.metrics.iter().filter(|metric| !metric.has_dropped());
        let policies: Vec<_> =
            held.filter_map(|it| Some((&*it.name, it.decision()?.policy))).collect();
        of_ref.weakened_by(committed, Rescored { now: Some(now), on_ref }, &policies, rule)
    });
    BaselineOutcome {
        file: Place::file(&baseline.store.snapshot),
        against: baseline.of_ref.as_ref().map(|of_ref| of_ref.name.clone()),
        loosened: weakened.unwrap_or_default().after(baseline.loosened.clone()),
        rule,
        changes,
        has_gains: (all_gained || has_improved) && !has_dropped,
        mended_cases: if has_dropped { Vec::new() } else { mended_cases },
        is_accepted,
    }
}
