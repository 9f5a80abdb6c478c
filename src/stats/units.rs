//! What a bootstrap draws from.

use std::collections::BTreeMap;

/// Rows of numbers, all of one width. Scores repeat, so each distinct row is kept once, with a count.
#[derive(Default)]
pub(crate) struct Units(BTreeMap<Box<[i64]>, usize>);

impl Units {
    pub fn add(&mut self, row: &[i64], more: usize) {
        match self.0.get_mut(row) {
            Some(copies) => *copies += more,
            None => drop(self.0.insert(row.into(), more)),
        }
    }

    /// Each distinct row with its number of copies, sorted so that the order of adding is lost.
    pub fn distinct(&self) -> impl Iterator<Item = (&[i64], usize)> {
        self.0.iter().map(|(row, &copies)| (&**row, copies))
    }

    pub fn count(&self) -> usize {
        self.0.values().sum()
    }
}
