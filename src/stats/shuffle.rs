//! A permutation test: how often chance alone moves a sum as far as it moved.

use super::Fixed;
use super::random::Random;
use super::{Resampling, Units};

/// Groups of numbers, each seen `before` times on one side and `now` times on the other.
pub(crate) struct PermutationTest {
    before: usize,
    now: usize,
    /// The groups that vary, each sorted, so that no order of groups or numbers matters.
    varying: Units,
    /// The sum of those groups on the side of `now`.
    sum_now: i64,
}

impl PermutationTest {
    /// Both sizes are at least 1.
    pub fn new(before: usize, now: usize) -> Self {
        Self { before, now, varying: Units::default(), sum_now: 0 }
    }

    /// Adds `copies` of a group, whose `before` numbers come first.
    pub fn add(&mut self, group: &[i64], copies: usize) {
        if group.iter().all(|&number| number == group[0]) {
            return;
        }
        self.sum_now += copies as i64 * group[self.before..].iter().sum::<i64>();
        let mut sorted = group.to_vec();
        sorted.sort_unstable();
        self.varying.add(&sorted, copies);
    }

    /// Summed over the groups, the mean of `now` less the mean of `before`.
    pub fn change(&self) -> f64 {
        let total = self.sum_over_groups(|group| group.iter().sum::<i64>() as f64);
        self.sum_now as f64 / self.now as f64 - (total - self.sum_now as f64) / self.before as f64
    }

    /// The standard deviation of [`Self::change`] by chance, if `now` had `size` numbers a group.
    pub fn spread_with(&self, size: usize) -> f64 {
        (self.sum_over_groups(variance) * (1.0 / self.before as f64 + 1.0 / size as f64)).sqrt()
    }

    /// Deals each group anew to the two sides, and gives the share of deals that change at least as
    /// far as was seen, in the same direction.
    ///
    /// It stops once a hundred deals have, which keeps the p-value exact (Besag and Clifford, 1991).
    pub fn p_value(&self, Resampling { rounds, seed }: Resampling) -> Fixed {
        const ENOUGH: usize = 100;
        let change = self.change();
        if change == 0.0 {
            return Fixed::ONE;
        }
        let share = |part: usize, of: usize| Fixed::from(part as f64 / of as f64);
        if self.bound(change) * (rounds as f64) < 0.01 {
            return share(1, rounds + 1);
        }
        let groups = self.varying.distinct();
        let mut numbers: Vec<i64> =
            groups.flat_map(|(group, copies)| group.repeat(copies)).collect();
        let (mut random, mut as_far) = (Random::new(seed), 0);
        for round in 1..=rounds {
            let sum = self.deal(&mut numbers, &mut random);
            as_far +=
                usize::from(if change < 0.0 { sum <= self.sum_now } else { sum >= self.sum_now });
            if as_far == ENOUGH {
                return share(as_far, round);
            }
        }
        share(as_far + 1, rounds + 1)
    }

    /// The sum that one deal gives to `now`. Iterators would be ten times as slow unoptimised.
    fn deal(&self, numbers: &mut [i64], random: &mut Random) -> i64 {
        let (width, mut start, mut sum) = (self.before + self.now, 0, 0);
        while start < numbers.len() {
            let mut dealt = 0;
            while dealt < self.now {
                let (next, drawn) = (start + dealt, start + dealt + random.below(width - dealt));
                (numbers[next], numbers[drawn]) = (numbers[drawn], numbers[next]);
                sum += numbers[next];
                dealt += 1;
            }
            start += width;
        }
        sum
    }

    /// An upper bound on the p-value, by Hoeffding's (1963) inequality for draws without replacement.
    fn bound(&self, change: f64) -> f64 {
        let (before, now) = (self.before as f64, self.now as f64);
        let excess = change * before * now / (before + now);
        let range = |group: &[i64]| (group[group.len() - 1] - group[0]) as f64;
        let squares = self.sum_over_groups(|group| range(group) * range(group));
        libm::exp(-2.0 * excess * excess / (before.min(now) * squares))
    }

    fn sum_over_groups(&self, term: impl Fn(&[i64]) -> f64) -> f64 {
        self.varying.distinct().map(|(group, copies)| term(group) * copies as f64).sum()
    }
}

/// The unbiased estimate; 0 for a single number.
pub(crate) fn variance(numbers: &[i64]) -> f64 {
    let mean = numbers.iter().sum::<i64>() as f64 / numbers.len() as f64;
    let squares = numbers.iter().map(|&number| (number as f64 - mean) * (number as f64 - mean));
    squares.sum::<f64>() / (numbers.len() - 1).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: Resampling = Resampling { rounds: 20_000, seed: 0 };

    fn sides(before: usize, groups: &[Vec<i64>]) -> PermutationTest {
        let mut sides = PermutationTest::new(before, groups[0].len() - before);
        groups.iter().for_each(|group| sides.add(group, 1));
        sides
    }

    /// By going through every deal.
    fn exact(before: usize, groups: &[Vec<i64>], is_drop: bool) -> f64 {
        let (width, mut sums) = (groups[0].len(), vec![0]);
        for group in groups {
            let deals =
                (0_u32..1 << width).filter(|set| set.count_zeros() as usize == 32 - width + before);
            let sum =
                |set: u32| (0..width).filter(|at| set >> at & 1 == 1).map(|at| group[at]).sum();
            let dealt: Vec<i64> = deals.map(sum).collect();
            sums = sums.iter().flat_map(|sum| dealt.iter().map(move |more| sum + more)).collect();
        }
        let seen: i64 = groups.iter().flat_map(|group| &group[before..]).sum();
        let as_far = sums.iter().filter(|&&sum| if is_drop { sum <= seen } else { sum >= seen });
        as_far.count() as f64 / sums.len() as f64
    }

    #[test]
    fn the_p_value_is_the_share_of_all_deals_and_the_bound_is_no_less() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            let (before, now, shift) = (random.usize(1..5), random.usize(1..4), random.i64(-3..=3));
            let mut number = |at| random.i64(0..5) + if at < before { 0 } else { shift };
            let groups = [(); 3].map(|()| (0..before + now).map(&mut number).collect::<Vec<_>>());
            let sides = sides(before, &groups);
            if sides.change() != 0.0 {
                let (p, exact) =
                    (sides.p_value(PLAN).get(), exact(before, &groups, sides.change() < 0.0));
                // A hundred deals as far give the share to within about a tenth.
                assert!((p - exact).abs() < 0.35 * exact + 5e-4, "{groups:?}: {p}, not {exact}");
                assert!(sides.bound(sides.change()) >= exact, "{groups:?}");
            }
        }
    }

    #[test]
    fn the_change_and_its_spread_are_those_of_a_difference_of_means() {
        let sides = sides(2, &[vec![4, 2, 0], vec![7, 7, 7], vec![0, 0, 6]]);
        assert_eq!(sides.change(), -3.0 + 6.0);
        // The variances are 4, 0 and 12.
        assert_eq!(sides.spread_with(2), 4.0);
    }

    #[test]
    fn no_change_is_no_evidence_and_a_huge_one_takes_no_deal() {
        assert_eq!(sides(2, &[vec![1, 0, 0, 1], vec![3; 4]]).p_value(PLAN), Fixed::ONE);
        let mut fallen = PermutationTest::new(2, 2);
        fallen.add(&[1, 1, 0, 0], 1 << 40);
        assert_eq!(fallen.p_value(Resampling { rounds: 999, seed: 0 }).get(), 0.001);
    }
}
