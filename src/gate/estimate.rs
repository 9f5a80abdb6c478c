//! A metric's value, and how far it can be trusted.

use serde::{Deserialize, Serialize};

use crate::baseline::{Cluster, Scores};
use crate::metric::Pooling;
use crate::stats::{Fixed, Resampling, bootstrap, wilson_interval};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Estimate {
    pub value: Fixed,
    pub cases: usize,
    pub clusters: usize,
    /// 95%.
    pub interval: [Fixed; 2],
}

impl Estimate {
    /// `None` if the column scores no case.
    pub fn of(scores: &Scores, column: usize, resampling: Resampling) -> Option<Self> {
        let (value, pooling) = (scores.value(column)?, scores.columns[column].pooling);
        let width = pooling.width() + 1;
        let scored: Vec<_> = scores
            .scored(column)
            .filter(|(_, tally)| pooling.has_score(tally))
            .map(|(row, tally)| (row.cluster(), tally))
            .collect();
        let cases = Some(scored.len()).filter(|&cases| cases > 0)?;
        let units = sum_by_cluster(scored, width, |tally, sums| {
            add_parts(&mut sums[1..], tally.parts(), 1)
        });
        let clusters = units.len() / width;
        let is_share = pooling == Pooling::Mean
            && units
                .chunks_exact(width)
                .all(|unit| unit[0] == 1 && (unit[1] == 0 || unit[1] == Fixed::ONE.0));
        let interval = if is_share {
            wilson_interval(value, cases)
        } else if clusters == 1 && !pooling.is_lower_better() {
            // Every resample is the same, which shows no certainty.
            [Fixed::ZERO, Fixed::ONE]
        } else {
            bootstrap(&units, width, resampling, |sums| pooling.value(&sums[1..], sums[0]))
                .interval()
        };
        Some(Self { value, cases, clusters, interval })
    }
}

/// One row of `width` sums for each cluster: its number of cases, then what `add` puts there.
pub(super) fn sum_by_cluster<T>(
    mut cases: Vec<(Cluster<'_>, T)>,
    width: usize,
    add: impl Fn(&T, &mut [i64]),
) -> Vec<i64> {
    cases.sort_by(|a, b| a.0.cmp(&b.0));
    let mut units = Vec::new();
    for cluster in cases.chunk_by(|a, b| a.0 == b.0) {
        let start = units.len();
        units.resize(start + width, 0);
        units[start] = cluster.len() as i64;
        cluster.iter().for_each(|(_, case)| add(case, &mut units[start..]));
    }
    units
}

pub(super) fn add_parts(sums: &mut [i64], parts: &[Fixed], sign: i64) {
    sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += sign * part.0);
}
