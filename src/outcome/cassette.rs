//! What a run did with its suite's cassette.

use serde::{Deserialize, Serialize};

use crate::cassette::{Counts, Misses, Mode, Served};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CassetteOutcome {
    pub mode: Mode,
    pub counts: Counts,
    pub served: Vec<Served>,
    /// What it recorded is in the report folder, and not in the checkout.
    pub is_exported: bool,
    /// The cassette is why nothing was measured.
    pub has_failed: bool,
    /// If it failed for lack of a response.
    pub misses: Option<Misses>,
    /// If a run under `off` has failed.
    pub drift: Option<Drift>,
}

/// How the same code does on the cassette.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Drift {
    pub passes_on_cassette: bool,
    pub recorded: Vec<Served>,
}
