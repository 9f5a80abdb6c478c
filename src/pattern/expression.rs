//! A regular expression from a suite.

use regex::Regex;

use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::Setting;
use crate::text::excerpt;

/// A regular expression that does not match every text.
#[derive(Debug, Clone)]
pub(crate) struct Expression(pub Regex);

impl Setting for Expression {
    fn read(node: &Node) -> Result<Self, Problems> {
        const LONGEST: usize = 60;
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
                let shown = excerpt(&text, LONGEST);
                let message =
                    format!("the pattern `{shown}` matches every text, as it can match nothing");
                refuse(message, "anchor it with `^` and `$`, or write `+` for `*`")
            }
            Ok(regex) => Ok(Self(regex)),
            Err(error) => {
                let error = error.to_string();
                let reason = error.rsplit("\nerror: ").next().unwrap_or(&error);
                refuse(
                    format!("`{}` is not a valid pattern: {reason}", excerpt(&text, LONGEST)),
                    r"put `\` before a bracket that is meant literally, and use `negate` for what must not match",
                )
            }
        }
    }
}

/// Whether the pattern sets the flag `x`, under which its line breaks are only layout.
pub(crate) fn is_verbose(pattern: &str) -> bool {
    let sets_it =
        |rest: &str| rest.chars().take_while(char::is_ascii_alphabetic).any(|it| it == 'x');
    pattern.split("(?").skip(1).any(sets_it)
}
