//! `max_words` and `min_words`: the output is short enough, or long enough.

use super::common::{Check, Finding};
use crate::case::{Case, Reply};
use crate::metric::demand::Terms;
use crate::setting::{Count, section};
use crate::text::rouge::is_unspaced;
use crate::text::{counted, is_han_or_kana};

section! {
    pub(super) struct MaxWords {
        /// The most words that an output may have.
        value: usize,
    }
}

impl Check for MaxWords {
    const NAME: &str = "max_words";

    fn settings(&self) -> String {
        format!(" value={}", self.value)
    }

    fn terms(&self) -> Option<Terms> {
        Some(Terms::AtMost(self.value))
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        test_length(output, |count| count <= self.value, &format!("a limit of {}", self.value))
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

    fn settings(&self) -> String {
        format!(" value={}", self.value.0)
    }

    fn terms(&self) -> Option<Terms> {
        Some(Terms::AtLeast(self.value.0))
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        let Count(fewest) = self.value;
        test_length(output, |count| count >= fewest, &format!("a minimum of {fewest}"))
    }
}

/// Whether the number of words `fits`. It is an error if that depends on where words end.
fn test_length(output: &str, fits: impl Fn(usize) -> bool, bound: &str) -> Result<Finding, String> {
    let (fewest, most) = count_words(output);
    if fits(fewest) != fits(most) {
        return Err("the words cannot be counted, as Thai, Lao, Khmer and Burmese put no spaces \
            between them; check the length in characters, like `regex: '(?s)^.{1,200}$'`"
            .into());
    }
    let from = if fewest == most { String::new() } else { format!("{fewest} to ") };
    let reason = format!("the output has {from}{} against {bound}", counted(most, "word"));
    Ok(Finding { holds: fits(most), reason })
}

/// The fewest and the most words that `text` may have, which differ if it has Thai, Lao, Khmer or
/// Burmese. A word has a letter or a digit. Each Chinese or Japanese character is one.
fn count_words(text: &str) -> (usize, usize) {
    let (mut fewest, mut most) = (0, 0);
    for run in text.split(|it: char| it.is_whitespace() || matches!(it, '—' | '\u{200b}')) {
        let count = |is_a_word: fn(char) -> bool| match run.is_ascii() {
            true => usize::from(run.bytes().any(|byte| byte.is_ascii_alphanumeric())),
            false => {
                let between = run.split(is_a_word).filter(|it| it.contains(char::is_alphanumeric));
                run.matches(is_a_word).count() + between.count()
            }
        };
        fewest += count(is_han_or_kana);
        most += count(is_unspaced);
    }
    (fewest, most)
}
