//! The bootstrap from outside, and its random stream, which users' verdicts rest on.
//!
//! The expected rounds are from a separate implementation in Python: SplitMix64 on its integers, and
//! `scipy.stats.poisson.ppf` in place of our table.

use super::bootstrap::Distribution;
use super::{Fixed, Resampling, Units, bootstrap};

impl<'a> FromIterator<&'a [i64]> for Units {
    fn from_iter<I: IntoIterator<Item = &'a [i64]>>(rows: I) -> Self {
        let mut units = Self::default();
        rows.into_iter().for_each(|row| units.add(row, 1));
        units
    }
}

fn sums(units: &[i64], rounds: usize, seed: u64) -> Distribution {
    bootstrap(&units.chunks(1).collect(), Resampling { rounds, seed }, |sums| Fixed(sums[0]))
}

fn rounds(drawn: &Distribution) -> Vec<i64> {
    drawn.histogram(100).into_iter().flat_map(|(sum, rounds)| vec![sum.0; rounds]).collect()
}

/// Each pair of digits in a sum counts one of the four distinct units.
fn ten_units() -> Distribution {
    sums(&(0..10).map(|unit| 100_i64.pow(unit % 4)).collect::<Vec<_>>(), 7, 0)
}

#[test]
fn units_are_counted_with_their_copies() {
    let units: Units = [7, 1, 2, 3, 7, 1, 7, 1, 2, 0].chunks(2).collect();
    assert_eq!(units.count(), 5);
    assert_eq!(Vec::from_iter(units.distinct().map(|(_, copies)| copies)), [1, 1, 3]);
}

#[test]
fn a_seed_always_gives_the_same_resamples() {
    assert_eq!(rounds(&sums(&[1, 1000], 7, 0)), [2, 1001, 1001, 1001, 1001, 1001, 1001]);
    assert_eq!(rounds(&ten_units()), [20503, 1010305, 1030204, 1030303, 2010106, 2020402, 3010303]);
    let skewed = [vec![1; 900], vec![10_000; 99], vec![100_000_000]].concat();
    assert_eq!(
        rounds(&sums(&skewed, 7, 42)),
        [960904, 1200880, 100810918, 101140885, 101150884, 200920906, 300970900]
    );
}

#[test]
fn the_interval_and_the_standard_error_are_those_of_the_rounds() {
    let drawn = sums(&(0..50).map(|unit| unit * unit).collect::<Vec<_>>(), 400, 1);
    assert_eq!(drawn.interval(), [Fixed(30_423), Fixed(50_264)]);
    assert!((drawn.standard_error() - 5062.434849e-6).abs() < 1e-12);
}

#[test]
fn values_share_bars_only_when_they_are_over_twice_as_many() {
    assert_eq!(ten_units().histogram(4).len(), 7);
    // Three bars of 996,601 reach from 20,503 to just past 3,010,303.
    let bars = [(518_803, 2), (1_515_404, 3), (2_512_005, 2)];
    assert_eq!(ten_units().histogram(3), bars.map(|(middle, rounds)| (Fixed(middle), rounds)));
}
