//! A run's tallies become its results here.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::alike::all_alike;
use super::baseline::baseline_outcome;
use super::cases::{case_outcome, result};
use super::extras::extras;
use super::labels::by_label;
use super::stubs::stub_warning;
use super::verdicts::{against_baseline, rival_gate};
use super::{breakdown, details, known_failures, rows, warnings};
use crate::against::EditedCases;
use crate::baseline::Scores;
use crate::case::Case;
use crate::error::Problem;
use crate::gate::auto::{Evidence, completed};
use crate::gate::{Estimate, Pairing, Verdicts, name_regressed_assertions};
use crate::metric::CallCost;
use crate::order::Order;
use crate::outcome::passing::Bar;
use crate::outcome::{
    Approval, CaseOutcome, EntryResults, GaugeOutcome, MetricOutcome, OnRef, Outcome, Results,
    Sources, Spending, State, Written,
};
use crate::run::ask::Call;
use crate::run::plan::{Plan, Subset};
use crate::run::score::{CaseReplies, Scored, Trials};
use crate::suite::{Found, Shortened, Suite, SuiteGauge, SuiteMetric, Test, is_tagged};
use crate::threads::{both, locked, map_each, map_many};

/// This run's verdicts are final.
pub(crate) struct Decided {
    pub results: Results,
    found: Found,
    tests: Vec<Test>,
    description: Option<String>,
    warnings: Vec<Problem>,
    approval: Option<Approval>,
}

impl Decided {
    /// Returns the `must_pass` cases that are below their baseline. Accepting that would disarm their tests.
    pub fn held_to_baseline(&self) -> Vec<&str> {
        let is_below = |case: &&CaseOutcome| {
            self.results.shortfalls(case).iter().any(|it| it.kind == Bar::Baseline)
        };
        let must_pass = self.tests.iter().filter_map(|test| match test {
            Test::Case(id) => self.results.case(id),
            _ => None,
        });
        let below =
            must_pass.filter(is_below).flat_map(|case| [Some(case), self.results.other_half(case)]);
        below.flatten().map(|case| case.id.as_str()).collect()
    }

    pub fn into_outcome(self, written: Written, subset: Option<Subset>) -> Outcome {
        let Self { results, found, tests, description, warnings, approval } = self;
        let state = State::Measured(Box::new(results));
        let outcome =
            Outcome { description, approval, ..Outcome::new(found, tests, state, written) };
        let Some(subset) = subset else { return Outcome { warnings, ..outcome } };
        Outcome { warnings: subset.warnings, ..outcome }.of_subset(subset.partial)
    }
}

/// Also returns the run as a baseline would keep it. Takes the suite, since a large one has no room for a copy of its cases.
pub(crate) fn decide(
    suite: Suite,
    plan: &Plan,
    scored: Scored,
    mut trials: Trials,
) -> (Decided, Scores) {
    let Scored { mut own, rival, mut totals, spent, keeps_extras, mut preferences } = scored;
    let sources = keeps_extras.then(|| std::mem::take(&mut totals.sources));
    let judge = *locked(&plan.resources.judges_spent);
    let spending = Spending { target: spent[0], rival: spent[1], judge };
    let of_replies =
        Vec::from_iter(all_alike(&suite, &own).into_iter().chain(stub_warning(&suite, &own)));
    let known = known_failures::outcomes(&suite, &mut own);
    let counted = suite.cases.iter().zip(&own).filter(|it| it.0.known_failure().is_none());
    let passes = counted.map(|(_, replies)| replies.len()).min().unwrap_or(1);
    let (has_contexts, totals) = (totals.has_contexts, totals.into_sums(passes));
    // A case is shown with all its replies, and a metric is valued and compared on whole passes.
    let (of_all_replies, auto_repeats) = (rows::scores(&suite, &own), suite.auto_repeats());
    let is_ragged = own.iter().any(|replies| replies.len() != passes);
    let of_whole_passes = is_ragged.then(|| rows::of_whole_passes(&suite, of_all_replies.clone()));
    let scores = of_whole_passes.as_ref().unwrap_or(&of_all_replies);
    let rival = rival.map(|replies| (rows::scores(&suite, &replies), replies));
    let edited = &plan.ref_cases.edited;
    let rescored = rows::on_ref(&suite, edited, &own, &of_all_replies);
    let rescored = rescored.map(|scores| rows::of_whole_passes(&suite, scores));
    let on_ref = rescored.as_ref().unwrap_or(scores);
    let pairings = plan.baseline.as_ref().and_then(|baseline| baseline.pairings(scores, on_ref));
    let pairing = pairings.as_ref().map(|pairings| &pairings.main);
    let is_own_kept = plan.baseline.as_ref().is_some_and(|baseline| !baseline.is_to_be_replaced);
    let compare = |pairings| against_baseline(&suite, pairings, is_own_kept);
    let (estimates, compared) =
        both(|| estimates(&suite, scores), || pairings.as_ref().map(compare));
    let (mut regressions, gains) = compared.unwrap_or_default();
    let beats = |(rival, _): &(Scores, _)| {
        rival_gate(&suite, rival, pairing).decide(&Pairing::with_rival(rival, scores))
    };
    let mut beats: Verdicts = rival.as_ref().map(beats).unwrap_or_default();
    let gauges =
        suite.gauges.iter().map(|it| read_gauge(it, &suite.cases, &totals.costs)).collect();

    let entry = suite.found.entry.as_ref().map(|_| {
        let policies = suite.metrics.iter().map(|declared| declared.policy).collect();
        let calls: Vec<_> = totals.costs.iter().map(|&(_, cost)| cost).collect();
        Box::new(EntryResults::new(scores, policies, &calls))
    });

    name_regressed_assertions(&suite.cases, &mut regressions);
    let follows_one_reply = suite.shortened == Some(Shortened::ToOneReply);
    let (tests, repeats) = (suite.tests(), suite.repeats());
    let commands = suite.commands();
    let asks_a_judge =
        |it: &SuiteMetric| suite.cases.iter().any(|case| it.metric.judge_calls(case) > 0);
    let asks_a_judge: Vec<_> = suite.metrics.iter().map(asks_a_judge).collect();
    let Suite { found, description, cases, metrics: declared, run, snapshot, warnings, .. } = suite;
    let mut cases =
        case_outcomes(cases, (&of_all_replies, own), (edited, on_ref), pairing, rival, sources);
    for (id, outcome) in known {
        let case = of_all_replies.position(&id).map(|row| &mut cases[row]);
        case.expect("every case has a row").details.get_or_insert_default().known_failure =
            Some(Box::new(outcome));
    }
    let context_metric = breakdown::context_metric(&declared);
    let tags = breakdown::rows_by_tag(&cases);
    let metric = |((index, it), estimate): ((usize, &SuiteMetric), _)| MetricOutcome {
        limits: it.limits,
        estimate,
        is_binary: it.metric.is_binary(),
        value_on_ref: (!it.is_gated && it.limits.are_set())
            .then(|| plan.ref_cases.value(on_ref, index, &it.name))
            .flatten(),
        by_tag: breakdown::by_tag(&tags, scores, pairing, index),
        is_implied: it.is_implied,
        asks_a_judge: asks_a_judge[index],
        needs_several_replies: it.metric.properties().fewest_replies > 1,
        by_type: by_label(scores, index, &cases, pairing)
            .unwrap_or_else(|| breakdown::by_type(&totals.by_type, index, passes)),
        regression: regressions.remove(&index),
        beat: beats.remove(&index),
        preference: preferences.remove(&index),
        minimal_pairs: trials.minimal_pairs.remove(&index),
        agreement: trials.agreements.remove(&index),
        ..breakdown::describe(
            scores,
            index,
            (it.place.clone(), it.is_of_retrieval()),
            &cases,
            context_metric,
        )
    };
    let metrics: Vec<_> = declared.iter().enumerate().zip(estimates).map(metric).collect();
    let measured = Results {
        cases,
        metrics,
        gauges,
        repeats,
        is_auto: run.is_auto(),
        follows_one_reply,
        spending: Some(spending),
        max_errors: run.max_errors,
        funnel: totals.funnel.table(),
        entry,
        baseline: None,
        diagnosis: None,
        is_from_snapshots: false,
    };
    let outcome =
        |(baseline, rule)| baseline_outcome(baseline, [scores, on_ref], &measured, rule, gains);
    let results = Results {
        diagnosis: breakdown::diagnose(&declared, &measured, has_contexts),
        baseline: plan.baseline.as_ref().zip(snapshot).map(outcome),
        ..measured
    };
    let warnings = [
        warnings::regressed_tags(&results),
        Vec::from_iter(pairing.and_then(|it| warnings::scored_otherwise(&results, it))),
        of_replies,
        known_failures::warnings(&results),
        warnings,
        warnings::of_run(&declared, &results, has_contexts, &commands),
    ]
    .concat();
    let kept = plan.baseline.as_ref().filter(|_| !plan.is_recording).zip(auto_repeats);
    let completed = kept.and_then(|(baseline, limit)| {
        let pairing = baseline.own_pairing(&of_all_replies)?;
        let is_steady = Evidence::new(&pairing, Vec::new(), limit, None).is_steady();
        Some(completed(&pairing, limit, is_steady, declared.iter().any(SuiteMetric::is_preference)))
    });
    let scores = completed.unwrap_or(of_all_replies);
    (
        Decided { results, found, tests, description, warnings, approval: plan.approval.clone() },
        scores,
    )
}

fn estimates(suite: &Suite, scores: &Scores) -> Vec<Option<Estimate>> {
    let metrics: Vec<_> = suite.metrics.iter().enumerate().collect();
    map_each(&metrics, |(column, declared)| {
        Estimate::of(scores, *column, declared.policy.resampling())
    })
}

fn read_gauge(declared: &SuiteGauge, cases: &[Case], costs: &[(usize, CallCost)]) -> GaugeOutcome {
    let is_counted =
        |case: &Case| is_tagged(case, &declared.tags) && case.known_failure().is_none();
    let counted = costs.iter().filter(|(case, _)| is_counted(&cases[*case]));
    GaugeOutcome {
        name: declared.name.clone(),
        place: declared.place.clone(),
        signature: declared.gauge.signature(),
        limits: declared.limits,
        cases: cases.iter().filter(|case| is_counted(case)).count(),
        value: declared.gauge.read(&counted.map(|&(_, cost)| cost).collect::<Vec<_>>()),
    }
}

/// Returns the outcomes in the order of the rows. The cases and their replies are in the suite's order.
fn case_outcomes(
    cases: Vec<Case>,
    (scores, replies): (&Scores, Vec<CaseReplies>),
    (edited, rescored): (&EditedCases, &Scores),
    pairing: Option<&Pairing<'_>>,
    rival: Option<(Scores, Vec<CaseReplies>)>,
    sources: Option<BTreeMap<Call, Sources>>,
) -> Vec<CaseOutcome> {
    let (of_rival, rival) = rival.unwrap_or_default();
    let (sources, mut rival) = (sources.map(Mutex::new), drained(rival));
    let positions = (0..cases.len()).rev();
    let cases = positions.zip(drained(cases).zip(drained(replies)));
    let cases =
        cases.map(|(position, (case, own))| (position, case, own, rival.next().map(Box::new)));
    let mut outcomes = map_many(cases, |(position, case, mut replies, rival)| {
        let row = scores.position(&case.id).expect("every case has a row");
        let rival = rival.map(|replies| Box::new(result(&of_rival, &of_rival.rows[row], *replies)));
        let on_ref = edited.get(&position).map(|earlier| {
            let replies = replies.iter_mut().filter_map(|it| Some(*it.on_ref.take()?)).collect();
            let result = result(rescored, &rescored.rows[row], replies);
            let assertions = details::assertions(&earlier.case, (rescored, row), pairing, &result);
            Box::new(OnRef { expected: earlier.case.answers().into(), result, assertions })
        });
        let extras = sources
            .as_ref()
            .map(|it| extras((position, &case), (scores, &replies), &mut locked(it)));
        let now = result(scores, &scores.rows[row], replies);
        let mut outcome =
            CaseOutcome { rival, on_ref, ..case_outcome(case, (scores, row), pairing, now) };
        if extras.is_some() {
            outcome.details.get_or_insert_default().extras = extras;
        }
        outcome
    });
    outcomes.reverse();
    outcomes.order_by(|a, b| a.id.cmp(&b.id));
    outcomes
}

/// Yields the items from last to first and gives memory back on the way, so that a large run does not
/// hold its cases and their outcomes at once.
fn drained<T>(mut items: Vec<T>) -> impl ExactSizeIterator<Item = T> {
    const STEP: usize = 4096;
    (0..items.len()).map(move |taken| {
        if taken % STEP == 0 {
            items.shrink_to_fit();
        }
        items.swap_remove(items.len() - 1)
    })
}
