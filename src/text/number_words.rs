//! English cardinal numbers, from words to digits.

use std::borrow::Cow;

use super::chars::{self, is_in_word};
use super::numeral::{mark_at, plain_length, scaled};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Word {
    /// Zero to nineteen.
    Small(u64),
    Tens(u64),
    Hundred,
    /// Thousand and above, as a power of ten.
    Scale(u32),
    A,
    And,
    Point,
    Minus,
    /// `no` and `half`: in `no one` and `half a million`, the rest is not the number meant.
    Qualifier,
    Other,
}

impl Word {
    fn of(word: &str) -> Self {
        const SMALL: [&str; 20] = [
            "zero",
            "one",
            "two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
            "nine",
            "ten",
            "eleven",
            "twelve",
            "thirteen",
            "fourteen",
            "fifteen",
            "sixteen",
            "seventeen",
            "eighteen",
            "nineteen",
        ];
        const TENS: [&str; 8] =
            ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
        let word = word.to_ascii_lowercase();
        let among =
            |names: &[&str]| names.iter().position(|name| *name == word).map(|at| at as u64);
        match word.as_str() {
            "hundred" => Self::Hundred,
            "thousand" => Self::Scale(3),
            "million" => Self::Scale(6),
            "billion" => Self::Scale(9),
            "trillion" => Self::Scale(12),
            "a" => Self::A,
            "and" => Self::And,
            "point" => Self::Point,
            "minus" | "negative" => Self::Minus,
            "no" | "half" => Self::Qualifier,
            _ => among(&SMALL)
                .map(Self::Small)
                .or_else(|| among(&TENS).map(|at| Self::Tens(20 + 10 * at)))
                .unwrap_or(Self::Other),
        }
    }
}

/// `text` with `twenty-one` as `21`, `minus two point five` as `-2.5` and `3 million` as `3000000`.
pub(crate) fn with_digits(text: &str) -> Cow<'_, str> {
    let mut written = String::new();
    let (mut copied, mut rest) = (0, text);
    let mut previous = (Word::Other, false);
    while let Some(skipped) = rest.find(is_in_word) {
        let adjoins = matches!(&rest[..skipped], " " | "-");
        let (after_word, after_number) = if adjoins { previous } else { (Word::Other, false) };
        let at = text.len() - rest.len() + skipped;
        let is_numeral = text.as_bytes()[at].is_ascii_digit();
        let opens_with_point =
            is_numeral && rest[..skipped].ends_with('.') && mark_at(text, at - 1).is_some();
        rest = &text[at - usize::from(opens_with_point)..];
        let (word, after) = word(rest);
        let number = match word {
            Word::Small(1) | Word::A if after_word == Word::Qualifier => None,
            Word::Small(_) | Word::Tens(_) | Word::A => unsigned(rest),
            // In `five minus three` it is not a sign.
            Word::Minus if !after_number => after.strip_prefix(' ').and_then(|after| {
                let (size, after) = unsigned(after).or_else(|| numeral(after))?;
                Some((format!("-{size}"), after))
            }),
            _ if is_numeral => scaled_numeral(rest),
            _ => None,
        };
        previous = (word, is_numeral || number.is_some());
        rest = match number {
            Some((digits, after)) => {
                written.push_str(&text[copied..text.len() - rest.len()]);
                written.push_str(&digits);
                copied = text.len() - after.len();
                after
            }
            None if is_numeral => rest[plain_length(rest)..].trim_start_matches(is_in_word),
            None => after,
        };
    }
    if copied == 0 { text.into() } else { (written + &text[copied..]).into() }
}

/// The word that `text` starts with, and what follows it.
fn word(text: &str) -> (Word, &str) {
    let (word, rest) = text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()));
    (Word::of(word), rest)
}

/// `text` from its next word on, if only spaces or a hyphen come first; otherwise "".
fn joined(text: &str) -> &str {
    match chars::first(text) {
        Some(' ' | '\u{a0}') => text.trim_start_matches([' ', '\u{a0}']),
        Some(hyphen @ ('-' | '\u{2010}' | '\u{2011}')) => &text[hyphen.len_utf8()..],
        _ => "",
    }
}

fn next_word(text: &str) -> (Word, &str) {
    word(joined(text))
}

/// As [`joined`], but also skips an `and`.
fn joined_by_and(text: &str) -> &str {
    match next_word(text) {
        (Word::And, rest) => joined(rest),
        _ => joined(text),
    }
}

fn below_hundred(text: &str) -> Option<(u64, &str)> {
    match word(text) {
        (Word::Small(value), rest) => Some((value, rest)),
        (Word::Tens(tens), rest) => match next_word(rest) {
            (Word::Small(units @ 1..=9), rest) => Some((tens + units, rest)),
            _ => Some((tens, rest)),
        },
        _ => None,
    }
}

/// What may stand before a scale: `seven`, `a hundred and two`, `twelve hundred`.
fn group(text: &str) -> Option<(u64, &str)> {
    let (count, rest) = match word(text) {
        (Word::A, rest) if matches!(next_word(rest).0, Word::Hundred | Word::Scale(_)) => (1, rest),
        _ => below_hundred(text)?,
    };
    let (Word::Hundred, rest) = next_word(rest) else { return Some((count, rest)) };
    // `one hundred and two hundred` is two numbers.
    let (units, rest) = below_hundred(joined_by_and(rest))
        .filter(|&(units, after)| units > 0 && next_word(after).0 != Word::Hundred)
        .unwrap_or((0, rest));
    Some((count * 100 + units, rest))
}

/// A group with its scale, and the power of ten of that scale.
fn term(text: &str) -> Option<(u64, u32, &str)> {
    let (count, rest) = group(text)?;
    Some(match next_word(rest) {
        (Word::Scale(power), rest) => (count * 10_u64.pow(power), power, rest),
        _ => (count, 0, rest),
    })
}

fn unsigned(text: &str) -> Option<(String, &str)> {
    let (mut total, mut power, mut rest) = term(text)?;
    while power > 0 {
        // After a comma, a small number is more likely the start of a new clause.
        let (next, least) = rest.strip_prefix(',').map_or((rest, 1), |next| (next, 100));
        match term(joined_by_and(next)) {
            Some((value, lower, after)) if (least..10_u64.pow(power)).contains(&value) => {
                (total, power, rest) = (total + value, lower, after);
            }
            _ => break,
        }
    }
    let mut digits = total.to_string();
    if let (Word::Point, mut after) = next_word(rest)
        && matches!(next_word(after).0, Word::Small(0..=9))
    {
        digits.push('.');
        while let (Word::Small(digit @ 0..=9), next) = next_word(after) {
            digits.push_str(&digit.to_string());
            after = next;
        }
        return Some(match next_word(after) {
            (Word::Scale(power), rest) => (scaled(&digits, power as isize), rest),
            _ => (digits, after),
        });
    }
    Some((digits, rest))
}

/// Reads digits followed by a scale, like `2.5 million`.
fn scaled_numeral(text: &str) -> Option<(String, &str)> {
    let (plain, rest) = text.split_at(plain_length(text));
    match next_word(rest) {
        (Word::Scale(power), rest) if !plain.is_empty() => {
            Some((scaled(plain, power as isize), rest))
        }
        _ => None,
    }
}

/// Reads digits like `2.5`, with or without a scale.
fn numeral(text: &str) -> Option<(String, &str)> {
    let (plain, rest) = text.split_at(plain_length(text));
    scaled_numeral(text).or_else(|| (!plain.is_empty()).then(|| (plain.into(), rest)))
}
