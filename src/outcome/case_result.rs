//! How one system did on one case.

use serde::{Deserialize, Serialize};

use crate::case::CompactReply;
use crate::metric::Note;
use crate::stats::Fixed;

/// How one system did on one case. A run holds several for each case, hence the boxed slices.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CaseResult {
    /// That of the worst repeat, abridged. It counts as cut short if any repeat was.
    pub reply: CompactReply,
    pub error: Option<String>,
    /// One for each metric; `None` where it does not score the case.
    pub scores: Box<[Option<Fixed>]>,
    /// What a metric, by its index, said about its score.
    pub notes: Box<[(usize, Note)]>,
    /// Its repeats did not all score the same.
    pub is_unstable: bool,
    /// `None` for a single reply.
    pub replies: Option<Box<ReplyCounts>>,
}

impl CaseResult {
    pub fn output(&self) -> Option<&str> {
        self.reply.output()
    }

    pub fn note_of(&self, metric: usize) -> Option<&Note> {
        self.notes.iter().find(|(of, _)| *of == metric).map(|(_, note)| note)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ReplyCounts {
    pub count: usize,
    /// For each metric that scores every one of them 0 or 1, how many score 1.
    pub right: Box<[Option<usize>]>,
    /// For each metric, how many score under 1.
    #[serde(default)]
    pub misses: Box<[usize]>,
}
