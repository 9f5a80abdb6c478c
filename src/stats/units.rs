//! What a bootstrap draws from.

use std::collections::BTreeMap;

/// Rows of numbers, all of one width. Scores repeat, so each distinct row is kept once, with a count.
#[derive(Default)]
pub(crate) struct Units(BTreeMap<Box<[i64]>, usize>);

impl Units {
    pub fn add(&mut self, row: &[i64]) {
        self.add_copies(row, 1);
    }

    pub fn add_copies(&mut self, row: &[i64], more: usize) {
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

    pub fn count_where(&self, test: impl Fn(&[i64]) -> bool) -> usize {
        self.distinct().filter(|(row, _)| test(row)).map(|(_, copies)| copies).sum()
    }
}

impl<'a> FromIterator<&'a [i64]> for Units {
    fn from_iter<I: IntoIterator<Item = &'a [i64]>>(rows: I) -> Self {
        let mut units = Self::default();
        rows.into_iter().for_each(|row| units.add(row));
        units
    }
}
