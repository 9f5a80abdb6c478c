//! `max_words`: the output is short enough.

use super::common::{Check, Finding};
use crate::case::{Case, Reply};
use crate::error::Problems;
use crate::metric::Declaration;
use crate::setting::section;
use crate::text::is_han_or_kana;

section! {
    pub(super) struct Options {
        /// The most words that an output may have.
        value: usize,
    }
}

pub(super) struct MaxWords(usize);

impl Check for MaxWords {
    const NAME: &str = "max_words";

    fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        declaration.options().map(|Options { value }| Self(value))
    }

    fn settings(&self) -> String {
        format!(" value={}", self.0)
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        let words: usize = output.split_whitespace().map(words_in).sum();
        let reason = format!("the output has {words} words against a limit of {}", self.0);
        Ok(Finding { holds: words <= self.0, reason })
    }
}

/// Counts text without spaces as one word, except that each Chinese or Japanese character is one.
fn words_in(unspaced: &str) -> usize {
    if unspaced.is_ascii() {
        return 1;
    }
    let characters = unspaced.chars().filter(|&character| is_han_or_kana(character)).count();
    let between = unspaced.split(is_han_or_kana).filter(|run| run.contains(char::is_alphanumeric));
    if characters == 0 { 1 } else { characters + between.count() }
}
