//! Where in a text an answer may start and end.

use super::chars::{self, has_case, is_hangul, is_in_word, is_mark, is_unspaced_alphabet};
use super::negation::is_negating_ending;
use super::punctuation::Draft;
use super::{Normalisation, Normaliser, light, numeral};
use crate::setting::choice;

choice! {
    /// Where in a passage an answer may start and end.
    pub(crate) enum Match {
        /// Not inside a word or a number.
        Word = "word",
        /// As `Word`, but the last word may have an ending, like `refund` in `refunds`.
        Stem = "stem",
        /// Anywhere in the text.
        Substring = "substring",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Start,
    Finish,
}

/// The first syllables of Korean's particles, of its copula and of the verbs `하다` and `되다`.
const KOREAN_ENDINGS: &str = "은는이가을를의에께한으로와과도만부까라랑나며보처마밖뿐조요야들님\
                              입였예인일임다하합해했할함되됩돼됐된될";

/// A passage in normal form, with the rule by which it is searched.
#[derive(Clone, Copy)]
pub(super) struct Edges<'a> {
    pub passage: &'a Draft,
    pub style: Normalisation,
    pub rule: Match,
}

impl Edges<'_> {
    /// Whether this `end` of an answer may lie at the offset `at`.
    pub fn allow(self, end: End, at: usize) -> bool {
        // `light` compares numbers by value, so it finds none inside another under any rule.
        if self.rule == Match::Substring && !self.style.finds_only_whole_numbers() {
            return true;
        }
        let (head, tail) = self.passage.text.split_at(at);
        let Some((before, after)) = chars::last(head).zip(chars::first(tail)) else { return true };
        if self.rule == Match::Stem && end == End::Finish && !is_in_word(before) {
            return true;
        } else if self.cuts_a_number(at) || self.cuts_a_name(at) {
            return false;
        } else if !is_in_word(before) || !is_in_word(after) {
            return true;
        }
        let is_seam = || self.passage.seams.binary_search(&at).is_ok();
        match self.rule {
            Match::Substring => !before.is_numeric() || !after.is_numeric(),
            _ if before.is_numeric() && after.is_numeric() => is_seam(),
            // Other scripts join articles and particles to a word. JSON does so with a line break.
            Match::Stem => {
                let follows_escape = [r"\n", r"\t"].iter().any(|escape| head.ends_with(escape));
                !(has_case(before) && has_case(after)) || is_seam() || follows_escape
            }
            Match::Word if is_seam() && !self.style.keeps_punctuation() => true,
            Match::Word if is_mark(after) => false,
            Match::Word if is_hangul(before) && is_hangul(after) => {
                end == End::Finish && KOREAN_ENDINGS.contains(after)
            }
            Match::Word if is_hangul(after) => {
                !(before.is_numeric() && "십백천만억".contains(after))
            }
            Match::Word => {
                is_hangul(before) || is_unspaced_alphabet(before) || is_unspaced_alphabet(after)
            }
        }
    }

    /// Whether an answer that ends at `at` may have an ending. `now` is no form of `no`.
    pub fn is_stem(self, at: usize) -> bool {
        let (head, tail) = self.passage.text.split_at(at);
        self.rule == Match::Stem
            && head.ends_with(has_case)
            && tail.starts_with(has_case)
            && !chars::ends_in_short_word(head)
            && head.strip_suffix("yes").is_none_or(|rest| rest.ends_with(has_case))
    }

    /// Whether the rest of the word negates an answer that ends at `at`. The SQuAD script has no such
    /// rule.
    pub fn is_negated(self, at: usize) -> bool {
        let (head, tail) = self.passage.text.split_at(at);
        self.rule != Match::Substring
            && (self.style.normaliser != Normaliser::Squad || self.style.keeps_punctuation())
            && is_negating_ending(head, tail)
    }

    fn cuts_a_number(self, at: usize) -> bool {
        let text = self.passage.text.as_str();
        let (head, tail) = text.split_at(at);
        let Some(before) = chars::last(head) else { return false };
        let follows_digit = before.is_numeric();
        let is_of_number =
            |at| numeral::mark_at(text, at).is_some() && !numeral::separates_items(text, at);
        // The `5` of `5.00` is the whole number.
        let after_zeros = tail.strip_prefix(".00").or_else(|| tail.strip_prefix(".0"));
        let is_padded = after_zeros.is_some_and(|rest| {
            !rest.strip_prefix('.').unwrap_or(rest).starts_with(char::is_numeric)
        });
        let is_strict = self.rule == Match::Stem || self.style.is_standard();
        is_of_number(at - before.len_utf8())
            || (follows_digit && !is_padded && is_of_number(at))
            || (is_strict && numeral::splits_a_fraction(text, at))
    }

    fn cuts_a_name(self, at: usize) -> bool {
        let text = self.passage.text.as_str();
        let may_be_name = match self.rule {
            Match::Word if self.style.finds_only_whole_numbers() => true,
            Match::Word if !self.style.is_standard() => false,
            Match::Word | Match::Stem => chars::ends_in_short_word(&text[..at]),
            Match::Substring => false,
        };
        may_be_name && light::splits_a_name(text, at)
    }
}
