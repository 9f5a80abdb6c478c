//! A case's expected tool calls beside those that its reply made.

use serde_json::{Value, json};

use crate::case::ToolCall;
use crate::metric::{DiffLine, Sign};
use crate::outcome::CaseOutcome;
use crate::report::calls::{Marks, pieces, result};
use crate::text::excerpt;

const LONGEST_TEXT: usize = 2_000;

pub(super) fn side_by_side(case: &CaseOutcome) -> Option<Value> {
    let marks = Marks::of(&case.now);
    let shown = |text: &str, is_at_fault: bool| json!({"text": excerpt(text, LONGEST_TEXT), "isAtFault": is_at_fault});
    let made = |(position, call): (usize, &ToolCall)| {
        let wrong = marks.made.get(&position);
        let mut made = shown(&call.to_string(), wrong.is_some());
        if let Some(arguments) = wrong.filter(|it| !it.is_empty()) {
            let run = |(text, is_wrong): (String, bool)| {
                let kind = if is_wrong { "changed" } else { "same" };
                json!({"kind": kind, "text": excerpt(&text, LONGEST_TEXT)})
            };
            made["runs"] = pieces(call, arguments).into_iter().map(run).collect();
        }
        if let Some(result) = result(call, LONGEST_TEXT) {
            made["result"] = result.into();
        }
        made
    };
    let made: Vec<Value> = case.now.reply.tool_calls().iter().enumerate().map(made).collect();
    let Some(expected) = case.extras().and_then(|extras| extras.expected_calls.as_deref()) else {
        return (!made.is_empty()).then(|| json!({"made": made}));
    };
    let expected =
        expected.iter().zip(0..).map(|(text, at)| shown(text, marks.expected.contains(&at)));
    Some(json!({"expected": expected.collect::<Value>(), "made": made}))
}

/// The reasons of a diff without its calls, which the page marks where they stand.
pub(super) fn reasons(diff: &[DiffLine]) -> String {
    let reasons = diff.iter().filter(|line| line.sign == Sign::Reason);
    reasons.map(|line| line.text.as_str()).collect::<Vec<_>>().join("; ")
}
