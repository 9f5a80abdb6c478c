//! The errors of a user's own functions.

use std::any::type_name;
use std::fmt::{self, Debug, Display};

/// Why a target or a metric failed on a case. `?` makes one of any error that can be displayed.
///
/// Name it where a closure uses `?` and nothing else tells Rust the type of its error. It does not
/// implement `Display` itself, since it could then not be made from every type that does.
///
/// ```
/// let harness = evalgate::harness!().target("answer", |_request| {
///     let port: u16 = "8080".parse()?;
///     Ok::<_, evalgate::Error>(port.to_string())
/// });
/// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
pub struct Error(String);

impl<E: Display> From<E> for Error {
    fn from(error: E) -> Self {
        // `{:#}` makes anyhow and eyre give their causes too.
        Self(format!("{error:#}"))
    }
}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<Error> for Box<dyn std::error::Error> {
    fn from(error: Error) -> Self {
        error.0.into()
    }
}

impl From<Error> for Box<dyn std::error::Error + Send + Sync> {
    fn from(error: Error) -> Self {
        error.0.into()
    }
}

impl Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// An input or an output is not of the type that was asked for.
///
/// ```
/// let harness = evalgate::harness!().target("answer", |request| {
///     let error: evalgate::ParseError = request.parse::<u16>().unwrap_err();
///     assert!(error.to_string().starts_with("the input is no `u16`"));
///     "8080"
/// });
/// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ParseError(String);

impl ParseError {
    pub(super) fn new<T>(what: &str, why: impl Display) -> Self {
        Self(format!("the {what} is no `{}`: {why}", type_name::<T>()))
    }
}

impl Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ParseError {}

/// Why [`Request::call_tool`](super::Request::call_tool) gave no result: its stub has an `error`, or
/// no stub matches.
///
/// ```
/// let harness = evalgate::harness!().target("agent", |request| {
///     let refund = request.call_tool("refund", r#"{"id": 4711}"#);
///     refund.unwrap_or_else(|error| format!("I could not refund it: {}", error.message()))
/// });
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolError {
    pub(super) message: String,
    /// This names the call, for the error of a case.
    pub(super) whole: String,
}

impl ToolError {
    /// What the tool said, to hand to a model.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("agent", |request| {
    ///     request.call_tool("refund", "{}").unwrap_or_else(|error| error.message().into())
    /// });
    /// ```
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.whole)
    }
}

impl std::error::Error for ToolError {}
