//! `regex`: a pattern matches somewhere in the output.

use regex::Regex;

use super::common::{Check, Finding};
use crate::case::{Case, Reply};
use crate::document::Node;
use crate::document::json::quoted;
use crate::error::{Problem, Problems};
use crate::metric::Declaration;
use crate::metric::excerpt::excerpt;
use crate::setting::{Setting, section};

section! {
    pub(super) struct Options {
        /// A regular expression, in the syntax of Rust's regex crate.
        value: Pattern,
    }
}

/// A regular expression that does not match every text.
pub(super) struct Pattern(pub Regex);

impl Setting for Pattern {
    fn read(node: &Node) -> Result<Self, Problems> {
        const ANCHORS: [&str; 8] = ["^", "$", r"\A", r"\z", r"\b", r"\B", r"\<", r"\>"];
        let text = String::read(node)?;
        let refuse =
            |message: String, help| Err(Problem::at(&node.place, message).help(help).into());
        if text.contains('\u{8}') {
            let message = r"in double quotes `\b` is a backspace, not the edge of a word";
            return refuse(message.into(), "put the pattern in single quotes");
        }
        match Regex::new(&text) {
            Ok(regex)
                if regex.is_match("") && !ANCHORS.iter().any(|anchor| text.contains(anchor)) =>
            {
                let message = format!(
                    "the pattern `{}` matches every text, as it can match nothing",
                    excerpt(&text)
                );
                refuse(message, "anchor it with `^` and `$`, or write `+` for `*`")
            }
            Ok(regex) => Ok(Self(regex)),
            Err(error) => {
                let error = error.to_string();
                let reason = error.rsplit("\nerror: ").next().unwrap_or(&error);
                refuse(
                    format!("`{}` is not a valid pattern: {reason}", excerpt(&text)),
                    r"put `\` before a bracket that is meant literally, and use `negate` for what must not match",
                )
            }
        }
    }
}

impl Check for Pattern {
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
