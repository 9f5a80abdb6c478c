//! `regex`: a pattern matches somewhere in the output.

use super::common::{Check, Finding};
use crate::case::{Case, Reply};
use crate::document::json::quoted;
use crate::error::Problems;
use crate::metric::Declaration;
use crate::metric::excerpt::excerpt;
use crate::pattern::Expression;
use crate::setting::section;

section! {
    pub(super) struct Options {
        /// A regular expression, in the syntax of Rust's regex crate.
        value: Expression,
    }
}

impl Check for Expression {
    const NAME: &str = "regex";

    fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        declaration.options().map(|Options { value }| value)
    }

    fn settings(&self) -> String {
        format!(" value={}", quoted(self.0.as_str()))
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        let found = self.0.find(output);
        let reason = match found {
            Some(found) => format!("the pattern matches `{}`", excerpt(found.as_str())),
            None => format!("nothing in the output matches `{}`", excerpt(self.0.as_str())),
        };
        Ok(Finding { holds: found.is_some(), reason })
    }
}
