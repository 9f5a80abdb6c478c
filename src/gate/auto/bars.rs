//! How many replies it takes to decide thresholds and `must_pass` cases.

use super::replies::steady_replies;
use super::wanted::Wanted;
use crate::baseline::Scores;
use crate::gate::clusters::sum_by_cluster;
use crate::gate::{Limits, Pairing};
use crate::metric::Linear;
use crate::stats::{Fixed, normal_quantile, variance};

/// The replies that a `must_pass` case gets at least. One that is right half the time then passes
/// in under one run of ten.
pub(crate) const MUST_PASS_REPLIES: usize = 4;

/// What a run has to reach whatever its baseline says.
#[derive(Default)]
pub(crate) struct Bars {
    /// One for each column.
    pub metrics: Vec<MetricBar>,
    /// The positions of the `must_pass` cases' rows.
    pub must_pass: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct MetricBar {
    pub limits: Limits,
    /// The threshold is for each case, and not for the value.
    pub is_for_each_case: bool,
    /// Every reply scores 0 or 1.
    pub is_binary: bool,
    pub confidence: Fixed,
}

impl Bars {
    pub fn ask_must_pass(&self, wanted: &mut Wanted<'_>) {
        self.must_pass.iter().for_each(|&row| wanted.raise(row, MUST_PASS_REPLIES));
    }

    /// Asks for every reply to the `must_pass` cases that have missed.
    pub fn ask_after_a_miss(&self, wanted: &mut Wanted<'_>) {
        let now = wanted.now;
        // Where no metric has a threshold, such a case needs full marks on each.
        let has_threshold = |row: usize| {
            let mut scored = self.metrics.iter().zip(&now.rows[row].tallies);
            scored.any(|(bar, tally)| bar.limits.are_set() && tally.is_some())
        };
        for &row in &self.must_pass {
            let has_missed = |(column, bar): (usize, &MetricBar)| {
                let needs_full_marks = bar.is_binary || !has_threshold(row);
                scores_of(now, row, column).any(|score| {
                    !bar.limits.allow(score) || (needs_full_marks && score < Fixed::ONE)
                })
            };
            if self.metrics.iter().enumerate().any(has_missed) {
                wanted.complete(row);
            }
        }
    }

    /// Asks again where a threshold is undecided. `baseline` tells how far the replies vary.
    pub(super) fn ask_more_passes(&self, baseline: Option<&Pairing<'_>>, wanted: &mut Wanted<'_>) {
        let now = wanted.now;
        for (column, bar) in self.metrics.iter().enumerate().filter(|it| it.1.limits.are_set()) {
            if bar.is_for_each_case {
                let has_missed =
                    |&row: &usize| scores_of(now, row, column).any(|it| it < Fixed::ONE);
                wanted.confirm(&(0..now.rows.len()).filter(has_missed).collect::<Vec<_>>());
            } else if bar.is_open(column, baseline, wanted) {
                wanted.passes(column, now.whole_passes(column) + 1);
            }
        }
    }
}

fn scores_of(now: &Scores, row: usize, column: usize) -> impl Iterator<Item = Fixed> {
    let pooling = now.columns[column].pooling;
    now.rows[row].each_reply(column).map(move |tally| pooling.case_score(tally))
}

impl MetricBar {
    /// A threshold that is missed gets every pass, unless the system is steady. One that is met stays
    /// open while sampling could explain the gap to it.
    fn is_open(&self, column: usize, baseline: Option<&Pairing<'_>>, wanted: &Wanted<'_>) -> bool {
        let Wanted { now, limit, .. } = *wanted;
        let Some(value) = now.value(column) else { return false };
        let (pooling, passes) = (now.columns[column].pooling, now.whole_passes(column));
        if !self.limits.allow(value) {
            let varies = now.scored(column).any(|(row, _)| row.varies(column));
            return varies || passes < steady_replies(now.scored(column).count(), limit);
        }
        // Full marks need no more replies, and nothing can miss a `min` of 0 or a `max` of 1.
        let min = self.limits.min.filter(|&min| min > Fixed::ZERO && value != Fixed::ONE);
        let max = self.limits.max.filter(|&max| max != Fixed::ONE && value != Fixed::ZERO);
        let gap = |limit| pooling.gain(value, limit).get().abs();
        let Some(gap) = min.into_iter().chain(max).map(gap).reduce(f64::min) else { return false };
        let error = (variance_of_a_pass(now, column, baseline) / passes as f64).sqrt();
        gap < normal_quantile(self.confidence.get()) * error
    }
}

/// How far the value of one pass varies by sampling. The system may have changed since its baseline,
/// so this is the larger of what the two show.
fn variance_of_a_pass(now: &Scores, column: usize, baseline: Option<&Pairing<'_>>) -> f64 {
    let passes = now.whole_passes(column);
    let rows = (0..now.rows.len()).filter(|&row| now.rows[row].tallies[column].is_some());
    let rows: Vec<usize> = rows.collect();
    let replies = |row: usize| now.rows[row].each_reply(column).take(passes);
    let linear =
        Linear::around(now.columns[column].pooling, rows.iter().flat_map(|&it| replies(it)));
    let of_run = |row| replies(row).map(|tally| linear.worth(tally)).collect::<Vec<_>>();
    let of_baseline = |row| {
        let replies = baseline.into_iter().flat_map(move |it| it.earlier_replies(row, column));
        replies.map(|tally| linear.worth(tally)).collect::<Vec<_>>()
    };
    let summed = |of: &dyn Fn(usize) -> Vec<i64>, spread: fn(&[i64]) -> f64| {
        let cases: Vec<_> = rows.iter().map(|&row| (now.rows[row].cluster(), of(row))).collect();
        let width = cases.iter().map(|(_, worths)| worths.len()).max().unwrap_or(0).max(1);
        let clusters = sum_by_cluster(cases.into_iter(), 1 + width, |worths, sums| {
            sums[1..].iter_mut().zip(worths.iter().cycle()).for_each(|(sum, worth)| *sum += worth);
        });
        clusters.distinct().map(|(sums, copies)| spread(&sums[1..]) * copies as f64).sum::<f64>()
    };
    let mean = |worths: Vec<i64>| worths.iter().sum::<i64>().checked_div(worths.len() as i64);
    let in_run = if passes > 1 {
        summed(&of_run, variance)
    } else {
        // A single reply shows how far it lies from its case's usual score, or else from the value.
        let value = mean(rows.iter().flat_map(|&row| of_run(row)).collect()).unwrap_or(0);
        let strays = |row| vec![of_run(row)[0] - mean(of_baseline(row)).unwrap_or(value)];
        summed(&strays, |sums| sums[0] as f64 * sums[0] as f64)
    };
    let scale = rows.len() as f64 * Fixed::ONE.0 as f64;
    in_run.max(summed(&of_baseline, variance)) / (scale * scale)
}
