//! The tools that a model is offered, and the results that it is given for its calls.

use super::CallError;
use crate::case::{Assertion, Case, Message, Speaker, Stubs, ToolResult};
use crate::client::chat::{Api, calls_to_answer};
use crate::document::{Node, Value, json};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Schema, Setting, schema};

#[derive(Clone)]
pub(super) struct Tools {
    /// As a request has them.
    pub json: String,
    pub place: Place,
    names: Vec<String>,
}

/// Tools as a suite lists them, which is in the form of any API.
#[derive(Clone)]
pub(super) struct ToolList(Node);

const EXAMPLE: &str = "write it like `[{name: cancel_order, description: …, parameters: {type: object, properties: {…}}}]`";

impl Setting for ToolList {
    fn read(node: &Node) -> Result<Self, Problems> {
        if node.items().is_empty() {
            return Err(node.mismatch("a list of one or more tools").help(EXAMPLE).into());
        }
        Ok(Self(node.clone()))
    }

    fn schema() -> Schema {
        schema!({"type": "array", "minItems": 1, "items": {"type": "object"}})
    }
}

impl ToolList {
    pub fn written_for(&self, api: Api) -> Result<Tools, Problem> {
        let mut names = Vec::new();
        for tool in self.0.items() {
            let inner = tool.get("function").or(tool.get("custom"));
            match (inner.unwrap_or(tool).text_at("name"), tool.text_at("type")) {
                (Some(name), _) if names.iter().any(|earlier| earlier == name) => {
                    let message = format!("two tools are named `{name}`");
                    return Err(Problem::at(&tool.place, message).help("keep one of them"));
                }
                (Some(name), _) => names.push(name.to_owned()),
                // OpenAI's own tools have only a type, which their calls are named after.
                (None, Some(kind)) if api.defines(tool) => {
                    names.push(kind.trim_end_matches("_preview").to_owned());
                }
                (None, _) => return Err(tool.mismatch("a tool with a `name`").help(EXAMPLE)),
            }
        }
        let each: Vec<_> = self.0.items().iter().map(|tool| api.tool(tool)).collect();
        Ok(Tools { json: format!("[{}]", each.join(",")), place: self.0.place.clone(), names })
    }
}

impl Tools {
    /// Under a misspelt name, a forbidden tool is never found, and a stub gives way to another.
    pub fn check_spelling(&self, cases: &[Case]) -> Result<(), Problem> {
        for case in cases {
            for Assertion { condition, place } in case.assertions() {
                let mut names = condition.named_tools().into_iter();
                names.try_for_each(|name| self.check_name(name, place, "this assertion"))?;
            }
            let mut names = case.stubs().into_iter().flat_map(Stubs::names);
            let list = "the `stubs` of this case or its suite";
            names.try_for_each(|name| self.check_name(name, &case.place, list))?;
        }
        Ok(())
    }

    fn check_name(&self, typed: &str, place: &Place, list: &str) -> Result<(), Problem> {
        let letters = |name: &str| name.to_lowercase().replace(['_', '-'], "");
        let is_near = |name: &&String| strsim::osa_distance(&letters(typed), &letters(name)) <= 1;
        if self.names.iter().all(|name| name != typed)
            && let Some(meant) = self.names.iter().find(is_near)
        {
            let message =
                format!("`{typed}` is not among the `tools`, so the model cannot call it");
            let help = format!("did you mean `{meant}`? If not, take it out of {list}");
            return Err(Problem::at(place, message).help(help));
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

/// The messages of a conversation with a result after each call, as the APIs demand. A result that a
/// turn gives is tied to the next open call, whose id a suite cannot know.
pub(super) fn with_results(api: Api, messages: Vec<Message>) -> Result<Vec<Message>, CallError> {
    let stand_in = |id: String| api.result(&id, &ToolResult::Value("ok".into()));
    let (mut sent, mut open) = (Vec::<Message>::new(), Vec::new());
    for message in messages {
        if message.role != Speaker::Tool {
            // One of OpenAI's responses is several messages, and the results follow them all.
            let is_said = |it: &Message| it.role == Speaker::Assistant;
            if !(api == Api::Responses && is_said(&message) && sent.last().is_some_and(is_said)) {
                sent.extend(open.drain(..).map(stand_in));
            }
            open.extend(calls_to_answer(&message));
            sent.push(message);
            continue;
        } else if open.is_empty() {
            let why = "a turn gives the result of a tool, but no tool call of the model is waiting for one";
            return Err(CallError::permanent(why));
        }
        let place = Place::file("");
        let mut result = json::parse(&message.json, &place).unwrap_or_else(|_| Node::null(&place));
        let given = open.iter().position(|id| Some(id.as_str()) == result.text_at("tool_call_id"));
        result.set("tool_call_id", open.remove(given.unwrap_or(0)));
        // No API takes a map for a result.
        if let Some(content) = result.get("content").filter(|it| matches!(it.value, Value::Map(_)))
        {
            result.set("content", json::write(content));
        }
        sent.push(Message::of_json(Speaker::Tool, json::write(&result)));
    }
    sent.extend(open.into_iter().map(stand_in));
    Ok(sent)
}
