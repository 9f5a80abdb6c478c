//! The `store` stage leaves the baseline alone, proposes another, or records the run.

use super::Options;
use super::decide::Decided;
use super::plan::{Baseline, Plan};
use crate::baseline::{Proposal, Scores, Stored, Update};
use crate::error::Problem;
use crate::gate::{carry_over, record, take_over};
use crate::outcome::{BaselineOutcome, MetricOutcome, Written};
use crate::suite::SnapshotRule;

/// `now` is the run as a baseline would keep it. Returns what was written, and the proposal for the report folder.
pub(super) fn store(
    decided: &Decided,
    now: Scores,
    plan: &Plan,
    options: &Options,
) -> (Written, Option<Proposal>) {
    let baseline = plan.baseline.as_ref().filter(|_| plan.subset.is_none());
    let Some((baseline, outcome)) = baseline.zip(decided.results.baseline.as_ref()) else {
        return (Written::Nothing, None);
    };
    let store = &baseline.store;
    let too_few = (plan.counts_on_steady && now.varies()).then(|| {
        let message = "these shards hold too few replies for a baseline, as the system's scores now vary between calls";
        let help =
            "run the suite without shards, or set `run: {repeats: auto}` and collect them again";
        Written::Failed(Problem::at(&outcome.file, message).help(help))
    });
    if outcome.is_accepted {
        if let Some(refusal) = too_few {
            return (refusal, None);
        }
        let kept = baseline.own_pairing(&now).map(|it| record(&it, &decided.held_to_baseline()));
        let recorded = store.record(&kept.unwrap_or_default().laid_over(now));
        return (recorded.map_or_else(Written::Failed, |()| Written::Recorded), None);
    }
    let is_sound = decided.results.is_within_max_errors();
    let Some(proposal) = is_sound.then(|| proposal(decided, now, baseline, outcome)).flatten()
    else {
        // An earlier run's proposal must not pass for this one's. One that cannot be removed cannot
        // be accepted either, so that is no failure.
        if options.update != Update::Nothing {
            drop(store.withdraw());
        }
        return (if is_sound { Written::Nothing } else { Written::Refused }, None);
    };
    if let Some(refusal) = too_few {
        return (refusal, None);
    }
    let proposal = Proposal { scores: proposal, basis: baseline.basis };
    let written = match options.update {
        Update::Nothing if options.report_dir.is_some() => Written::Exported,
        Update::Nothing => Written::Withheld,
        _ => store.propose(&proposal).map_or_else(Written::Failed, |()| Written::Proposed),
    };
    (written, Some(proposal))
}

/// The baseline stays put while changes are held, so that small drops add up against it. A proposal
/// has the scores of this run or those of the baseline, never the better of the two for each case.
fn proposal(
    decided: &Decided,
    now: Scores,
    baseline: &Baseline,
    outcome: &BaselineOutcome,
) -> Option<Scores> {
    let metrics = &decided.results.metrics;
    if matches!(baseline.stored, Stored::Newer(_)) {
        return None;
    }
    let Some(pairing) = baseline.own_pairing(&now) else { return Some(now) };
    let changes = outcome.changes.as_ref().ok();
    let is_rescored = outcome.rule == SnapshotRule::Exact
        && changes.is_none_or(|it| !it.rescored_cases.is_empty());
    // A case that differs from its baseline adds noise to each later comparison of the cassette.
    let is_redrawn = changes.is_some_and(|it| !it.redrawn_cases.is_empty());
    let is_stale = changes.is_none_or(|it| it.alter_the_suite() || it.make_it_outdated())
        || metrics.iter().any(|metric| matches!(metric.regression, Some(Err(_))));
    let takes_outputs = metrics.iter().flat_map(|it| &it.preference).any(|it| it.renews_baseline);
    let kept = if takes_outputs {
        record(&pairing, &decided.held_to_baseline())
    } else if outcome.has_gains
        || is_rescored
        || is_redrawn
        || metrics.iter().any(MetricOutcome::has_dropped)
    {
        take_over(&pairing, &decided.held_to_baseline())
    } else {
        (is_stale || !outcome.mended_cases.is_empty())
            .then(|| carry_over(&pairing, &outcome.mended_cases))?
    };
    let proposal = kept.laid_over(now);
    // Against a ref, the branch may have accepted this already.
    let is_stored = matches!(&baseline.stored, Stored::Found(stored) if *stored == proposal);
    (!is_stored).then_some(proposal)
}
