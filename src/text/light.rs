//! `normalise: light`, for the text of a product: what a reader would call the same.

use unicode_properties::{GeneralCategoryGroup as Group, UnicodeGeneralCategory};

use super::chars::{self, is_han_or_kana, is_in_word, is_space};
use super::numeral::{self, Mark};

/// Spells the article `a` as `an`, so that it cannot pass for the letter `A` once the case is folded.
pub(super) fn without_article(text: &str) -> String {
    let mut words = text.split(is_space).filter(|word| !word.is_empty()).peekable();
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let is_article = word == "a" && words.peek().is_some();
        kept.push(if is_article { "an" } else { word });
    }
    kept.join(" ")
}

/// The words of folded text, with one space between them.
pub(super) fn words(text: &str) -> String {
    let spaced = without_emphasis(text);
    let mut words = String::with_capacity(text.len());
    for word in spaced.split(is_space).map(trimmed).filter(|word| !word.is_empty()) {
        if !words.is_empty() {
            words.push(' ');
        }
        numeral::push_by_value(word, &mut words);
    }
    words
}

/// Removes Markdown's emphasis, and puts spaces around each Han or kana character, which is a word.
fn without_emphasis(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_product = || {
            chars::last(&text[..at]).is_some_and(char::is_numeric)
                && chars::first(&text[at + 1..]).is_some_and(char::is_numeric)
        };
        match character {
            '*' if is_product() => kept.push('*'),
            '*' | '`' => {}
            '~' if text[at + 1..].starts_with('~') || text[..at].ends_with('~') => {}
            _ if is_han_or_kana(character) => kept.extend([' ', character, ' ']),
            _ => kept.push(character),
        }
    }
    kept
}

/// Trims the punctuation around a word. What belongs to `-4`, `.5`, `@ann`, `C#`, `O-` or `5%` stays.
fn trimmed(word: &str) -> &str {
    let starts_it = |&(at, character): &(usize, char)| {
        !is_punctuation(character)
            || matches!(character, '@' | '%' | '&')
            || matches!(numeral::mark_at(word, at), Some(Mark::Sign | Mark::Point))
    };
    let word = &word[word.char_indices().find(starts_it).map_or(word.len(), |(at, _)| at)..];
    let stem = word.trim_end_matches(is_punctuation);
    let rest = &word[stem.len()..];
    let is_lone_dash = rest.starts_with('-') && !rest.starts_with("--");
    let keeps_one = is_lone_dash || rest.starts_with(['#', '%', '&']);
    &word[..stem.len() + usize::from(keeps_one)]
}

/// Symbols, such as `+`, `$` and `<`, are not punctuation.
fn is_punctuation(character: char) -> bool {
    !character.is_ascii_alphanumeric()
        && !is_han_or_kana(character)
        && character.general_category_group() == Group::Punctuation
}

/// Whether the offset `at` cuts the symbols off a name like `C++`, `C#` or `O-`.
pub(super) fn splits_a_name(text: &str, at: usize) -> bool {
    let has_suffix = match text[at..].strip_prefix('-') {
        Some(rest) => !chars::first(rest).is_some_and(is_in_word),
        None => text[at..].starts_with(['+', '#']),
    };
    has_suffix && !text[..at].ends_with(' ')
}
