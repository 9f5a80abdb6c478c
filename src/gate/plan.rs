//! How many cases it takes to catch a drop, and what drop a suite can catch.
//!
//! The model is the hardest ordinary one: a drop comes from whole clusters that fall to 0, each with
//! the same chance. A drop that is spread over more cases varies less, and is caught sooner.

// Only the command line plans the size of a suite.
#![cfg_attr(not(feature = "cli"), expect(dead_code))]

use super::clusters::sum_by_cluster;
use super::policy::Correction;
use super::{Comparison, FEWEST_CHANGES, Policy};
use crate::baseline::Cluster;
use crate::stats::{Fixed, binomial_at_most, normal_quantile};

/// What a comparison of one metric can be expected to look like. Sizes and summed scores of clusters
/// are in units of the mean size.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PowerModel {
    pub cases: usize,
    pub clusters: usize,
    /// The mean score, which is all there is to lose.
    pub value: f64,
    /// These three are means over the clusters.
    sum_squared: f64,
    sum_by_size: f64,
    size_squared: f64,
    /// The share of the clusters that score above 0.
    scoring: f64,
    /// The variance of a cluster's change when nothing got worse.
    noise: f64,
    policy: Policy,
}

impl PowerModel {
    /// Advice promises four catches in five, and aims higher since the normal curve is not exact.
    pub const ADVISED_POWER: f64 = 0.85;

    /// Models one or more cases with these scores, whose answers do not vary.
    pub fn of(scores: Vec<(Cluster<'_>, Fixed)>, policy: Policy) -> Self {
        let cases = scores.len();
        let units = sum_by_cluster(scores.into_iter(), 2, |score, sums| sums[1] += score.0);
        let clusters = units.count();
        let scale = clusters as f64 / cases as f64;
        let mean = |term: fn(f64, f64) -> f64| {
            let of_unit = |unit: &[i64]| term(unit[0] as f64 * scale, Fixed(unit[1]).get() * scale);
            let terms = units.distinct().map(|(unit, copies)| of_unit(unit) * copies as f64);
            terms.sum::<f64>() / clusters as f64
        };
        Self {
            cases,
            clusters,
            value: mean(|_, sum| sum),
            sum_squared: mean(|_, sum| sum * sum),
            sum_by_size: mean(|size, sum| sum * size),
            size_squared: mean(|size, _| size * size),
            scoring: mean(|_, sum| f64::from(sum > 0.0)),
            noise: 0.0,
            policy,
        }
    }

    /// Models right-or-wrong scores in clusters of one size, as noisy as a comparison found them. If
    /// the change `is_real`, the spread that it brings does not count as noise.
    pub(super) fn after(comparison: &Comparison, policy: Policy, is_real: bool) -> Self {
        let Comparison { cases, clusters, standard_error, delta, .. } = comparison;
        let change = if is_real { delta.get().abs() } else { 0.0 };
        let variance = standard_error * standard_error * clusters.total as f64;
        Self {
            cases: cases.total,
            clusters: clusters.total,
            value: 1.0,
            sum_squared: 1.0,
            sum_by_size: 1.0,
            size_squared: 1.0,
            scoring: 1.0,
            noise: (variance - change * (1.0 - change)).max(0.0),
            policy,
        }
    }

    /// Assumes that this share of the answers flips from one call to the next.
    pub fn with_noise(self, flipping: f64, repeats: usize) -> Self {
        Self { noise: flipping * self.size_squared / repeats as f64, ..self }
    }

    /// Assumes that this is the only one of `metrics` that drops, which is when Holm's correction is
    /// strictest.
    pub fn among(mut self, metrics: usize) -> Self {
        if self.policy.correction == Correction::Holm {
            let doubt = (Fixed::ONE - self.policy.confidence).0 / metrics.max(1) as i64;
            self.policy.confidence = Fixed::ONE - Fixed(doubt.max(1));
        }
        self
    }

    /// How many such clusters it takes to call `drop` a regression. `None` if no number would do.
    pub fn clusters_for(&self, drop: Fixed) -> Option<usize> {
        const MOST: usize = 1 << 30;
        let catches = |clusters| self.catches(drop.get(), clusters, Self::ADVISED_POWER);
        least(super::FEWEST_CLUSTERS, MOST, catches).map(two_figures_up)
    }

    /// The cases in that many clusters like these.
    pub fn cases_in(&self, clusters: usize) -> usize {
        two_figures_up(clusters.saturating_mul(self.cases).div_ceil(self.clusters))
    }

    /// The smallest drop that these cases catch with the chance `power`, if there is one.
    pub fn smallest_drop(&self, power: f64) -> Option<Fixed> {
        let catches = |drop: usize| self.catches(Fixed(drop as i64).get(), self.clusters, power);
        least(1, (self.value * Fixed::ONE.0 as f64) as usize, catches)
            .map(|drop| Fixed(drop as i64))
    }

    fn catches(&self, drop: f64, clusters: usize, power: f64) -> bool {
        let (falling, count) = (drop / self.value, clusters as f64);
        if !(0.0..=1.0).contains(&falling) {
            return false;
        }
        let variance = falling * (self.sum_squared - 2.0 * drop * self.sum_by_size)
            + drop * drop * self.size_squared;
        let error = ((variance.max(0.0) + self.noise) / count).sqrt();
        let significant = normal_quantile(self.policy.confidence.get()) * error;
        // The change moves in steps of one fallen cluster, and a tie counts against the verdict.
        let half_step = self.sum_squared / self.value / count / 2.0;
        let bar = significant.max(self.policy.min_drop.get()) + half_step;
        let too_few = || binomial_at_most(FEWEST_CHANGES - 1, clusters, falling * self.scoring);
        drop - bar >= normal_quantile(power) * error && too_few() <= 1.0 - power
    }
}

/// The least number from `low` to `high` that is enough, where every greater one is too.
pub(super) fn least(
    mut low: usize,
    mut high: usize,
    is_enough: impl Fn(usize) -> bool,
) -> Option<usize> {
    let mut found = None;
    while low <= high {
        let middle = low + (high - low) / 2;
        if is_enough(middle) {
            (found, high) = (Some(middle), middle - 1);
        } else {
            low = middle + 1;
        }
    }
    found
}

pub(super) fn two_figures_up(number: usize) -> usize {
    let step = 10_usize.pow(number.max(1).ilog10().saturating_sub(1));
    number.div_ceil(step).saturating_mul(step)
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;

    /// `cases` with one score, in clusters of `size`.
    fn outlook(cases: usize, size: usize, score: f64, policy: Policy) -> PowerModel {
        let names: Vec<String> = (0..cases).map(|case| (case / size).to_string()).collect();
        PowerModel::of(
            names.iter().map(|name| (Cluster::Named(name), score.into())).collect(),
            policy,
        )
    }

    #[test]
    fn advice_solves_the_one_sided_power_equation() {
        // 0.05 n − 0.5 = (1.6449 + 1.0364) √(n (0.05 × 0.95 + noise)) at n = 156.0, and 300.1.
        let exact = outlook(100, 1, 1.0, Policy::default());
        assert_eq!(exact.clusters_for(0.05.into()), Some(160));
        assert_eq!(exact.with_noise(0.05, 1).clusters_for(0.05.into()), Some(310));
        assert_eq!(exact.with_noise(0.15, 3).clusters_for(0.05.into()), Some(310));
    }

    #[test]
    fn a_cluster_counts_as_one_case() {
        let clustered = outlook(100, 5, 1.0, Policy::default());
        assert_eq!(clustered.clusters_for(0.05.into()), Some(160));
        assert_eq!(clustered.cases_in(160), 800);
    }

    /// The figures are from scipy's `brentq`, with a cluster's variance summed over its two outcomes.
    #[test]
    fn clusters_of_unequal_size_and_score_are_weighed_by_both() {
        let kinds: [&[f64]; 4] = [&[1.0], &[0.5, 0.25], &[1.0, 1.0, 0.75, 0.0, 0.5], &[0.0, 0.0]];
        let names: Vec<String> = (0..100).map(|cluster| cluster.to_string()).collect();
        let under = |policy| {
            let cases = names.iter().zip(kinds.iter().cycle()).flat_map(|(name, scores)| {
                scores.iter().map(|&score| (Cluster::Named(name), score.into()))
            });
            PowerModel::of(cases.collect(), policy)
        };
        let usual = under(Policy::default());
        let holm = under(Policy { correction: Correction::Holm, ..Policy::default() });
        for (outlook, smallest_drop, clusters) in [
            (usual, 0.062918, 41),
            (usual.with_noise(0.05, 1), 0.100883, 63),
            (usual.with_noise(0.05, 2), 0.085365, 52),
            (under(Policy { min_drop: 0.1.into(), ..Policy::default() }), 0.131347, 65),
            (usual.among(5), 0.062918, 41),
            (holm.among(1), 0.062918, 41),
            (holm.among(5), 0.091700, 61),
        ] {
            assert_eq!(outlook.smallest_drop(0.8), Some(smallest_drop.into()), "{outlook:?}");
            assert_eq!(outlook.clusters_for(0.15.into()), Some(clusters), "{outlook:?}");
        }
        assert_eq!((usual.cases, usual.value, usual.cases_in(41)), (250, 0.5, 110));
    }

    #[test]
    fn only_clusters_that_score_can_be_among_the_five_that_fall() {
        let names: Vec<String> = (0..100).map(|case| case.to_string()).collect();
        let cases = names.iter().zip(0..);
        let cases = cases.map(|(name, case)| (Cluster::Case(name), f64::from(case < 10).into()));
        // At this confidence, the five are what is hard to reach. In scipy,
        // `binom.cdf(4, 100, 0.0662967)` is 0.2.
        let policy = Policy { confidence: 0.8.into(), ..Policy::default() };
        assert_eq!(
            PowerModel::of(cases.collect(), policy).smallest_drop(0.8),
            Some(0.066297.into())
        );
    }

    #[test]
    fn the_search_finds_the_first_number_that_is_enough() {
        for first in 0..15 {
            let expected = (first <= 12).then_some(first.max(3));
            assert_eq!(least(3, 12, |number| number >= first), expected);
        }
    }

    #[test]
    fn no_number_catches_a_drop_within_min_drop_or_beyond_the_value() {
        let lenient = Policy { min_drop: 0.02.into(), ..Policy::default() };
        assert_eq!(outlook(50, 1, 1.0, lenient).clusters_for(0.02.into()), None);
        assert_eq!(outlook(50, 1, 0.3, lenient).clusters_for(0.4.into()), None);
        assert_eq!(outlook(50, 1, 0.0, lenient).clusters_for(0.4.into()), None);
        assert_eq!(outlook(50, 1, 0.0, lenient).smallest_drop(0.8), None);
    }

    #[test]
    fn fewer_than_five_clusters_catch_nothing() {
        assert_eq!(outlook(40, 10, 1.0, Policy::default()).smallest_drop(0.8), None);
        // All five must fall, which they do with the chance drop⁵.
        let drop = outlook(5, 1, 1.0, Policy::default()).smallest_drop(0.8).unwrap();
        assert!((drop.get().powi(5) - 0.8).abs() < 1e-4, "{drop}");
    }

    #[test]
    fn the_advised_size_catches_the_drop_that_it_was_advised_for() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let (drop, noise) = (Fixed(random.i64(20_000..400_000)), random.f64() / 5.0);
            let sized = |cases| outlook(cases, 1, 0.7, Policy::default()).with_noise(noise, 1);
            let advised = sized(10).clusters_for(drop).unwrap();
            assert!(sized(advised).smallest_drop(PowerModel::ADVISED_POWER).unwrap() <= drop);
        }
    }
}
