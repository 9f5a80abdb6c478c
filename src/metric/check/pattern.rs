//! `regex`: a pattern matches somewhere in the output.

use super::common::{self, Check, Finding};
use crate::case::{Case, Reply};
use crate::document::json::quoted;
use crate::error::{Problem, Problems};
use crate::metric::Declaration;
use crate::metric::excerpt::excerpt;
use crate::pattern::Expression;
use crate::setting::{Located, section};
use crate::text::is_blank;

section! {
    pub(super) struct Options {
        /// A regular expression, in the syntax of Rust's regex crate.
        value: Located<Expression>,
    }
}

impl Check for Expression {
    const NAME: &str = "regex";

    fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let Options { value: Located { value, place } } = declaration.options()?;
        let is_negated = declaration.options().is_ok_and(|common::Options { negate }| negate);
        let text = value.0.as_str();
        // A YAML block ends in one. A plain check then fails, but a negated one would hold unseen.
        if is_negated && text.ends_with('\n') && !is_blank(text) && !text.starts_with("(?x)") {
            let message = "this pattern ends in a line break, so it finds nothing inside a line";
            let help =
                r"write `|-` for `|`; or, to look for the line break, write `\n` in single quotes";
            return Err(Problem::at(&place, message).help(help).into());
        }
        Ok(value)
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
