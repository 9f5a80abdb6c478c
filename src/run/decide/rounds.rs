//! This module decides whether a run needs more replies.

use std::collections::HashMap;

use super::verdicts::rival_gate;
use super::{known_failures, rows};
use crate::baseline::Scores;
use crate::error::{Problem, Problems};
use crate::gate::Pairing;
use crate::gate::auto::{Bars, Evidence, MetricBar, Wanted, next_replies};
use crate::outcome::Purpose;
use crate::run::ask::{Call, Round, Side};
use crate::run::plan::{Pairings, Plan};
use crate::run::score::Scored;
use crate::stats::Fixed;
use crate::suite::{SnapshotRule, Suite, SuiteMetric};
use crate::targets::CallKind;

/// Returns `None` once the verdicts can be made.
pub(crate) fn next_round(
    suite: &Suite,
    plan: &Plan,
    scored: &Scored,
) -> Result<Option<Round>, Problems> {
    if plan.subset.is_some() {
        let calls = calls_in_doubt(suite, plan, scored);
        return Ok((!calls.is_empty()).then_some(Round { side: Side::Own, calls }));
    }
    if let Some(problem) = tolerated_outage(suite, scored) {
        return Err(problem.into());
    }
    if let Some(round) = rival_round(suite, plan, scored) {
        return Ok(Some(round));
    }
    // Past `max_errors` the run has failed, and `--resume` goes on from here.
    let may_go_on = suite.run.is_auto() && scored.errors() <= suite.run.max_errors;
    let mut calls = if may_go_on { open_calls(suite, plan, scored) } else { Vec::new() };
    if may_go_on && calls.is_empty() {
        calls = known_failures::calls(suite, &scored.own);
    }
    Ok((!calls.is_empty()).then_some(Round { side: Side::Own, calls }))
}

/// The rival is asked as a baseline is recorded: under `repeats: auto`, in full only if its replies vary.
fn rival_round(suite: &Suite, plan: &Plan, scored: &Scored) -> Option<Round> {
    let rival = suite.rival.as_deref()?;
    let most = suite.run.repeats_of(Some(rival));
    let is_called = suite.run.is_auto() && rival.call_kind() == CallKind::External;
    let Some(replies) = &scored.rival else {
        let passes = if is_called && !plan.uses_cassette() { suite.steady_passes() } else { most };
        return Some(Round::passes(suite, Side::Rival, passes));
    };
    let passes = replies.first()?.len();
    let goes_on = passes < most
        && scored.errors() <= suite.run.max_errors
        && rows::scores(suite, replies).varies();
    let mut rest = goes_on.then(|| Round::passes(suite, Side::Rival, most))?;
    rest.calls.retain(|call| call.repeat >= passes);
    Some(rest)
}

/// Fails a run without one reply, which would pass if `max_errors` allows as many as it has cases.
fn tolerated_outage(suite: &Suite, scored: &Scored) -> Option<Problem> {
    let counted = suite.cases.iter().zip(&scored.own).filter(|it| it.0.known_failure().is_none());
    let (case, replies) = counted.clone().next()?;
    let error = replies.first()?.error.as_ref()?;
    (!scored.totals.has_replies && counted.count() <= suite.run.max_errors).then(|| {
        let message =
            format!("no case got a reply, so nothing was measured; `{}`: {error}", case.id);
        Problem::at(&case.place, message)
            .help("fix the cause; `max_errors` does not apply when every case errors")
    })
}

/// Under `repeats: auto`, returns the calls that could still change a test, or that a proposal lacks.
fn open_calls(suite: &Suite, plan: &Plan, scored: &Scored) -> Vec<Call> {
    let limit = suite.repeats();
    if scored.own.iter().all(|replies| replies.len() >= limit) {
        return Vec::new();
    }
    let now = rows::of_whole_passes(suite, rows::scores(suite, &scored.own));
    let on_ref = rows::on_ref(suite, &plan.ref_cases.edited, &scored.own, &now);
    let on_ref = on_ref.map(|scores| rows::of_whole_passes(suite, scores));
    let pairings =
        plan.baseline.as_ref().and_then(|it| it.pairings(&now, on_ref.as_ref().unwrap_or(&now)));
    let slicing = suite.slicing(&now);
    let gate = suite.gate(&slicing);
    let baselines: Vec<_> =
        pairings.iter().flat_map(Pairings::all).filter_map(|it| gate.evidence(it)).collect();
    let rival = scored.rival.as_ref().map(|replies| rows::scores(suite, replies));
    let rival = rival.as_ref().map(|rival| Pairing::with_rival(rival, &now));
    let rival = rival.as_ref().and_then(|pairing| {
        rival_gate(suite, pairing.before, pairings.as_ref().map(|it| &it.main)).evidence(pairing)
    });

    let mut wanted = next_replies(&now, limit, &baselines, rival.as_ref(), &bars(suite, &now));
    if suite.snapshot == Some(SnapshotRule::Ratchet) {
        baselines.iter().for_each(|evidence| evidence.follow_up_gains(&mut wanted));
    }
    let proposes_to = plan.baseline.as_ref().filter(|_| plan.keeps_proposals && wanted.is_met());
    if plan.is_recording {
        wanted.confirm(&Vec::from_iter(0..now.rows.len()));
    } else if let Some(pairing) = proposes_to.and_then(|baseline| baseline.own_pairing(&now)) {
        let is_replaced = !baselines.first().is_some_and(Evidence::is_steady)
            && (suite.snapshot == Some(SnapshotRule::Exact)
                || !baselines.iter().all(Evidence::finds_nothing));
        let lacking = (0..now.rows.len()).filter(|&row| is_replaced || !pairing.covers(row));
        match pairing.before.varies() {
            true => lacking.for_each(|row| wanted.complete(row)),
            false => wanted.confirm(&Vec::from_iter(lacking)),
        }
    }
    let opponents = if wanted.is_met() { &plan.opponents[..] } else { &[] };
    for pairing in opponents.iter().map(|it| it.pair_with(&now, on_ref.as_ref().unwrap_or(&now))) {
        let cases = (0..suite.cases.len()).filter(|&case| suite.has_preference_on(case));
        let rows = cases.filter_map(|case| now.position(&suite.cases[case].id));
        rows.for_each(|row| wanted.match_baseline(&pairing, row));
    }
    calls_for(&wanted, suite, &now)
}

/// A subset tests no metric. Under `repeats: auto`, its cases that seem to fail get as many replies
/// as their baseline has, so that no single reply stands for them, unless the baseline is steady.
fn calls_in_doubt(suite: &Suite, plan: &Plan, scored: &Scored) -> Vec<Call> {
    let Some(limit) = suite.auto_repeats().filter(|_| plan.replies_at_hand().is_none()) else {
        return Vec::new();
    };
    let now = rows::scores(suite, &scored.own);
    let pairing = plan.baseline.as_ref().and_then(|baseline| baseline.own_pairing(&now));
    let has_lost = |row: usize, column: usize| {
        let values = pairing.as_ref().and_then(|pairing| pairing.values([row], column));
        values.is_some_and(|[before, value]| {
            now.columns[column].pooling.gain(before, value) < Fixed::ZERO
        })
    };
    let worse =
        (0..now.rows.len()).filter(|&row| (0..now.columns.len()).any(|it| has_lost(row, it)));
    let mut wanted = Wanted::new(&now, limit);
    let is_steady = plan.baseline.as_ref().is_some_and(|baseline| baseline.is_steady);
    worse.filter(|_| !is_steady).for_each(|row| wanted.complete(row));
    let bars = bars(suite, &now);
    if plan.subset.as_ref().is_some_and(|subset| subset.partial.purpose == Purpose::CaseTests) {
        bars.ask_must_pass(&mut wanted);
    }
    bars.ask_after_a_miss(&mut wanted);
    wanted.spare_errored();
    calls_for(&wanted, suite, &now)
}

fn calls_for(wanted: &Wanted<'_>, suite: &Suite, now: &Scores) -> Vec<Call> {
    let cases: HashMap<&str, usize> = suite.cases.iter().map(|case| &*case.id).zip(0..).collect();
    let call = |(row, repeat): (usize, usize)| Call { case: cases[&*now.rows[row].id], repeat };
    let mut calls: Vec<Call> = wanted.calls().map(call).collect();
    calls.sort_unstable();
    calls
}

fn bars(suite: &Suite, now: &Scores) -> Bars {
    let bar = |declared: &SuiteMetric| MetricBar {
        limits: declared.limits,
        is_for_each_case: declared.is_implied,
        is_binary: declared.metric.is_binary(),
        confidence: declared.policy.confidence,
    };
    let must_pass = suite.cases.iter().filter(|case| case.must_pass);
    Bars {
        metrics: suite.metrics.iter().map(bar).collect(),
        must_pass: must_pass.filter_map(|case| now.position(&case.id)).collect(),
    }
}
