//! How well two series of judgments agree.

use serde::{Deserialize, Serialize};

use super::{Fixed, wilson_interval};
use crate::order::Order;

/// Spearman's rank correlation, in which ties share their average rank. `None` when either side
/// is constant.
pub(crate) fn spearman(a: &[f64], b: &[f64]) -> Option<f64> {
    debug_assert_eq!(a.len(), b.len());
    // The sums are whole numbers, so that the order of the rows cannot move the last bit.
    let (mut both, mut first, mut second) = (0, 0, 0);
    for (a, b) in centred_ranks(a).into_iter().zip(centred_ranks(b)) {
        both += a * b;
        first += a * a;
        second += b * b;
    }
    (first > 0 && second > 0)
        .then(|| (both as f64 / (first as f64 * second as f64).sqrt()).clamp(-1.0, 1.0))
}

/// Twice the distance of each value's rank from the mean rank.
fn centred_ranks(values: &[f64]) -> Vec<i128> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.order_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0; values.len()];
    let mut below = 0;
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let above = values.len() - below - tied.len();
        tied.iter().for_each(|&index| ranks[index] = below as i128 - above as i128);
        below += tied.len();
    }
    ranks
}

/// For each label, no and then yes, how many rows got the verdicts no and yes.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Counts([[usize; 2]; 2]);

/// How many of the rows with one label got the same verdict.
#[derive(Clone, Copy)]
pub(crate) struct Rate {
    pub hits: usize,
    pub of: usize,
}

impl Counts {
    /// Each row is a label and a verdict.
    pub fn of(rows: impl IntoIterator<Item = (bool, bool)>) -> Self {
        let mut table = [[0; 2]; 2];
        for (label, verdict) in rows {
            table[usize::from(label)][usize::from(verdict)] += 1;
        }
        Self(table)
    }

    /// The true positive rate, and then the true negative rate.
    pub fn rates(self) -> [Rate; 2] {
        [1, 0].map(|label| Rate { hits: self.0[label][label], of: self.0[label].iter().sum() })
    }

    /// Cohen's κ. `None` when both sides are all yes or both are all no, since chance then explains
    /// all of their agreement.
    pub fn kappa(self) -> Option<f64> {
        let [[neither, only_b], [only_a, both]] = self.0.map(|row| row.map(|it| it as f64));
        let by_chance = (both + only_a) * (only_a + neither) + (both + only_b) * (only_b + neither);
        (by_chance > 0.0).then(|| 2.0 * (both * neither - only_a * only_b) / by_chance)
    }
}

impl Rate {
    /// The share, with Wilson's 95% interval. It is `None` without rows.
    pub fn estimate(self) -> Option<(Fixed, [Fixed; 2])> {
        let share = (self.of > 0).then(|| Fixed::from(self.hits as f64 / self.of as f64))?;
        Some((share, wilson_interval(share, self.of)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_their_average_rank() {
        // Ranks 1 2 3 4 5 against 1 2 3.5 5 3.5: 8 / sqrt(10 × 9.5).
        let rho = spearman(&[1.0, 2.0, 3.0, 4.0, 5.0], &[5.0, 6.0, 7.0, 8.0, 7.0]).unwrap();
        assert!((rho - 8.0 / 95f64.sqrt()).abs() < 1e-12);
        assert_eq!(spearman(&[0.0, -0.0, 1.0], &[2.0, 2.0, 3.0]), Some(1.0));
    }

    #[test]
    fn a_constant_side_has_no_correlation() {
        assert_eq!(spearman(&[1.0, 1.0], &[1.0, 2.0]), None);
        assert_eq!(spearman(&[1.0, 2.0], &[1.0, 1.0]), None);
        assert_eq!(spearman(&[], &[]), None);
    }

    #[test]
    fn only_the_order_of_values_counts() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut draw = || (0..30).map(|_| f64::from(random.u8(..5))).collect::<Vec<_>>();
            let (a, b) = (draw(), draw());
            let reversed: Vec<f64> = a.iter().map(|value| -value.exp()).collect();
            assert_eq!(spearman(&a, &b), spearman(&b, &a));
            assert_eq!(spearman(&a, &b), spearman(&reversed, &b).map(|rho| -rho));
            assert_eq!(spearman(&a, &reversed), Some(-1.0));
        }
    }

    #[test]
    fn kappa_is_agreement_beyond_chance() {
        // They agree on 0.7 of the rows, and would on 0.5 by chance.
        let rows =
            [((true, true), 20), ((true, false), 5), ((false, true), 10), ((false, false), 15)];
        let counts = Counts::of(rows.into_iter().flat_map(|(row, times)| vec![row; times]));
        assert_eq!(counts.kappa(), Some(0.4));
        assert_eq!(counts.rates().map(|it| (it.hits, it.of)), [(20, 25), (15, 25)]);
        assert_eq!(Counts::of([(true, false), (false, true)]).kappa(), Some(-1.0));
        assert_eq!(Counts::of([(true, false), (true, true)]).kappa(), Some(0.0));
        assert_eq!(Counts::of([(true, true); 2]).kappa(), None);
    }
}
