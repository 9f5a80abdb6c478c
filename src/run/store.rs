//! The `store` stage: a run leaves its baseline alone, proposes another, or records itself.

use std::borrow::Cow;

use super::Options;
use super::judge::Judged;
use super::plan::{Baseline, Plan};
use crate::baseline::{Scores, Stored, Update};
use crate::gate::{Verdict, carry_over};
use crate::outcome::{BaselineOutcome, Written};

/// Returns what was written, and the proposal if a report folder needs it.
pub(super) fn store(judged: &Judged, plan: &Plan, options: &Options) -> (Written, Option<Scores>) {
    let Some((baseline, outcome)) = plan.baseline.as_ref().zip(judged.results.baseline.as_ref())
    else {
        return (Written::Nothing, None);
    };
    let (store, now) = (&baseline.store, &judged.scores);
    if outcome.is_accepted {
        let is_unchanged = baseline.stored.scores() == Some(now);
        let recorded = if is_unchanged { store.withdraw() } else { store.record(now) };
        return (recorded.map_or_else(Written::Failed, |()| Written::Recorded), None);
    }
    let is_sound = judged.results.is_within_max_errors();
    let Some(proposal) = is_sound.then(|| proposal(judged, baseline, outcome)).flatten() else {
        // An earlier run's proposal must not pass for this one's. One that cannot be removed cannot
        // be accepted either, so that is no failure.
        if options.update != Update::Nothing {
            drop(store.withdraw());
        }
        return (if is_sound { Written::Nothing } else { Written::Refused }, None);
    };
    let written = match options.update {
        Update::Nothing if options.report_dir.is_some() => Written::Exported,
        Update::Nothing => Written::Withheld,
        _ => store.propose(&proposal).map_or_else(Written::Failed, |()| Written::Proposed),
    };
    (written, options.report_dir.as_ref().map(|_| proposal.into_owned()))
}

/// The baseline stays put while changes are held, so that small drops add up against it.
fn proposal<'a>(
    judged: &'a Judged,
    baseline: &Baseline,
    outcome: &BaselineOutcome,
) -> Option<Cow<'a, Scores>> {
    let (now, metrics) = (&judged.scores, &judged.results.metrics);
    let (Some(pairing), Ok(changes)) = (baseline.pair_with(now), &outcome.changes) else {
        return (!matches!(baseline.stored, Stored::Newer(_))).then_some(Cow::Borrowed(now));
    };
    let mut judgements = metrics.iter().filter_map(|metric| metric.judgement());
    let has_moved =
        judgements.any(|judgement| !judgement.passes() || judgement.verdict == Verdict::Improved);
    let has_unpaired = metrics.iter().any(|metric| matches!(metric.regression, Some(Err(_))));
    let proposal = if has_moved || (outcome.is_exact && !changes.rescored_cases.is_empty()) {
        Cow::Borrowed(now)
    } else {
        (changes.alter_the_suite() || has_unpaired).then(|| Cow::Owned(carry_over(&pairing)))?
    };
    // Against a ref, the branch may have accepted this already.
    Some(proposal).filter(|proposal| baseline.stored.scores() != Some(proposal))
}
