//! `regex`: a pattern matches somewhere in the output.

use super::common::{Check, Finding};
use crate::case::{Case, Reply};
use crate::document::json::quoted;
use crate::error::Problem;
use crate::metric::excerpt::excerpt;
use crate::pattern::{Expression, is_verbose};
use crate::setting::section;
use crate::text::is_blank;

section! {
    pub(super) struct Options {
        /// A regular expression, in the syntax of Rust's regex crate.
        value: Expression,
    }
}

impl Check for Options {
    const NAME: &str = "regex";

    fn fault_as_forbidden(&self) -> Option<Problem> {
        let text = self.value.as_str();
        // A YAML block ends in one. A plain check then fails, but a negated one would hold unseen.
        (text.ends_with('\n') && !is_blank(text) && !is_verbose(text)).then(|| {
            let help = match text.trim_end().contains('\n') {
                true => r"write it on one line, with `|` between patterns and `\n` for a line break",
                false => r"write `|-` for `|`, or `>-` for `>`; or, to look for the line break, write `\n` in single quotes",
            };
            Problem::new("this pattern ends in a line break, so it finds nothing inside a line").help(help)
        })
    }

    fn settings(&self) -> String {
        format!(" value={}", quoted(self.value.as_str()))
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        let found = self.value.compiled().find(output);
        let reason = match found {
            Some(found) => format!("the pattern matches `{}`", excerpt(found.as_str())),
            None => format!("nothing in the output matches `{}`", excerpt(self.value.as_str())),
        };
        Ok(Finding { holds: found.is_some(), reason })
    }
}
