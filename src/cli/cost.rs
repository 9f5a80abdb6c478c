//! How many paid calls a run will take, for `check` and `plan`. It calls nothing.

use std::collections::HashSet;

use super::forecast::Forecast;
use crate::baseline::Row;
use crate::gate::Require;
use crate::gate::auto::MUST_PASS_REPLIES;
use crate::suite::{Suite, SuiteMetric};
use crate::targets::{CallKind, Target};
use crate::text::{counted, thousands};

/// What the simulations of `docs/how/method.md` find for an unchanged system that samples.
const USUAL_PASSES: f64 = 1.4;

/// How often a run asks each case, on average.
#[derive(Clone, Copy)]
struct Passes {
    usual: f64,
    most: usize,
}

/// Describes the calls of a run, like "40 calls a run". `None` if it makes none.
pub(super) fn cost(suite: &Suite, forecasts: &[Forecast<'_>]) -> Option<String> {
    let shared = if suite.cassette.is_some() { repeated_inputs(suite) } else { 0 };
    let [own, rival] = [&suite.target, &suite.rival].map(|target| {
        let paid = target.as_deref().filter(|target| target.call_kind() == CallKind::External);
        let calls = |target: &dyn Target| suite.cases.iter().map(|it| target.usual_calls(it)).sum();
        paid.map_or(0, calls).saturating_sub(shared)
    });
    let is_steady = !forecasts.is_empty() && forecasts.iter().all(Forecast::is_steady);
    let passes = passes(suite, forecasts, is_steady);
    let (judge_usual, judge_most) = judge_calls(suite, is_steady, passes);
    let (own_most, rival) = (own * passes.most, rival * passes.most);
    let mut parts = Vec::new();
    if suite.cassette.is_some() && own_most + rival + judge_most > 0 {
        let calls = counted(own_most + rival, "call");
        parts.push(format!("nothing to replay, and {calls} to record it all"));
    } else if own > 0 {
        parts.push(own_calls(suite, own, is_steady, passes));
    }
    if rival > 0 && suite.cassette.is_none() {
        parts.push(format!("{} to the rival", counted(rival, "call")));
    }
    if judge_most > 0 {
        let most = counted(judge_most, "call");
        let calls = match judge_usual < judge_most {
            true => format!("about {} and at most {most}", thousands(judge_usual)),
            false => format!("up to {most}"),
        };
        parts.push(format!("{calls} to the judge, less the verdicts that it has given before"));
    }
    let cap = suite.run.max_calls.limit().filter(|(cap, _)| *cap < own_most + rival + judge_most);
    let stop = cap.map(|(cap, _)| format!("; `max_calls` stops a run at {}", thousands(cap)));
    (!parts.is_empty()).then(|| parts.join("; and ") + &stop.unwrap_or_default())
}

/// In a cassette, cases with one input share their first request.
fn repeated_inputs(suite: &Suite) -> usize {
    let openings = suite.cases.iter().filter(|case| case.earlier_turns() == 0);
    let distinct: HashSet<_> = openings.clone().map(|case| case.input.text()).collect();
    openings.count() - distinct.len()
}

fn passes(suite: &Suite, forecasts: &[Forecast<'_>], is_steady: bool) -> Passes {
    let (fewest, most) = (suite.fewest_passes(), suite.run.most_repeats());
    let must_improve = suite.rival.is_some()
        || forecasts.iter().any(|it| it.declared.policy.require == Require::Better);
    let may_stop_early =
        suite.run.is_auto() && suite.cassette.is_none() && suite.has_external_target();
    let usual = if may_stop_early && (is_steady || forecasts.is_empty()) {
        fewest as f64
    } else if may_stop_early && !must_improve {
        (fewest as f64).max(USUAL_PASSES)
    } else {
        most as f64
    };
    let must_pass = suite.cases.iter().filter(|case| case.must_pass).count();
    let for_must_pass = must_pass * MUST_PASS_REPLIES.saturating_sub(fewest);
    let usual = usual + for_must_pass as f64 / suite.cases.len().max(1) as f64;
    let usual = usual + (most as f64 - usual) * share_asked_in_full(suite).unwrap_or(0.0);
    Passes { usual: usual.min(most as f64), most }
}

/// For a `preference`, a case whose scores vary in the baseline takes all its replies.
fn share_asked_in_full(suite: &Suite) -> Option<f64> {
    let baseline = suite.opposing_baseline()?;
    let varies = |row: &Row| (0..baseline.columns.len()).any(|column| row.varies(column));
    let compared = suite.cases.iter().enumerate().filter(|it| suite.has_preference_on(it.0));
    let in_full = compared.filter(|(_, case)| baseline.row(&case.id).is_some_and(varies));
    Some(in_full.count() as f64 / suite.cases.len().max(1) as f64)
}

/// The calls of so many passes, each of which takes `each`.
fn times(each: usize, passes: f64) -> usize {
    (each as f64 * passes).round() as usize
}

fn own_calls(suite: &Suite, each_pass: usize, is_steady: bool, passes: Passes) -> String {
    let (usual, most) = (times(each_pass, passes.usual), each_pass * passes.most);
    if usual >= most {
        return format!("{} a run", counted(most, "call"));
    }
    let (most, purpose) = match (is_steady, suite.has_baseline()) {
        (true, _) => (each_pass * suite.steady_passes(), "record a baseline"),
        (_, true) => (most, "confirm a drop or record a baseline"),
        (_, false) => (most, "confirm a drop"),
    };
    format!(
        "about {} if nothing changed, and {} to {purpose}",
        counted(usual, "call"),
        thousands(most)
    )
}

/// The usual and the most calls to the judge, if it has seen nothing yet. Equal replies share a verdict.
fn judge_calls(suite: &Suite, is_steady: bool, passes: Passes) -> (usize, usize) {
    let of_metric = |declared: &SuiteMetric| -> usize {
        let covered = suite.cases.iter().zip(&declared.covers).filter(|(_, covers)| **covers);
        covered.map(|(case, _)| declared.metric.judge_calls(case)).sum()
    };
    // A `preference` reads one reply to a case, however many there are.
    let once: usize = suite.preferences().map(|(_, declared)| of_metric(declared)).sum();
    let known = suite.cases.iter().filter_map(|case| Some((case, case.known_failure()?)));
    let aside = known.flat_map(|(case, mark)| {
        let scoring = suite.metrics.iter().zip(&mark.metrics).filter(|(_, scores)| **scores);
        scoring.map(move |(declared, _)| declared.metric.judge_calls(case))
    });
    let each_pass = suite.metrics.iter().map(of_metric).chain(aside).sum::<usize>() - once;
    let of_rival: usize = suite.contested().map(|(_, declared)| of_metric(declared)).sum();
    let others = once
        + of_rival * suite.run.repeats_of(suite.rival.as_deref())
        + suite.judge_calls_of_trials();
    match is_steady {
        true => (each_pass + others, each_pass + others),
        false => {
            let most = each_pass * suite.repeats();
            (times(each_pass, passes.usual).min(most) + others, most + others)
        }
    }
}
