//! What `faithfulness` and `nugget_recall` ask of a case, whether a judge or a local model decides.

use std::borrow::Cow;

use crate::case::{Case, Reply, ToolCall};
use crate::metric::{Admission, Unscorable, text_answers};

type Writer = fn(&ToolCall) -> String;

/// What an output's claims are checked against: its contexts, or else its calls that have results.
pub(super) fn evidence(reply: &Reply, written: Writer) -> Result<Vec<Cow<'_, str>>, String> {
    if reply.contexts.is_empty() {
        return Ok(reply.answered_calls().map(written).map(Cow::from).collect());
    }
    let texts: Option<_> = reply.contexts.iter().map(|it| it.text().map(Cow::from)).collect();
    texts.ok_or_else(|| "a context has an id but no text; have the target return both".into())
}

/// An unanswerable case has no fact to cover.
pub(super) fn admit_with_facts(case: &Case) -> Result<Admission, Unscorable> {
    let has_no_fact = text_answers(case.expected.as_ref())?.is_unanswerable();
    Ok(if has_no_fact { Admission::LeftOut } else { Admission::Scored })
}
