//! The tools that a model is offered, and the results that it is given for its calls.

use super::CallError;
use crate::case::{Assertion, Case, Message, Speaker};
use crate::document::{Entry, Node, Value, json};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Schema, Setting, schema};

#[derive(Clone)]
pub(super) struct Tools {
    /// As a chat completion request has them.
    pub json: String,
    pub place: Place,
    names: Vec<String>,
}

impl Setting for Tools {
    fn read(node: &Node) -> Result<Self, Problems> {
        const EXAMPLE: &str = "write it like `[{name: cancel_order, description: …, parameters: {type: object, properties: {…}}}]`";
        if node.items().is_empty() {
            return Err(node.mismatch("a list of one or more tools").help(EXAMPLE).into());
        }
        let (mut names, mut each) = (Vec::new(), Vec::new());
        for tool in node.items() {
            let inner = tool.get("function").or(tool.get("custom"));
            let name = inner.unwrap_or(tool).text_at("name");
            let name = name.ok_or_else(|| tool.mismatch("a tool with a `name`").help(EXAMPLE))?;
            if names.iter().any(|earlier| earlier == name) {
                let message = format!("two tools are named `{name}`");
                return Err(Problem::at(&tool.place, message).help("keep one of them").into());
            }
            names.push(name.to_owned());
            each.push(if inner.is_some() { json::write(tool) } else { as_function(tool) });
        }
        Ok(Self { json: format!("[{}]", each.join(",")), place: node.place.clone(), names })
    }

    fn schema() -> Schema {
        schema!({"type": "array", "minItems": 1, "items": {"type": "object"}})
    }
}

/// Wraps a bare function, whose parameters may have Anthropic's or MCP's name for them.
fn as_function(tool: &Node) -> String {
    let mut function = tool.clone();
    if let Value::Map(entries) = &mut function.value {
        entries.retain(|entry| entry.key != "type");
        let is_schema = |key: &str| matches!(key, "input_schema" | "inputSchema");
        let schemas = entries.iter_mut().filter(|it| is_schema(&it.key));
        schemas.for_each(|it| it.key = "parameters".into());
    }
    format!(r#"{{"type":"function","function":{}}}"#, json::write(&function))
}

impl Tools {
    /// A forbidden tool whose name is misspelt would never be found among the calls.
    pub fn check_spelling(&self, cases: &[Case]) -> Result<(), Problem> {
        let letters = |name: &str| name.to_lowercase().replace(['_', '-'], "");
        for Assertion { condition, place } in cases.iter().flat_map(Case::assertions) {
            for typed in condition.named_tools() {
                let is_near =
                    |name: &&String| strsim::osa_distance(&letters(typed), &letters(name)) <= 1;
                if self.names.iter().all(|name| name != typed)
                    && let Some(meant) = self.names.iter().find(is_near)
                {
                    let message =
                        format!("`{typed}` is not among the `tools`, so the model cannot call it");
                    let help =
                        format!("did you mean `{meant}`? If not, take it out of this assertion");
                    return Err(Problem::at(place, message).help(help));
                }
            }
        }
        Ok(())
    }

    /// The warning for the first case that expects a tool which is not among these.
    pub fn unoffered(&self, cases: &[Case]) -> Option<Problem> {
        cases.iter().find_map(|case| {
            let mut expected = case.expected_calls()?.0.iter().map(|call| &*call.name);
            let name = expected.find(|name| self.names.iter().all(|offered| offered != name))?;
            let message = format!(
                "case `{}` expects a call to `{name}`, which is not among the `tools`",
                case.id
            );
            let problem =
                Problem::at(&case.place, message).help("add the tool, or correct the name");
            Some(problem.suggest(name, self.names.iter().map(String::as_str)))
        })
    }
}

/// The messages of a conversation in JSON, with a result after each call, as the API demands. A
/// result that a turn gives is tied to the next open call, whose id a suite cannot know.
pub(super) fn with_results(messages: Vec<Message>) -> Result<Vec<String>, CallError> {
    let stand_in = |id: String| {
        format!(r#"{{"role":"tool","tool_call_id":{},"content":"ok"}}"#, json::quoted(&id))
    };
    let id_at = |node: &Node, key: &str| node.get(key)?.as_str().map(String::from);
    let (mut sent, mut open) = (Vec::new(), Vec::<String>::new());
    for Message { role, json: text, .. } in messages {
        let place = Place::file("");
        let mut message = json::parse(&text, &place).unwrap_or_else(|_| Node::null(&place));
        if role != Speaker::Tool {
            sent.extend(open.drain(..).map(stand_in).chain([text.to_string()]));
            let calls = message.get("tool_calls").map_or(&[][..], Node::items);
            open.extend(calls.iter().filter_map(|call| id_at(call, "id")));
            continue;
        } else if open.is_empty() {
            let why = "a turn gives the result of a tool, and the model has no call open for it";
            return Err(CallError::permanent(why));
        }
        let given = id_at(&message, "tool_call_id");
        let id = open.remove(open.iter().position(|id| Some(id) == given.as_ref()).unwrap_or(0));
        if let Value::Map(entries) = &mut message.value {
            entries.retain(|entry| entry.key != "tool_call_id");
            entries.push(Entry::new("tool_call_id", Node::text(id, place)));
        }
        sent.push(json::write(&message));
    }
    sent.extend(open.into_iter().map(stand_in));
    Ok(sent)
}
