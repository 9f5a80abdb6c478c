//! A metric's value, and how far it can be trusted.

use serde::{Deserialize, Serialize};

use super::clusters::sum_by_cluster;
use crate::baseline::Scores;
use crate::case::Tally;
use crate::metric::{Pool, Pooling};
use crate::stats::{Fixed, Resampling, bootstrap, wilson_interval};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Estimate {
    pub value: Fixed,
    pub cases: usize,
    pub clusters: usize,
    /// The 95% interval.
    pub interval: [Fixed; 2],
}

impl Estimate {
    /// `None` if the column scores no case.
    pub fn of(scores: &Scores, column: usize, resampling: Resampling) -> Option<Self> {
        let (value, pooling) = (scores.value(column)?, scores.columns[column].pooling);
        let scored = scores.scored(column).filter(|(_, tally)| pooling.has_score(tally));
        let pool = Pool::new(pooling, scores.scored(column).map(|(_, tally)| tally));
        let mut cases = 0;
        let add = |tally: &Tally, sums: &mut [i64]| {
            cases += 1;
            pool.add(tally, &mut sums[1..]);
        };
        let scored = scored.map(|(row, tally)| (row.cluster(), tally));
        let units = sum_by_cluster(scored, 1 + pool.width(), add);
        let clusters = Some(units.count()).filter(|&clusters| clusters > 0)?;
        let is_share = pooling == Pooling::Mean
            && units.distinct().all(|(unit, _)| unit == [1, 0] || unit == [1, Fixed::ONE.0]);
        let interval = if is_share {
            wilson_interval(value, cases)
        } else if clusters == 1 && !pooling.is_lower_better() {
            // Every resample of one cluster is the same, so the bootstrap would claim false certainty.
            [Fixed::ZERO, Fixed::ONE]
        } else {
            bootstrap(&units, resampling, |sums| pooling.value(&sums[1..], sums[0])).interval()
        };
        Some(Self { value, cases, clusters, interval })
    }
}
