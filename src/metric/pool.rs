//! Tallies as rows of numbers that add up.

use super::pooling::{COUNTS, Labels, Pooling};
use crate::case::Tally;
use crate::stats::Fixed;

impl Pooling {
    /// The value of all of `tallies`, if there are any.
    pub fn pool<'a>(self, tallies: impl IntoIterator<Item = &'a Tally>) -> Option<Fixed> {
        let mut tallies = tallies.into_iter();
        // Only a pooling with labels has to read the tallies twice.
        let kept: Vec<_> = if self.has_labels() { tallies.by_ref().collect() } else { Vec::new() };
        let pool = Pool::new(self, kept.iter().copied());
        let mut sums = vec![0; pool.width()];
        let count = kept.into_iter().chain(tallies).map(|tally| pool.add(tally, &mut sums)).count();
        (count > 0).then(|| self.value(&sums, count as i64))
    }
}

/// Gives each number of some tallies a column: first their parts, and then the counts of each label.
pub(crate) struct Pool<'a> {
    pub pooling: Pooling,
    labels: Labels<'a>,
}

impl<'a> Pool<'a> {
    /// `tallies` is read only if the pooling has labels.
    pub fn new(pooling: Pooling, tallies: impl IntoIterator<Item = &'a Tally>) -> Self {
        let labels = if pooling.has_labels() { Labels::of(tallies) } else { Labels::default() };
        Self { pooling, labels }
    }

    pub fn width(&self) -> usize {
        self.pooling.width() + COUNTS * self.labels.names().len()
    }

    pub fn add(&self, tally: &Tally, sums: &mut [i64]) {
        self.each_number(tally, |column, number| sums[column] += number);
    }

    fn each_number(&self, tally: &Tally, mut each: impl FnMut(usize, i64)) {
        tally.parts().iter().enumerate().for_each(|(column, part)| each(column, part.0));
        if self.pooling.has_labels() {
            for (label, counts) in self.labels.counts_in(tally) {
                let first = self.pooling.width() + COUNTS * label;
                (first..).zip(counts).for_each(|(column, count)| each(column, count));
            }
        }
    }
}

/// A value written as a mean over replies. For a corpus figure this is a first-order approximation.
pub(crate) struct Linear<'a> {
    pool: Pool<'a>,
    /// One slope for each column. A plain mean needs none.
    slopes: Vec<f64>,
}

impl<'a> Linear<'a> {
    /// Linearises the pooling at the value of all of `tallies`.
    pub fn around(pooling: Pooling, tallies: impl Iterator<Item = &'a Tally>) -> Self {
        if pooling == Pooling::Mean {
            return Self { pool: Pool::new(pooling, []), slopes: Vec::new() };
        }
        let tallies: Vec<_> = tallies.collect();
        let pool = Pool::new(pooling, tallies.iter().copied());
        let (mut totals, replies) = (vec![0; pool.width()], tallies.len() as i64);
        tallies.iter().for_each(|tally| pool.add(tally, &mut totals));
        let slopes = if let Some(average) = pooling.average() {
            let of_labels = average.slopes(&totals[1..]).into_iter();
            [0.0].into_iter().chain(of_labels.map(|slope| slope * replies as f64)).collect()
        } else {
            let value = pooling.value(&totals, replies);
            let slope = |part: usize| {
                let (step, mut raised) = ((totals[part] / 100).max(1), totals.clone());
                raised[part] += step;
                let gain = pooling.gain(value, pooling.value(&raised, replies));
                gain.0 as f64 * replies as f64 / step as f64
            };
            (0..totals.len()).map(slope).collect()
        };
        Self { pool, slopes }
    }

    /// A reply's term in that mean, in millionths. Higher is better.
    pub fn worth(&self, tally: &Tally) -> i64 {
        if self.pool.pooling == Pooling::Mean {
            return tally.parts()[0].0;
        }
        let mut worth = 0.0;
        self.pool.each_number(tally, |column, number| worth += number as f64 * self.slopes[column]);
        worth as i64
    }
}
