//! One metric before and now, by a paired bootstrap.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::clusters::sum_by_cluster;
use super::moves::{Moves, on_equal_replies};
use super::{Pairing, Policy, Unpaired};
use crate::case::Tally;
use crate::metric::{Pool, Pooling};
use crate::stats::{Fixed, bootstrap, sign_test};

/// What the paired cases show. Positive changes are better.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub before: Fixed,
    pub now: Fixed,
    pub delta: Fixed,
    /// The changes are given as shares of `before`.
    pub is_relative: bool,
    /// The 95% interval of `delta`.
    pub interval: [Fixed; 2],
    pub standard_error: f64,
    pub p_better: Fixed,
    pub p_held: Fixed,
    pub p_worse: Fixed,
    pub cases: Moves,
    pub clusters: Moves,
    pub changed_clusters: usize,
    /// The p-value of the two-sided sign test over clusters.
    pub sign_test: Fixed,
    /// The resampled changes, as (change, rounds).
    pub histogram: Vec<(Fixed, usize)>,
}

/// Compares a column of `pairing.now` on the cases that both sides score.
pub(crate) fn compare(
    pairing: &Pairing<'_>,
    column: usize,
    policy: &Policy,
) -> Result<Comparison, Unpaired> {
    compare_rows(pairing, column, policy, 0..pairing.now.rows.len())
}

/// As [`compare`], for two runs of which either may have fewer replies, and neither is taken to repeat.
pub(crate) fn compare_samples(
    pairing: &Pairing<'_>,
    column: usize,
    policy: &Policy,
) -> Result<Comparison, Unpaired> {
    let comparison = compare(pairing, column, policy)?;
    let passes = pairing.before.whole_passes(pairing.earlier_column(column)?);
    if passes >= pairing.now.whole_passes(column) {
        return Ok(comparison);
    }
    let is_paired = |&row: &usize| pairing.comparable(row, column).is_some();
    let rows: Vec<usize> = (0..pairing.now.rows.len()).filter(is_paired).collect();
    let [cases, clusters] = on_equal_replies(pairing, column, &rows, passes);
    let sign_test = sign_test(clusters.better, clusters.worse);
    Ok(Comparison { cases, clusters, sign_test, ..comparison })
}

/// As [`compare`], on some of the rows of `pairing.now`, in their order.
pub(super) fn compare_rows(
    pairing: &Pairing<'_>,
    column: usize,
    policy: &Policy,
    rows: impl DoubleEndedIterator<Item = usize> + Clone,
) -> Result<Comparison, Unpaired> {
    const HISTOGRAM_BARS: usize = 40;
    let earlier_column = pairing.earlier_column(column)?;
    let pooling = pairing.now.columns[column].pooling;
    let pair = |row: usize| pairing.comparable(row, column).map(|it| (pairing.cluster(row), it));
    let pool = Pool::new(pooling, rows.clone().filter_map(pair).flat_map(|(_, tallies)| tallies));
    let layout = Layout(&pool);
    let (mut cases, mut totals) = (Moves::default(), [(); 2].map(|()| vec![0; pool.width()]));
    let add = |[before, now]: [&Tally; 2], sums: &mut [i64]| {
        cases.add(way(pooling, pooling.case_score(before), pooling.case_score(now)), 1);
        pool.add(before, &mut totals[0]);
        pool.add(now, &mut totals[1]);
        layout.add([before, now], sums);
    };
    let units = sum_by_cluster(rows.clone().filter_map(pair), layout.width(), add);
    if cases.total == 0 {
        return Err(Unpaired::NoCase);
    }
    let [before, now] = totals.map(|sums| pooling.value(&sums, cases.total as i64));
    let (mut clusters, mut changed_clusters) = (Moves::default(), 0);
    for (unit, copies) in units.distinct() {
        clusters.add(layout.direction(unit), copies);
        changed_clusters += copies * usize::from(layout.has_changed(unit));
    }
    // Only a baseline whose replies vary can have a mean that no single reply gives.
    if pairing.before.rows.iter().any(|row| row.varies(earlier_column)) {
        let passes = pairing.now.whole_passes(column);
        let rows: Vec<usize> = rows.filter(|&row| pair(row).is_some()).collect();
        if rows.iter().any(|&row| pairing.earlier_replies(row, column).count() > passes) {
            [cases, clusters] = on_equal_replies(pairing, column, &rows, passes);
        }
    }
    let changes = bootstrap(&units, policy.resampling(), |sums| layout.change(sums));
    Ok(Comparison {
        before,
        now,
        delta: pooling.gain(before, now),
        is_relative: pooling.is_lower_better(),
        interval: changes.interval(),
        standard_error: changes.standard_error(),
        p_better: changes.above(Fixed::ZERO),
        p_held: Fixed::ONE - changes.below(-policy.margin),
        p_worse: changes.below(Fixed::ZERO),
        cases,
        clusters,
        changed_clusters,
        sign_test: sign_test(clusters.better, clusters.worse),
        histogram: changes.histogram(HISTOGRAM_BARS),
    })
}

fn way(pooling: Pooling, before: Fixed, now: Fixed) -> Ordering {
    pooling.gain(before, now).cmp(&Fixed::ZERO)
}

/// A cluster as a row of sums: its cases, then its tallies before and now. A mean needs only their
/// difference, which leaves the bootstrap far fewer distinct rows.
struct Layout<'a>(&'a Pool<'a>);

impl Layout<'_> {
    fn is_mean(&self) -> bool {
        self.0.pooling == Pooling::Mean
    }

    fn width(&self) -> usize {
        if self.is_mean() { 2 } else { 1 + 2 * self.0.width() }
    }

    fn add(&self, [before, now]: [&Tally; 2], sums: &mut [i64]) {
        if self.is_mean() {
            sums[1] += now.parts()[0].0 - before.parts()[0].0;
        } else {
            self.0.add(before, &mut sums[1..]);
            self.0.add(now, &mut sums[1 + self.0.width()..]);
        }
    }

    fn sides<'s>(&self, sums: &'s [i64]) -> (&'s [i64], &'s [i64]) {
        sums[1..].split_at(self.0.width())
    }

    fn change(&self, sums: &[i64]) -> Fixed {
        if self.is_mean() {
            return Fixed::mean(sums[1], sums[0]);
        }
        let ((before, now), pooling) = (self.sides(sums), self.0.pooling);
        pooling.gain(pooling.value(before, sums[0]), pooling.value(now, sums[0]))
    }

    fn direction(&self, unit: &[i64]) -> Ordering {
        if self.is_mean() {
            return self.change(unit).cmp(&Fixed::ZERO);
        }
        let ((before, now), pooling) = (self.sides(unit), self.0.pooling);
        let parts = |sums: &[i64]| sums[..pooling.width()].iter().map(|&sum| Fixed(sum)).collect();
        way(pooling, pooling.case_score(&parts(before)), pooling.case_score(&parts(now)))
    }

    /// A cluster can score 0 both times and still pull a corpus figure down.
    fn has_changed(&self, unit: &[i64]) -> bool {
        if self.is_mean() {
            return self.direction(unit).is_ne();
        }
        let (before, now) = self.sides(unit);
        before != now
    }
}
