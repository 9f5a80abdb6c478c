//! One loaded suite to what was measured of it.

use super::against::Terms;
use super::case_outcomes::add_earlier;
use super::outcome::{Answered, CaseOutcome, GaugeOutcome, Measured, MetricOutcome};
use super::reduce::{Order, Reduced, reduce};
use super::score::{Attempt, Scored, Totals};
use super::snapshot::Baseline;
use super::{Options, breakdown, collect, trials, verdicts, warnings};
use crate::baseline::Scores;
use crate::case::Case;
use crate::error::{Problem, Problems};
use crate::gate::{Estimate, Pairing};
use crate::metric::CallCost;
use crate::suite::{SnapshotRule, Suite, SuiteGauge, SuiteMetric, is_tagged};
use crate::threads::{both, map_each};

/// Takes the suite's cases into the result, and adds to its warnings.
pub(super) fn measure(
    suite: &mut Suite,
    terms: Terms,
    options: &Options,
) -> Result<Measured, Problems> {
    collect::start_metrics(suite, options)?;
    let order = Order::of(suite);
    let is_exact = suite.snapshot == Some(SnapshotRule::Exact);
    let load_baseline =
        || suite.has_baseline().then(|| Baseline::load(suite.found.store(), is_exact, terms));
    let (baseline, scored) = both(load_baseline, || collect::score_own(suite, options));
    let Scored { attempts, totals } = scored?;
    let Totals { spent, funnel, by_type, has_replies, has_contexts } = totals;
    if !has_replies && let Some(problem) = tolerated_outage(suite, &attempts) {
        return Err(problem.into());
    }
    let gauges =
        suite.gauges.iter().map(|declared| read_gauge(declared, &suite.cases, &spent)).collect();
    let Reduced { scores, answers } = reduce(suite, &order, attempts);
    let rival = collect::score_rival(suite, &order, options)?;
    // After errors the journals stay, so that `--resume` asks only for what is missing.
    let mut rows = scores.rows.iter().chain(rival.iter().flat_map(|rival| &rival.scores.rows));
    if rows.all(|row| !row.errored) {
        collect::jobs(suite, options).for_each(|job| options.finished.add(&job));
    }

    let pairing = baseline.as_ref().and_then(|baseline| baseline.pair_with(&scores));
    let described = |metric| MetricOutcome {
        by_type: breakdown::by_type(&by_type, metric, suite.run.repeats.0),
        ..describe(suite, &order, &scores, pairing.as_ref(), metric)
    };
    let mut metrics: Vec<_> = (0..suite.metrics.len()).map(described).collect();
    let (estimates, ()) = both(
        || estimates(suite, &order, &scores),
        || {
            if let Some((baseline, pairing)) = baseline.as_ref().zip(pairing.as_ref()) {
                verdicts::judge_regressions(suite, &order, baseline, pairing, &mut metrics);
            }
        },
    );
    metrics.iter_mut().zip(estimates).for_each(|(metric, estimate)| metric.estimate = estimate);
    if let Some(rival) = &rival {
        verdicts::judge_rival(suite, &order, &Pairing::new(&rival.scores, &scores), &mut metrics);
    }

    let rivals = rival.map(|rival| rival.answers).unwrap_or_default();
    let mut cases = case_outcomes(std::mem::take(&mut suite.cases), answers, rivals);
    if let Some(pairing) = &pairing {
        add_earlier(&mut cases, pairing, &order.columns);
    }
    if let Some(retrieval) = breakdown::context_metric(suite) {
        breakdown::add_lost_context(&mut metrics, &cases, retrieval);
    }

    let mut measured = Measured {
        cases,
        diagnosis: None,
        metrics,
        gauges,
        repeats: suite.run.repeats.0,
        max_errors: suite.run.max_errors,
        baseline: baseline.as_ref().map(|baseline| baseline.outcome(pairing.as_ref(), options)),
        funnel: funnel.table(),
        is_from_snapshots: false,
    };
    measured.diagnosis = breakdown::diagnose(suite, &measured, has_contexts);
    if let Some(baseline) = &baseline {
        baseline.update(options, &mut measured, &scores);
    }
    suite.warnings.extend(warnings::uncalibrated(&suite.metrics, &measured));
    suite.warnings.extend(warnings::of(&measured));
    if !has_contexts {
        suite.warnings.extend(warnings::without_contexts(&suite.metrics, &measured));
    }
    suite.warnings.extend(warnings::at_the_floor(&measured));
    Ok(measured)
}

/// For a run without one reply, which would pass because `max_errors` allows as many as it has cases.
fn tolerated_outage(suite: &Suite, attempts: &[Attempt]) -> Option<Problem> {
    let (case, error) = (suite.cases.first()?, attempts.first()?.answered.error.as_ref()?);
    (suite.cases.len() <= suite.run.max_errors).then(|| {
        let message =
            format!("no case got a reply, so nothing was measured; `{}`: {error}", case.id);
        Problem::at(&case.place, message)
            .help("fix the cause; `max_errors` does not excuse them all")
    })
}

fn read_gauge(declared: &SuiteGauge, cases: &[Case], spent: &[(usize, CallCost)]) -> GaugeOutcome {
    let is_counted = |case: &Case| is_tagged(case, &declared.tags);
    let counted = spent.iter().filter(|(case, _)| is_counted(&cases[*case]));
    let spent: Vec<CallCost> = counted.map(|&(_, spent)| spent).collect();
    GaugeOutcome {
        name: declared.name.clone(),
        place: declared.place.clone(),
        signature: declared.gauge.signature(),
        limits: declared.limits,
        cases: cases.iter().filter(|case| is_counted(case)).count(),
        value: declared.gauge.read(&spent),
    }
}

fn estimates(suite: &Suite, order: &Order, scores: &Scores) -> Vec<Option<Estimate>> {
    let metrics: Vec<_> = suite.metrics.iter().zip(&order.columns).collect();
    map_each(&metrics, |&(declared, &column)| {
        Estimate::of(scores, column, declared.policy.resampling())
    })
}

/// A metric's outcome, short of all that takes a bootstrap.
fn describe(
    suite: &Suite,
    order: &Order,
    scores: &Scores,
    pairing: Option<&Pairing<'_>>,
    metric: usize,
) -> MetricOutcome {
    let (declared, column) = (&suite.metrics[metric], order.columns[metric]);
    let is_this = |(index, _): (usize, &SuiteMetric)| index == metric;
    MetricOutcome {
        limits: declared.limits,
        is_of_retrieval: declared.is_of_retrieval(),
        by_tag: breakdown::by_tag(suite, order, scores, pairing, column),
        minimal_pairs: suite
            .tried_on_pairs()
            .any(is_this)
            .then(|| trials::try_on_pairs(declared, &suite.minimal_pairs)),
        agreement: suite
            .calibrated()
            .any(is_this)
            .then(|| trials::calibrate(declared, &suite.calibration)),
        ..MetricOutcome::new(scores, column, declared.place.clone())
    }
}

/// In the order of the rows, as `answers` and `rivals` are.
fn case_outcomes(
    mut cases: Vec<Case>,
    answers: Vec<Answered>,
    rivals: Vec<Answered>,
) -> Vec<CaseOutcome> {
    cases.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    let mut rivals = rivals.into_iter().map(Box::new);
    let outcome = |(case, now)| CaseOutcome { rival: rivals.next(), ..CaseOutcome::new(case, now) };
    cases.into_iter().zip(answers).map(outcome).collect()
}
