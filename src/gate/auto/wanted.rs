//! How many replies each case should have after the next round.

use super::replies::{replies_of, steady_replies};
use crate::baseline::Scores;
use crate::gate::Pairing;

/// The counts start at the replies that the cases have, and each undecided test raises them.
pub(crate) struct Wanted<'a> {
    pub(super) now: &'a Scores,
    /// The most replies that a case can be asked for.
    pub(super) limit: usize,
    counts: Vec<usize>,
}

impl<'a> Wanted<'a> {
    pub fn new(now: &'a Scores, limit: usize) -> Self {
        Self { now, limit, counts: now.rows.iter().map(replies_of).collect() }
    }

    pub fn is_met(&self) -> bool {
        self.calls().next().is_none()
    }

    /// Each reply that is missing, as its row and its repeat.
    pub fn calls(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.now.rows.iter().zip(&self.counts).enumerate();
        rows.flat_map(|(index, (row, &count))| {
            (replies_of(row)..count).map(move |nth| (index, nth))
        })
    }

    /// Asks for as many replies to the case as a baseline holds.
    pub fn complete(&mut self, row: usize) {
        self.raise(row, self.limit);
    }

    /// As [`Self::complete`], but while no reply of the run varies, only as many as show it to be steady.
    pub fn confirm(&mut self, rows: &[usize]) {
        let count =
            if self.now.varies() { self.limit } else { steady_replies(rows.len(), self.limit) };
        rows.iter().for_each(|&row| self.raise(row, count));
    }

    /// Asks for as many replies as the baseline's output was picked from, since the middle one of eight
    /// is better than a single one. Where all of both score the same, any reply will do.
    pub fn match_baseline(&mut self, pairing: &Pairing<'_>, row: usize) {
        let Some(earlier) = pairing.earlier_row(row) else { return };
        let differs = |column: usize| {
            let now = pairing.now.rows[row].each_reply(column);
            let mut both = pairing.earlier_replies(row, column).chain(now);
            both.next().is_some_and(|first| both.any(|tally| tally != first))
        };
        if (0..pairing.now.columns.len()).any(differs) {
            self.raise(row, replies_of(earlier));
        }
    }

    /// Wants no more replies to the cases that have errored, nor to their other halves.
    pub fn spare_errored(&mut self) {
        for row in (0..self.counts.len()).filter(|&row| self.now.rows[row].errored) {
            for row in [row].into_iter().chain(self.now.other_half(row)) {
                self.counts[row] = replies_of(&self.now.rows[row]);
            }
        }
    }

    pub(super) fn another_reply(&mut self, row: usize) {
        self.raise(row, replies_of(&self.now.rows[row]) + 1);
    }

    pub(super) fn passes(&mut self, column: usize, count: usize) {
        for (index, row) in self.now.rows.iter().enumerate() {
            if row.each_reply(column).next().is_some() {
                self.raise(index, count);
            }
        }
    }

    /// A pair's tally needs a reply to each half, so both are raised.
    pub(super) fn raise(&mut self, row: usize, count: usize) {
        let has_pairs = self.now.columns.iter().any(|column| column.of_pairs);
        let other_half = has_pairs.then(|| self.now.other_half(row)).flatten();
        for row in [row].into_iter().chain(other_half) {
            self.counts[row] = self.counts[row].max(count.min(self.limit));
        }
    }
}
