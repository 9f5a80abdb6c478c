//! Tests and intervals that need no resampling.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Hypergeometric, Normal};

use super::Fixed;
use crate::order::Order;

/// The value under which a standard normal falls with this probability, which is inside (0, 1).
pub(crate) fn normal_quantile(probability: f64) -> f64 {
    Normal::standard().inverse_cdf(probability)
}

pub(crate) fn binomial_at_most(successes: usize, trials: usize, probability: f64) -> f64 {
    Binomial::new(probability, trials as u64).map_or(1.0, |binomial| binomial.cdf(successes as u64))
}

/// The two-sided p-value of the exact sign test. On 0/1 scores it is McNemar's.
pub(crate) fn sign_test(better: usize, worse: usize) -> Fixed {
    (2.0 * binomial_at_most(better.min(worse), better + worse, 0.5)).min(1.0).into()
}

/// The one-sided p-value of Fisher's exact test: that the second side has as few of the `hits` by chance.
pub(crate) fn fisher_test(hits: [usize; 2], trials: [usize; 2]) -> f64 {
    let [all, successes, draws] = [trials[0] + trials[1], hits[0] + hits[1], trials[1]];
    Hypergeometric::new(all as u64, successes as u64, draws as u64)
        .map_or(1.0, |deals| deals.cdf(hits[1] as u64))
}

/// Wilson's 95% interval for a share of `trials`. Unlike a bootstrap's, it is not empty at 0 or 1.
pub(crate) fn wilson_interval(share: Fixed, trials: usize) -> [Fixed; 2] {
    let (share, trials, z) = (share.get(), trials as f64, normal_quantile(0.975));
    let pull = z * z / trials;
    let reach = z * (share * (1.0 - share) / trials + pull / (4.0 * trials)).sqrt();
    [-reach, reach].map(|side| ((share + pull / 2.0 + side) / (1.0 + pull)).into())
}

/// Holm's step-down adjustment, in the order given.
pub(crate) fn holm(p_values: &[Fixed]) -> Vec<Fixed> {
    let mut ranked: Vec<usize> = (0..p_values.len()).collect();
    ranked.order_by_key(|&index| p_values[index]);
    let (mut adjusted, mut highest) = (p_values.to_vec(), Fixed::ZERO);
    for (rank, index) in ranked.into_iter().enumerate() {
        highest = highest.max(Fixed(p_values[index].0 * (p_values.len() - rank) as i64));
        adjusted[index] = highest.min(Fixed::ONE);
    }
    adjusted
}

/// The nearest-rank percentile, if there are values.
pub(crate) fn percentile(values: &[f64], percent: usize) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.order_by(f64::total_cmp);
    sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_changes_one_way_are_the_fewest_that_a_one_sided_test_calls_significant() {
        assert_eq!([sign_test(0, 4).get(), sign_test(5, 0).get()], [2.0 / 16.0, 2.0 / 32.0]);
        assert_eq!(sign_test(1, 9), Fixed::from(2.0 * 11.0 / 1024.0));
        assert_eq!([sign_test(0, 0), sign_test(3, 3)], [Fixed::ONE; 2]);
    }

    #[test]
    fn fishers_test_counts_the_deals_that_are_as_uneven() {
        // Fisher's lady tells 3 of 4 cups in 17 of 70 deals, and all 4 in one.
        for (hits, expected) in [([3, 1], 17.0 / 70.0), ([4, 0], 1.0 / 70.0), ([0, 4], 1.0)] {
            assert!((fisher_test(hits, [4, 4]) - expected).abs() < 1e-9);
        }
    }

    #[test]
    fn wilson_intervals_are_those_of_newcombe_1998() {
        for (hits, trials, expected) in
            [(81, 263, [0.2553, 0.3662]), (0, 20, [0.0, 0.1611]), (1, 29, [0.0061, 0.1718])]
        {
            let interval = wilson_interval((hits as f64 / trials as f64).into(), trials);
            assert!(
                interval
                    .iter()
                    .zip(expected)
                    .all(|(end, expected)| (end.get() - expected).abs() < 6e-5)
            );
        }
    }

    #[test]
    fn holm_multiplies_by_the_tests_left_and_never_steps_back() {
        let adjusted = holm(&[0.04, 0.01, 0.03, 0.6].map(Fixed::from));
        assert_eq!(adjusted, [0.09, 0.04, 0.09, 0.6].map(Fixed::from));
        assert_eq!(holm(&[0.7, 0.8].map(Fixed::from)), [Fixed::ONE; 2]);
    }

    #[test]
    fn the_95th_percentile_of_twenty_values_is_the_nineteenth() {
        let values: Vec<f64> = (1..=20).rev().map(f64::from).collect();
        assert_eq!(
            [percentile(&values, 95), percentile(&[3.0], 95), percentile(&[], 95)],
            [Some(19.0), Some(3.0), None]
        );
    }
}
