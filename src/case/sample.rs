//! What a metric looks at.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::de::DeserializeOwned;

use super::{Case, Context, Input, ParseError, Reply, ToolCall};
use crate::document::fence::json_in;
use crate::document::json;
use crate::setting::Setting;

/// A case with the reply that it got, as a metric of your own sees it.
///
/// ```
/// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
///     sample.expected().iter().any(|answer| sample.output().starts_with(answer))
/// });
/// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Sample<'a> {
    case: &'a Case,
    reply: &'a Reply,
    asked_for_expected: AtomicBool,
    asked_for_output: AtomicBool,
    /// Its fields are read like those of an input.
    metadata: OnceLock<Option<Input>>,
}

impl<'a> Sample<'a> {
    pub(crate) fn new(case: &'a Case, reply: &'a Reply) -> Self {
        Self {
            case,
            reply,
            asked_for_expected: false.into(),
            asked_for_output: false.into(),
            metadata: OnceLock::new(),
        }
    }

    /// The case's id.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     sample.id() != "port" || sample.output().parse::<u16>().is_ok()
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn id(&self) -> &'a str {
        &self.case.id
    }

    /// The input as it was typed. A map or a list of messages comes as JSON.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     sample.output().len() < sample.input().len()
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn input(&self) -> &'a str {
        self.case.input.shared_text().as_str()
    }

    /// The acceptable answers; `[""]` if the case is unanswerable. Asking for them on a case that
    /// has no `expected` makes the case an error.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     sample.expected().iter().any(|answer| answer == sample.output())
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn expected(&self) -> &'a [String] {
        self.asked_for_expected.store(true, Ordering::Relaxed);
        self.case.answers()
    }

    /// The target's output. Asking for it on a reply that has none makes the case an error.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     !sample.output().contains("As an AI")
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn output(&self) -> &'a str {
        self.asked_for_output.store(true, Ordering::Relaxed);
        self.reply.output.as_deref().unwrap_or_default()
    }

    /// The output, read as JSON, bare or in one code fence.
    ///
    /// Returning the `Err` makes the case an error. If an output that does not parse is merely a bad
    /// one, score it 0.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     sample.parse_output::<u16>().is_ok_and(|port| port >= 1024)
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn parse_output<T: DeserializeOwned>(&self) -> Result<T, ParseError> {
        serde_json::from_str(json_in(self.output()))
            .map_err(|why| ParseError::new::<T>("output", why))
    }

    /// The case's tags.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     sample.tags().iter().any(|tag| tag == "short") && sample.output().len() < 20
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metadata.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn tags(&self) -> &'a [String] {
        &self.case.tags
    }

    /// One field of the case's `metadata`, as it was typed. A list or a map comes as JSON.
    ///
    /// ```
    /// // metadata: {unit: port}
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     sample.metadata("unit").is_some_and(|unit| sample.output().starts_with(unit))
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metadata.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn metadata(&self, name: &str) -> Option<&str> {
        let read = || Input::read(&json::node_of(self.case.metadata()?)?).ok();
        self.metadata.get_or_init(read).as_ref()?.field(name)
    }

    /// What the target retrieved, best first.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     let mut passages = sample.contexts().iter().filter_map(|context| context.text());
    ///     passages.any(|passage| passage.contains(sample.output()))
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn contexts(&self) -> &'a [Context] {
        &self.reply.contexts
    }

    /// The tools that the target called, in order.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| sample.tool_calls().len() <= 5);
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn tool_calls(&self) -> &'a [ToolCall] {
        &self.reply.tool_calls
    }

    /// What was asked for and is not there, so that a score made without it does not count.
    pub(crate) fn lacking(&self) -> Option<&'static str> {
        let asked = |flag: &AtomicBool| flag.load(Ordering::Relaxed);
        if asked(&self.asked_for_expected) && self.case.expected.is_none() {
            Some("the case has no `expected`")
        } else if asked(&self.asked_for_output) && self.reply.output.is_none() {
            Some("the reply has no output")
        } else {
            None
        }
    }
}
