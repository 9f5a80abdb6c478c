//! This module works out each label's figures, and which labels are taken for which.

use std::collections::{BTreeMap, HashMap};

use crate::baseline::{Row, Scores};
use crate::case::Tally;
use crate::error::Problem;
use crate::gate::Pairing;
use crate::metric::{Labels, Pooling};
use crate::order::Order;
use crate::outcome::{CaseOutcome, Confusion, MetricOutcome, TypeScores};
use crate::stats::Fixed;
use crate::text::counted;

/// Returns `None` unless the column is one of labels. `cases` go with the rows of `scores`.
pub(super) fn by_label(
    scores: &Scores,
    column: usize,
    cases: &[CaseOutcome],
    pairing: Option<&Pairing<'_>>,
) -> Option<Vec<TypeScores>> {
    if !scores.columns[column].pooling.has_labels() {
        return None;
    }
    let tallies = || scores.scored(column).map(|(_, tally)| tally);
    let labels = Labels::of(tallies());
    let pairs = pairing.map(|it| it.tallies(0..scores.rows.len(), column)).unwrap_or_default();
    let [before, now] = [0, 1].map(|side| sums(&labels, pairs.iter().map(|pair| pair[side])));
    let typed = as_typed(scores, column, cases);
    let mut confusions = confusions(&labels, tallies());
    let figures = |(label, counts @ [hits, extra, missed]): (usize, [i64; 3])| {
        let name = labels.names()[label];
        // As in scikit-learn, a label that is never given has a precision of 0.
        let share = |of: i64| Some((hits as f64 / of.max(1) as f64).into());
        let f1 = |counts: [i64; 3]| Pooling::MicroF1.value(&counts, 1);
        let is_paired = before[label][0] + before[label][2] > 0;
        TypeScores {
            name: typed.get(name).copied().unwrap_or(name).into(),
            precision: share(hits + extra),
            recall: share(hits + missed),
            f1: f1(counts),
            expected: whole(hits + missed),
            compared: is_paired.then(|| [f1(before[label]), f1(now[label])]),
            confusions: confusions.remove(name).unwrap_or_default(),
        }
    };
    Some(sums(&labels, tallies()).into_iter().enumerate().map(figures).collect())
}

/// Rounds a number of cases, whose replies' shares may have lost a few millionths.
fn whole(sum: i64) -> Fixed {
    Fixed(sum).get().round().into()
}

fn sums<'a>(labels: &Labels<'_>, tallies: impl Iterator<Item = &'a Tally>) -> Vec<[i64; 3]> {
    let mut sums = vec![[0; 3]; labels.names().len()];
    for (label, counts) in tallies.flat_map(|tally| labels.counts_in(tally)) {
        sums[label].iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }
    sums
}

/// Tallies hold labels in normal form. Reports spell each as its first case does.
fn as_typed<'a>(
    scores: &'a Scores,
    column: usize,
    cases: &'a [CaseOutcome],
) -> HashMap<&'a str, &'a str> {
    let spelling = |(row, case): (&'a Row, &'a CaseOutcome)| {
        Some((Labels::expected_in(row.tallies[column].as_ref()?)?, case.expected.first()?.as_str()))
    };
    scores.rows.iter().zip(cases).rev().filter_map(spelling).collect()
}

/// Groups the wrong labels by the label that was expected.
fn confusions<'a>(
    labels: &Labels<'_>,
    tallies: impl Iterator<Item = &'a Tally>,
) -> HashMap<&'a str, Vec<Confusion>> {
    /// Less than this is left of a miss only by rounding.
    const LEAST: i64 = 100;
    let mut counts: HashMap<&str, BTreeMap<Option<usize>, i64>> = HashMap::new();
    for tally in tallies.filter(|tally| tally.parts()[0] < Fixed::ONE) {
        let Some(expected) = Labels::expected_in(tally) else { continue };
        let (given, mut unknown) = (counts.entry(expected).or_default(), 0);
        for (label, [_, extra, missed]) in labels.counts_in(tally) {
            unknown += missed - extra;
            if extra > 0 {
                *given.entry(Some(label)).or_default() += extra;
            }
        }
        if unknown >= LEAST {
            *given.entry(None).or_default() += unknown;
        }
    }
    let commonest_first = |given: BTreeMap<_, _>| {
        let mut all: Vec<_> = given
            .into_iter()
            .map(|(given, cases)| Confusion { given, cases: Fixed(cases) })
            .collect();
        all.order_by_key(|confusion| -confusion.cases);
        all
    };
    counts.into_iter().map(|(label, given)| (label, commonest_first(given))).collect()
}

/// Among many labels, the loss of one moves their mean by less than the margin.
pub(super) fn lost_labels(metric: &MetricOutcome) -> impl Iterator<Item = Problem> {
    let passes = metric.decision().is_some_and(|decision| decision.passes());
    metric.by_type.iter().filter(move |label| passes && label.is_lost()).map(|label| {
        let cases = counted(label.expected.get() as usize, "case");
        let message = format!(
            "`{}` passes, but the label `{}` is now missed in all of its {cases}",
            metric.name, label.name
        );
        Problem::at(&metric.place, message)
            .help("to make that fail, give one of them `must_pass: true`")
    })
}
