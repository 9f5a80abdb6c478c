//! A regular expression from a suite.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use regex::Regex;

use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::Setting;
use crate::text::excerpt;

/// A valid regular expression. Compiled, it takes up to a thousand times the memory of its text, and
/// each case may have its own. So it stays compiled only once it proves to be in frequent use.
#[derive(Debug, Clone)]
pub(crate) struct Expression(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    text: Box<str>,
    uses: AtomicUsize,
    kept: OnceLock<Box<Regex>>,
}

impl Expression {
    /// One case has at most this many replies under `repeats: auto`.
    const USES_BEFORE_KEEPING: usize = 8;

    pub fn of(regex: &Regex) -> Self {
        Self(Arc::new(Inner { text: regex.as_str().into(), uses: 0.into(), kept: OnceLock::new() }))
    }

    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    pub fn compiled(&self) -> Cow<'_, Regex> {
        let Inner { text, uses, kept } = &*self.0;
        let compile = || Regex::new(text).expect("the same text compiled when it was read");
        if kept.get().is_none() && uses.fetch_add(1, Relaxed) < Self::USES_BEFORE_KEEPING {
            return Cow::Owned(compile());
        }
        Cow::Borrowed(kept.get_or_init(|| Box::new(compile())))
    }
}

/// Refuses a pattern that matches every text.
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
                let message = format!(
                    "the pattern `{shown}` matches every text, as it can match zero characters"
                );
                refuse(message, "anchor it with `^` and `$`, or write `+` for `*`")
            }
            Ok(regex) => Ok(Self::of(&regex)),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pattern_that_many_replies_need_stays_compiled() {
        let expression = Expression::of(&Regex::new("a+").unwrap());
        let is_kept = || matches!(expression.compiled(), Cow::Borrowed(_));
        assert_eq!((0..20).position(|_| is_kept()), Some(8));
        assert!(is_kept() && expression.compiled().is_match("baa"));
    }
}
