//! The report for programs. Its fields are a promise: add to them, and never rename one.

use serde::ser::{Serialize, Serializer};
use serde_json::{Value, json};

use super::matrix::{Cell, Entry, SideBySide, side_by_side};
use super::{Paint, message, preference};
use crate::case::ToolCall;
use crate::gate::{Decision, Diagnosis, Unpaired};
use crate::metric::Note;
use crate::outcome::{
    AssertionOutcome, CaseOutcome, Confusion, GaugeOutcome, KnownFailureOutcome, MetricOutcome,
    Mutation, Outcome, Results, Spending, State, Status, TypeScores,
};
use crate::stats::Fixed;

const VERSION: u32 = 1;

pub(super) fn render(outcomes: &[Outcome], with_cases: bool) -> String {
    let report = Report {
        version: VERSION,
        passed: outcomes.iter().all(Outcome::passed)
            && outcomes.iter().any(|outcome| !matches!(outcome.state, State::Ignored)),
        suites: outcomes.iter().map(|outcome| suite(outcome, with_cases)).collect(),
        matrices: side_by_side(outcomes).iter().map(matrix).collect(),
    };
    serde_json::to_string_pretty(&report).expect("the report has only text for keys") + "\n"
}

#[derive(serde::Serialize)]
struct Report<'a> {
    version: u32,
    passed: bool,
    suites: Vec<Suite<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    matrices: Vec<Value>,
}

#[derive(serde::Serialize)]
struct Suite<'a> {
    name: &'a str,
    path: String,
    /// It is null if the suite was ignored.
    passed: Option<bool>,
    ignored: bool,
    /// It is present, and true, only if the run was a look and not a gate.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    look: bool,
    cases: usize,
    errors: usize,
    calls: usize,
    spent: Option<Spending>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cassette: Option<Value>,
    warnings: Vec<String>,
    against: Option<&'a str>,
    /// It is null unless the suite was approved.
    waived: Option<&'a [String]>,
    diagnosis: Option<Diagnosis>,
    tests: Vec<Test>,
    #[serde(serialize_with = "in_order")]
    metrics: InOrder<'a, Metric<'a>>,
    recall_by_stage: Option<Value>,
    unstable: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    known_failures: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    results: Option<Vec<Case<'a>>>,
    #[serde(flatten)]
    mutants: Option<super::mutants::Json<'a>>,
}

#[derive(serde::Serialize)]
struct Test {
    name: String,
    passed: Option<bool>,
    ignored: bool,
    message: String,
}

#[derive(Default, serde::Serialize)]
struct Metric<'a> {
    signature: &'a str,
    value: Option<Fixed>,
    n: usize,
    ci: Option<[Fixed; 2]>,
    regression: Option<Value>,
    beat: Option<Value>,
    #[serde(flatten)]
    preference: Option<Value>,
    minimal_pairs: Option<Value>,
    agreement: Option<Value>,
    lost_context: Option<Value>,
    #[serde(serialize_with = "in_order")]
    by_tag: InOrder<'a, Value>,
    #[serde(serialize_with = "in_order")]
    by_type: InOrder<'a, Value>,
}

#[derive(serde::Serialize)]
struct Case<'a> {
    id: &'a str,
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Value>,
    error: Option<&'a str>,
    #[serde(serialize_with = "in_order")]
    scores: InOrder<'a, Fixed>,
    #[serde(serialize_with = "in_order")]
    notes: InOrder<'a, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assertions: Vec<Value>,
}

/// The members of an object whose keys keep their order.
type InOrder<'a, T> = Vec<(&'a str, T)>;

fn in_order<S: Serializer>(members: &[(&str, impl Serialize)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(members.iter().map(|(key, value)| (key, value)))
}

fn suite(outcome: &Outcome, with_cases: bool) -> Suite<'_> {
    let (results, ignored) = (outcome.results(), matches!(outcome.state, State::Ignored));
    let cases = results.map_or(&[][..], |results| &results.cases);
    let test = |(test, status): &(crate::suite::Test, Status)| Test {
        name: test.name(&outcome.name),
        passed: (*status != Status::Ignored).then_some(*status == Status::Passed),
        ignored: *status == Status::Ignored,
        message: match status {
            Status::Failed => message(outcome, test, Paint::NONE),
            Status::Passed | Status::Ignored => String::new(),
        },
    };
    let of_mutants = |it: &Mutation| Spending { judge: it.judge, ..Spending::default() };
    let spent = results.and_then(|it| it.spending).or(outcome.mutation().map(of_mutants));
    Suite {
        name: &outcome.name,
        path: outcome.file.to_string(),
        passed: (!ignored).then(|| outcome.passed()),
        ignored,
        look: outcome.is_look(),
        cases: outcome.mutation().map_or(cases.len(), |it| it.cases.len()),
        errors: results.map_or(0, Results::errors),
        calls: spent.map_or(0, |spent| spent.target.calls),
        spent,
        cassette: outcome.cassette.as_ref().map(super::cassette::json),
        warnings: outcome.warnings.iter().map(ToString::to_string).collect(),
        against: results.and_then(|results| results.baseline.as_ref()?.against.as_deref()),
        waived: outcome.approval.as_ref().map(|approval| &approval.waived[..]),
        diagnosis: results.and_then(|results| Some(results.diagnosis?.diagnosis)),
        tests: outcome.tests.iter().map(test).collect(),
        metrics: results.map(metrics).unwrap_or_default(),
        recall_by_stage: results.and_then(recall_by_stage),
        unstable: cases.iter().filter(|it| it.now.is_unstable).map(|it| it.id.as_str()).collect(),
        known_failures: results
            .iter()
            .flat_map(|it| it.known_failures())
            .map(known_failure)
            .collect(),
        results: with_cases.then(|| results.map(every_case).unwrap_or_default()),
        mutants: outcome.mutation().map(super::mutants::json),
    }
}

fn known_failure((case, known): (&CaseOutcome, &KnownFailureOutcome)) -> Value {
    json!({"id": case.id, "reason": known.reason, "place": known.place.to_string(), "mended": known.is_mended})
}

fn metrics(results: &Results) -> InOrder<'_, Metric<'_>> {
    let scored = results.metrics.iter().map(|found| (found.name.as_str(), metric(results, found)));
    scored.chain(results.gauges.iter().map(|found| (found.name.as_str(), gauge(found)))).collect()
}

fn gauge(gauge: &GaugeOutcome) -> Metric<'_> {
    let value = gauge.value.clone().ok();
    Metric { signature: &gauge.signature, value, n: gauge.cases, ..Metric::default() }
}

fn metric<'a>(results: &Results, metric: &'a MetricOutcome) -> Metric<'a> {
    let MetricOutcome { estimate, minimal_pairs, agreement, by_tag, by_type, .. } = metric;
    let preferred = metric.preference.as_ref().map(|it| &it.found);
    Metric {
        signature: &metric.signature.text,
        value: estimate.as_ref().map(|estimate| estimate.value).or_else(|| preferred?.value()),
        n: estimate.as_ref().map(|it| it.cases).or(preferred.map(|it| it.cases())).unwrap_or(0),
        preference: metric.preference.as_ref().map(preference::json),
        ci: estimate.as_ref().map(|estimate| estimate.interval),
        regression: decision(&metric.regression),
        beat: decision(&metric.beat),
        minimal_pairs: minimal_pairs.as_ref().map(|pairs| json!({"total": pairs.total, "separated": pairs.separated, "fooled": pairs.fooled.len()})),
        agreement: agreement.as_ref().map(super::agreement::json),
        lost_context: metric.lost_context.map(|found| json!({"metric": results.metrics[found.metric].name, "worse": found.of, "lost": found.lost})),
        by_tag: by_tag.iter().map(|found| (found.tag.as_str(), json!({"value": found.value, "n": found.cases, "delta": found.delta}))).collect(),
        by_type: by_type.iter().map(|found| (found.name.as_str(), type_scores(metric, found))).collect(),
    }
}

fn type_scores(metric: &MetricOutcome, found: &TypeScores) -> Value {
    let mut figures = json!({"precision": found.precision, "recall": found.recall, "f1": found.f1, "expected": found.expected});
    if metric.pooling.has_labels() {
        let confusion = |it: &Confusion| json!({"given": it.given.map(|label| &metric.by_type[label].name), "cases": it.cases});
        figures["delta"] = json!(found.delta());
        figures["confusions"] = found.confusions.iter().map(confusion).collect();
    }
    figures
}

fn decision(judged: &Option<Result<Decision, Unpaired>>) -> Option<Value> {
    let decision @ Decision { comparison, verdict, chance, .. } = judged.as_ref()?.as_ref().ok()?;
    let chance = chance.as_ref();
    Some(json!({
        "verdict": verdict,
        "baseline": comparison.before,
        "delta": comparison.delta,
        "ci": comparison.interval,
        "paired": comparison.cases.total,
        "better": comparison.cases.better,
        "worse": comparison.cases.worse,
        "clusters": comparison.clusters.total,
        "p_better": comparison.p_better,
        "p_held": comparison.p_held,
        "p_worse": comparison.p_worse,
        "sign_test": comparison.sign_test,
        "detectable_drop": decision.detectable_drop(),
        "cases_needed": decision.cases_needed(),
        "p_chance": chance.map(|chance| chance.p_chance),
        "broken": chance.map(|chance| chance.broken.len()),
        "mended": chance.map(|chance| chance.mended.len()),
        "broken_ids": chance.map(|chance| &chance.broken),
        "passes": chance.map(|chance| chance.passes),
    }))
}

fn matrix(matrix: &SideBySide<'_>) -> Value {
    let cell = |Cell { value, difference }: &Cell| {
        let difference = difference.as_ref().map(|it| json!({"delta": it.delta, "ci": it.interval, "paired": it.cases.total, "better": it.cases.better, "worse": it.cases.worse, "sign_test": it.sign_test}));
        json!({"value": value, "difference": difference})
    };
    let entry = |(at, Entry { name, kept, .. }): (usize, &Entry<'_>)| {
        let metrics: serde_json::Map<_, _> =
            matrix.metrics.iter().map(|it| (it.name.into(), cell(&it.cells[at]))).collect();
        json!({"name": name, "metrics": metrics, "latency_p95": kept.latency_p95, "usage": kept.usage})
    };
    json!({
        "name": matrix.name,
        "path": matrix.file.to_string(),
        "entries": matrix.entries.iter().enumerate().map(entry).collect::<Vec<_>>(),
        "differing": matrix.differing.iter().map(|case| &case.sides[0].id).collect::<Vec<_>>(),
    })
}

fn recall_by_stage(results: &Results) -> Option<Value> {
    let funnel = results.funnel.as_ref()?;
    let stages = funnel.stages.iter().map(|stage| json!({"name": stage.name, "depth": stage.depth, "recall": stage.recall, "total": stage.total}));
    let headroom = funnel
        .headroom
        .as_ref()
        .map(|room| json!({"stage": room.stage, "k": room.k, "now": room.now, "best": room.best}));
    let stages: Vec<Value> = stages.collect();
    Some(json!({"cutoffs": funnel.cutoffs, "stages": stages, "headroom": headroom}))
}

fn every_case<'a>(results: &'a Results) -> Vec<Case<'a>> {
    let name = |metric: usize| results.metrics[metric].name.as_str();
    let score = |(metric, score): (usize, &Option<Fixed>)| Some((name(metric), (*score)?));
    let note = |(metric, note): &(usize, Note)| (name(*metric), note.to_string());
    let case = |case: &'a CaseOutcome| {
        let (now, assertions) = case
            .known_failure()
            .map_or((&case.now, case.assertions()), |it| (&it.result, &it.assertions));
        Case {
            id: &case.id,
            output: now.output(),
            tool_calls: now.reply.tool_calls().iter().map(ToolCall::json).collect(),
            error: now.error.as_deref(),
            scores: now.scores.iter().enumerate().filter_map(score).collect(),
            notes: now.notes.iter().map(note).collect(),
            description: case.description(),
            assertions: assertions.iter().map(assertion).collect(),
        }
    };
    results.cases.iter().map(case).collect()
}

/// Arguments that are not JSON stay text.
fn assertion(found: &AssertionOutcome) -> Value {
    let AssertionOutcome { text, place, held, held_before, has_broken, reason } = found;
    json!({"assertion": **text, "place": place.to_string(), "holds": found.holds(), "held": held, "held_before": held_before, "broke": has_broken, "reason": reason})
}
