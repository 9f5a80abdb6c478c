//! A case's expected tool calls beside those that its reply made.

use serde_json::{Value, json};

use crate::metric::{Note, Sign};
use crate::outcome::CaseOutcome;
use crate::text::excerpt;

const LONGEST_CALL: usize = 2_000;

pub(super) fn side_by_side(case: &CaseOutcome) -> Option<Value> {
    let expected = case.extras().and_then(|extras| extras.expected_calls.as_deref());
    let made: Vec<String> = case.now.reply.tool_calls().iter().map(ToString::to_string).collect();
    let diff = case.now.notes.iter().find_map(|(_, note)| match note {
        Note::Calls(lines) => Some(&lines[..]),
        _ => None,
    });
    let marked = |calls, sign| marked(calls, diff.unwrap_or_default(), sign);
    let shown = marked(&made, Sign::Called);
    match expected {
        Some(calls) => Some(json!({"expected": marked(calls, Sign::Expected), "made": shown})),
        None => (!made.is_empty()).then(|| json!({"made": shown})),
    }
}

/// A diff may give only the start of a call. Of calls that are alike, the last is the one too many.
fn marked(calls: &[String], diff: &[(Sign, String)], sign: Sign) -> Value {
    let mut calls: Vec<_> = calls.iter().map(|call| (excerpt(call, LONGEST_CALL), false)).collect();
    for (_, fault) in diff.iter().filter(|line| line.0 == sign) {
        let is_meant = |text: &str| {
            text.replace(char::is_control, " ").starts_with(fault.trim_end_matches('…'))
        };
        if let Some((_, is_at_fault)) = calls.iter_mut().rfind(|it| !it.1 && is_meant(&it.0)) {
            *is_at_fault = true;
        }
    }
    calls
        .iter()
        .map(|(text, is_at_fault)| json!({"text": text, "isAtFault": is_at_fault}))
        .collect()
}

/// The reasons of a diff without its calls, which the page marks where they stand.
pub(super) fn reasons(diff: &[(Sign, String)]) -> String {
    let reasons = diff.iter().filter(|line| line.0 == Sign::Reason);
    reasons.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("; ")
}
