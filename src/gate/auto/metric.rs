//! The rule for one metric: whether it is still open, and what its replies show.

use std::cmp::Ordering;

use super::sensitivity::Sensitivity;
use super::series::{PairedCase, Series};
use crate::gate::{Chance, Finding, Policy};
use crate::stats::{Fixed, Resampling, binomial_at_most, normal_quantile};

#[derive(Clone, Copy)]
pub(super) struct GatedMetric<'a> {
    pub series: &'a Series<'a>,
    pub policy: Policy,
    /// The metric's share of `false_alarms`.
    pub alpha: f64,
    /// The most replies that a case can be asked for.
    pub limit: usize,
    pub is_steady: bool,
}

impl<'a> GatedMetric<'a> {
    pub fn is_finished(&self) -> bool {
        self.is_steady || self.series.passes >= self.limit
    }

    /// Step 3: whether another pass could make the metric fail.
    pub fn is_open(&self) -> bool {
        let is_beyond_chance = || {
            let sides = self.series.sides(self.limit);
            -sides.change() >= normal_quantile(1.0 - self.alpha) * sides.spread_with(self.limit)
        };
        !self.is_finished()
            && (self.matters(self.all_on(Ordering::Less).count())
                || (-self.series.gain() > self.policy.min_drop && is_beyond_chance()))
    }

    /// Step 4, without the bootstrap. `p_chance` is called only if it decides.
    pub fn finding(&self, p_chance: impl FnOnce() -> Fixed) -> Finding {
        let gain = self.series.gain();
        if !self.is_finished() {
            let is_open = self.is_open() || self.undecided(Ordering::Less).next().is_some();
            return if is_open { Finding::Unfinished } else { Finding::Same };
        }
        let side = gain.cmp(&Fixed::ZERO);
        let is_large = gain.max(-gain) > self.policy.min_drop;
        if !is_large || !(self.is_shown_by_cases(side) || p_chance().get() <= self.alpha) {
            return Finding::Same;
        }
        if side.is_lt() { Finding::Worse } else { Finding::Better }
    }

    /// Whether the replies so far show a drop that chance does not explain.
    pub fn is_worse(&self) -> bool {
        -self.series.gain() > self.policy.min_drop
            && (self.is_shown_by_cases(Ordering::Less) || self.p_chance().get() <= self.alpha)
    }

    pub fn p_chance(&self) -> Fixed {
        // There are enough rounds that a p-value of `alpha` rests on twenty shuffles.
        let rounds = ((20.0 / self.alpha) as usize).max(2_000);
        let gain = self.series.gain();
        if self.is_steady {
            return if gain == Fixed::ZERO { Fixed::ONE } else { Fixed::ZERO };
        }
        let sides = self.series.sides(self.limit);
        // A figure that is not a mean of its replies, such as `pass@k`, can move against them.
        if sides.change() * gain.get() <= 0.0 {
            return Fixed::ONE;
        }
        sides.p_value(Resampling { rounds, seed: self.policy.seed })
    }

    pub fn chance(&self) -> Chance {
        let Series { pairing, passes, pooling, .. } = *self.series;
        let ids =
            |side| self.all_on(side).map(|case| pairing.now.rows[case.row].id.clone()).collect();
        let merits = self.series.cases.iter().map(|case| {
            let merit = |tally| pooling.merit(pooling.case_score(tally));
            (pairing.cluster(case.row), self.series.before(case).map(merit).collect())
        });
        let sensitivity = Sensitivity::of(merits.collect(), self.policy, self.alpha, self.limit);
        let p_chance = self.p_chance();
        Chance {
            finding: self.finding(|| p_chance),
            passes,
            is_steady: self.is_steady,
            p_chance,
            broken: ids(Ordering::Less),
            mended: ids(Ordering::Greater),
            detectable_drop: if self.is_steady { sensitivity } else { sensitivity.sampling() }
                .smallest_drop(),
        }
    }

    /// The cases that are broken (`Less`) or mended (`Greater`).
    pub fn all_on(&self, side: Ordering) -> impl Iterator<Item = &'a PairedCase<'a>> {
        let limit = self.limit;
        self.series.cases.iter().filter(move |case| case.side == side && case.replies >= limit)
    }

    /// The rows whose replies so far are all on `side`, and that can be asked again.
    pub fn undecided(&self, side: Ordering) -> impl Iterator<Item = usize> {
        let cases = self.series.cases.iter();
        cases.filter(move |case| case.side == side && case.replies < self.limit).map(|it| it.row)
    }

    /// Whether that many cases are more than `min_drop` of all.
    fn matters(&self, cases: usize) -> bool {
        cases as i64 * Fixed::ONE.0 > self.policy.min_drop.0 * self.series.cases.len() as i64
    }

    /// Whether enough more cases went wholly to `side` than to the other.
    fn is_shown_by_cases(&self, side: Ordering) -> bool {
        let more = self.all_on(side).count().saturating_sub(self.all_on(side.reverse()).count());
        self.matters(more) && self.are_beyond_chance(side)
    }

    /// Whether chance would not move as many cases wholly to `side`. With few replies or many cases it may.
    pub fn are_beyond_chance(&self, side: Ordering) -> bool {
        let Some(fewer) = self.all_on(side).count().checked_sub(1) else { return false };
        let could = self.series.sampled().filter(|case| self.series.could_be(case, side));
        let before = self.series.passes_before(self.limit);
        let one_deal = (1..=self.limit).map(|nth| nth as f64 / (before + nth) as f64).product();
        1.0 - binomial_at_most(fewer, could.count(), one_deal) <= self.alpha
    }
}
