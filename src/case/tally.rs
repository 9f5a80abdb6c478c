//! What a metric makes of one case.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use crate::order::Order;
use crate::stats::Fixed;

/// Numbers that add up over cases: a score, or the counts behind a corpus figure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tally(Parts);

/// A run holds several for each case, and most are one number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
enum Parts {
    One(Fixed),
    #[serde(with = "crate::case::shared")]
    Many(Arc<Many>),
}

/// This stays behind a pointer, to keep an `Option<Tally>` at 16 bytes and a copy cheap.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Many {
    numbers: SmallVec<[Fixed; 2]>,
    named: Vec<(Box<str>, Tally)>,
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
            Parts::Many(many) => &many.numbers,
        }
    }

    /// Adds a tally for each assertion, label or tool that it is made of. Baselines keep these too.
    /// Of equal names, the first stays. The tallies have no names of their own.
    pub fn with_named(self, named: Vec<(impl Into<Box<str>>, Tally)>) -> Self {
        if named.is_empty() {
            return self;
        }
        let mut named: Vec<_> = named.into_iter().map(|(name, it)| (name.into(), it)).collect();
        named.order_by(|a, b| a.0.cmp(&b.0));
        named.dedup_by(|a, b| a.0 == b.0);
        let mut many = match self.0 {
            Parts::One(only) => Arc::new(Many { numbers: smallvec![only], named: Vec::new() }),
            Parts::Many(many) => many,
        };
        Arc::make_mut(&mut many).named = named;
        Self(Parts::Many(many))
    }

    /// Replaces each name by what `rename` makes of it.
    pub fn renamed(self, rename: impl Fn(&str) -> String) -> Self {
        let named = self.named().map(|(name, it)| (rename(name), it.clone())).collect();
        self.with_named(named)
    }

    /// The tallies that it is made of, sorted by name.
    pub fn named(&self) -> impl ExactSizeIterator<Item = (&str, &Tally)> {
        let named = if let Parts::Many(many) = &self.0 { many.named.as_slice() } else { &[] };
        named.iter().map(|(name, tally)| (&**name, tally))
    }

    pub fn part(&self, name: &str) -> Option<&Tally> {
        self.named().find(|(it, _)| *it == name).map(|(_, tally)| tally)
    }

    /// The part-wise mean of tallies of one width. A name that some of them lack counts as 0 there.
    pub fn mean(tallies: &[Tally]) -> Self {
        let mean = |of: &[&Tally]| -> Self {
            let sum = |part: usize| of.iter().map(|tally| tally.parts()[part].0).sum();
            let width = of.first().map_or(0, |tally| tally.parts().len());
            (0..width).map(|part| Fixed::mean(sum(part), tallies.len() as i64)).collect()
        };
        let mut named: BTreeMap<&str, Vec<&Tally>> = BTreeMap::new();
        for (name, tally) in tallies.iter().flat_map(Tally::named) {
            named.entry(name).or_default().push(tally);
        }
        let named = named.into_iter().map(|(name, of)| (name, mean(&of))).collect();
        mean(&tallies.iter().collect::<Vec<_>>()).with_named(named)
    }
}

impl FromIterator<Fixed> for Tally {
    fn from_iter<I: IntoIterator<Item = Fixed>>(parts: I) -> Self {
        let mut parts = parts.into_iter().fuse();
        Self(match [parts.next(), parts.next()] {
            [Some(only), None] => Parts::One(only),
            first => {
                let numbers = first.into_iter().flatten().chain(parts).collect();
                Parts::Many(Arc::new(Many { numbers, named: Vec::new() }))
            }
        })
    }
}
