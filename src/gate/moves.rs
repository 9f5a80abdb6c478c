//! How many cases and clusters went each way, for the sign test.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::Pairing;
use super::clusters::sum_by_cluster;
use crate::case::{Digest, Tally};
use crate::metric::Linear;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Moves {
    pub total: usize,
    pub better: usize,
    pub worse: usize,
}

impl Moves {
    pub(super) fn add(&mut self, way: Ordering, count: usize) {
        self.total += count;
        match way {
            Ordering::Greater => self.better += count,
            Ordering::Less => self.worse += count,
            Ordering::Equal => {}
        }
    }
}

/// The moves of cases and of clusters, on `count` replies from each side. A case that is usually right
/// is mostly above its mean and seldom below, so one reply beside a mean of eight would look like a gain.
pub(super) fn on_equal_replies(
    pairing: &Pairing<'_>,
    column: usize,
    rows: &[usize],
    count: usize,
) -> [Moves; 2] {
    let pooling = pairing.now.columns[column].pooling;
    let now = |row: usize| pairing.now.rows[row].each_reply(column).take(count);
    // Runs start at different replies of the baseline, so that a lucky first one does not tilt them all.
    let mut digest = Digest::default();
    let scores = rows.iter().flat_map(|&row| now(row)).map(|tally| pooling.case_score(tally));
    scores.for_each(|score| _ = digest.add_number(score.0.unsigned_abs()));
    let sides = |&row: &usize| {
        let before = pairing.earlier_replies(row, column);
        let first = digest.finish() % before.clone().count() as u64;
        let before: Vec<Tally> = before.cycle().skip(first as usize).take(count).cloned().collect();
        [before, now(row).cloned().collect()].map(|replies| Tally::mean(&replies))
    };
    let sides: Vec<[Tally; 2]> = rows.iter().map(sides).collect();
    let linear = Linear::around(pooling, sides.iter().flatten());
    let [mut cases, mut clusters] = [Moves::default(); 2];
    let add = |[before, now]: &[Tally; 2], sums: &mut [i64]| {
        let gain = pooling.gain(pooling.case_score(before), pooling.case_score(now));
        cases.add(gain.0.cmp(&0), 1);
        sums[1] += linear.worth(now) - linear.worth(before);
    };
    let units = sum_by_cluster(rows.iter().map(|&row| pairing.cluster(row)).zip(&sides), 2, add);
    units.distinct().for_each(|(unit, copies)| clusters.add(unit[1].cmp(&0), copies));
    [cases, clusters]
}
