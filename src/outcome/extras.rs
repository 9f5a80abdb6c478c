//! The details that only `explain` and the HTML report show. A large run does not keep them.

use serde::{Deserialize, Serialize};

use super::CaseResult;
use crate::case::{Context, Reply, SharedText};
use crate::text::excerpt;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Extras {
    /// Its number in its conversation, from 1.
    pub turn: Option<usize>,
    /// Each call is written like `cancel_order({"id": 4711})`. Empty if the right reply calls no tool.
    pub expected_calls: Option<Box<[String]>>,
    /// The sources of the reply that is shown.
    pub sources: Sources,
    /// The distinct replies, the commonest first. Empty if the case was asked once.
    pub replies: Box<[DistinctReply]>,
}

impl Extras {
    /// Whether a run with this many cases keeps extras. It keeps more if it writes the HTML report.
    pub fn are_kept(cases: usize, is_page_wanted: bool) -> bool {
        cases <= if is_page_wanted { 20_000 } else { 2_000 }
    }
}

/// The replies to a case that are alike in their text and their scores.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct DistinctReply {
    pub count: usize,
    pub result: CaseResult,
}

/// The contexts and the earlier turns that a reply was based on.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sources {
    /// The first few contexts.
    pub contexts: Box<[KeptContext]>,
    pub context_count: usize,
    /// The earlier turns of its conversation, each message like `user: Hello`.
    pub history: Option<SharedText>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct KeptContext {
    pub id: Option<String>,
    /// The text ends in `…` if it was cut.
    pub text: Option<String>,
    /// How many characters were cut.
    pub left_out: usize,
}

impl Sources {
    pub fn of(reply: &Reply) -> Self {
        const MOST_CONTEXTS: usize = 20;
        const LONGEST_PASSAGE: usize = 2_000;
        let kept = |context: &Context| KeptContext {
            id: context.id.clone(),
            text: context.text().map(|text| excerpt(text, LONGEST_PASSAGE)),
            left_out: context.text().unwrap_or("").chars().skip(LONGEST_PASSAGE).count(),
        };
        Self {
            contexts: reply.contexts.iter().take(MOST_CONTEXTS).map(kept).collect(),
            context_count: reply.contexts.len(),
            history: reply.history.clone(),
        }
    }
}
