//! The tools that a model is offered.

use crate::case::Case;
use crate::document::{Node, Value, json};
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
            let name = inner.unwrap_or(tool).get("name").and_then(Node::as_str);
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
        entries
            .iter_mut()
            .filter(|it| is_schema(&it.key))
            .for_each(|it| it.key = "parameters".into());
    }
    format!(r#"{{"type":"function","function":{}}}"#, json::write(&function))
}

impl Tools {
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
