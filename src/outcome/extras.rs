//! The details that only `explain` and the HTML report show. A large run does not keep them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::CaseResult;
use crate::case::{Context, Reply, SharedText};
use crate::text::{Match, Normalisation, Normaliser, Passage, excerpt, is_yes_or_no};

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
    /// The rank of the first context that was cut or left out, and holds an expected answer.
    #[serde(default)]
    pub cut_with_answer: Option<usize>,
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
    pub fn of(reply: &Reply, expected: &[String]) -> Self {
        const MOST_CONTEXTS: usize = 20;
        const LONGEST_PASSAGE: usize = 2_000;
        let kept = |context: &Context| KeptContext {
            id: context.id.clone(),
            text: context.text().map(|text| excerpt(text, LONGEST_PASSAGE)),
            left_out: context.text().unwrap_or("").chars().skip(LONGEST_PASSAGE).count(),
        };
        let cut_with_answer = reply.contexts.iter().zip(1..).find_map(|(context, rank)| {
            let is_cut = |text: &&str| rank > MOST_CONTEXTS || text.len() > LONGEST_PASSAGE;
            holds(context.text().filter(is_cut)?, expected).then_some(rank)
        });
        Self {
            cut_with_answer,
            contexts: reply.contexts.iter().take(MOST_CONTEXTS).map(kept).collect(),
            context_count: reply.contexts.len(),
            history: reply.history.clone(),
        }
    }

    /// `None` if there is no answer to look for, or no text to look in.
    pub fn whereabouts(&self, expected: &[String]) -> Option<Whereabouts> {
        // A passage that has the word `no` does not thereby answer no.
        let is_findable = |answer: &String| !answer.is_empty() && !is_yes_or_no(answer);
        let texts = self.contexts.iter().zip(1..);
        let mut texts = texts.filter_map(|(it, rank)| Some((it.text.as_ref()?, rank))).peekable();
        if expected.is_empty() || !expected.iter().all(is_findable) || texts.peek().is_none() {
            return None;
        }
        let ranks: Vec<usize> = texts.filter(|it| holds(it.0, expected)).map(|it| it.1).collect();
        Some(match self.cut_with_answer {
            _ if !ranks.is_empty() => Whereabouts::In(ranks),
            Some(rank) => Whereabouts::PastTheCut(rank),
            None => Whereabouts::Nowhere,
        })
    }
}

/// Which passages hold an expected answer, by their ranks. This guides a reader, and the metrics have
/// their own rules.
pub(crate) enum Whereabouts {
    In(Vec<usize>),
    PastTheCut(usize),
    Nowhere,
}

impl fmt::Display for Whereabouts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::In(ranks) => {
                let ranks: Vec<String> = ranks.iter().map(usize::to_string).collect();
                write!(f, "the answer is in no. {}", ranks.join(", "))
            }
            Self::PastTheCut(rank) => {
                write!(f, "the answer is in no. {rank}, past what the report keeps")
            }
            Self::Nowhere => f.write_str("no passage holds the answer word for word"),
        }
    }
}

fn holds(passage: &str, expected: &[String]) -> bool {
    let (style, passage) = (Normalisation::new(Normaliser::Standard, false), Passage::new(passage));
    expected.iter().any(|answer| passage.holds(&style.wanted(answer), Match::Word))
}
