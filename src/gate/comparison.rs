//! One metric before and now, by a paired bootstrap.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::estimate::{add_parts, sum_by_cluster};
use super::{Pairing, Policy, Unpaired};
use crate::case::Tally;
use crate::metric::Pooling;
use crate::stats::{Fixed, bootstrap, sign_test};

/// What the paired cases show. Positive changes are better.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub before: Fixed,
    pub now: Fixed,
    pub delta: Fixed,
    /// Changes are shares of `before`.
    pub is_relative: bool,
    /// 95%, of `delta`.
    pub interval: [Fixed; 2],
    pub standard_error: f64,
    pub p_better: Fixed,
    pub p_held: Fixed,
    pub p_worse: Fixed,
    pub cases: Moves,
    pub clusters: Moves,
    pub changed_clusters: usize,
    /// Two-sided, over clusters.
    pub sign_test: Fixed,
    /// The resampled changes, as (change, rounds).
    pub histogram: Vec<(Fixed, usize)>,
}

/// How many there are, and how many went each way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Moves {
    pub total: usize,
    pub better: usize,
    pub worse: usize,
}

impl FromIterator<Ordering> for Moves {
    fn from_iter<I: IntoIterator<Item = Ordering>>(moves: I) -> Self {
        moves.into_iter().fold(Self::default(), |Self { total, better, worse }, way| Self {
            total: total + 1,
            better: better + usize::from(way.is_gt()),
            worse: worse + usize::from(way.is_lt()),
        })
    }
}

/// Compares a column of `pairing.now` on the cases that both sides score.
pub(crate) fn compare(
    pairing: &Pairing<'_>,
    column: usize,
    policy: &Policy,
) -> Result<Comparison, Unpaired> {
    const HISTOGRAM_BARS: usize = 40;
    let earlier_column = pairing.earlier_column(column)?;
    let pooling = pairing.now.columns[column].pooling;
    let pair = |index: usize| {
        let row = &pairing.now.rows[index];
        let now = row.tallies[column].as_ref()?;
        let before = pairing.earlier_row_for(index, column)?.tallies[earlier_column].as_ref()?;
        (pooling.has_score(before) && pooling.has_score(now))
            .then(|| (pairing.cluster(index), [before, now]))
    };
    let pairs: Vec<_> = (0..pairing.now.rows.len()).filter_map(pair).collect();
    let value = |side: usize| {
        pooling.pool(pairs.iter().map(|(_, tallies)| tallies[side])).ok_or(Unpaired::NoCase)
    };
    let (before, now) = (value(0)?, value(1)?);
    let cases = pairs
        .iter()
        .map(|(_, [before, now])| way(pooling, pooling.case_score(before), pooling.case_score(now)))
        .collect();

    let layout = Layout(pooling);
    let units = sum_by_cluster(pairs, layout.width(), |tallies, sums| layout.add(tallies, sums));
    let clusters: Moves =
        units.chunks_exact(layout.width()).map(|unit| layout.direction(unit)).collect();
    let changes =
        bootstrap(&units, layout.width(), policy.resampling(), |sums| layout.change(sums));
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
        changed_clusters: units
            .chunks_exact(layout.width())
            .filter(|unit| layout.has_changed(unit))
            .count(),
        sign_test: sign_test(clusters.better, clusters.worse),
        histogram: changes.histogram(HISTOGRAM_BARS),
    })
}

fn way(pooling: Pooling, before: Fixed, now: Fixed) -> Ordering {
    pooling.gain(before, now).cmp(&Fixed::ZERO)
}

/// A cluster as a row of sums: its cases, then its tallies before and now. A mean needs only their
/// difference, which leaves the bootstrap far fewer distinct rows.
struct Layout(Pooling);

impl Layout {
    fn width(&self) -> usize {
        if self.0 == Pooling::Mean { 2 } else { 1 + 2 * self.0.width() }
    }

    fn add(&self, [before, now]: &[&Tally; 2], sums: &mut [i64]) {
        if self.0 == Pooling::Mean {
            add_parts(&mut sums[1..], before.parts(), -1);
            add_parts(&mut sums[1..], now.parts(), 1);
        } else {
            add_parts(&mut sums[1..], before.parts(), 1);
            add_parts(&mut sums[1 + self.0.width()..], now.parts(), 1);
        }
    }

    fn change(&self, sums: &[i64]) -> Fixed {
        if self.0 == Pooling::Mean {
            return Fixed::mean(sums[1], sums[0]);
        }
        let (before, now) = sums[1..].split_at(self.0.width());
        self.0.gain(self.0.value(before, sums[0]), self.0.value(now, sums[0]))
    }

    fn direction(&self, unit: &[i64]) -> Ordering {
        if self.0 == Pooling::Mean {
            return self.change(unit).cmp(&Fixed::ZERO);
        }
        let score = |sums: &[i64]| self.0.case_score(&sums.iter().map(|&sum| Fixed(sum)).collect());
        let (before, now) = unit[1..].split_at(self.0.width());
        way(self.0, score(before), score(now))
    }

    /// A cluster can score 0 both times and still pull a corpus figure down.
    fn has_changed(&self, unit: &[i64]) -> bool {
        match self.0 {
            Pooling::Mean => self.direction(unit).is_ne(),
            corpus => unit[1..=corpus.width()] != unit[1 + corpus.width()..],
        }
    }
}
