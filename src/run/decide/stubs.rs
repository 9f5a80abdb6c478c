//! This module warns of calls that had no stub, and of stubs that nothing asked for.

use std::collections::BTreeSet;

use crate::case::{ToolCall, ToolResult};
use crate::error::{Problem, listed};
use crate::run::score::CaseReplies;
use crate::suite::Suite;
use crate::text::{counted, excerpt};

/// `replies` are those of the suite's cases. Every repeat counts, and not only the one that is shown.
pub(super) fn stub_warning(suite: &Suite, replies: &[CaseReplies]) -> Option<Problem> {
    fn calls(replies: &CaseReplies) -> impl Iterator<Item = &ToolCall> {
        replies.iter().flat_map(|it| it.reply.tool_calls())
    }
    let (mut ids, mut tools) = (BTreeSet::new(), BTreeSet::new());
    for (case, replies) in suite.cases.iter().zip(replies) {
        for call in calls(replies).filter(|call| call.result == Some(ToolResult::NoStub)) {
            ids.insert(&case.id);
            tools.insert(excerpt(&call.name, 60));
        }
    }
    if !ids.is_empty() {
        let (tools, count) = (listed(&tools), counted(ids.len(), "case"));
        let message =
            format!("a call to {tools} had no stub, and got an error, in {count}: {}", listed(ids));
        let help = "add a stub under `stubs`, with `error` if the call is meant to fail";
        return Some(Problem::new(message).help(help));
    }
    let is_idle = suite.declared_target.as_ref().is_some_and(|it| it.kind() == "function")
        && suite.cases.iter().any(|case| case.stubs().is_some())
        && replies.iter().flatten().all(|it| it.error.is_none())
        && replies.iter().flat_map(calls).all(|call| call.result.is_none());
    let help = "a function gets their results from `request.call_tool(name, arguments)`";
    is_idle.then(|| Problem::new("no reply used any of the `stubs`").help(help))
}
