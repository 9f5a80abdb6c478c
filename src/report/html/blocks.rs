//! Sentences and folds, which several parts of the page have.

use crate::report::escape::markup;

pub(super) fn remark(words: &str) -> String {
    format!("<p class=\"remark\">{}</p>\n", sentence(words))
}

/// Renders a sentence, with the parts in backticks as code.
pub(super) fn sentence(sentence: &str) -> String {
    let is_paired = sentence.matches('`').count().is_multiple_of(2);
    let piece = |(at, piece): (usize, &str)| match at % 2 {
        0 => markup(piece),
        _ => format!("<code>{}</code>", markup(piece)),
    };
    if is_paired { sentence.split('`').enumerate().map(piece).collect() } else { markup(sentence) }
}

pub(super) fn fold(summary: &str, body: &str, is_open: bool) -> String {
    let open = if is_open { " open" } else { "" };
    format!("<details{open}><summary>{summary}</summary>{body}</details>\n")
}
