//! An empty reply holds nothing that a check forbids, yet it must not pass for a good one.

use super::{Declaration, Score};
use crate::case::{Case, Reply};
use crate::text::shows_nothing;

pub(super) const IS_EMPTY: &str = "the output is empty";

/// Whether the reply has neither text nor a tool call, and the case does not call for that.
pub(super) fn is_wrongly_empty(case: &Case, reply: &Reply) -> bool {
    reply.output.as_deref().is_some_and(shows_nothing)
        && reply.tool_calls.is_empty()
        && !case.is_unanswerable()
        && !case.assertions().iter().any(|it| it.condition.asks_for_no_output(case, reply))
}

/// Whether a check passes this empty reply, and no output of one letter or digit. So `equals: ""`,
/// `max_words: 0` and `regex: ^$` ask for it, while `regex: ^[^,]*$` only allows it.
pub(super) fn asks_for(empty: &Reply, passes: impl Fn(&Reply) -> bool) -> bool {
    let saying = |it: char| Reply { output: Some(it.into()), ..empty.clone() };
    passes(empty) && !('a'..='z').chain('A'..='Z').chain('0'..='9').any(|it| passes(&saying(it)))
}

/// Applies the rule to a check under `metrics`. An assertion applies it for its check, since only the
/// assertion knows whether it is negated.
#[derive(Debug, Clone, Copy)]
pub(super) struct NeedsOutput(bool);

impl NeedsOutput {
    pub fn of(declaration: &Declaration<'_>) -> Self {
        Self(!declaration.is_assertion())
    }

    pub fn score(
        self,
        case: &Case,
        reply: &Reply,
        score: impl Fn(&Reply) -> Result<Score, String>,
    ) -> Result<Score, String> {
        let passes = |reply: &Reply| score(reply).is_ok_and(|it| it.tally == Score::new(1).tally);
        if self.0 && is_wrongly_empty(case, reply) && passes(reply) && !asks_for(reply, passes) {
            return Ok(Score::new(0).note(IS_EMPTY));
        }
        score(reply)
    }
}
