//! A run is broken down by tag, by type and by hop, to show where to look.

use std::collections::BTreeMap;

use crate::baseline::{Column, Scores};
use crate::case::Part;
use crate::error::Place;
use crate::gate::{Diagnosis, Limits, Pairing};
use crate::metric::Pooling;
use crate::outcome::{
    CaseOutcome, Diagnosed, LostContext, MetricOutcome, Results, TagValue, TypeScores,
};
use crate::stats::Fixed;
use crate::suite::SuiteMetric;

/// Describes what a column of scores says by itself, without a threshold or a verdict.
pub(super) fn describe(
    scores: &Scores,
    column: usize,
    (place, is_of_retrieval): (Place, bool),
    cases: &[CaseOutcome],
    context_metric: Option<usize>,
) -> MetricOutcome {
    let Column { name, signature, pooling, of_pairs } = scores.columns[column].clone();
    let context_metric = context_metric.filter(|_| !is_of_retrieval);
    MetricOutcome {
        name,
        place,
        signature,
        limits: Limits::default(),
        pooling,
        unscored: scores.scored(column).filter(|(_, tally)| !pooling.has_score(tally)).count(),
        is_of_retrieval,
        is_of_pairs: of_pairs,
        estimate: None,
        is_binary: false,
        value_on_ref: None,
        by_tag: Vec::new(),
        is_implied: false,
        needs_several_replies: false,
        asks_a_judge: false,
        by_type: Vec::new(),
        regression: None,
        lost_context: context_metric
            .and_then(|it| lost_context(cases, &scores.columns, column, it)),
        beat: None,
        preference: None,
        minimal_pairs: None,
        agreement: None,
    }
}

/// Returns the positions of the cases that have each tag.
pub(super) fn rows_by_tag(cases: &[CaseOutcome]) -> BTreeMap<&str, Vec<usize>> {
    let mut tagged: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (row, case) in cases.iter().enumerate() {
        case.tags.iter().for_each(|tag| tagged.entry(tag).or_default().push(row));
    }
    tagged.values_mut().for_each(Vec::dedup);
    tagged
}

pub(super) fn by_tag(
    tags: &BTreeMap<&str, Vec<usize>>,
    now: &Scores,
    pairing: Option<&Pairing<'_>>,
    column: usize,
) -> Vec<TagValue> {
    let pooling = now.columns[column].pooling;
    let value = |(tag, rows): (&&str, &Vec<usize>)| {
        let tallies = rows.iter().filter_map(|&row| now.rows[row].tallies[column].as_ref());
        let tallies: Vec<_> = tallies.filter(|tally| pooling.has_score(tally)).collect();
        let sides = pairing.and_then(|pairing| pairing.values(rows.iter().copied(), column));
        Some(TagValue {
            tag: tag.to_string(),
            cases: tallies.len(),
            value: pooling.pool(tallies)?,
            delta: sides.map(|[before, now]| pooling.gain(before, now)),
        })
    };
    tags.iter().filter_map(value).collect()
}

pub(super) fn by_type(
    sums: &BTreeMap<(usize, String), Vec<Fixed>>,
    metric: usize,
    repeats: usize,
) -> Vec<TypeScores> {
    let scores = |((_, name), sums): (&(usize, String), &Vec<Fixed>)| {
        let &[Fixed(hits), Fixed(extra), Fixed(missed)] = sums.as_slice() else { return None };
        let share = |of: i64| (of > 0).then(|| (hits as f64 / of as f64).into());
        Some(TypeScores {
            name: name.clone(),
            precision: share(hits + extra),
            recall: share(hits + missed),
            f1: Pooling::MicroF1.value(&[hits, extra, missed], 1),
            expected: Fixed::mean(hits + missed, repeats as i64),
            compared: None,
            confusions: Vec::new(),
        })
    };
    sums.iter().filter(|((of, _), _)| *of == metric).filter_map(scores).collect()
}

/// Finds the metric of this kind with the largest k that looks at the final contexts. Among equals,
/// it takes the one that scores the most cases.
fn widest(declared: &[SuiteMetric], kind: &str) -> Option<usize> {
    let is_final =
        |declared: &SuiteMetric| !matches!(declared.metric.role().part(), Part::Stage(_));
    let candidates = declared.iter().enumerate().filter(|(_, it)| it.kind == kind && is_final(it));
    let reach =
        |declared: &SuiteMetric| (declared.k, declared.tags.is_empty(), declared.name == kind);
    candidates.rev().max_by_key(|(_, declared)| reach(declared)).map(|(index, _)| index)
}

/// Returns `None` where errors, or a target that reports no contexts, would be taken for a fault of a hop.
pub(super) fn diagnose(
    declared: &[SuiteMetric],
    results: &Results,
    has_contexts: bool,
) -> Option<Diagnosed> {
    let (retrieval, answers) =
        (widest(declared, "answer_in_context")?, widest(declared, "token_f1")?);
    let metrics = &results.metrics;
    let value = |metric: usize| metrics[metric].estimate.as_ref().map(|estimate| estimate.value);
    let diagnosis = Diagnosis::of(value(retrieval)?, value(answers)?, metrics[answers].limits.min);
    let is_sound =
        results.errors() <= results.max_errors && (has_contexts || diagnosis != Diagnosis::Leakage);
    is_sound.then_some(Diagnosed { diagnosis, retrieval, answers })
}

/// Finds the metric that best tells whether a case had its context.
pub(super) fn context_metric(declared: &[SuiteMetric]) -> Option<usize> {
    ["answer_in_context", "recall", "hit"].iter().find_map(|kind| widest(declared, kind))
}

/// Cases that errored are left out: they say nothing about either hop.
fn lost_context(
    cases: &[CaseOutcome],
    columns: &[Column],
    answers: usize,
    retrieval: usize,
) -> Option<LostContext> {
    let got_worse = |case: &CaseOutcome, metric: usize| {
        let (before, now) = (case.before()?.scores[metric]?, case.compared().scores[metric]?);
        Some(columns[metric].pooling.gain(before, now) < Fixed::ZERO)
    };
    let worse = cases
        .iter()
        .filter(|case| case.now.error.is_none() && got_worse(case, answers) == Some(true));
    let lost: Vec<bool> = worse.filter_map(|case| got_worse(case, retrieval)).collect();
    (!lost.is_empty()).then(|| LostContext {
        metric: retrieval,
        of: lost.len(),
        lost: lost.iter().filter(|lost| **lost).count(),
    })
}
