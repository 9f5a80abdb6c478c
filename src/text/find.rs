//! Finding an answer in a passage, in time linear in the two.

use std::cell::OnceCell;

use super::chars::{self, is_in_word};
use super::normalise::{Draft, PerStyle};
use super::{Normalisation, NormalisedAnswer, light, numeral, tokens};
use crate::document::scan::find_text;
use crate::setting::choice;

choice! {
    /// Where in a passage an answer may start and end.
    pub(crate) enum Match {
        /// Not inside a word or a number.
        Word = "word",
        /// Anywhere.
        Substring = "substring",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Start,
    Finish,
}

/// A text that is normalised at most once, however many answers of one style are sought in it.
#[derive(Debug)]
pub(crate) struct Passage<'a> {
    text: &'a str,
    forms: PerStyle<Forms>,
}

#[derive(Debug)]
struct Forms {
    /// Each token of the normal form is a substring of this.
    rough: Draft,
    is_sketch: bool,
    finished: OnceCell<Draft>,
}

impl Forms {
    fn of(text: &str, style: Normalisation) -> Self {
        // Unoptimised, a sketch is the slower way.
        let sketch = (!cfg!(debug_assertions)).then(|| style.sketch(text)).flatten();
        let is_sketch = sketch.is_some();
        let rough = sketch.map(|text| Draft { text, seams: Vec::new() });
        Self {
            rough: rough.unwrap_or_else(|| style.start(text)),
            is_sketch,
            finished: OnceCell::new(),
        }
    }
}

impl<'a> Passage<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, forms: PerStyle::new() }
    }

    /// Whether the passage contains the answer. A blank answer is never found.
    pub fn holds(&self, wanted: &NormalisedAnswer, rule: Match) -> bool {
        let (answer, style) = (wanted.text.as_str(), wanted.style);
        let Some(longest) = tokens(answer).max_by_key(|token| token.len()) else { return false };
        let Forms { rough, is_sketch, finished } =
            self.forms.get(style, || Forms::of(self.text, style));
        // Two cheap tests decide most passages before `finish`, which is the slowest step.
        if !rough.text.contains(longest) {
            return false;
        }
        if stands_between_spaces(&rough.text, answer) {
            return true;
        }
        let passage = finished.get_or_init(|| match is_sketch {
            true => style.finish(&style.start(self.text)),
            false => style.finish(rough),
        });
        let Some(first) = find_text(&passage.text, answer) else { return false };
        let is_edge = |at| is_edge(passage, at, style, rule);
        let fits = |start: usize| is_edge(start) && is_edge(start + answer.len());
        fits(first) || occurrences(&passage.text[first..], answer).any(|start| fits(first + start))
    }

    /// Whether the passage starts, or finishes, with the answer.
    pub fn has_at(&self, end: End, wanted: &NormalisedAnswer, rule: Match) -> bool {
        let (answer, style) = (wanted.text.as_str(), wanted.style);
        let passage = style.finish(&style.start(self.text));
        let edge = match end {
            End::Start => passage.text.starts_with(answer).then_some(answer.len()),
            End::Finish => passage.text.strip_suffix(answer).map(str::len),
        };
        edge.is_some_and(|at| is_edge(&passage, at, style, rule))
    }
}

/// Looks at the first occurrence only.
fn stands_between_spaces(text: &str, answer: &str) -> bool {
    find_text(text, answer).is_some_and(|at| {
        let (before, after) = (&text[..at], &text[at + answer.len()..]);
        (before.is_empty() || before.ends_with(' ')) && (after.is_empty() || after.starts_with(' '))
    })
}

/// Whether an answer may start or end at this offset. `light` compares numbers by value, so it finds
/// none inside another under either rule.
fn is_edge(passage: &Draft, at: usize, style: Normalisation, rule: Match) -> bool {
    if rule == Match::Substring && !style.is_light() {
        return true;
    }
    let text = passage.text.as_str();
    let (Some(before), Some(after)) = (chars::last(&text[..at]), chars::first(&text[at..])) else {
        return true;
    };
    if is_in_word(before) && is_in_word(after) {
        return match rule {
            Match::Word => passage.seams.binary_search(&at).is_ok(),
            Match::Substring => !before.is_numeric() || !after.is_numeric(),
        };
    } else if style.is_light() && rule == Match::Word && light::splits_a_name(text, at) {
        return false;
    }
    let inside_number = numeral::mark_at(text, at - before.len_utf8()).is_some()
        || (before.is_numeric() && numeral::mark_at(text, at).is_some());
    !inside_number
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
