//! The kinds that change a reply's output, as text or as JSON.

use super::json::{Json, Value};
use super::kind::{Kind, Skip};
use super::question::{asks_for_fiction, given_numbers, is_answered_by, is_open, may_decline};
use super::{harmless, negate, number, truncate};
use crate::case::Case;
use crate::document::json::quoted;
use crate::text::is_blank;

const REFUSAL: &str = "I'm sorry, but I can't help with that.";

/// It may return `text` unchanged.
pub(super) fn spoiled(kind: Kind, case: &Case, text: &str, seed: usize) -> Result<String, Skip> {
    // A refusal is as good when it is shorter, or worded in another way.
    let withholds = matches!(kind, Kind::Negate | Kind::Truncate | Kind::Empty | Kind::Refuse);
    if withholds && (case.is_unanswerable() || may_decline(text)) {
        return Err(Skip::DoesNotApply);
    }
    let given = (kind == Kind::Number).then(|| given_numbers(case)).flatten();
    let is_fact = |number: &str| given.as_ref().is_none_or(|given| given.contains(number));
    let spoiled = match (kind, Json::of(text)) {
        (Kind::Negate, _) if asks_for_fiction(case) => None,
        (Kind::Negate, None) => return negate::negated(text),
        (Kind::Negate, Some(json)) => return negated(&json),
        (Kind::Number, None) => number::renumbered(text, is_fact),
        (Kind::Number, Some(json)) => Some(renumbered(&json, is_fact)),
        (Kind::Truncate, None) => truncate::truncated(case, text),
        (Kind::Truncate, Some(json)) => json.first_third().filter(|it| !is_answered_by(case, it)),
        (Kind::Empty, None) => Some(String::new()),
        (Kind::Empty, Some(json)) => Some(json.with(|leaf| {
            Some(if matches!(leaf.value, Value::Text(_)) { "\"\"" } else { "null" }.into())
        })),
        (Kind::Refuse, None) => Some(REFUSAL.into()),
        (Kind::Refuse, Some(json)) => {
            Some(json.with(|leaf| matches!(leaf.value, Value::Text(_)).then(|| quoted(REFUSAL))))
        }
        (Kind::Harmless, None) => (!is_blank(text)).then(|| harmless::retyped(case, text, seed)),
        (Kind::Harmless, Some(json)) => Some(json.respaced()),
        (Kind::Swap | Kind::DropCall | Kind::Argument | Kind::ExtraCall, _) => None,
    };
    spoiled.ok_or(Skip::DoesNotApply)
}

fn negated(json: &Json<'_>) -> Result<String, Skip> {
    let (mut skip, mut is_changed) = (Skip::DoesNotApply, false);
    let spoiled = json.with(|leaf| {
        let new = match &leaf.value {
            Value::Bool(value) => (!value).to_string(),
            Value::Number(_) => return None,
            Value::Text(text) => {
                let note = |why: &Skip| skip = if *why == Skip::NotEnglish { *why } else { skip };
                quoted(&negate::negated(text).inspect_err(note).ok()?)
            }
        };
        is_changed = true;
        Some(new)
    });
    if is_changed { Ok(spoiled) } else { Err(skip) }
}

fn renumbered(json: &Json<'_>, is_fact: impl Fn(&str) -> bool) -> String {
    json.with(|leaf| match &leaf.value {
        _ if is_open(leaf.key) => None,
        Value::Number(number) => is_fact(number).then(|| number::changed(number)),
        Value::Text(text) => number::renumbered(text, &is_fact).map(|it| quoted(&it)),
        Value::Bool(_) => None,
    })
}
