//! What a target replies.

use std::borrow::Cow;
use std::fmt::Display;

use serde::Serialize;

use super::content::ToolCalls;
use super::context::{self, Context};
use super::errors::Error;
use super::fields::{Texts, reply};
use super::recorded::{Stage, Usage};
use super::response::{Output, ResponseDetails};
use super::shared_text::SharedText;
use super::tool_call::{ToolCall, merge_results};
use super::transcript::Transcript;
use crate::document::Node;
use crate::error::{Place, Problems};
use crate::setting::{Nullable, OneOrMany, Section};
use crate::text::excerpt;

reply! {
    /// A target's output, with what it retrieved and what it spent.
    ///
    /// A retriever that writes no answer starts from `Reply::default()`.
    ///
    /// ```
    /// use evalgate::{Context, Reply};
    ///
    /// let reply = Reply::new("port 8080")
    ///     .with_contexts([Context::new("network", "The server listens on port 8080.")])
    ///     .with_stage("candidates", ["install", "network", "proxy"])
    ///     .with_usage(412, 3);
    /// ```
    #[derive(Debug, Clone, Default, PartialEq)]
    #[non_exhaustive]
    pub struct Reply {
        /// The recorded output. A provider's whole response stands for its message.
        output: Option<String> as Output,
        /// What was retrieved, best first: each a text, or `{id, text}` with either key.
        #[serde(with = "context::stored")]
        contexts: Vec<Context> as OneOrMany<Context>,
        /// For each stage of retrieval, in order, the document ids that it passed on.
        stages: Vec<Stage> as Vec<Stage>,
        /// The tools that were called: each `{name, arguments}` with any `result` or `error`, or as an API or a library writes it.
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        tool_calls: Box<[ToolCall]> as ToolCalls,
        /// The calls whose arguments LangChain could not parse. They count as calls.
        #[serde(skip)]
        invalid_tool_calls: Box<[ToolCall]> as ToolCalls,
        /// A transcript, which gives the tool calls, and the assistant's last text as the output.
        #[serde(skip_serializing_if = "Option::is_none")]
        messages: Option<Box<Transcript>> as Box<Transcript>,
        /// The tokens that the call used.
        usage: Option<Usage> as Usage;
        /// What was not understood in it, which makes its case an error.
        fault: Option<Box<str>>,
        /// A key that nothing reads and that may hold its calls, as it states none.
        unread_key: Option<Box<str>>,
        /// Its suite checks no calls, so they are no part of the output that a baseline keeps.
        are_calls_unchecked: bool,
        /// The model was stopped at its token limit.
        is_cut_short: bool,
        /// The model still called tools at the last of its `max_steps`.
        is_out_of_steps: bool,
        /// A `finish_reason` that does not say whether the output is whole.
        unknown_finish: Option<String>,
        /// What was said in the earlier turns of its conversation, for a judge to read.
        history: Option<SharedText>,
    }
}

/// A part of a reply that a metric reads, and that a target may or may not give.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part<'a> {
    Output,
    ToolCalls,
    ContextTexts,
    ContextIds,
    Stage(&'a str),
}

impl ReplyKeys {
    /// Returns `None` if nothing was recorded, or nothing but the tokens that were used. A reply that
    /// only calls tools has an empty output.
    pub fn into_reply(mut self) -> Option<Reply> {
        let response = self.output.as_mut().and_then(|output| output.0.as_mut()?.response.take());
        let lists = [&self.tool_calls, &self.invalid_tool_calls];
        let lists = lists.map(|calls| calls.as_ref()?.0.as_ref());
        let lists_calls = lists.iter().any(Option::is_some);
        let fault = lists.iter().flatten().find_map(|calls| calls.0.as_ref().err().cloned());
        let mut reply = Reply { fault, ..self.into_fields()? };
        if let Some(transcript) = &mut reply.messages {
            let (calls, text) = (std::mem::take(&mut transcript.calls), transcript.text.take());
            if reply.tool_calls.is_empty() {
                reply.tool_calls = calls.into();
            } else {
                merge_results(calls, &mut reply.tool_calls);
                transcript.earlier_calls = 0;
            }
            transcript.is_text_earlier &= reply.output.is_none();
            reply.is_cut_short = transcript.is_cut_short;
            reply.fault = reply.fault.or(transcript.fault.take());
            reply.output = reply.output.or(text);
            let is_empty = reply.output.is_none() && !lists_calls && reply.contexts.is_empty();
            if is_empty && reply.fault.is_none() {
                return None;
            }
        }
        if let Some(response) = response {
            reply.add_response(*response);
        }
        if !reply.invalid_tool_calls.is_empty() {
            let invalid = std::mem::take(&mut reply.invalid_tool_calls);
            reply.tool_calls = [reply.tool_calls, invalid].concat().into();
        }
        reply.output = reply.output.or(lists_calls.then(String::new));
        Some(reply)
    }
}

impl Reply {
    /// A reply with this output.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |_request| evalgate::Reply::new("8080"));
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn new(output: impl Into<String>) -> Self {
        Self { output: Some(output.into()), ..Self::default() }
    }

    /// A reply whose output is `value` as JSON, for metrics such as `json` and `slot_f1`.
    ///
    /// As the last expression of a closure, it also lets `?` take any error before it.
    ///
    /// ```
    /// #[derive(serde::Serialize)]
    /// struct Refund {
    ///     cents: u32,
    /// }
    ///
    /// let reply = evalgate::Reply::json(&Refund { cents: 250 })?;
    /// assert_eq!(reply, evalgate::Reply::new(r#"{"cents":250}"#));
    /// # Ok::<_, evalgate::Error>(())
    /// ```
    pub fn json(value: &(impl Serialize + ?Sized)) -> Result<Self, Error> {
        let json = serde_json::to_string(value);
        Ok(Self::new(
            json.map_err(|error| format!("the reply cannot be written as JSON: {error}"))?,
        ))
    }

    /// Sets the passages that were retrieved, best first. A string is a passage's text.
    ///
    /// ```
    /// let reply = evalgate::Reply::new("8080").with_contexts(["The server listens on port 8080."]);
    /// ```
    #[must_use]
    pub fn with_contexts(self, contexts: impl IntoIterator<Item = impl Into<Context>>) -> Self {
        Self { contexts: contexts.into_iter().map(Into::into).collect(), ..self }
    }

    /// Adds the document ids that one stage of retrieval passed on, best first. Add stages in the
    /// order in which they run.
    ///
    /// ```
    /// let reply = evalgate::Reply::default()
    ///     .with_stage("candidates", ["install", "network", "proxy"])
    ///     .with_stage("reranked", ["network", "proxy"]);
    /// ```
    #[must_use]
    pub fn with_stage(
        mut self,
        name: impl Into<String>,
        ranking: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let name = name.into();
        self.stages.retain(|(earlier, _)| *earlier != name);
        self.stages.push((name, ranking.into_iter().map(Into::into).collect()));
        self
    }

    /// Adds a call to a tool, with its arguments in JSON: a text, or a `serde_json::Value`. A reply
    /// that has no output gets an empty one.
    ///
    /// ```
    /// let reply = evalgate::Reply::new("It is cancelled.")
    ///     .with_tool_call("find_order", r#"{"id": 4711}"#)
    ///     .with_tool_call("cancel_order", serde_json::json!({"id": 4711}));
    /// ```
    #[must_use]
    pub fn with_tool_call(self, name: impl Into<String>, arguments: impl Display) -> Self {
        let mut calls = self.tool_calls.into_vec();
        calls.push(ToolCall::new(name.into(), arguments.to_string()));
        Self { output: Some(self.output.unwrap_or_default()), tool_calls: calls.into(), ..self }
    }

    /// Sets the tokens that the call used, for the `cost` metric.
    ///
    /// ```
    /// let reply = evalgate::Reply::new("8080").with_usage(412, 3);
    /// ```
    #[must_use]
    pub fn with_usage(self, input_tokens: u64, output_tokens: u64) -> Self {
        Self { usage: Some(Usage { input_tokens, output_tokens }), ..self }
    }

    /// What a program or a service wrote, which may be a provider's whole response.
    pub(crate) fn of_text(text: &str) -> Self {
        Self::of_output(Output::of_text(text, &Place::file("")))
    }

    pub(super) fn of_output(output: Output) -> Self {
        let keys = ReplyKeys { output: Some(Nullable(Some(output))), ..ReplyKeys::default() };
        keys.into_reply().unwrap_or_default()
    }

    /// Calls that are given beside a response may repeat its own.
    fn add_response(&mut self, response: ResponseDetails) {
        let ResponseDetails { mut calls, usage, is_cut_short, unknown_finish, fault } = response;
        self.fault = fault.or(self.fault.take());
        calls.retain(|call| self.tool_calls.iter().all(|given| !given.is_same_as(call)));
        self.tool_calls = self.tool_calls.iter().cloned().chain(calls).collect();
        self.usage = self.usage.or(usage);
        (self.is_cut_short, self.unknown_finish) = (is_cut_short, unknown_finish);
    }

    /// Adds the calls that stubs answered. Those that it lists already keep their places.
    pub(crate) fn with_stubbed_calls(mut self, made: Vec<ToolCall>) -> Self {
        if !made.is_empty() {
            let unlisted = merge_results(made, &mut self.tool_calls);
            self.tool_calls = unlisted.into_iter().chain(self.tool_calls).collect();
            self.output.get_or_insert_default();
        }
        self
    }

    /// The reply, or why it is not to be scored.
    pub(crate) fn understood(mut self) -> Result<Self, String> {
        self.fault.take().map_or(Ok(self), |fault| Err(fault.into()))
    }

    /// Also refuses a reply whose calls may be under an unread key, if the suite `reads_tool_calls`.
    pub(crate) fn understood_by(mut self, reads_tool_calls: bool) -> Result<Self, String> {
        match self.unread_key.take() {
            Some(key) if reads_tool_calls => Err(format!(
                "the reply has no `tool_calls`, and `{key}` may hold some; give them as `tool_calls`, with `[]` for none"
            )),
            _ => self.understood(),
        }
    }

    /// The reply that `row` holds, if any.
    pub(crate) fn in_row(row: &Node) -> Result<Option<Reply>, Problems> {
        ReplyKeys::read_keys(row).map(ReplyKeys::into_reply)
    }

    /// What a run keeps once the reply is scored: all but the bulk of its retrieval, of which the
    /// ids of the first `ranks` contexts stay.
    pub(crate) fn abridged(mut self, ranks: usize) -> Self {
        let ids = self.contexts.drain(..).take(ranks).filter_map(|context| context.id);
        let contexts = ids.map(Context::from_id).collect();
        Self { contexts, stages: Vec::new(), messages: None, history: None, ..self }
    }

    /// A large run keeps only the start of each tool's result. Secrets must be hidden first.
    pub(crate) fn shorten_results(&mut self) {
        const LONGEST: usize = 200;
        for call in &mut self.tool_calls {
            call.result.each_text(&mut |text| *text = excerpt(text, LONGEST));
        }
    }

    /// A line for each tool call, and then the output: what reports show, and baselines keep.
    pub(crate) fn shown(&self) -> Option<Cow<'_, str>> {
        self.shown_with(ToString::to_string)
    }

    pub(super) fn shown_with(&self, line: fn(&ToolCall) -> String) -> Option<Cow<'_, str>> {
        if self.tool_calls.is_empty() || self.are_calls_unchecked {
            return self.output.as_deref().map(Cow::from);
        }
        let calls = self.tool_calls.iter().map(line);
        let lines = calls.chain(self.output.clone().filter(|output| !output.is_empty()));
        Some(lines.collect::<Vec<_>>().join("\n").into())
    }

    /// The calls that have results. A judge reads both, as a result alone seldom says what it is about.
    pub(crate) fn answered_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.tool_calls.iter().filter(|call| call.result.is_some())
    }

    /// The ids of its contexts.
    pub(crate) fn retrieved(&self) -> Vec<String> {
        self.contexts.iter().filter_map(|context| context.id.clone()).collect()
    }
}

/// What a function target may return: a string, a [`Reply`], or a `Result` of either.
///
/// An `Err` makes the case an error, which takes the worst score.
///
/// ```
/// let harness = evalgate::harness!().target("answer", |request| {
///     request.text().contains("port").then_some("8080").ok_or("the index is down")
/// });
/// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[diagnostic::on_unimplemented(
    message = "a target cannot return `{Self}`",
    label = "return a `String`, a `&'static str`, an `evalgate::Reply`, or a `Result` of one of them",
    note = "for a value that implements `Serialize`, return `evalgate::Reply::json(&value)`",
    note = "for async code, use `.async_target(name, |request| async move {{ … }})`"
)]
pub trait IntoReply {
    /// The reply, or why there is none.
    ///
    /// ```
    /// use evalgate::{IntoReply, Reply};
    ///
    /// assert_eq!("8080".into_reply(), Ok(Reply::new("8080")));
    /// ```
    fn into_reply(self) -> Result<Reply, String>;
}

impl IntoReply for Reply {
    fn into_reply(self) -> Result<Reply, String> {
        Ok(self)
    }
}

impl IntoReply for String {
    fn into_reply(self) -> Result<Reply, String> {
        Ok(Reply::new(self))
    }
}

impl IntoReply for &str {
    fn into_reply(self) -> Result<Reply, String> {
        Ok(Reply::new(self))
    }
}

impl<T: IntoReply, E: Display> IntoReply for Result<T, E> {
    fn into_reply(self) -> Result<Reply, String> {
        self.map_err(Error::from).into_reply()
    }
}

impl<T: IntoReply> IntoReply for Result<T, Error> {
    fn into_reply(self) -> Result<Reply, String> {
        self?.into_reply()
    }
}
