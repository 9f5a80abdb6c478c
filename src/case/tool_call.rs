//! A call that a reply makes to a tool, in each of the shapes that APIs give it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Texts;
use crate::document::{Node, Scalar, Value, json};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Schema, Setting, schema};
use crate::text::is_blank;

/// A tool that a reply calls, with its arguments.
///
/// ```
/// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
///     sample.tool_calls().iter().all(|call| call.name() != "delete_account")
/// });
/// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    pub(crate) name: String,
    pub(crate) arguments: String,
    /// By which a later message gives its result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<String>,
}

impl ToolCall {
    /// Some servers write no arguments at all for a tool that takes none.
    pub(crate) fn new(name: String, arguments: String) -> Self {
        let arguments = if is_blank(&arguments) { "{}".into() } else { arguments };
        Self { name, arguments, id: None }
    }

    /// The tool's name.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     sample.tool_calls().iter().filter(|call| call.name() == "search").count() <= 3
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments as the target wrote them: JSON, unless a model has garbled it.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     sample.tool_calls().iter().all(|call| !call.arguments().contains("password"))
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn arguments(&self) -> &str {
        &self.arguments
    }

    /// The arguments, or why they are not JSON.
    pub(crate) fn parsed(&self) -> Result<Node, String> {
        json::parse(&self.arguments, &Place::file("")).map_err(|why| why.first_message().into())
    }

    /// `None` for an item of another type, such as a block of text beside Anthropic's calls.
    pub(super) fn read(node: &Node) -> Result<Option<Self>, Problem> {
        let kind = node.get("type").and_then(Node::as_str);
        if kind.is_some_and(|kind| !is_type_of_call(kind)) && node.get("name").is_none() {
            return Ok(None);
        }
        let Written { name, arguments } = Written::of(node)?;
        let arguments = match arguments.map(|node| (node, &node.value)) {
            None => String::new(),
            // OpenAI's custom tools take free text.
            Some((_, Value::Scalar(text, Scalar::Text))) if node.get("custom").is_none() => {
                text.clone()
            }
            Some((arguments, _)) => json::write(arguments),
        };
        let id = node.get("call_id").or(node.get("id")).and_then(Node::as_str);
        let id = id.filter(|id| !id.is_empty()).map(Into::into);
        Ok(Some(Self { id, ..Self::new(name.into(), arguments) }))
    }
}

/// Like `cancel_order({"id":4711})`.
impl fmt::Display for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let compact = self.parsed().map(|arguments| json::write(&arguments));
        write!(f, "{}({})", self.name, compact.as_ref().unwrap_or(&self.arguments))
    }
}

impl Texts for ToolCall {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(&mut self.name);
        visit(&mut self.arguments);
        self.id.each_text(visit);
    }
}

/// OpenAI's types in chat completions and in responses, Anthropic's, and LangChain's.
pub(super) fn is_type_of_call(kind: &str) -> bool {
    matches!(kind, "function" | "custom" | "function_call" | "tool_call")
        || kind.ends_with("tool_use")
}

/// The parts of a call, wherever its shape puts them.
pub(super) struct Written<'a> {
    pub name: &'a str,
    pub arguments: Option<&'a Node>,
}

impl<'a> Written<'a> {
    /// OpenAI's word, Anthropic's and LangChain's.
    pub const ARGUMENTS: [&'static str; 3] = ["arguments", "input", "args"];

    /// The map that has the name. A chat completion nests it under the call's type.
    pub fn inner(call: &Node) -> &Node {
        call.get("function").or(call.get("custom")).unwrap_or(call)
    }

    pub fn of(call: &'a Node) -> Result<Self, Problem> {
        let inner = Self::inner(call);
        let name = inner.get("name").and_then(Node::as_str).filter(|name| !is_blank(name));
        let name = name.ok_or_else(|| {
            call.mismatch("a tool call with a `name`")
                .help("write it like `{name: cancel_order, arguments: {id: 4711}}`")
        })?;
        let arguments = Self::ARGUMENTS.iter().find_map(|key| inner.get(key));
        Ok(Self { name, arguments: arguments.filter(|node| node.value != Value::Null) })
    }
}

/// A list of calls, or a single one.
pub(crate) struct ToolCalls(pub Vec<ToolCall>);

impl Setting for ToolCalls {
    fn read(node: &Node) -> Result<Self, Problems> {
        let items = match &node.value {
            Value::Null => &[],
            Value::List(items) => items.as_slice(),
            _ => std::slice::from_ref(node),
        };
        let calls = items.iter().filter_map(|item| ToolCall::read(item).transpose());
        Ok(Self(calls.collect::<Result<_, _>>()?))
    }

    fn schema() -> Schema {
        schema!({"type": ["array", "object"], "items": {"type": "object"}})
    }
}

impl From<ToolCalls> for Box<[ToolCall]> {
    fn from(calls: ToolCalls) -> Self {
        calls.0.into()
    }
}
