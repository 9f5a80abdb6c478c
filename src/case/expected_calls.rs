//! The tool calls that a case expects.

use std::fmt;

use super::Digest;
use super::tool_call::Written;
use crate::document::{Node, Scalar, Value, json};
use crate::error::{Problem, Problems};
use crate::pattern::Pattern;
use crate::setting::{OneOrMany, Schema, Setting, schema};
use crate::text::is_blank;

#[derive(Debug, Clone)]
pub(crate) struct ExpectedCall {
    pub name: Box<str>,
    /// Without a pattern, any arguments fit.
    pub arguments: Option<Pattern>,
}

/// Writes it like `cancel_order({"id": 4711})`. Fingerprints hold its digest, so it must never change.
impl fmt::Display for ExpectedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.arguments {
            Some(pattern) => write!(f, "{}({pattern})", self.name),
            None => write!(f, "{}(…)", self.name),
        }
    }
}

impl PartialEq for ExpectedCall {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Setting for ExpectedCall {
    fn read(node: &Node) -> Result<Self, Problems> {
        if let Value::Scalar(name, Scalar::Text) = &node.value
            && !is_blank(name)
            && !name.contains(['(', ',', '{', '['])
        {
            return Ok(Self { name: name.trim().into(), arguments: None });
        }
        let Written { name, arguments } = Written::of(node)?;
        // Under a misspelt key, the arguments would go unchecked.
        if let Some(entry) = Written::unknown_keys(node).next() {
            let message = format!("unknown key `{}` in an expected call", entry.key);
            let help = "a call has a `name`, and its arguments under `arguments`";
            return Err(Problem::at(&entry.place, message).help(help).into());
        }
        Ok(Self { name: name.into(), arguments: arguments.map(read_pattern).transpose()? })
    }

    fn schema() -> Schema {
        let arguments =
            schema!({"description": "A pattern for the arguments. If left out, any will do."});
        schema!({"type": ["string", "object"], "properties": {"name": String::schema(), "arguments": arguments}})
    }
}

/// A call that was copied from OpenAI's API has its arguments as JSON text.
pub(super) fn read_pattern(arguments: &Node) -> Result<Pattern, Problems> {
    let parsed = arguments.as_str().and_then(|text| json::parse(text, &arguments.place).ok());
    match parsed.as_ref().unwrap_or(arguments) {
        map @ Node { value: Value::Map(_), .. } => Pattern::read(map),
        _ => Err(arguments
            .mismatch("a map of arguments")
            .help("write it like `{id: 4711}`, or leave `arguments` out to take any")
            .into()),
    }
}

/// None at all means that the right reply calls no tool.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ExpectedCalls(pub Box<[ExpectedCall]>);

impl ExpectedCalls {
    /// Adds the calls in their order, which `order: listed` reads.
    pub fn feed(&self, digest: &mut Digest) {
        digest.add("expected_calls");
        self.0.iter().for_each(|call| _ = digest.add(&call.to_string()));
    }
}

impl Setting for ExpectedCalls {
    fn read(node: &Node) -> Result<Self, Problems> {
        match node.value {
            Value::Null => Err(node
                .mismatch("a list of calls")
                .help("write `[]` if the right reply calls no tool")
                .into()),
            _ => Ok(Self(OneOrMany::read(node)?.0.into())),
        }
    }

    fn schema() -> Schema {
        schema!({"anyOf": [{"type": "array", "items": ExpectedCall::schema()}, ExpectedCall::schema()]})
    }
}
