//! What `faithfulness` and `nugget_recall` ask of a case, whether a judge or a local model decides.

use crate::case::{Case, Context, Reply};
use crate::metric::{Admission, Unscorable, text_answers};

/// The texts that an output's claims are checked against.
pub(super) fn evidence(reply: &Reply) -> Result<Vec<&str>, String> {
    let texts: Option<_> = reply.contexts.iter().map(Context::text).collect();
    texts.ok_or_else(|| "a context has an id but no text; have the target return both".into())
}

/// An unanswerable case has no fact to cover.
pub(super) fn admit_with_facts(case: &Case) -> Result<Admission, Unscorable> {
    let has_no_fact = text_answers(case.expected.as_ref())?.is_unanswerable();
    Ok(if has_no_fact { Admission::LeftOut } else { Admission::Scored })
}
