//! One metric's replies, before and now, on the cases that both sides score.

use std::cmp::Ordering;

use crate::baseline::Row;
use crate::case::Tally;
use crate::gate::clusters::sum_by_cluster;
use crate::gate::{Pairing, Unpaired};
use crate::metric::{Linear, Pooling};
use crate::stats::{Fixed, PermutationTest};

pub(super) struct Series<'a> {
    pub pairing: &'a Pairing<'a>,
    pub column: usize,
    earlier_column: usize,
    pub pooling: Pooling,
    /// The whole passes of the run.
    pub passes: usize,
    /// In the order of the rows.
    pub cases: Vec<PairedCase<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct PairedCase<'a> {
    pub row: usize,
    earlier: &'a Row,
    /// How many replies it has now.
    pub replies: usize,
    /// `Less` if each of them scores under all its earlier replies, and `Greater` if each scores above
    /// them.
    pub side: Ordering,
    pub varied_before: bool,
    pub varies_now: bool,
    /// Its first reply has another tally than before.
    pub has_changed: bool,
}

impl<'a> Series<'a> {
    pub fn new(pairing: &'a Pairing<'a>, column: usize) -> Result<Self, Unpaired> {
        let mut series = Self {
            pairing,
            column,
            earlier_column: pairing.earlier_column(column)?,
            pooling: pairing.now.columns[column].pooling,
            passes: pairing.now.whole_passes(column),
            cases: Vec::new(),
        };
        series.cases = (0..pairing.now.rows.len()).filter_map(|row| series.pair(row)).collect();
        if series.cases.is_empty() { Err(Unpaired::NoCase) } else { Ok(series) }
    }

    fn pair(&self, row: usize) -> Option<PairedCase<'a>> {
        let earlier = self.pairing.earlier_row_for(row, self.column)?;
        let (before, now) = (earlier.each_reply(self.earlier_column), self.now(row));
        let (first_before, first_now) = (before.clone().next()?, now.clone().next()?);
        if !before.clone().chain(now.clone()).all(|tally| self.pooling.has_score(tally)) {
            return None;
        }
        let side = if before.clone().any(|tally| tally == first_now) {
            Ordering::Equal
        } else {
            match (self.range(now.clone()), self.range(before.clone())) {
                ([_, high], [low_before, _]) if high < low_before => Ordering::Less,
                ([low, _], [_, high_before]) if low > high_before => Ordering::Greater,
                _ => Ordering::Equal,
            }
        };
        // A case with an error is not compared in a baseline. To count one here would show as a
        // drop, so it counts only if no reply to it was as good as before.
        (side.is_lt() || !self.pairing.now.has_errored(row, self.column)).then(|| PairedCase {
            row,
            earlier,
            replies: now.clone().count(),
            side,
            varied_before: before.clone().any(|tally| tally != first_before),
            varies_now: now.clone().any(|tally| tally != first_now),
            has_changed: first_now != first_before,
        })
    }

    /// The cases that chance could have moved. A replayed case is a copy, and no second sample.
    pub fn sampled(&self) -> impl DoubleEndedIterator<Item = &PairedCase<'a>> {
        self.cases.iter().filter(|case| !self.pairing.is_replayed(case.row, self.column))
    }

    fn now(&self, row: usize) -> impl Iterator<Item = &'a Tally> + Clone + use<'a> {
        self.pairing.now.rows[row].each_reply(self.column)
    }

    pub fn before(
        &self,
        case: &PairedCase<'a>,
    ) -> impl Iterator<Item = &'a Tally> + Clone + use<'a> {
        case.earlier.each_reply(self.earlier_column)
    }

    /// A reply's score, turned so that higher is better.
    fn rank(&self, tally: &Tally) -> Fixed {
        let score = self.pooling.case_score(tally);
        if self.pooling.is_lower_better() { -score } else { score }
    }

    fn range(&self, tallies: impl Iterator<Item = &'a Tally>) -> [Fixed; 2] {
        let widen = |[low, high]: [Fixed; 2], rank| [low.min(rank), high.max(rank)];
        tallies.map(|tally| self.rank(tally)).fold([Fixed(i64::MAX), Fixed(i64::MIN)], widen)
    }

    /// Whether some shuffle of a case's replies would put it on `side`.
    pub fn could_be(&self, case: &PairedCase<'a>, side: Ordering) -> bool {
        let all = self.before(case).chain(self.now(case.row));
        let mut ranks: Vec<Fixed> = all.map(|tally| self.rank(tally)).collect();
        ranks.sort_unstable();
        let lower = if side.is_lt() { case.replies } else { ranks.len() - case.replies };
        ranks[lower - 1] < ranks[lower]
    }

    /// The whole passes of the earlier side. Several replies that are alike are taken to repeat, as
    /// often as `limit`.
    pub fn passes_before(&self, limit: usize) -> usize {
        let passes = |case: &PairedCase<'a>| match self.before(case).count() {
            count if count > 1 && !case.varied_before => count.max(limit),
            count => count,
        };
        self.cases.iter().map(passes).min().unwrap_or(1)
    }

    /// The change of the metric's value, where positive is better.
    pub fn gain(&self) -> Fixed {
        let values = self.pairing.values(self.cases.iter().map(|case| case.row), self.column);
        values.map_or(Fixed::ZERO, |[before, now]| self.pooling.gain(before, now))
    }

    /// What each whole pass over each cluster adds to the metric. A rival with a single reply is taken
    /// to repeat it, as often as `limit`.
    pub fn sides(&self, limit: usize) -> PermutationTest {
        let before = match self.passes_before(limit) {
            1 if self.pairing.is_single_reply_sure => limit,
            passes => passes,
        };
        // A corpus figure is shuffled as a sum. Its slopes are taken at the totals of both sides,
        // which no shuffle changes, and so the test stays exact.
        let tallies = self.cases.iter().flat_map(|case| self.whole(case, before));
        let linear = Linear::around(self.pooling, tallies);
        let add = |case: &PairedCase<'a>, sums: &mut [i64]| {
            let passes = self.whole(case, before);
            sums[1..].iter_mut().zip(passes).for_each(|(sum, tally)| *sum += linear.worth(tally));
        };
        let varying =
            self.sampled().filter(|it| it.varied_before || it.varies_now || it.has_changed);
        let varying = varying.map(|case| (self.pairing.cluster(case.row), case));
        let clusters = sum_by_cluster(varying, 1 + before + self.passes, add);
        let mut sides = PermutationTest::new(before, self.passes);
        clusters.distinct().for_each(|(sums, copies)| sides.add(&sums[1..], copies));
        sides
    }

    /// A case's tallies in `before` earlier passes, and then in the run's whole passes.
    fn whole(
        &self,
        case: &PairedCase<'a>,
        before: usize,
    ) -> impl Iterator<Item = &'a Tally> + use<'a> {
        self.before(case).cycle().take(before).chain(self.now(case.row).take(self.passes))
    }
}
