//! Finding an answer in a passage, in time linear in the two.

use std::borrow::Cow;

use super::chars::is_in_word;
use super::edge::{Edges, End, Match};
use super::normalise::PerStyle;
use super::punctuation::Draft;
use super::{Normalisation, NormalisedAnswer, tokens};

/// A text that is normalised at most once, however many answers of one style are sought in it.
pub(crate) struct Passage<'a> {
    text: Cow<'a, str>,
    rough: PerStyle,
    /// The finished form is slower to make than the rough one, and few passages need it.
    finished: PerStyle,
}

impl<'a> Passage<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), rough: PerStyle::default(), finished: PerStyle::default() }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Whether the passage contains the answer. A blank answer is never found.
    pub fn holds(&self, wanted: &NormalisedAnswer, rule: Match) -> bool {
        let (answer, style) = (wanted.text.as_str(), wanted.style);
        let Some(longest) = tokens(answer).max_by_key(|token| token.len()) else { return false };

        let rough = &self.rough(style).text;
        if !rough.contains(longest) {
            return false;
        } else if stands_between_spaces(rough, answer) {
            return true;
        }
        let passage = self.finished(style);
        let Some(first) = passage.text.find(answer) else { return false };
        let edges = Edges { passage, style, rule };
        let fits = |start: usize| {
            let end = start + answer.len();
            edges.allow(End::Start, start)
                && (edges.allow(End::Finish, end) || edges.is_stem(end))
                && !edges.is_negated(end)
        };
        fits(first) || occurrences(&passage.text[first..], answer).any(|start| fits(first + start))
    }

    /// Whether the passage starts, or finishes, with the answer.
    pub fn has_at(&self, end: End, wanted: &NormalisedAnswer, rule: Match) -> bool {
        let (answer, style) = (wanted.text.as_str(), wanted.style);
        let passage = self.finished(style);
        let (text, edges) = (&passage.text, Edges { passage, style, rule });
        match end {
            End::Start => text.strip_prefix(answer).is_some_and(|rest| {
                let at = answer.len();
                // Only `s` is an ending here, since `Correction` is no way to start with `Correct`.
                let has_s = rest.strip_prefix('s').is_some_and(|it| !it.starts_with(is_in_word));
                (edges.allow(End::Finish, at) || (has_s && edges.is_stem(at)))
                    && !edges.is_negated(at)
            }),
            End::Finish => {
                text.strip_suffix(answer).is_some_and(|rest| edges.allow(End::Start, rest.len()))
            }
        }
    }

    /// The text, normalised in the same way as `wanted`.
    pub fn like(&self, wanted: &NormalisedAnswer) -> &str {
        &self.finished(wanted.style).text
    }

    fn rough(&self, style: Normalisation) -> &Draft {
        self.rough.get(style, || style.start(&self.text))
    }

    fn finished(&self, style: Normalisation) -> &Draft {
        self.finished.get(style, || style.finish(self.rough(style)))
    }
}

/// This looks at the first occurrence only.
fn stands_between_spaces(text: &str, answer: &str) -> bool {
    text.find(answer).is_some_and(|at| {
        let (before, after) = (&text[..at], &text[at + answer.len()..]);
        (before.is_empty() || before.ends_with(' ')) && (after.is_empty() || after.starts_with(' '))
    })
}

/// Where `needle` starts, overlaps included, which `str::match_indices` skips (Knuth-Morris-Pratt).
fn occurrences<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    let needle = needle.as_bytes();
    let advance = move |borders: &[usize], mut matched: usize, byte: u8| {
        while matched > 0 && (matched == needle.len() || needle[matched] != byte) {
            matched = borders[matched - 1];
        }
        matched + usize::from(needle[matched] == byte)
    };
    let mut borders = vec![0; needle.len()];
    for at in 1..needle.len() {
        borders[at] = advance(&borders, borders[at - 1], needle[at]);
    }
    let mut matched = 0;
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        matched = advance(&borders, matched, byte);
        (matched == needle.len()).then(|| at + 1 - matched)
    })
}
