//! The ways in which DeepEval, Google's ADK and Inspect write what an agent says and does.

use super::lookup::column_named;
use crate::document::{Entry, Node, Value};
use crate::error::Problem;

fn filled<'a>(map: &'a Node, key: &str) -> Option<&'a Node> {
    column_named(map.entries(), key).filter(|node| node.value != Value::Null)
}

fn items<'a>(map: &'a Node, key: &str) -> &'a [Node] {
    filled(map, key).map_or(&[], Node::items)
}

/// A list of calls, with our names for their keys and without the keys that only describe them.
pub(super) fn calls(mut list: Node, are_expected: bool) -> Node {
    let Value::List(calls) = &mut list.value else { return list };
    for call in calls {
        let Value::Map(entries) = &mut call.value else { continue };
        entries.retain_mut(|Entry { key, node, .. }| {
            match key.as_str() {
                "tool_name" => *key = "name".into(),
                "tool_input" | "inputParameters" => *key = "arguments".into(),
                "description" | "reasoning" | "turn" => return false,
                "output" | "mock_tool_output" => return !are_expected,
                _ => {}
            }
            node.value != Value::Null
        });
    }
    list
}

/// The calls in ADK's `intermediate_data`, which lists them or else the events that hold them.
pub(super) fn steps(data: &Node) -> Result<Node, Problem> {
    let keys = ["tool_uses", "tool_responses", "intermediate_responses", "invocation_events"];
    if data.children().count()
        > keys.iter().filter_map(|it| column_named(data.entries(), it)).count()
    {
        let help = "list the calls under `tool_uses`, and check the spelling of the other keys";
        return Err(data.mismatch("the steps of a turn as ADK writes them").help(help));
    }
    let contents = items(data, "invocation_events").iter().filter_map(|it| filled(it, "content"));
    let in_events =
        contents.flat_map(|it| items(it, "parts")).filter_map(|it| filled(it, "function_call"));
    // ADK makes these calls itself, and does not compare them.
    let is_agents = |call: &&Node| {
        !matches!(call.text_at("name"), Some("adk_request_confirmation" | "adk_request_credential"))
    };
    let made = items(data, "tool_uses").iter().chain(in_events).filter(is_agents);
    Ok(calls(Node::list(made.cloned().collect(), data.place.clone()), true))
}

/// The text of a message in Gemini's form, without its reasoning.
pub(super) fn parts(message: Node) -> Result<Node, Problem> {
    if filled(&message, "parts").is_none() {
        return Ok(message);
    }
    let text = |part: &Node| {
        part.text_at("text").map(String::from).ok_or_else(|| {
            Problem::at(&part.place, "this part of the message is not a text")
                .help("remove it, or leave its row out with `where`")
        })
    };
    let said = items(&message, "parts").iter().filter(|it| it.text_at("thought") != Some("true"));
    let texts = said.map(text).collect::<Result<Vec<_>, _>>()?;
    Ok(Node::text(texts.join("\n"), message.place))
}

/// Corrects the columns of a sample in Inspect's log that would mislead. Other rows stay as they are.
pub(super) fn correct_sample(row: &mut Node) {
    if ["epoch", "target", "model_usage"].iter().any(|key| row.get(key).is_none()) {
        return;
    }
    // A message gets a new id in each run, which would make each log's cases differ from the last's.
    if let Some(Node { value: Value::List(messages), .. }) = row.get_mut("input") {
        for message in messages {
            let Value::Map(entries) = &mut message.value else { continue };
            entries.retain(|entry| !["id", "source"].contains(&entry.key.as_str()));
        }
    }
    // The `usage` in the output is that of the last call alone.
    let model = row.get("output").and_then(|output| output.text_at("model")).unwrap_or_default();
    let totals = row.get("model_usage").map_or(&[][..], Node::entries);
    let total = totals.iter().find(|it| totals.len() == 1 || it.key.ends_with(model));
    let (total, error) = (total.map(|it| it.node.clone()), filled(row, "error").cloned());
    let Some(output) = row.get_mut("output") else { return };
    let place = output.place.clone();
    if let Some(error) = error {
        // A sample that failed keeps the output that it had got to.
        *output =
            Node::map([("type", Node::text("error", place.clone())), ("error", error)], place);
    } else if let Some(usage) = output.get_mut("usage") {
        *usage = total.unwrap_or(Node::null(&place));
    }
}
