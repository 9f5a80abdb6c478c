//! What a metric makes of one case.

use serde::{Deserialize, Serialize};

use crate::stats::Fixed;

/// Numbers that add up over cases: a score, or the counts behind a corpus figure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tally(Parts);

/// A run holds several for each case, and most are one number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
enum Parts {
    One(Fixed),
    #[expect(clippy::box_collection, reason = "a thin pointer keeps `Option<Tally>` at 16 bytes")]
    Many(Box<Vec<Fixed>>),
}

impl Tally {
    pub fn score(score: impl Into<f64>) -> Self {
        Self(Parts::One(score.into().into()))
    }

    pub fn counts(counts: impl IntoIterator<Item = f64>) -> Self {
        counts.into_iter().map(Fixed::from).collect()
    }

    pub fn parts(&self) -> &[Fixed] {
        match &self.0 {
            Parts::One(only) => std::slice::from_ref(only),
            Parts::Many(parts) => parts,
        }
    }

    /// The part-wise mean of tallies of one width.
    pub fn mean(tallies: &[Tally]) -> Self {
        let width = tallies.first().map_or(0, |tally| tally.parts().len());
        let sum = |part: usize| tallies.iter().map(|tally| tally.parts()[part].0).sum();
        (0..width).map(|part| Fixed::mean(sum(part), tallies.len() as i64)).collect()
    }
}

impl FromIterator<Fixed> for Tally {
    fn from_iter<I: IntoIterator<Item = Fixed>>(parts: I) -> Self {
        let mut parts = parts.into_iter().fuse();
        Self(match [parts.next(), parts.next()] {
            [Some(only), None] => Parts::One(only),
            first => Parts::Many(Box::new(first.into_iter().flatten().chain(parts).collect())),
        })
    }
}
