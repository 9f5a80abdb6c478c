//! The tokenisers of sacreBLEU 2.6.
//!
//! sacreBLEU pads characters with spaces in a series of substitutions, and then splits on white
//! space. The same tokens come here from one pass, as slices of the text.

use std::borrow::Cow;

use unicode_properties::{GeneralCategoryGroup as Group, UnicodeGeneralCategory};

use super::chars::is_space;
use crate::setting::choice;

choice! {
    pub(crate) enum Tokeniser {
        /// From mteval-v13a.
        Mteval = "13a",
        /// From mteval-v14.
        International = "intl",
        Chinese = "zh",
        Characters = "char",
        WhiteSpace = "none",
    }
}

#[derive(Clone, Copy)]
enum Class {
    Space,
    /// Always a token.
    Symbol,
    /// A token, except inside a number.
    Punctuation,
    /// A token after a digit.
    Hyphen,
    Digit,
    Other,
}

impl Tokeniser {
    pub fn split(self, text: &str, mut token: impl FnMut(&str)) {
        let text = text.trim_end_matches(is_space);
        // `13a` pads both ends with a space, which splits the full stop off `in 1999.`
        let (text, edge) = match self {
            Self::Mteval => (unescaped(text), Some(Class::Space)),
            Self::Chinese => (text.trim_start_matches(is_space).into(), None),
            _ => (text.into(), None),
        };
        let text: &str = &text;
        let (mut start, mut end) = (0, 0);
        let mut before = edge;
        // Each sacreBLEU substitution consumes two characters, so the second cannot start another.
        let mut before_is_taken = false;
        for character in text.chars() {
            let at = end;
            end += character.len_utf8();
            let class = self.class(character);
            let is_taken = matches!(class, Class::Punctuation)
                && !before_is_taken
                && !matches!(before, None | Some(Class::Digit));
            let stands_apart = match class {
                Class::Space | Class::Symbol => true,
                Class::Digit | Class::Other => false,
                Class::Hyphen => matches!(before, Some(Class::Digit)),
                Class::Punctuation if is_taken => true,
                Class::Punctuation => {
                    let after = text[end..].chars().next().map(|next| self.class(next)).or(edge);
                    !matches!(after, None | Some(Class::Digit))
                }
            };
            if stands_apart {
                if start < at {
                    token(&text[start..at]);
                }
                if !matches!(class, Class::Space) {
                    token(&text[at..end]);
                }
                start = end;
            }
            (before, before_is_taken) = (Some(class), is_taken);
        }
        if start < end {
            token(&text[start..]);
        }
    }

    fn class(self, character: char) -> Class {
        match (self, character) {
            _ if is_space(character) => Class::Space,
            (Self::Characters, _) => Class::Symbol,
            (Self::WhiteSpace, _) | (_, 'a'..='z' | 'A'..='Z') => Class::Other,
            (_, '0'..='9') => Class::Digit,
            (_, '.' | ',') => Class::Punctuation,
            (Self::International, _) => match character.general_category_group() {
                Group::Number => Class::Digit,
                Group::Punctuation => Class::Punctuation,
                Group::Symbol => Class::Symbol,
                _ => Class::Other,
            },
            (_, '-') => Class::Hyphen,
            (_, '\'') => Class::Other,
            (_, '!'..='~') => Class::Symbol,
            (Self::Chinese, _) if counts_as_chinese(character) => Class::Symbol,
            _ => Class::Other,
        }
    }
}

fn unescaped(text: &str) -> Cow<'_, str> {
    const MARKUP: [(&str, &str); 6] = [
        ("<skipped>", ""),
        ("-\n", ""),
        ("&quot;", "\""),
        ("&amp;", "&"),
        ("&lt;", "<"),
        ("&gt;", ">"),
    ];
    let mut text = Cow::from(text);
    for (markup, plain) in MARKUP {
        if text.as_bytes().contains(&markup.as_bytes()[0]) {
            text = text.replace(markup, plain).into();
        }
    }
    text
}

/// These are sacreBLEU's ranges. Its first is meant as U+20000 to U+2A6D6, but really matches as here.
fn counts_as_chinese(character: char) -> bool {
    matches!(u32::from(character),
        0x2001..=0x2a6d | 0x2e80..=0x2fdf | 0x2ff0..=0x303f | 0x3100..=0x312f | 0x31a0..=0x31ef
        | 0x3200..=0x4db5 | 0x4e00..=0x9fbb | 0xf900..=0xfa2d | 0xfa30..=0xfa6a | 0xfa70..=0xfad9
        | 0xfe10..=0xfe1f | 0xfe30..=0xfe4f | 0xff00..=0xffef)
}

#[cfg(test)]
mod tests {
    use super::Tokeniser::{self, *};

    fn spaced(tokeniser: Tokeniser, text: &str) -> String {
        let mut tokens = Vec::new();
        tokeniser.split(text, |token| tokens.push(token.to_owned()));
        tokens.join(" ")
    }

    #[test]
    fn tokens_are_those_of_sacrebleu() {
        for (tokeniser, text, tokens) in [
            (
                Mteval,
                "It's 3,850.5 km (1999-2001), e.g. well-known in 1999.",
                "It's 3,850.5 km ( 1999 - 2001 ) , e . g . well-known in 1999 .",
            ),
            (Mteval, "a..5 &amp;lt; <skipped>hy-\nphen km²/h", "a . .5 < hyphen km² / h"),
            (
                International,
                "“It's” €3,850 well-known in 1999.",
                "“ It ' s ” € 3,850 well - known in 1999.",
            ),
            (Chinese, " .5北京—ok。in 1999.", ".5 北 京 — ok 。 in 1999."),
            (Characters, "北京 ok.", "北 京 o k ."),
            (WhiteSpace, "a, b\u{a0}c.", "a, b c."),
        ] {
            assert_eq!(spaced(tokeniser, text), tokens, "{tokeniser:?}");
        }
    }

    /// sacreBLEU's way: substitute, then split.
    #[test]
    fn one_pass_equals_the_series_of_substitutions() {
        let rules = |rules: &[(&str, &'static str)]| -> Vec<_> {
            rules.iter().map(|&(from, to)| (regex::Regex::new(from).unwrap(), to)).collect()
        };
        let mteval = rules(&[
            (r"(?s)^(.*)$", " $1 "),
            (r"([[:punct:]--[.,'\-]])", " $1 "),
            (r"([^0-9])([.,])", "$1 $2 "),
            (r"([.,])([^0-9])", " $1 $2"),
            (r"([0-9])-", "$1 - "),
        ]);
        let international =
            rules(&[(r"(\PN)(\pP)", "$1 $2 "), (r"(\pP)(\PN)", " $1 $2"), (r"(\pS)", " $1 ")]);
        let alphabet: Vec<char> = "ab12..,,-' $(é²—€".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String =
                (0..random.usize(..10)).map(|_| random.choice(&alphabet).unwrap()).collect();
            for (tokeniser, rules) in [(Mteval, &mteval), (International, &international)] {
                let padded = rules.iter().fold(text.trim_end().to_owned(), |text, (from, to)| {
                    from.replace_all(&text, *to).into_owned()
                });
                let tokens: Vec<&str> = padded.split_whitespace().collect();
                assert_eq!(spaced(tokeniser, &text), tokens.join(" "), "{tokeniser:?} {text:?}");
            }
        }
    }
}
