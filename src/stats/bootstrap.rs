//! The bootstrap: a statistic of units drawn with replacement.

use std::collections::BTreeMap;

use super::packed::PackedRows;
use super::random::{Poisson, Random};
use super::{Fixed, Units};
use crate::threads::{cores, map_each};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Resampling {
    /// There is at least one round.
    pub rounds: usize,
    pub seed: u64,
}

/// With less work than this, starting threads costs about as much as it saves.
const FEWEST_DRAWS_TO_SHARE: usize = 2_000_000;

/// The statistic's value in each round, sorted.
pub(crate) struct Distribution(Vec<Fixed>);

/// Resamples `units`, one or more, and applies `statistic` to the column sums of each resample.
///
/// Each round draws how often each *distinct* row comes up. Independent Poisson counts are
/// multinomial given their total. So the counts are drawn with a total a little under the number of
/// units, drawn again if they overshoot, and topped up one unit at a time. This is exactly the
/// ordinary bootstrap, at a cost of about `distinct + 2√units` for each round.
///
/// Rounds come in antithetic pairs. Each is still a fair resample, and the results vary less with
/// the seed.
pub(crate) fn bootstrap(
    units: &Units,
    resampling: Resampling,
    statistic: impl Fn(&[i64]) -> Fixed + Sync,
) -> Distribution {
    let copies: Vec<usize> = units.distinct().map(|(_, copies)| copies).collect();
    let rows = PackedRows::of(units);
    // Rows with equal numbers of copies share a table, so a corpus metric's tables fit the CPU cache.
    let (aim, mut poissons) =
        ((1.0 - 1.5 / (units.count() as f64).sqrt()).max(0.0), BTreeMap::new());
    for &copies in &copies {
        poissons.entry(copies).or_insert_with(|| Poisson::new(copies as f64 * aim));
    }
    let sampler = Sampler::new(&copies, &poissons);

    let mut seeds = Random::new(resampling.seed);
    let streams = std::iter::repeat_with(|| Random::new(seeds.next()))
        .flat_map(|stream| [stream.mirror(), stream]);
    let streams: Vec<Random> = streams.take(resampling.rounds).collect();
    let rounds = |streams: &&[Random]| -> Vec<Fixed> {
        let (mut counts, mut sums) = (vec![0; copies.len()], Vec::new());
        let round = |stream: &Random| {
            sampler.draw(stream.clone(), &mut counts);
            rows.sum(&counts, &mut sums);
            statistic(&sums)
        };
        streams.iter().map(round).collect()
    };
    let mut values = if copies.len() * streams.len() < FEWEST_DRAWS_TO_SHARE {
        rounds(&streams.as_slice())
    } else {
        let shares: Vec<_> = streams.chunks(streams.len().div_ceil(cores())).collect();
        map_each(&shares, rounds).concat()
    };
    values.sort_unstable_by_key(|value| value.0);
    Distribution(values)
}

struct Sampler<'a> {
    /// One for each distinct row.
    poissons: Vec<&'a Poisson>,
    /// For each unit, its distinct row.
    row_of_unit: Vec<u32>,
}

impl<'a> Sampler<'a> {
    fn new(copies: &[usize], poissons: &'a BTreeMap<usize, Poisson>) -> Self {
        let units_of = |(row, &copies)| std::iter::repeat_n(row, copies);
        Self {
            poissons: copies.iter().map(|copies| &poissons[copies]).collect(),
            row_of_unit: (0..).zip(copies).flat_map(units_of).collect(),
        }
    }

    /// Uses indices because iterators are ten times as slow unoptimised.
    fn draw(&self, mut random: Random, counts: &mut [usize]) {
        let (poissons, row_of_unit) = (self.poissons.as_slice(), self.row_of_unit.as_slice());
        let (rows, units, mut drawn) = (counts.len(), row_of_unit.len(), usize::MAX);
        while drawn > units {
            let mut row = 0;
            drawn = 0;
            while row < rows {
                let count = poissons[row].draw(&mut random);
                counts[row] = count;
                drawn += count;
                row += 1;
            }
        }
        while drawn < units {
            counts[row_of_unit[random.below(units)] as usize] += 1;
            drawn += 1;
        }
    }
}

impl Distribution {
    pub fn below(&self, bound: Fixed) -> Fixed {
        self.share(self.0.partition_point(|&value| value < bound))
    }

    pub fn above(&self, bound: Fixed) -> Fixed {
        self.share(self.0.len() - self.0.partition_point(|&value| value <= bound))
    }

    fn share(&self, rounds: usize) -> Fixed {
        Fixed::mean(rounds as i64 * Fixed::ONE.0, self.0.len() as i64)
    }

    /// The middle 95%.
    pub fn interval(&self) -> [Fixed; 2] {
        let tail = self.0.len() / 40;
        [self.0[tail], self.0[self.0.len() - 1 - tail]]
    }

    pub fn standard_error(&self) -> f64 {
        let rounds = self.0.len() as f64;
        let mean = self.0.iter().map(|value| value.get()).sum::<f64>() / rounds;
        let squares = self.0.iter().map(|value| (value.get() - mean) * (value.get() - mean));
        (squares.sum::<f64>() / rounds).sqrt()
    }

    /// Up to `most` bars as (value, rounds). Few distinct values each get a bar of their own.
    pub fn histogram(&self, most: usize) -> Vec<(Fixed, usize)> {
        let distinct = || self.0.chunk_by(|a, b| a == b);
        if distinct().count() <= 2 * most {
            return distinct().map(|run| (run[0], run.len())).collect();
        }
        let least = self.0[0].0;
        let step = (self.0[self.0.len() - 1].0 - least) / most as i64 + 1;
        let bar = |value: &Fixed| (value.0 - least) / step;
        let bars = self.0.chunk_by(|a, b| bar(a) == bar(b));
        bars.map(|run| (Fixed(least + bar(&run[0]) * step + step / 2), run.len())).collect()
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, DiscreteCDF};

    use super::*;

    const PLAN: Resampling = Resampling { rounds: 10_000, seed: 0 };

    fn sums(units: &[i64]) -> Distribution {
        bootstrap(&units.chunks(1).collect(), PLAN, |sums| Fixed(sums[0]))
    }

    #[test]
    fn the_count_of_marked_units_is_binomial() {
        for (units, marked) in [(1, 1), (2, 1), (3, 1), (10, 4), (150, 3), (5_000, 1_700)] {
            let drawn = sums(&(0..units).map(|unit| i64::from(unit < marked)).collect::<Vec<_>>());
            let exact = Binomial::new(marked as f64 / units as f64, units).unwrap();
            for count in marked.saturating_sub(60)..units.min(marked + 60) {
                // Kolmogorov-Smirnov at the 0.1% level.
                let gap = drawn.below(Fixed(count as i64 + 1)).get() - exact.cdf(count);
                assert!(gap.abs() < 0.0195, "{marked} of {units}, at {count}: {gap}");
            }
        }
    }

    #[test]
    fn every_resample_has_as_many_units_as_the_data() {
        let mut random = fastrand::Rng::with_seed(1);
        for units in 1..60 {
            let rows: Vec<i64> = (0..units).flat_map(|_| [1, random.i64(0..9)]).collect();
            let drawn =
                bootstrap(&rows.chunks(2).collect(), Resampling { rounds: 200, seed: 0 }, |sums| {
                    Fixed(sums[0])
                });
            assert!(drawn.0.iter().all(|size| size.0 == units));
        }
    }

    #[test]
    fn the_spread_of_a_sum_is_that_of_the_data_times_the_root_of_its_size() {
        let units: Vec<i64> = (0..101).map(|unit| unit * 10_000).collect();
        // The variance of 0..=100 is (101² − 1) / 12 = 850.
        let expected = 0.01 * (850.0_f64 * 101.0).sqrt();
        assert!((sums(&units).standard_error() / expected - 1.0).abs() < 0.03);
    }

    #[test]
    fn the_order_of_the_units_has_no_effect_and_the_seed_has() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut units: Vec<i64> = (0..80).map(|_| random.i64(-5..5)).collect();
        let first = sums(&units);
        random.shuffle(&mut units);
        assert_eq!(first.0, sums(&units).0);
        assert_ne!(
            first.0,
            bootstrap(&units.chunks(1).collect(), Resampling { seed: 1, ..PLAN }, |sums| Fixed(
                sums[0]
            ))
            .0
        );
    }

    #[test]
    fn shares_interval_and_histogram_describe_the_rounds() {
        let drawn = Distribution((0..1_000).map(Fixed).collect());
        assert_eq!((drawn.below(Fixed(100)).get(), drawn.above(Fixed(100)).get()), (0.1, 0.899));
        assert_eq!(drawn.interval(), [Fixed(25), Fixed(974)]);
        assert_eq!(drawn.histogram(4), [125, 375, 625, 875].map(|middle| (Fixed(middle), 250)));
        assert_eq!(
            Distribution([1, 1, 4].map(Fixed).into()).histogram(4),
            [(Fixed(1), 2), (Fixed(4), 1)]
        );
    }
}
