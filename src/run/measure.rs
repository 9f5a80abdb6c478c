//! Call, score and gate one loaded suite.

use super::against::Terms;
use super::calls::{self, Answer, Job, Side};
use super::outcome::{Answered, CaseOutcome, GaugeOutcome, Measured, MetricOutcome};
use super::reduce::{Order, Reduced, reduce};
use super::score::{Attempt, Scored, score_all};
use super::snapshot::Baseline;
use super::threads::{both, map_each};
use super::{Options, breakdown, trials, warnings};
use crate::baseline::Scores;
use crate::case::{Case, Part};
use crate::error::{Problem, Problems};
use crate::gate::{Estimate, Judgement, Pairing, Policy, Require, Unpaired, compare, judge};
use crate::metric::Role;
use crate::suite::{SnapshotRule, Suite, SuiteGauge, SuiteMetric, is_tagged};

/// The suite's calls to one of its two targets, if it has that one.
pub(super) fn job<'a>(suite: &'a Suite, side: Side, options: &'a Options) -> Option<Job<'a>> {
    let target = if side == Side::Own { &suite.target } else { &suite.rival }.as_deref()?;
    let Suite { found, cases, run, .. } = suite;
    Some(Job {
        suite: &found.name,
        path: &found.path,
        side,
        target,
        cases,
        settings: run,
        scratch: &options.scratch,
    })
}

/// Takes the suite's cases into the result, and adds to its warnings.
pub(super) fn measure(
    suite: &mut Suite,
    terms: Terms,
    options: &Options,
) -> Result<Measured, Problems> {
    start_metrics(suite, options)?;
    let order = Order::of(suite);
    let is_exact = suite.snapshot == Some(SnapshotRule::Exact);
    let load_baseline =
        || suite.has_baseline().then(|| Baseline::load(suite.found.store(), is_exact, terms));
    let (baseline, scored) = both(load_baseline, || score_own(suite, options));
    let Scored { attempts, funnel, by_type, has_contexts } = scored?;
    let gauges =
        suite.gauges.iter().map(|declared| read_gauge(declared, &suite.cases, &attempts)).collect();
    let Reduced { scores, answers } = reduce(suite, &order, attempts)?;
    let rival = score_rival(suite, &order, options)?;
    // After errors the journals stay, so that `--resume` asks only for what is missing.
    if std::iter::once(&scores)
        .chain(rival.as_ref().map(|rival| &rival.scores))
        .all(|run| run.rows.iter().all(|row| !row.errored))
    {
        [Side::Own, Side::Rival]
            .into_iter()
            .filter_map(|side| job(suite, side, options))
            .for_each(|job| options.finished.add(&job));
    }

    let pairing = baseline.as_ref().and_then(|baseline| baseline.pair_with(&scores));
    let mut metrics: Vec<_> = (0..suite.metrics.len())
        .map(|metric| describe(suite, &order, &scores, pairing.as_ref(), metric))
        .collect();
    for (index, metric) in metrics.iter_mut().enumerate() {
        metric.by_type = breakdown::by_type(&by_type, index, suite.run.repeats.0);
    }
    if let Some(pairing) = &pairing {
        let gated = suite.metrics.iter().enumerate().filter(|(_, declared)| declared.is_gated);
        let gated = gated.map(|(metric, declared)| (metric, declared.policy));
        let ref_alone =
            baseline.as_ref().and_then(|baseline| baseline.pair_with_ref_alone(&scores));
        let undiluted =
            ref_alone.iter().flat_map(|pairing| judge_all(pairing, &order, gated.clone()));
        let failed_undiluted = undiluted
            .filter(|(_, judged)| judged.as_ref().is_ok_and(|judgement| !judgement.passes()));
        for (metric, judged) in
            judge_all(pairing, &order, gated.clone()).into_iter().chain(failed_undiluted)
        {
            metrics[metric].regression = Some(judged);
        }
    }
    if let Some(rival) = &rival {
        let to_beat =
            |declared: &SuiteMetric| Policy { require: Require::Better, ..declared.policy };
        let contested = suite.contested().map(|(metric, declared)| (metric, to_beat(declared)));
        let judged = judge_all(&Pairing::new(&rival.scores, &scores), &order, contested);
        judged.into_iter().for_each(|(metric, judged)| metrics[metric].beat = Some(judged));
    }

    let befores = (0..answers.len()).map(|row| earlier_answer(pairing.as_ref()?, &order, row));
    let mut rivals = rival.map(|rival| rival.answers).unwrap_or_default().into_iter().map(Box::new);
    let mut cases: Vec<Option<Case>> =
        std::mem::take(&mut suite.cases).into_iter().map(Some).collect();
    let sorted_cases = order.cases.iter().filter_map(|&case| cases[case].take());
    let cases: Vec<CaseOutcome> = sorted_cases
        .zip(answers)
        .zip(befores)
        .map(|((case, now), before)| case_outcome(case, now, before, rivals.next()))
        .collect();
    if let Some(retrieval) = breakdown::context_metric(suite) {
        for index in 0..metrics.len() {
            if !metrics[index].is_of_retrieval {
                metrics[index].lost_context =
                    breakdown::lost_context(&cases, &metrics, index, retrieval);
            }
        }
    }

    let mut measured = Measured {
        cases,
        diagnosis: breakdown::diagnose(suite, &metrics),
        metrics,
        gauges,
        repeats: suite.run.repeats.0,
        max_errors: suite.run.max_errors,
        baseline: baseline.as_ref().map(|baseline| baseline.outcome(pairing.as_ref(), options)),
        funnel: funnel.table(),
    };
    if let Some(baseline) = &baseline {
        baseline.update(options, &mut measured, &scores);
    }
    suite.warnings.extend(warnings::of(&measured, has_contexts));
    Ok(measured)
}

/// Before any call, so that none is paid for by a run that cannot be scored.
fn start_metrics(suite: &Suite, options: &Options) -> Result<(), Problems> {
    let mut problems = Problems::default();
    for declared in &suite.metrics {
        problems.keep(declared.metric.start(&options.scratch));
    }
    problems.or(())
}

fn score_own(suite: &Suite, options: &Options) -> Result<Scored, Problems> {
    score_all(suite, &vec![true; suite.metrics.len()], |deliver| {
        match job(suite, Side::Own, options) {
            Some(job) => calls::answer_all(&job, &options.replies, deliver),
            None => suite.case_rows.replay(&suite.cases, &mut |case, reply| {
                let replies = std::iter::repeat_n(
                    reply.ok_or_else(|| "no recorded reply".into()),
                    suite.run.repeats.0,
                );
                replies.enumerate().for_each(|(repeat, reply)| {
                    deliver(Answer { case, repeat, reply, latency: None })
                });
            }),
        }
    })
}

fn score_rival(
    suite: &Suite,
    order: &Order,
    options: &Options,
) -> Result<Option<Reduced>, Problems> {
    let Some(job) = job(suite, Side::Rival, options) else { return Ok(None) };
    let wanted: Vec<bool> = (0..suite.metrics.len())
        .map(|metric| suite.contested().any(|(index, _)| index == metric))
        .collect();
    let scored =
        score_all(suite, &wanted, |deliver| calls::answer_all(&job, &options.replies, deliver))
            .map_err(|mut problems| {
                problems.kept.iter_mut().for_each(|Problem { message, .. }| {
                    message.insert_str(0, "the rival under `beat`: ")
                });
                problems
            })?;
    reduce(suite, order, scored.attempts).map(Some)
}

fn read_gauge(declared: &SuiteGauge, cases: &[Case], attempts: &[Attempt]) -> GaugeOutcome {
    let is_counted = |case: &Case| is_tagged(case, &declared.tags);
    let spent: Vec<_> = attempts
        .iter()
        .filter(|attempt| is_counted(&cases[attempt.case]))
        .map(|attempt| attempt.spent)
        .collect();
    GaugeOutcome {
        name: declared.name.clone(),
        place: declared.place.clone(),
        signature: declared.gauge.signature(),
        limits: declared.limits,
        cases: cases.iter().filter(|case| is_counted(case)).count(),
        value: declared.gauge.read(&spent),
    }
}

/// A metric's outcome, short of its comparisons.
fn describe(
    suite: &Suite,
    order: &Order,
    scores: &Scores,
    pairing: Option<&Pairing<'_>>,
    metric: usize,
) -> MetricOutcome {
    let (declared, column) = (&suite.metrics[metric], order.columns[metric]);
    let pooling = scores.columns[column].pooling;
    let is_this = |(index, _): (usize, &SuiteMetric)| index == metric;
    MetricOutcome {
        name: declared.name.clone(),
        place: declared.place.clone(),
        signature: scores.columns[column].signature.clone(),
        limits: declared.limits,
        pooling,
        unscored: scores.scored(column).filter(|(_, tally)| !pooling.has_score(tally)).count(),
        is_of_retrieval: declared.metric.role().part() != Part::Output,
        is_of_pairs: declared.metric.role() == Role::Pair,
        estimate: Estimate::of(scores, column, declared.policy.resampling()),
        by_tag: breakdown::by_tag(suite, order, scores, pairing, column),
        by_type: Vec::new(),
        regression: None,
        lost_context: None,
        beat: None,
        minimal_pairs: suite
            .tried_on_pairs()
            .any(is_this)
            .then(|| trials::try_on_pairs(declared, &suite.minimal_pairs)),
        agreement: suite
            .calibrated()
            .any(is_this)
            .then(|| trials::calibrate(declared, &suite.calibration)),
    }
}

/// Compares the given metrics, by index, and judges them together.
fn judge_all(
    pairing: &Pairing<'_>,
    order: &Order,
    metrics: impl Iterator<Item = (usize, Policy)>,
) -> Vec<(usize, Result<Judgement, Unpaired>)> {
    let (mut unpaired, mut paired, mut compared) = (Vec::new(), Vec::new(), Vec::new());
    let metrics: Vec<_> = metrics.collect();
    let comparisons =
        map_each(&metrics, |(metric, policy)| compare(pairing, order.columns[*metric], policy));
    for ((metric, policy), comparison) in metrics.into_iter().zip(comparisons) {
        match comparison {
            Ok(comparison) => {
                paired.push(metric);
                compared.push((comparison, policy));
            }
            Err(why) => unpaired.push((metric, Err(why))),
        }
    }
    paired.into_iter().zip(judge(compared).into_iter().map(Ok)).chain(unpaired).collect()
}

fn earlier_answer(pairing: &Pairing<'_>, order: &Order, row: usize) -> Option<Box<Answered>> {
    let output = Some(pairing.earlier_row(row)?.excerpt.clone());
    let score = |&column: &usize| {
        let tally = pairing.earlier_row_for(row, column)?.tallies
            [pairing.earlier_column(column).ok()?]
        .as_ref()?;
        Some(pairing.now.columns[column].pooling.case_score(tally))
    };
    Some(Box::new(Answered {
        output,
        scores: order.columns.iter().map(score).collect(),
        ..Answered::default()
    }))
}

fn case_outcome(
    case: Case,
    now: Answered,
    before: Option<Box<Answered>>,
    rival: Option<Box<Answered>>,
) -> CaseOutcome {
    let graded = case.relevant.iter().flat_map(|relevant| relevant.grades());
    CaseOutcome {
        relevant: graded.filter(|(_, grade)| *grade > 0).map(|(id, _)| id.clone()).collect(),
        input: case.input.text().into(),
        expected: case.expected.map_or_else(Vec::new, |expected| expected.answers().to_vec()),
        id: case.id,
        place: case.place,
        tags: case.tags,
        now,
        before,
        rival,
    }
}
