//! Words as ROUGE counts them.

use unicode_normalization::char::is_combining_mark;

use super::{is_han_or_kana, is_unspaced_alphabet};

/// Visits each run of letters and digits, in lower case. On ASCII these are rouge-score's tokens;
/// it drops every other letter, and this does not.
pub(crate) fn each_word(text: &str, mut word: impl FnMut(&str)) {
    let text = super::lowercase_nfc(text);
    let (mut start, mut end) = (0, 0);
    let mut is_closed = false;
    for character in text.chars() {
        let at = end;
        end += character.len_utf8();
        let (is_letter, stands_alone) = match character {
            'a'..='z' | '0'..='9' => (true, false),
            '\0'..='\x7f' => (false, false),
            // Vowel signs and accents belong to the letter before them.
            _ if start < at && is_combining_mark(character) => continue,
            _ => (character.is_alphanumeric(), is_unspaced(character)),
        };
        if !is_letter || stands_alone || is_closed {
            if start < at {
                word(&text[start..at]);
            }
            start = if is_letter { at } else { end };
        }
        is_closed = stands_alone;
    }
    if start < end {
        word(&text[start..]);
    }
}

/// Whether the character's script has no spaces between words.
pub(crate) fn is_unspaced(character: char) -> bool {
    is_unspaced_alphabet(character) || is_han_or_kana(character)
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_are_whole_in_every_script() {
        for (text, expected) in [
            ("It's well_known: 3,850.5!", "it s well known 3 850 5"),
            ("Zu\u{308}rich, МОСКВА — “ok” ❤\u{fe0f}", "zürich москва ok"),
            ("हिन्दी भाषा।", "हिन्दी भाषा"),
            ("北京2008年。すし", "北 京 2008 年 す し"),
            ("ที่ไทย", "ที่ ไ ท ย"),
        ] {
            let mut words = Vec::new();
            super::each_word(text, |word| words.push(word.to_owned()));
            assert_eq!(words.join(" "), expected);
        }
    }
}
