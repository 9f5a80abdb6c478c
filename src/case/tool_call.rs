//! A call that a reply makes to a tool, in each of the shapes that APIs give it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Texts;
use super::tool_result::{LooseResult, ToolResult, first_text, is_empty};
use crate::document::{Entry, Node, Scalar, Value, json};
use crate::error::{Place, Problem};
use crate::text::{excerpt, is_blank};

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
    /// A later message names this id when it gives the call's result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) result: Option<ToolResult>,
}

/// A call that a check finds fault with. It holds only positions, and so no secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum WrongCall {
    /// One of the reply's calls, and those of its arguments that are wrong.
    Made { position: usize, arguments: Vec<usize> },
    /// One of the case's `expected_calls`.
    Expected { position: usize },
}

impl ToolCall {
    /// Some servers write no arguments at all for a tool that takes none.
    pub(crate) fn new(name: String, arguments: String) -> Self {
        let arguments = if is_blank(&arguments) { "{}".into() } else { arguments };
        Self { name, arguments, id: None, result: None }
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

    /// What the tool gave, or the text with which it failed. `None` if the reply does not say.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     sample.tool_calls().iter().all(|call| !matches!(call.result(), Some(Err(_))))
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn result(&self) -> Option<Result<&str, &str>> {
        self.result.as_ref().map(|it| if it.is_error() { Err(it.text()) } else { Ok(it.text()) })
    }

    /// Like `find_order({"id":4711}) → shipped`.
    pub(crate) fn with_result(&self) -> String {
        match self.result() {
            Some(Ok(result)) => format!("{self} → {result}"),
            Some(Err(error)) => format!("{self} → error: {error}"),
            None => self.to_string(),
        }
    }

    /// As reports and checkers are given it. Arguments that are not JSON stay a text.
    pub(crate) fn json(&self) -> serde_json::Value {
        let arguments = serde_json::from_str(&self.arguments);
        let arguments: serde_json::Value = arguments.unwrap_or_else(|_| (*self.arguments).into());
        let mut call = serde_json::json!({"name": self.name, "arguments": arguments});
        if let Some(result) = &self.result {
            call[result.key()] = result.text().into();
        }
        if self.result == Some(ToolResult::NoStub) {
            call["no_stub"] = true.into();
        }
        call
    }

    /// The arguments, or why they are not JSON.
    pub(crate) fn parsed(&self) -> Result<Node, String> {
        json::parse(&self.arguments, &Place::file("")).map_err(|why| why.first_message().into())
    }

    pub(super) fn read(node: &Node) -> Result<Self, Problem> {
        let Written { name, arguments } = Written::of(node)?;
        let inner = Written::inner(node);
        // OpenAI's custom tools take free text.
        let is_free_text = node.get("custom").is_some_and(|custom| std::ptr::eq(custom, inner))
            || node.text_at("type") == Some("custom_tool_call");
        let may_be_arguments =
            |it: &&Entry| !is_empty(&it.node) && !ToolResult::KEYS.contains(&&*it.key);
        let arguments = match arguments.map(|node| (node, &node.value)) {
            Some((_, Value::Scalar(text, Scalar::Text))) if !is_free_text => text.clone(),
            Some((arguments, _)) => json::write(arguments),
            None => match Written::unknown_keys(node).find(may_be_arguments) {
                None => String::new(),
                Some(Entry { key, place, .. }) => {
                    let (name, key) = (excerpt(name, 40), excerpt(key, 40));
                    let message = format!("the call to `{name}` has the unknown key `{key}`");
                    let help = "give its arguments under `arguments`, with `{}` for none";
                    return Err(Problem::at(place, message).help(help));
                }
            },
        };
        let id = [node, inner].into_iter().find_map(|map| first_text(map, &Written::IDS));
        // The `error` of such a call is LangChain's, and no tool's.
        let was_made = node.text_at("type") != Some("invalid_tool_call");
        let result = ToolResult::in_map(node, &ToolResult::KEYS[..2]).filter(|_| was_made);
        Ok(Self { id: id.map(Into::into), result, ..Self::new(name.into(), arguments) })
    }

    /// An item of the type `kind`, such as `web_search_call`, which mostly holds its result too.
    pub(super) fn of_provider(kind: &str, item: &Node) -> Self {
        const RESULTS: [&str; 2] = ["results", "outputs"];
        // The `result` of a drawing is the image itself.
        const LABELS: [&str; 7] =
            ["type", "id", "call_id", "status", "container_id", "result", "error"];
        let is_argument = |it: &&Entry| !RESULTS.iter().chain(&LABELS).any(|key| *key == it.key);
        let rest = Value::Map(item.entries().iter().filter(is_argument).cloned().collect());
        let rest = Node { value: rest, place: item.place.clone() };
        let nested = item.get("action").or(item.get("arguments"));
        let arguments = json::write(nested.filter(|it| !it.entries().is_empty()).unwrap_or(&rest));
        let id = first_text(item, &["call_id"]);
        let result = ToolResult::in_map(item, &RESULTS).or(match item.text_at("status") {
            Some("failed") => Some(ToolResult::Error("failed".into())),
            // A later item names this id and gives the result.
            _ if id.is_some() => None,
            _ => Some(ToolResult::Value(String::new())),
        });
        let name = kind.trim_end_matches("_call").into();
        Self { id: id.or(item.text_at("id")).map(Into::into), result, name, arguments }
    }

    /// Whether the two are one call that is written down twice.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let has_same_id = self.id.is_some() && self.id == other.id;
        self.name == other.name && (has_same_id || self.to_string() == other.to_string())
    }

    /// Whether `node`, which stands under `key`, has at any depth a name beside arguments, in a place
    /// that is named after calls. A tool's definition, which has `parameters`, is no call.
    pub(crate) fn may_be_in(key: &str, node: &Node) -> bool {
        fn search(key: &str, node: &Node, is_named: bool) -> bool {
            let words = [key, first_text(node, &["type"]).unwrap_or_default()].concat();
            let words = words.to_lowercase();
            let is_named =
                is_named || ["tool", "call", "function"].iter().any(|it| words.contains(it));
            let has_arguments =
                ["arguments", "input", "args"].iter().any(|it| node.get(it).is_some());
            (is_named && has_arguments && first_text(node, &Written::NAMES).is_some())
                || node.items().iter().any(|item| search("", item, is_named))
                || node.entries().iter().any(|entry| search(&entry.key, &entry.node, is_named))
        }
        search(key, node, false)
    }
}

/// Gives a result to the first open call that it may answer, by id or else by name. Returns it if there is none.
pub(super) fn give_result(loose: LooseResult, calls: &mut [ToolCall]) -> Option<LooseResult> {
    let fits = |call: &&mut ToolCall| match (&loose.id, &call.id) {
        (Some(id), Some(of_call)) => id == of_call,
        _ => loose.name.as_ref().is_none_or(|name| *name == call.name),
    };
    match calls.iter_mut().filter(|call| call.result.is_none()).find(fits) {
        Some(call) => call.result = Some(loose.result),
        None => return Some(loose),
    }
    None
}

/// Gives the results of `made` to the same calls in `listed`, and returns those that it lacks.
pub(super) fn merge_results(made: Vec<ToolCall>, listed: &mut [ToolCall]) -> Vec<ToolCall> {
    let mut free: Vec<&mut ToolCall> = listed.iter_mut().collect();
    let unlisted = |call: ToolCall| {
        let Some(same) = free.iter().position(|it| it.is_same_as(&call)) else { return Some(call) };
        let same = free.remove(same);
        same.result = same.result.take().or(call.result);
        None
    };
    made.into_iter().filter_map(unlisted).collect()
}

/// Writes it like `cancel_order({"id":4711})`.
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
        self.result.each_text(visit);
    }
}

/// The parts of a call, wherever its shape puts them.
pub(super) struct Written<'a> {
    pub name: &'a str,
    pub arguments: Option<&'a Node>,
}

impl<'a> Written<'a> {
    /// The keys under which OpenAI and rig, Bedrock, and Gemini nest a call.
    pub const WRAPPERS: [&'static str; 5] =
        ["function", "custom", "toolUse", "functionCall", "function_call"];
    /// Inspect has the name under the last.
    const NAMES: [&'static str; 3] = ["name", "toolName", "function"];
    /// rig keeps the text that is not JSON under the first, beside empty `arguments`.
    const ARGUMENTS: [&'static str; 6] =
        ["invalid_arguments", "arguments", "input", "args", "parameters", "input_parameters"];
    const IDS: [&'static str; 4] = ["call_id", "id", "toolCallId", "toolUseId"];

    /// The map that has the name.
    fn inner(call: &Node) -> &Node {
        let mut nested = Self::WRAPPERS.iter().filter_map(|key| call.get(key));
        nested.find(|inner| first_text(inner, &Self::NAMES).is_some()).unwrap_or(call)
    }

    pub fn of(call: &'a Node) -> Result<Self, Problem> {
        let inner = Self::inner(call);
        let name = first_text(inner, &Self::NAMES).ok_or_else(|| {
            call.mismatch("a tool call with a `name`")
                .help("write it like `{name: cancel_order, arguments: {id: 4711}}`")
        })?;
        let given = || {
            let nodes = [inner, call].into_iter().flat_map(|it| Self::ARGUMENTS.map(|k| it.get(k)));
            nodes.flatten().filter(|node| node.value != Value::Null)
        };
        let mut filled = given().filter(|node| !is_empty(node));
        let arguments = filled.next().or(given().next());
        let differs = |other: &&Node| {
            arguments.is_some_and(|it| {
                !std::ptr::eq(it, *other) && json::write(it) != json::write(other)
            })
        };
        match filled.find(differs) {
            None => Ok(Self { name, arguments }),
            Some(other) => {
                let message =
                    format!("the call to `{}` has two sets of arguments", excerpt(name, 40));
                Err(Problem::at(&other.place, message).help("keep the one under `arguments`"))
            }
        }
    }

    /// The keys of a call that no API gives it. Its arguments may be under one of them.
    pub fn unknown_keys(call: &Node) -> impl Iterator<Item = &Entry> {
        const LABELS: [&str; 8] = [
            "type",
            "index",
            "status",
            "caller",
            "error",
            "extra_content",
            "thought",
            "thoughtSignature",
        ];
        let known = [&Self::WRAPPERS[..], &Self::NAMES, &Self::ARGUMENTS, &Self::IDS, &LABELS];
        let entries = call.entries().iter().chain(Self::inner(call).entries());
        entries.filter(move |entry| known.iter().all(|keys| !keys.contains(&&*entry.key)))
    }
}
