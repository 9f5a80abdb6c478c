//! Where a text has placeholders. Requests, assertions and metrics all go by this one rule.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::error::{Place, Problem};

/// Other text in braces, such as JSON in a prompt, is left as it is.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:input|metadata)\.[^{}]*[^{} ]|[A-Za-z_][0-9A-Za-z_.]*";
    let placeholder = [r"\{\{ *(?:", name, r") *\}\}"].concat();
    Regex::new(&[r"\{\{", &placeholder, r"\}\}|", &placeholder].concat())
        .expect("the pattern is valid")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark<'a> {
    /// `{{name}}`, by its name.
    Placeholder(&'a str),
    /// `{{{{name}}}}`, by the text that it stands for: `{{name}}`.
    Escaped(&'a str),
}

pub(crate) fn marks(text: &str) -> impl Iterator<Item = (Range<usize>, Mark<'_>)> {
    MARK.find_iter(text).map(|found| {
        let inside = &text[found.start() + 2..found.end() - 2];
        let mark = match inside.starts_with('{') {
            true => Mark::Escaped(inside),
            false => Mark::Placeholder(inside.trim_matches(' ')),
        };
        (found.range(), mark)
    })
}

/// A template that stands for `text` itself.
#[cfg(feature = "cli")]
pub(crate) fn escaped(text: &str) -> String {
    MARK.replace_all(text, "{{$0}}").into_owned()
}

/// The advice for a `name` in braces that was not meant as a placeholder.
pub(crate) fn how_to_escape(name: &str) -> String {
    ["for the braces themselves, double them: `{{{{", name, "}}}}`"].concat()
}

/// `known` lists the placeholders that there are.
pub(crate) fn unknown_placeholder(name: &str, known: &str, place: &Place) -> Problem {
    Problem::at(place, format!("unknown placeholder `{{{{{name}}}}}`"))
        .help(format!("use {known}; {}", how_to_escape(name)))
}
