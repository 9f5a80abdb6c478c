//! What a target is asked.

use super::{Case, Input};

/// One call to a target: a case's id and input, and never what is expected.
///
/// ```
/// let harness = evalgate::harness!().target("answer", |request| {
///     let language = request.field("language").unwrap_or("en");
///     format!("{} in {language}", request.text())
/// });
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
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The input as it was typed. An input that is a map comes as JSON.
    pub fn text(&self) -> &str {
        self.input.text()
    }

    /// One field of an input that is a map. A field that holds a list or a map comes as JSON.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.input.field(name)
    }

    /// Which of the case's `repeats` this is, from 0: a seed for a system that samples.
    pub fn repeat(&self) -> usize {
        self.repeat
    }
}
