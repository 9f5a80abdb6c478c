//! Whether a run needs more replies.

use std::collections::HashMap;

use super::rows;
use super::verdicts::{contested, evidence};
use crate::baseline::Scores;
use crate::error::{Problem, Problems};
use crate::gate::Pairing;
use crate::gate::auto::{Evidence, Wanted, next_replies};
use crate::run::ask::{Call, Round, Side};
use crate::run::plan::{Pairings, Plan};
use crate::run::score::Scored;
use crate::stats::Fixed;
use crate::suite::{SnapshotRule, Suite, SuiteMetric};

/// `None` once the verdicts can be made.
pub(crate) fn next_round(
    suite: &Suite,
    plan: &Plan,
    scored: &Scored,
) -> Result<Option<Round>, Problems> {
    if plan.part.is_some() {
        let calls = calls_in_doubt(suite, plan, scored);
        return Ok((!calls.is_empty()).then_some(Round { side: Side::Own, calls }));
    }
    if let Some(problem) = tolerated_outage(suite, scored) {
        return Err(problem.into());
    }
    if suite.rival.is_some() && scored.rival.is_none() {
        return Ok(Some(Round::whole(suite, Side::Rival)));
    }
    // Past `max_errors` the run has failed, and `--resume` goes on from here.
    let may_go_on = suite.run.is_auto() && scored.errors() <= suite.run.max_errors;
    let calls = if may_go_on { open_calls(suite, plan, scored) } else { Vec::new() };
    Ok((!calls.is_empty()).then_some(Round { side: Side::Own, calls }))
}

/// For a run without one reply, which would pass because `max_errors` allows as many as it has cases.
fn tolerated_outage(suite: &Suite, scored: &Scored) -> Option<Problem> {
    let (case, error) = (suite.cases.first()?, scored.own.first()?.first()?.error.as_ref()?);
    (!scored.totals.has_replies && suite.cases.len() <= suite.run.max_errors).then(|| {
        let message =
            format!("no case got a reply, so nothing was measured; `{}`: {error}", case.id);
        Problem::at(&case.place, message)
            .help("fix the cause; `max_errors` does not excuse them all")
    })
}

/// Under `repeats: auto`: the calls that could still change a test, or that a proposal lacks.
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
    let baselines: Vec<_> =
        pairings.iter().flat_map(Pairings::all).filter_map(|it| evidence(suite, it)).collect();
    let rival = scored.rival.as_ref().map(|replies| rows::scores(suite, replies));
    let rival = rival.as_ref().map(|rival| Pairing::new(rival, &now));
    let rival = rival.as_ref().map(|pairing| Evidence::new(pairing, contested(suite), limit));

    let mut wanted = next_replies(&now, limit, &baselines, rival.as_ref(), &missed(suite, &now));
    if wanted.is_met() {
        let is_steady = baselines.first().is_some_and(Evidence::is_steady);
        if !is_steady {
            in_doubt(suite, &now).for_each(|row| wanted.complete(row));
        }
        let proposes_to = plan.baseline.as_ref().filter(|_| plan.keeps_proposals);
        if let Some(pairing) = proposes_to.and_then(|baseline| baseline.own_pairing(&now)) {
            let is_replaced = !is_steady
                && (suite.snapshot == Some(SnapshotRule::Exact)
                    || !baselines.iter().all(Evidence::finds_nothing));
            let lacking = (0..now.rows.len()).filter(|&row| is_replaced || !pairing.covers(row));
            lacking.for_each(|row| wanted.complete(row));
        }
    }
    calls_for(&wanted, suite, &now)
}

/// Some cases alone open no metric. Under `repeats: auto`, those that seem to fail get as many replies
/// as their baseline has, so that no single reply stands for them.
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
    let doubtful = worse.chain(in_doubt(suite, &now)).filter(|&row| !now.rows[row].errored);
    doubtful.for_each(|row| wanted.complete(row));
    calls_for(&wanted, suite, &now)
}

fn calls_for(wanted: &Wanted<'_>, suite: &Suite, now: &Scores) -> Vec<Call> {
    let cases: HashMap<&str, usize> = suite.cases.iter().map(|case| &*case.id).zip(0..).collect();
    let call = |(row, repeat): (usize, usize)| Call { case: cases[&*now.rows[row].id], repeat };
    let mut calls: Vec<Call> = wanted.calls().map(call).collect();
    calls.sort_unstable();
    calls
}

/// The columns that miss their threshold so far.
fn missed(suite: &Suite, now: &Scores) -> Vec<usize> {
    let is_missed = |&column: &usize| {
        now.value(column).is_some_and(|value| !suite.metrics[column].limits.allow(value))
    };
    (0..now.columns.len()).filter(is_missed).collect()
}

/// The rows of the `must_pass` cases that may be failing. They are judged on all their replies.
fn in_doubt<'a>(suite: &'a Suite, now: &'a Scores) -> impl Iterator<Item = usize> + 'a {
    let falls_short = |(declared, score): (&SuiteMetric, Option<Fixed>)| {
        score.is_some_and(|score| {
            !declared.limits.allow(score) || (declared.metric.is_binary() && score < Fixed::ONE)
        })
    };
    let rows =
        suite.cases.iter().filter(|case| case.must_pass).filter_map(|case| now.position(&case.id));
    rows.filter(move |&row| {
        suite.metrics.iter().zip(now.case_scores(&now.rows[row].tallies)).any(falls_short)
    })
}
