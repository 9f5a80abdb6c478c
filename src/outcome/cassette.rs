//! What a run did with its suite's cassette.

use serde::{Deserialize, Serialize};

use crate::cassette::{Counts, Misses, Mode};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CassetteOutcome {
    pub mode: Mode,
    pub counts: Counts,
    /// The cassette is why nothing was measured.
    pub has_failed: bool,
    /// If it failed for lack of a response.
    pub misses: Option<Misses>,
}
