//! `drop_call` and `argument`: a tool call is lost, or has other values.

use super::json::{Json, Value};
use super::number::{changed, renumbered};
use super::question::is_open;
use crate::case::{Case, ToolCall};
use crate::document::json::quoted;
use crate::text::is_blank;

pub(super) fn with_one_dropped(
    case: &Case,
    calls: &[ToolCall],
    seed: usize,
) -> Option<Vec<ToolCall>> {
    let at = needed(case, calls, seed).next()?;
    Some([&calls[..at], &calls[at + 1..]].concat())
}

pub(super) fn with_other_arguments(
    case: &Case,
    calls: &[ToolCall],
    seed: usize,
) -> Option<Vec<ToolCall>> {
    let spoil = |at: usize| Some((at, other_values(&calls[at].arguments)?));
    let (at, arguments) = needed(case, calls, seed).find_map(spoil)?;
    let mut calls = calls.to_vec();
    calls[at].arguments = arguments;
    Some(calls)
}

/// The positions of the calls that a right reply needs, from a seeded one on. It can do without a call
/// that it makes twice, or that the case does not expect.
fn needed(case: &Case, calls: &[ToolCall], seed: usize) -> impl Iterator<Item = usize> {
    (0..calls.len()).map(move |step| (seed % calls.len() + step) % calls.len()).filter(move |&at| {
        let ToolCall { name, arguments, .. } = &calls[at];
        let times =
            calls.iter().filter(|it| it.name == *name && it.arguments == *arguments).count();
        times == 1 && case.expected_calls().is_none_or(|it| it.0.iter().any(|it| *it.name == *name))
    })
}

/// Each value keeps its type, so that no schema alone refuses it.
fn other_values(arguments: &str) -> Option<String> {
    let spoiled = Json::of(arguments)?.with(|leaf| match &leaf.value {
        _ if is_open(leaf.key) => None,
        Value::Bool(value) => Some((!value).to_string()),
        Value::Number(number) => Some(changed(number)),
        Value::Text(text) if is_blank(text) => None,
        Value::Text(text) => {
            // An id or a date keeps its form. A query would find much the same with another number in it.
            let renumbered = renumbered(text, |_| !text.contains(' '));
            Some(quoted(renumbered.as_deref().unwrap_or("something else")))
        }
    });
    (spoiled != arguments).then_some(spoiled)
}
