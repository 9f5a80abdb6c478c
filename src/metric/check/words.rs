//! `max_words` and `min_words`: the output is short enough, or long enough.

use super::common::{Check, Finding};
use crate::case::{Case, Reply};
use crate::metric::demand::Terms;
use crate::setting::{Count, section};
use crate::text::{counted, is_han_or_kana, is_unspaced_alphabet};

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
        let (words, holds) = Words::of(output).test(|count| count <= self.value)?;
        Ok(Finding {
            holds,
            reason: format!("the output has {words} against a limit of {}", self.value),
        })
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
        let (words, holds) = Words::of(output).test(|count| count >= fewest)?;
        Ok(Finding {
            holds,
            reason: format!("the output has {words} against a minimum of {fewest}"),
        })
    }
}

/// How many words a text has. The two differ if it has Thai, Lao, Khmer or Burmese.
#[derive(Default)]
struct Words {
    fewest: usize,
    most: usize,
}

impl Words {
    /// A word has a letter or a digit. Each Chinese or Japanese character is one.
    fn of(text: &str) -> Self {
        let mut words = Self::default();
        for run in text.split(|it: char| it.is_whitespace() || matches!(it, '—' | '\u{200b}')) {
            let is_unspaced = |it| is_han_or_kana(it) || is_unspaced_alphabet(it);
            let count = |is_a_word: fn(char) -> bool| match run.is_ascii() {
                true => usize::from(run.bytes().any(|byte| byte.is_ascii_alphanumeric())),
                false => {
                    let between =
                        run.split(is_a_word).filter(|it| it.contains(char::is_alphanumeric));
                    run.matches(is_a_word).count() + between.count()
                }
            };
            words.fewest += count(is_han_or_kana);
            words.most += count(is_unspaced);
        }
        words
    }

    /// The count in words, and whether it `fits`. It is an error if that depends on where words end.
    fn test(&self, fits: impl Fn(usize) -> bool) -> Result<(String, bool), String> {
        let Self { fewest, most } = *self;
        if fits(fewest) != fits(most) {
            return Err(
                "the words cannot be counted, as Thai, Lao, Khmer and Burmese put no spaces \
                between them; check the length in characters, like `regex: '(?s)^.{1,200}$'`"
                    .into(),
            );
        }
        let from = if fewest == most { String::new() } else { format!("{fewest} to ") };
        Ok((from + &counted(most, "word"), fits(most)))
    }
}
