//! The results that a suite gives in place of its agent's tools.

use std::sync::Arc;

use super::expected_calls::read_pattern;
use super::{Digest, ExpectedCall, KeyOrder, ToolCall, ToolResult};
use crate::document::{Node, json};
use crate::error::{Problem, Problems};
use crate::order::Order;
use crate::pattern::Leniency;
use crate::setting::{Schema, Setting, section};

section! {
    struct StubKeys {
        /// The tool's name.
        name: String,
        /// A pattern that the call's arguments must match; they may have more keys. If left out, any will do.
        arguments: Option<Node>,
        /// What the tool gives: a text, or any other value as JSON.
        result: Option<Node>,
        /// In place of `result`, the text with which the tool fails.
        error: Option<String>,
    }
}

#[derive(Debug, PartialEq)]
struct Stub {
    call: ExpectedCall,
    result: ToolResult,
    digest: u64,
}

impl Setting for Stub {
    fn read(node: &Node) -> Result<Self, Problems> {
        let StubKeys { name, arguments, result, error } = StubKeys::read(node)?;
        let result = match (result, error) {
            (Some(result), None) => {
                ToolResult::Value(result.as_str().map_or_else(|| json::write(&result), Into::into))
            }
            (None, Some(error)) => ToolResult::Error(error),
            _ => {
                let message = format!("the stub of `{name}` needs either `result` or `error`");
                let help = "give it one of the two, as in `result: {status: shipped}`";
                return Err(Problem::at(&node.place, message).help(help).into());
            }
        };
        let arguments = arguments.as_ref().map(read_pattern).transpose()?;
        let call = ExpectedCall { name: name.into(), arguments };
        let mut digest = Digest::default();
        digest.add(&call.to_string()).add(result.key()).add_nested(result.text(), KeyOrder::Sorted);
        Ok(Self { call, result, digest: digest.finish() })
    }

    fn schema() -> Schema {
        StubKeys::schema()
    }
}

impl Stub {
    /// Whether it plainly answers every call that `later` would.
    fn hides(&self, later: &Self) -> bool {
        self.call.name == later.call.name
            && (self.call.arguments.is_none() || self.call == later.call)
    }
}

/// The stubs of a case, in the order in which they are tried. Cases share those of their suite.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Stubs(Arc<[Arc<Stub>]>);

impl Stubs {
    /// These, and then those of `later` that a call can still reach.
    pub fn before(&self, later: &Self) -> Self {
        let reached = later.0.iter().filter(|it| !self.0.iter().any(|own| own.hides(it)));
        Self(self.0.iter().chain(reached).cloned().collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|stub| &*stub.call.name)
    }

    pub(super) fn result_of(&self, call: &ToolCall) -> ToolResult {
        let as_subset = Leniency { allows_extra_keys: true, ..Leniency::default() };
        let given = call.parsed();
        let fits = |stub: &&Arc<Stub>| {
            let ExpectedCall { name, arguments } = &stub.call;
            **name == call.name
                && arguments.as_ref().is_none_or(|pattern| {
                    given.as_ref().is_ok_and(|given| pattern.matches(given, as_subset))
                })
        };
        self.0.iter().find(fits).map_or(ToolResult::NoStub, |stub| stub.result.clone())
    }

    #[cfg(feature = "cli")]
    pub fn tools(&self) -> std::collections::HashSet<&str> {
        self.0.iter().map(|stub| &*stub.call.name).collect()
    }

    /// Their order matters only among those of one tool.
    pub fn feed(&self, digest: &mut Digest) {
        let mut stubs: Vec<_> = self.0.iter().enumerate().collect();
        stubs.order_by_key(|&(position, stub)| (&stub.call.name, position));
        digest.add("stubs");
        stubs.iter().for_each(|(_, stub)| _ = digest.add_number(stub.digest));
    }
}

impl Setting for Stubs {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self(Vec::<Stub>::read(node)?.into_iter().map(Arc::new).collect()))
    }

    fn schema() -> Schema {
        Vec::<Stub>::schema()
    }
}
