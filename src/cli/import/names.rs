//! Names for cases and for the entries of a matrix.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// How often each name was asked for.
#[derive(Default)]
pub(super) struct Names(HashMap<String, usize>);

impl Names {
    /// The first words of `text` in ASCII, or else `fallback`; numbered if it was given out before.
    pub fn unique(&mut self, text: &str, fallback: &str) -> String {
        const LONGEST: usize = 48;
        let text: String = text.nfkd().filter(|&it| !is_combining_mark(it)).collect();
        let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '.');
        let mut name = String::new();
        for word in words.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty()) {
            if name.len() + word.len() > LONGEST {
                break;
            }
            name += &format!("{}-", word.to_ascii_lowercase());
        }
        let stem = Some(name.trim_end_matches('-')).filter(|it| !it.is_empty()).unwrap_or(fallback);
        let mut name = stem.to_owned();
        while self.0.contains_key(&name) {
            let count = self.0.entry(stem.into()).or_insert(1);
            *count += 1;
            name = format!("{stem}-{count}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
