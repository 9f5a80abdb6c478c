//! What a metric makes of one case.

use smallvec::SmallVec;

use crate::stats::Fixed;

/// Numbers that add up over cases: a score, or the counts behind a corpus figure.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Tally(SmallVec<[Fixed; 2]>);

impl Tally {
    pub fn score(score: impl Into<f64>) -> Self {
        Self::counts([score.into()])
    }

    pub fn counts(counts: impl IntoIterator<Item = f64>) -> Self {
        counts.into_iter().map(Fixed::from).collect()
    }

    pub fn parts(&self) -> &[Fixed] {
        &self.0
    }

    /// The part-wise mean of tallies of one width.
    pub fn mean(tallies: &[Tally]) -> Self {
        let width = tallies.first().map_or(0, |tally| tally.0.len());
        let sum = |part: usize| tallies.iter().map(|tally| tally.0[part].0).sum();
        (0..width).map(|part| Fixed::mean(sum(part), tallies.len() as i64)).collect()
    }
}

impl FromIterator<Fixed> for Tally {
    fn from_iter<I: IntoIterator<Item = Fixed>>(parts: I) -> Self {
        Self(parts.into_iter().collect())
    }
}
