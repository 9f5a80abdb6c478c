//! The tokens of a passage or a query.

use unicode_normalization::char::is_combining_mark;

use crate::text::{is_han_or_kana, is_hangul, is_unspaced_alphabet, lowercase_nfc};

/// In characters. A longer run without spaces counts as several words.
const LONGEST_WORD: usize = 6;

/// Visits each token, and returns the length of `text` in words.
pub(super) fn each_token(text: &str, mut visit: impl FnMut(&str)) -> usize {
    let mut text = lowercase_nfc(text);
    let is_ascii = text.is_ascii();
    if !is_ascii {
        // This is the lower case of the Turkish `İ`.
        text = text.replace("i\u{307}", "i");
    }
    let is_in_word =
        |c: char| c.is_alphanumeric() || c == '_' || (!c.is_ascii() && is_combining_mark(c));
    let mut words = 0;
    for word in text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty()) {
        if is_ascii || !word.contains(is_unsplit) {
            words += 1;
            visit(word);
        } else {
            words += word.chars().count().div_ceil(LONGEST_WORD);
            each_piece(word, &mut visit);
        }
    }
    words
}

/// Whether spaces do not tell where the words of this character's script end.
fn is_unsplit(c: char) -> bool {
    is_han_or_kana(c) || is_hangul(c) || is_unspaced_alphabet(c)
}

/// Each such character and each pair of them, which needs no dictionary, and what stands between.
fn each_piece(word: &str, visit: &mut impl FnMut(&str)) {
    word.split(is_unsplit).filter(|other| !other.is_empty()).for_each(&mut *visit);
    for run in word.split(|c| !is_unsplit(c)) {
        let mut last = None;
        for (at, c) in run.char_indices() {
            let end = at + c.len_utf8();
            last.into_iter().chain([at]).for_each(|start| visit(&run[start..end]));
            last = Some(at);
        }
    }
}
