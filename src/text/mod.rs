//! Normalisers, and what else is known about text alone: numbers, negation, finding a phrase.

mod chars;
mod edge;
mod find;
mod fold;
mod last_number;
mod light;
mod markup;
mod negation;
mod normalise;
mod number_words;
mod numeral;
mod overlap;
mod phrase;
mod plain;
pub(crate) mod porter;
mod punctuation;
mod reasoning;
pub(crate) mod refusal;
pub(crate) mod rouge;
pub(crate) mod sacrebleu;
mod sentences;
#[cfg(test)]
mod tests;

pub(crate) use chars::{is_han_or_kana, is_hangul, is_unspaced_alphabet};
pub(crate) use edge::{End, Match};
pub(crate) use find::Passage;
pub(crate) use fold::lowercase_nfc;
pub(crate) use last_number::last_number;
pub(crate) use negation::{Polarity, is_yes_or_no};
pub(crate) use normalise::{Normalisation, NormalisedAnswer, Normaliser, folded, tokens};
pub(crate) use number_words::with_digits;
pub(crate) use overlap::token_f1;
pub(crate) use phrase::{Phrase, Searched};
pub(crate) use plain::{counted, excerpt, is_disruptive, opening, plain, thousands};
pub(crate) use reasoning::{reasoning_mark, without_reasoning};
pub(crate) use sentences::{sentences, sentences_of_line};

pub(crate) fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// Whether a reader sees nothing of `text`.
pub(crate) fn shows_nothing(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || c.is_control() || chars::is_invisible(c))
}

/// Whether a list of words, with a space between each two, holds this one.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}
