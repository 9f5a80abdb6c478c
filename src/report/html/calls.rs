//! A case's expected tool calls beside those that its reply made.

use serde::Serialize;

use crate::metric::StoredSignature;
use crate::outcome::{CaseOutcome, Results};
use crate::text::excerpt;

/// What stands before an expected call, and before an actual one, in the note of a tool metric.
const SIGNS: [&str; 2] = ["- ", "+ "];
const LONGEST_CALL: usize = 2_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Calls {
    /// `None` if the case has no `expected_calls`, or the run did not keep them.
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<Vec<Call>>,
    made: Vec<Call>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    text: String,
    is_at_fault: bool,
}

pub(super) fn side_by_side(results: &Results, case: &CaseOutcome) -> Option<Calls> {
    let expected = case.extras().and_then(|extras| extras.expected_calls.as_deref());
    let made: Vec<String> = case.now.reply.tool_calls().iter().map(ToString::to_string).collect();
    if expected.is_none() && made.is_empty() {
        return None;
    }
    let is_diff =
        |metric: usize| StoredSignature::is_of_tool_calls(&results.metrics[metric].signature);
    let diff = case.now.notes.iter().find(|(metric, _)| is_diff(*metric));
    let faults = |sign| {
        diff.iter()
            .flat_map(|(_, note)| note.lines())
            .filter_map(move |line: &str| line.strip_prefix(sign))
    };
    let [missed, unwanted] = SIGNS.map(faults);
    Some(Calls {
        expected: expected.map(|calls| marked(calls, missed)),
        made: marked(&made, unwanted),
    })
}

/// A note may give only the start of a call. Of calls that are alike, the last is the one too many.
fn marked<'a>(calls: &[String], faults: impl Iterator<Item = &'a str>) -> Vec<Call> {
    let call = |call: &String| Call { text: excerpt(call, LONGEST_CALL), is_at_fault: false };
    let mut calls: Vec<Call> = calls.iter().map(call).collect();
    for fault in faults {
        let start = fault.trim_end_matches('…');
        let is_meant = |call: &&mut Call| {
            !call.is_at_fault && call.text.replace(char::is_control, " ").starts_with(start)
        };
        calls.iter_mut().rfind(is_meant).into_iter().for_each(|call| call.is_at_fault = true);
    }
    calls
}

/// The note of a tool metric without its calls, which the page marks where they stand.
pub(super) fn reasons(note: &str) -> String {
    let is_reason = |line: &&str| !SIGNS.iter().any(|sign| line.starts_with(sign));
    note.lines().filter(is_reason).collect::<Vec<_>>().join("; ")
}
