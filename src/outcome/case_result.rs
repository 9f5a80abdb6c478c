//! How one system did on one case.

use serde::{Deserialize, Serialize};

use crate::case::CompactReply;
use crate::metric::Note;
use crate::stats::Fixed;

/// A run holds several of these for each case, so the slices are boxed to save memory.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CaseResult {
    /// The worst of the replies, abridged. It counts as cut short if any reply was.
    pub reply: CompactReply,
    pub error: Option<String>,
    /// One for each metric; `None` where it does not score the case.
    pub scores: Box<[Option<Fixed>]>,
    /// Each note comes with the index of the metric that wrote it.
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
    /// For each metric that scores every reply 0 or 1, how many score 1.
    pub right: Box<[Option<usize>]>,
    /// For each metric, how many replies score under 1.
    #[serde(default)]
    pub misses: Box<[usize]>,
}
