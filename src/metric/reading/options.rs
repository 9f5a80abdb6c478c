//! The keys `normalise`, `numbers` and `extract`.

use super::extract::Extract;
use crate::setting::{Key, Section, section};
use crate::text::Normaliser;

section! {
    /// Options of a suite, and of each metric that compares text.
    #[derive(Debug, Clone, Default)]
    pub(crate) struct ReadingOptions {
        /// Which differences do not count. `standard` (the default): case, typography, English
        /// articles, and punctuation that is no part of a number or a symbol. `squad`: case, articles
        /// and all ASCII punctuation, as in published figures. `unicode`: as `standard`. `light`:
        /// case, typography and the punctuation around words, with numbers by value. `none`.
        normalise as "normalise" | "normalize": Option<Normaliser>,
        /// Read English number words as digits.
        numbers: Option<bool>,
        /// Takes the answer out of a longer output: `last_number`, `{regex: …}`, `{pointer: …}`,
        /// or `none`.
        extract: Option<Extract>,
    }
}

impl ReadingOptions {
    /// `normalise` and `numbers`, for a metric that does not read the output.
    pub const STYLE_KEYS: &[Key] = Self::KEYS.split_at(2).0;
    /// `extract`, for a metric that has a tokeniser of its own or none.
    pub const EXTRACT_KEYS: &[Key] = Self::KEYS.split_at(2).1;
}
