//! What a target is asked.

use super::{Case, Input};

/// One call to a target: a case's id and input, and never what is expected.
///
/// ```
/// let harness = evalgate::harness!().target("answer", |request| {
///     if request.text().contains("port") { "8080" } else { "I do not know." }
/// });
/// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    pub(crate) id: String,
    pub(crate) input: Input,
    pub(crate) repeat: usize,
}

impl Request {
    pub(crate) fn new(case: &Case, repeat: usize) -> Self {
        Self { id: case.id.clone(), input: case.input.clone(), repeat }
    }

    /// The case's id.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     assert_eq!(request.id(), "port");
    ///     "8080"
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The input as it was typed. A map or a list of messages comes as JSON.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     assert_eq!(request.text(), "Which port does the server listen on?");
    ///     "8080"
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn text(&self) -> &str {
        self.input.text()
    }

    /// One field of an input that is a map. A field that holds a list or a map comes as JSON.
    ///
    /// ```
    /// // input: {question: Which port?, language: de}
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     if request.field("language") == Some("de") { "Antwort" } else { "answer" }
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/fields.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn field(&self, name: &str) -> Option<&str> {
        self.input.field(name)
    }

    /// Which of the case's `repeats` this is, from 0: a seed for a system that samples.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     let samples = ["8080", "port 8080", "It is 8080."];
    ///     samples[request.repeat() % samples.len()]
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn repeat(&self) -> usize {
        self.repeat
    }
}
