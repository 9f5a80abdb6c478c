//! `swap`: whether another case's reply is surely wrong for this one.

use std::collections::BTreeSet;

use regex::regex;

use super::json::{Json, Value};
use super::question::{is_answered_by, may_decline, verdict, words};
use crate::case::{Case, KeyOrder, Reply, ToolCall};
use crate::text::is_blank;

pub(super) fn differs_in_substance(
    (case, reply): (&Case, &Reply),
    (other, theirs): (&Case, &Reply),
) -> bool {
    let [text, their_text] = [reply, theirs].map(|it| it.output.as_deref().unwrap_or_default());
    let is_related = case.input_digest(KeyOrder::Sorted) == other.input_digest(KeyOrder::Sorted)
        || other.answers().iter().any(|answer| case.answers().contains(answer));
    // Silence and refusal are mutants of other kinds, and small talk suits many inputs.
    let small_talk =
        regex!(r"(?i)^(?:hi|hello|you.re welcome|glad|no problem|(?:good)?bye)[ ,.!][^0-9]{0,50}$");
    let says_nothing = theirs.tool_calls.is_empty()
        && (is_blank(their_text) || may_decline(their_text) || small_talk.is_match(their_text));
    if is_related || says_nothing || is_answered_by(case, their_text) {
        return false;
    }
    let tools =
        |reply: &'_ Reply| BTreeSet::from_iter(reply.tool_calls.iter().map(|it| it.name.clone()));
    if tools(reply) != tools(theirs) || is_answered_by(case, text) {
        return true;
    }
    // The cases of a cluster may ask one thing in several ways.
    let [ours, theirs] = [reply, theirs].map(substance);
    verdict(text).is_none_or(|it| verdict(their_text) != Some(it))
        && (case.cluster.is_none() || case.cluster != other.cluster)
        && ours.intersection(&theirs).count() * 2 < ours.len().min(theirs.len())
}

/// The words of a reply, without the keys of its JSON, which all replies share.
fn substance(reply: &Reply) -> BTreeSet<String> {
    let values = |text: &str| match Json::of(text) {
        None => words(text),
        Some(json) => BTreeSet::from_iter(json.leaves.iter().flat_map(|leaf| match &leaf.value {
            Value::Text(text) => words(text),
            Value::Number(number) => [number.to_string()].into(),
            Value::Bool(value) => [format!("{}{value}", leaf.key)].into(),
        })),
    };
    let arguments = reply.tool_calls.iter().map(ToolCall::arguments);
    arguments.chain(reply.output.as_deref()).flat_map(values).collect()
}
