//! The calls that a negated check lists. Each is forbidden by itself, whatever else is called.

use super::options::{Arguments, Rules};
use crate::case::{ExpectedCall, ToolCall};
use crate::document::{Node, Scalar, Value, json};
use crate::pattern::{Leniency, Pattern};

/// The positions of the `calls` that match one of `forbidden`.
pub(super) fn made(rules: &Rules, forbidden: &[ExpectedCall], calls: &[ToolCall]) -> Vec<usize> {
    let is_forbidden = |call: &ToolCall| {
        let mut of_tool = forbidden.iter().filter(|item| *item.name == call.name);
        of_tool.any(|item| match &item.arguments {
            Some(pattern) if rules.arguments != Arguments::Ignore => {
                may_match(pattern, call, rules)
            }
            _ => true,
        })
    };
    (0..calls.len()).filter(|&position| is_forbidden(&calls[position])).collect()
}

/// Whether the call matches under any reading that a tool may give its arguments. The strict reading is
/// tried too, since leniency makes `$not` match less.
fn may_match(pattern: &Pattern, call: &ToolCall, rules: &Rules) -> bool {
    // Arguments that cannot be read are not known to be harmless.
    let Ok(written) = call.parsed() else { return true };
    if matches!(pattern, Pattern::Map(_)) && !matches!(written.value, Value::Map(_)) {
        return true;
    }
    let mut coerced = written.clone();
    coerce(&mut coerced);
    let leniencies =
        [false, true].map(|allows_extra_keys| Leniency { allows_extra_keys, ..rules.leniency() });
    leniencies.iter().any(|&it| pattern.matches(&written, it) || pattern.matches(&coerced, it))
}

/// Reads `"500"` as 500 and `"true"` as true, as most tools do.
fn coerce(node: &mut Node) {
    match &mut node.value {
        Value::Scalar(text, Scalar::Text) => {
            let parsed = json::parse(text, &node.place).map(|parsed| parsed.value);
            if let Ok(scalar @ Value::Scalar(_, Scalar::Number | Scalar::Bool)) = parsed {
                node.value = scalar;
            }
        }
        Value::List(items) => items.iter_mut().for_each(coerce),
        Value::Map(entries) => entries.iter_mut().for_each(|entry| coerce(&mut entry.node)),
        Value::Null | Value::Scalar(..) => {}
    }
}
