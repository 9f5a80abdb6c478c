//! F1 label by label, and its averages.
//!
//! A tally is 1 for the right label or else 0. Its named parts are the true positives, false positives
//! and false negatives of the label that is expected and of the one that was given. So a tally depends
//! on no other case, and which names are labels is decided only when tallies are pooled.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::case::{Digest, Tally};
use crate::setting::choice;
use crate::stats::Fixed;

/// How many numbers a label has.
pub(crate) const COUNTS: usize = 3;

choice! {
    pub(crate) enum Average {
        /// Every label counts alike.
        Macro = "macro",
        /// A label counts as often as it is expected.
        Weighted = "weighted",
    }
}

/// The labels that some of a set of tallies expect.
#[derive(Default)]
pub(crate) struct Labels<'a> {
    /// The names are sorted.
    names: Vec<&'a str>,
    /// Each label is found both by its name and by its [`Self::hidden`] name.
    positions: HashMap<String, usize>,
}

impl<'a> Labels<'a> {
    pub fn of(tallies: impl IntoIterator<Item = &'a Tally>) -> Self {
        let mut names: BTreeSet<_> = tallies.into_iter().filter_map(Self::expected_in).collect();
        // Tallies from before and after a change of `outputs` have both names of a label.
        let hidden: HashSet<_> =
            names.iter().filter(|it| !is_hidden(it)).map(|it| Self::hidden(it)).collect();
        names.retain(|name| !hidden.contains(*name));
        let both_names =
            |(at, name): (usize, &&str)| [(name.to_string(), at), (Self::hidden(name), at)];
        let positions = names.iter().enumerate().flat_map(both_names).collect();
        Self { names: names.into_iter().collect(), positions }
    }

    pub fn expected_in(tally: &Tally) -> Option<&str> {
        let is_expected =
            |counts: &Tally| matches!(counts.parts(), [hits, _, missed] if hits.0 + missed.0 > 0);
        tally.named().find(|(_, counts)| is_expected(counts)).map(|(name, _)| name)
    }

    /// The name that stands in for a label whose text a tally must not hold. Baselines store these.
    pub fn hidden(label: &str) -> String {
        if is_hidden(label) {
            return label.into();
        }
        format!("#{:012x}", Digest::default().add(label).finish())
    }

    /// Hides the labels that are `chosen`, which changes no score.
    pub fn hide(tally: Tally, chosen: impl Fn(&str) -> bool) -> Tally {
        tally.renamed(|name| if chosen(name) { Self::hidden(name) } else { name.into() })
    }

    pub fn names(&self) -> &[&'a str] {
        &self.names
    }

    /// The counts that a tally has for these labels, each after the label's position.
    pub fn counts_in<'t>(
        &self,
        tally: &'t Tally,
    ) -> impl Iterator<Item = (usize, [i64; COUNTS])> + use<'_, 'a, 't> {
        tally.named().filter_map(|(name, counts)| {
            let counts = <[Fixed; COUNTS]>::try_from(counts.parts()).ok()?;
            Some((*self.positions.get(name)?, counts.map(|count| count.0)))
        })
    }
}

fn is_hidden(label: &str) -> bool {
    label.strip_prefix('#').is_some_and(|it| it.len() == 12 && u64::from_str_radix(it, 16).is_ok())
}

impl Average {
    /// `sums` has the counts of each label in turn. A resample may lack a label, which is left out.
    pub(super) fn of(self, sums: &[i64]) -> f64 {
        // Iterators would be ten times as slow unoptimised.
        let (mut total, mut weights, mut at) = (0.0, 0.0, 0);
        while at < sums.len() {
            let (hits, extra, missed) = (sums[at], sums[at + 1], sums[at + 2]);
            if hits + missed > 0 {
                let weight = self.weight(hits + missed);
                total += weight * (2 * hits) as f64 / (2 * hits + extra + missed) as f64;
                weights += weight;
            }
            at += COUNTS;
        }
        if weights > 0.0 { total / weights } else { 0.0 }
    }

    /// The derivative of [`Self::of`] by each sum, in whole counts, where every label is expected.
    /// A reply cannot change how often a label is expected, so the weights are constants.
    pub fn slopes(self, sums: &[i64]) -> Vec<f64> {
        let weight = |counts: &[i64]| self.weight(counts[0] + counts[2]);
        let weights: f64 = sums.chunks(COUNTS).map(weight).sum();
        let slopes = |counts: &[i64]| {
            let (hits, errors) = (Fixed(counts[0]).get(), Fixed(counts[1] + counts[2]).get());
            let all = 2.0 * hits + errors;
            let scale = 2.0 * weight(counts) / (weights * all * all);
            [errors * scale, -hits * scale, -hits * scale]
        };
        sums.chunks(COUNTS).flat_map(slopes).collect()
    }

    fn weight(self, expected: i64) -> f64 {
        match self {
            Self::Macro => 1.0,
            Self::Weighted => expected as f64,
        }
    }
}
