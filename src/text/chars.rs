//! Classes of characters.

use unicode_properties::{GeneralCategoryGroup as Group, UnicodeGeneralCategory};

/// White space to Python's `str.split`, which adds four control characters to Unicode's.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

/// A character that takes no room, like a soft hyphen or a mark of direction.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{fe0f}'
        | '\u{feff}')
}

/// Python's `\w` without `_`. Unlike `char::is_alphanumeric`, it excludes marks and symbols.
pub(super) fn is_letter_or_number(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    matches!(c.general_category_group(), Group::Letter | Group::Number)
}

/// Whether `c` is part of a longer word. Han and kana are not, since each is a word by itself.
pub(super) fn is_in_word(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    !is_han_or_kana(c)
        && matches!(c.general_category_group(), Group::Letter | Group::Number | Group::Mark)
}

/// Unicode's punctuation, and the ASCII symbols that the SQuAD script counts as such.
pub(super) fn is_punctuation(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_punctuation();
    }
    !is_han_or_kana(c) && c.general_category_group() == Group::Punctuation
}

/// Whether case folding may change a character of lower-cased text. Most scripts are ruled out.
pub(super) fn may_fold_further(lower: char) -> bool {
    !matches!(lower,
        '\0'..='\x7f'
        | 'à'..='ň'
        | 'а'..='џ'
        | '\u{590}'..='\u{109f}'
        | '\u{3000}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7ff}')
}

/// A character of Chinese or Japanese, which put no spaces between words.
pub(crate) fn is_han_or_kana(c: char) -> bool {
    matches!(c,
        '\u{3005}'..='\u{3007}'
        | '\u{3041}'..='\u{3096}'
        | '\u{309d}'..='\u{309f}'
        | '\u{30a1}'..='\u{30fa}'
        | '\u{30fc}'..='\u{30ff}'
        | '\u{31f0}'..='\u{31ff}'
        | '\u{3400}'..='\u{4dbf}'
        | '\u{4e00}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{1b000}'..='\u{1b16f}'
        | '\u{20000}'..='\u{3ffff}')
}

/// Thai, Lao, Burmese or Khmer, whose words only a dictionary can tell apart.
pub(crate) fn is_unspaced_alphabet(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// A letter of those scripts. Like a Han character, it is a token by itself.
pub(super) fn is_unspaced_letter(c: char) -> bool {
    is_unspaced_alphabet(c) && c.general_category_group() == Group::Letter
}

/// As [`is_in_word`], but only in the scripts that put spaces between words.
pub(super) fn is_in_spaced_word(c: char) -> bool {
    is_in_word(c) && !is_unspaced_letter(c)
}

/// An accent or a vowel sign, which belongs to the letter before it.
pub(super) fn is_mark(c: char) -> bool {
    !c.is_ascii() && c.general_category_group() == Group::Mark
}

/// A syllable of Korean, which joins its particles to the word before them.
pub(crate) fn is_hangul(c: char) -> bool {
    matches!(c, '\u{ac00}'..='\u{d7a3}')
}

pub(super) fn has_case(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

/// Whether `text` ends with a word of only one or two letters, like `C` or `no`.
pub(super) fn ends_in_short_word(text: &str) -> bool {
    matches!(text.chars().rev().take(3).take_while(|&c| has_case(c)).count(), 1 | 2)
}

pub(super) fn first(text: &str) -> Option<char> {
    text.chars().next()
}

pub(super) fn last(text: &str) -> Option<char> {
    text.chars().next_back()
}
