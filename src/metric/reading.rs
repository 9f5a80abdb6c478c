//! How a metric reads text before it compares it.

use crate::setting::section;

section! {
    /// Options of a suite, and of each metric that compares text.
    #[derive(Debug, Clone, Default)]
    pub(crate) struct ReadingOptions {
        /// Read English number words as digits.
        numbers: Option<bool>,
    }
}
