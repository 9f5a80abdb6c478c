//! How small a drop a suite catches under the rule, and how many cases a given drop takes.
//!
//! For a system that samples, the model is the hardest ordinary one: every reply falls to 0 with the
//! same chance, so that no case is broken. A steady system loses whole clusters.

// Only the command line plans the size of a suite.
#![cfg_attr(not(feature = "cli"), expect(dead_code))]

use crate::baseline::Cluster;
use crate::gate::clusters::sum_by_cluster;
use crate::gate::plan::{least, two_figures_up};
use crate::gate::{FEWEST_CHANGES, Policy};
use crate::stats::{Fixed, binomial_at_most, normal_quantile, variance};

/// The model of one metric. A cluster's summed score is in units of the mean size of a cluster.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sensitivity {
    pub cases: usize,
    pub clusters: usize,
    /// The mean score, which is all there is to lose.
    pub value: f64,
    /// The mean square of a cluster's usual score.
    squares: f64,
    /// The mean variance of a cluster's score from pass to pass; `None` for a steady system.
    noise: Option<f64>,
    policy: Policy,
    alpha: f64,
    replies: usize,
}

impl Sensitivity {
    /// `scores` holds one or more cases, each with the scores of its earlier replies, of which a run
    /// may ask for `replies`. A case with fewer than another is taken to repeat them.
    pub fn of(
        scores: Vec<(Cluster<'_>, Vec<Fixed>)>,
        policy: Policy,
        alpha: f64,
        replies: usize,
    ) -> Self {
        let cases = scores.len();
        let passes = scores.iter().map(|(_, scores)| scores.len()).max().unwrap_or(1);
        let units = sum_by_cluster(scores.into_iter(), 1 + passes, |scores, sums| {
            let repeated = scores.iter().cycle();
            sums[1..].iter_mut().zip(repeated).for_each(|(sum, score)| *sum += score.0);
        });
        let clusters = units.count();
        let scale = clusters as f64 / cases as f64 / Fixed::ONE.0 as f64;
        let mean = |term: &dyn Fn(&[i64]) -> f64| {
            let terms = units.distinct().map(|(unit, copies)| term(&unit[1..]) * copies as f64);
            terms.sum::<f64>() / clusters as f64
        };
        let usual = |sums: &[i64]| sums.iter().sum::<i64>() as f64 / passes as f64 * scale;
        let noise = mean(&variance) * scale * scale;
        Self {
            cases,
            clusters,
            value: mean(&usual),
            squares: mean(&|sums| usual(sums) * usual(sums)),
            noise: (noise > 0.0).then_some(noise),
            policy,
            alpha,
            replies,
        }
    }

    /// Treats the system as one that samples, even if these scores do not vary.
    pub fn sampling(self) -> Self {
        Self { noise: self.noise.or(Some(0.0)), ..self }
    }

    /// Assumes that this share of the answers flips from one call to the next.
    pub fn with_noise(self, flipping: f64) -> Self {
        Self { noise: (flipping > 0.0).then_some(flipping / 2.0), ..self }
    }

    pub fn is_steady(&self) -> bool {
        self.noise.is_none()
    }

    /// About the smallest drop that fails four times in five, or always if the system is steady.
    pub fn smallest_drop(&self) -> Option<Fixed> {
        self.smallest_with(self.clusters)
    }

    /// How many such clusters it takes to catch `drop`. `None` if no number would do.
    pub fn clusters_for(&self, drop: Fixed) -> Option<usize> {
        const MOST: usize = 1 << 30;
        let catches = |clusters| self.smallest_with(clusters).is_some_and(|least| least <= drop);
        if drop.get() > self.value {
            None
        } else if catches(self.clusters) {
            least(1, self.clusters, catches)
        } else {
            least(self.clusters, MOST, catches).map(two_figures_up)
        }
    }

    /// The cases in that many clusters like these.
    pub fn cases_in(&self, clusters: usize) -> usize {
        clusters.saturating_mul(self.cases).div_ceil(self.clusters)
    }

    fn smallest_with(&self, clusters: usize) -> Option<Fixed> {
        let Some(noise) = self.noise else { return self.smallest_loss(clusters) };
        let catches = |drop: usize| self.catches(Fixed(drop as i64).get(), clusters, noise);
        least(1, Fixed::from(self.value).0 as usize, catches).map(|drop| Fixed(drop as i64))
    }

    /// The fewest lost clusters that exceed `min_drop` and that the bootstrap does not call `held`.
    fn smallest_loss(&self, clusters: usize) -> Option<Fixed> {
        let Policy { min_drop, margin, confidence, .. } = self.policy;
        if self.value == 0.0 {
            return None;
        }
        let each = self.squares / self.value / clusters as f64;
        let drop = |lost: usize| Fixed::from(lost as f64 * each);
        let fails = |lost: usize| {
            let within_margin = (margin.get() / each + 1e-9) as usize;
            let p_held = binomial_at_most(within_margin, clusters, lost as f64 / clusters as f64);
            let bar = if self.policy.only_warns() { Fixed::ONE - confidence } else { confidence };
            drop(lost) > min_drop && (lost >= FEWEST_CHANGES || p_held < bar.get())
        };
        least(1, (self.value / each).round() as usize, fails).map(drop)
    }

    /// The drop has to keep the metric open after the first pass, and be beyond chance after the last.
    fn catches(&self, drop: f64, clusters: usize, noise: f64) -> bool {
        // Each step is aimed above four in five, since a run has to get through all of them.
        const POWER: f64 = 0.88;
        let min_drop = self.policy.min_drop_if_sampling.get();
        let (falling, all) = (drop / self.value, self.replies as f64);
        let noise_now = (1.0 - falling) * (noise + falling * self.squares);
        let across = noise + noise_now + falling * falling * self.squares;
        let is_caught_after = |passes: f64| {
            let within = all * (all - 1.0) * noise + passes * (passes - 1.0) * noise_now;
            let pooled = (within + all * passes * across) / ((all + passes) * (all + passes - 1.0));
            let spread = (pooled * 2.0 / all / clusters as f64).sqrt();
            let bar = (normal_quantile(1.0 - self.alpha) * spread).max(min_drop);
            let error = ((noise / all + noise_now / passes) / clusters as f64).sqrt();
            drop - bar >= normal_quantile(POWER) * error
        };
        is_caught_after(1.0) && is_caught_after(all)
    }
}
