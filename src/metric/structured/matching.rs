//! Pairing what an output gives with what is expected.

use std::collections::BTreeMap;

use super::items::{Item, Items};
use crate::case::Tally;
use crate::metric::excerpt::excerpt;
use crate::metric::{Note, Score};
use crate::text::Normalisation;

/// The type under which an unreadable part of an output is counted.
const UNREADABLE: &str = "(unreadable)";
/// Types that an output makes up are counted under this one after the first [`MOST_MADE_UP`].
const OTHER: &str = "(other)";
const MOST_MADE_UP: usize = 20;
const MOST_SHOWN: usize = 3;
const RIGHT: usize = 0;
const SPURIOUS: usize = 1;
const MISSED: usize = 2;

#[derive(Default)]
pub(super) struct Matching<'a> {
    /// The counts of each type, at [`RIGHT`], [`SPURIOUS`] and [`MISSED`].
    by_type: BTreeMap<&'a str, [usize; 3]>,
    spurious: Vec<&'a Item<'a>>,
    missed: Vec<&'a Item<'a>>,
    unreadable: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Span {
    Offsets((u64, u64)),
    Text(String),
    /// A JSON number, which matches the same number however it is spelt.
    Number(String),
}

impl<'a> Matching<'a> {
    pub fn of(output: &'a Items<'a>, expected: &'a Items<'a>, style: Normalisation) -> Self {
        let both = || output.read.iter().chain(&expected.read);
        let by_offsets = both().all(|item| item.offsets.is_some());
        let span = |item: &Item<'_>| match (item.offsets, item.text) {
            (Some(offsets), text) if by_offsets || text.is_none() => Some(Span::Offsets(offsets)),
            (_, text) => text.map(|text| Span::Text(style.normalise(text))),
        };
        let number = |item: &Item<'_>| {
            item.text
                .filter(|_| item.is_number && !by_offsets)
                .map(|text| Span::Number(without_zeros(text).into()))
        };
        let mut comparison = Self {
            spurious: output.read.iter().collect(),
            missed: expected.read.iter().collect(),
            unreadable: output.unreadable,
            ..Self::default()
        };
        comparison.pair_off(span);
        comparison.pair_off(number);
        comparison
    }

    /// This is for an output that is not JSON. If nothing is expected, one false positive makes it
    /// score 0.
    pub fn all_missed(expected: &'a Items<'a>) -> Self {
        let unreadable = usize::from(expected.read.is_empty());
        Self { missed: expected.read.iter().collect(), unreadable, ..Self::default() }
    }

    /// Pairs items that have the same type and key, each at most once, and counts them as right.
    fn pair_off(&mut self, key: impl Fn(&Item<'_>) -> Option<Span>) {
        let mut wanted: BTreeMap<&str, BTreeMap<Span, Vec<usize>>> = BTreeMap::new();
        for (index, item) in self.missed.iter().enumerate() {
            if let Some(key) = key(item) {
                wanted.entry(&item.kind).or_default().entry(key).or_default().push(index);
            }
        }

        let mut is_found = vec![false; self.missed.len()];
        self.spurious.retain(|item| {
            let found =
                wanted.get_mut(&*item.kind).and_then(|spans| spans.get_mut(&key(item)?)?.pop());
            let Some(index) = found else { return true };
            is_found[index] = true;
            self.by_type.entry(&item.kind).or_default()[RIGHT] += 1;
            false
        });
        let mut is_found = is_found.into_iter();
        self.missed.retain(|_| is_found.next() == Some(false));
    }

    /// `noun` says what an unreadable part should have been.
    pub fn score(mut self, noun: &str) -> Score {
        for item in &self.missed {
            self.by_type.entry(&item.kind).or_default()[MISSED] += 1;
        }
        let most_types = self.by_type.len() + MOST_MADE_UP;
        for same in self.spurious.chunk_by(|a, b| a.kind == b.kind) {
            let kind = &*same[0].kind;
            let has_room = self.by_type.len() < most_types || self.by_type.contains_key(kind);
            self.by_type.entry(if has_room { kind } else { OTHER }).or_default()[SPURIOUS] +=
                same.len();
        }
        let faults = [listed("missed", &self.missed), listed("not expected", &self.spurious)];
        let mut faults: Vec<String> = faults.into_iter().flatten().collect();
        if self.unreadable > 0 {
            self.by_type.entry(UNREADABLE).or_default()[SPURIOUS] += self.unreadable;
            faults.push(format!("not {noun}: {} of the output's parts", self.unreadable));
        }
        let tally = |counts: [usize; 3]| Tally::counts(counts.map(|count| count as f64));
        let right = self.by_type.values().map(|counts| counts[RIGHT]).sum();
        Score {
            tally: tally([right, self.spurious.len() + self.unreadable, self.missed.len()]),
            note: (!faults.is_empty()).then(|| Note::Text(faults.join("; "))),
            by_type: self.by_type.iter().map(|(&kind, &it)| (kind.into(), tally(it))).collect(),
        }
    }
}

/// `2.5` from `2.50`, and `2` from `2.0`. Parsing as `f64` would make long ids equal.
fn without_zeros(number: &str) -> &str {
    if number.contains('.') && !number.contains(['e', 'E']) {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    }
}

fn listed(fault: &str, items: &[&Item<'_>]) -> Option<String> {
    let describe = |item: &&Item<'_>| {
        let text = item.text.map(|text| format!(" `{}`", excerpt(text)));
        let offsets = item.offsets.map(|(start, end)| format!(" at {start}..{end}"));
        excerpt(&item.kind) + &text.unwrap_or_default() + &offsets.unwrap_or_default()
    };
    let mut shown: Vec<String> = items.iter().take(MOST_SHOWN).map(describe).collect();
    if items.len() > MOST_SHOWN {
        shown.push(format!("and {} more", items.len() - MOST_SHOWN));
    }
    (!items.is_empty()).then(|| format!("{fault}: {}", shown.join(", ")))
}
