//! One form for the characters that a reader takes for the same.

use std::borrow::Cow;

use caseless::Caseless;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick, is_nfkc_quick};

use super::{chars, numeral};

pub(super) fn nfc(text: &str) -> Cow<'_, str> {
    let is_done = text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes;
    if is_done { text.into() } else { text.nfc().collect() }
}

pub(super) fn nfkc(text: &str) -> Cow<'_, str> {
    let is_done = text.is_ascii() || is_nfkc_quick(text.chars()) == IsNormalized::Yes;
    if is_done { text.into() } else { text.nfkc().collect() }
}

/// NFKC alone would turn `10²` into `102`, and `1½` into `11⁄2`.
pub(super) fn nfkc_with_numbers_apart(text: &str) -> Cow<'_, str> {
    let mark_before = |c| match c {
        '⁰' | '¹' | '²' | '³' | '⁴'..='⁹' | '⁺' | '⁻' => Some('^'),
        '₀'..='₉' => Some('_'),
        '¼'..='¾' | '⅐'..='⅟' | '①'..='⒛' => Some(' '),
        _ => None,
    };
    if text.is_ascii() || !text.contains(|c| mark_before(c).is_some()) {
        return nfkc(text);
    }
    let (mut apart, mut last) = (String::with_capacity(text.len()), ' ');
    for c in text.chars() {
        apart.extend(mark_before(c).filter(|_| last.is_numeric() && mark_before(last).is_none()));
        apart.push(c);
        last = c;
    }
    apart.nfkc().collect()
}

/// Puts `text` in NFKC, with plain quotes and dashes, and without the characters that take no room.
pub(super) fn plain_forms(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let (mut visible, mut last) = (String::with_capacity(text.len()), ' ');
    for c in text.chars() {
        match c {
            _ if chars::is_invisible(c) => continue,
            // NFKC would turn it into two primes.
            '″' => visible.push('"'),
            // People type it for an apostrophe, and NFKC would turn it into a space and an accent.
            '´' => visible.push('\''),
            // Chinese puts no space after a comma, which must not then join two numbers.
            '，' if last.is_ascii_digit() => visible.push_str(", "),
            _ => visible.push(c),
        }
        last = c;
    }
    with_plain_marks(nfkc_with_numbers_apart(&visible).replace('⁄', "/")).into()
}

/// Replaces typographic quotes and dashes with plain ones.
pub(super) fn with_plain_marks(text: String) -> String {
    let plain = |character| match character {
        '‘' | '’' | '‚' | '‛' | '‹' | '›' | 'ʼ' | '′' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' => '"',
        '‐'..='―' | numeral::MINUS => '-',
        other => other,
    };
    if text.is_ascii() { text } else { text.chars().map(plain).collect() }
}

/// Full case folding, after which the text may need to be composed again.
pub(super) fn case(text: &str, compose: fn(&str) -> Cow<'_, str>) -> String {
    let lower = text.to_lowercase();
    if lower.is_ascii() {
        return lower;
    }
    // Folding differs from lower case only in a few letters, like `ß` and `ς`, and is far slower.
    let mut folded = String::with_capacity(lower.len());
    for c in lower.chars() {
        if chars::may_fold_further(c) {
            folded.extend([c].into_iter().default_case_fold());
        } else {
            folded.push(c);
        }
    }
    if folded == text { folded } else { compose(&folded).into_owned() }
}

/// Folds the case, with `i` for the Turkish `İ`, which Unicode folds to `i` and a second dot.
pub(super) fn case_as_read(text: &str) -> String {
    const DOTTED: &str = "i\u{307}";
    let folded = case(text, nfc);
    if folded.contains(DOTTED) { folded.replace(DOTTED, "i") } else { folded }
}

/// Puts `text` in lower case and NFC, so that an accent typed apart does not split its word.
pub(crate) fn lowercase_nfc(text: &str) -> String {
    nfc(&text.to_lowercase()).into_owned()
}
