//! `max_words` and `min_words`: the output is short enough, or long enough.

use super::common::{Check, Finding};
use crate::case::{Case, Reply};
use crate::error::Problems;
use crate::metric::Declaration;
use crate::setting::{Count, section};
use crate::text::{counted, is_han_or_kana};

section! {
    pub(super) struct MaxWords {
        /// The most words that an output may have.
        value: usize,
    }
}

impl Check for MaxWords {
    const NAME: &str = "max_words";

    fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        declaration.options()
    }

    fn settings(&self) -> String {
        format!(" value={}", self.value)
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        let words = words(output);
        let reason = format!("the output has {words} words against a limit of {}", self.value);
        Ok(Finding { holds: words <= self.value, reason })
    }
}

section! {
    pub(super) struct MinWords {
        /// The fewest words that an output may have.
        value: Count,
    }
}

impl Check for MinWords {
    const NAME: &str = "min_words";

    fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        declaration.options()
    }

    fn settings(&self) -> String {
        format!(" value={}", self.value.0)
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        let (words, Count(fewest)) = (words(output), self.value);
        let reason =
            format!("the output has {} against a minimum of {fewest}", counted(words, "word"));
        Ok(Finding { holds: words >= fewest, reason })
    }
}

fn words(text: &str) -> usize {
    text.split_whitespace().map(words_in).sum()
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
