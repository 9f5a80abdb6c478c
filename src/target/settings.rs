//! How a suite's calls are run.

use crate::setting::{Count, section};

section! {
    /// The suite's `run` key.
    #[derive(Debug, Clone)]
    pub(crate) struct RunSettings {
        /// How many cases may error before the `run` test fails.
        max_errors: usize = 0,
        /// How often each case is asked, for a system that samples.
        repeats: Count<10_000> = Count(1),
    }
}
