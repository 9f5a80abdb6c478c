//! Which stage of a retrieve-then-answer system to fix.

use crate::setting::choice;
use crate::stats::Fixed;

choice! {
    pub(crate) enum Diagnosis {
        Healthy = "healthy",
        Generator = "generator",
        Retriever = "retriever",
        Leakage = "leakage",
        Unclear = "unclear",
    }
}

impl Diagnosis {
    /// `retrieval` is `answer_in_context` at its largest k, and `answers` is `token_f1`.
    pub fn of(retrieval: Fixed, answers: Fixed, answers_min: Option<Fixed>) -> Self {
        const GOOD_RETRIEVAL: Fixed = Fixed(800_000);
        const POOR_RETRIEVAL: Fixed = Fixed(600_000);
        const FINE_ANSWERS: Fixed = Fixed(600_000);
        match answers >= answers_min.unwrap_or(FINE_ANSWERS) {
            true if retrieval >= GOOD_RETRIEVAL => Self::Healthy,
            false if retrieval >= GOOD_RETRIEVAL => Self::Generator,
            true if retrieval <= POOR_RETRIEVAL => Self::Leakage,
            false if retrieval <= POOR_RETRIEVAL => Self::Retriever,
            _ => Self::Unclear,
        }
    }
}
