//! The frame of a page, and the sentences, folds and tables that several parts of it have.

use crate::error::Place;
use crate::report::escape::{markup, text};
use crate::report::tables::Rows;

pub(super) fn remark(words: &str) -> String {
    // A sentence starts with a capital, unless it starts with a name.
    let class = if words.starts_with('`') { "remark" } else { "remark sentence" };
    format!("<p class=\"{class}\">{}</p>\n", sentence(words))
}

/// Labelled rows, as a case has them. Their contents are HTML.
pub(super) fn fields<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let row = |(label, html)| format!("<dt>{label}</dt><dd>{html}</dd>");
    format!(r#"<dl class="texts">{}</dl>"#, String::from_iter(rows.into_iter().map(row)))
}

/// An item of a list that looks like the list of cases. `heading` and `body` are HTML.
pub(super) fn item(heading: &str, place: Option<&Place>, body: &str) -> String {
    let place = place.map(|it| text(&it.to_string())).unwrap_or_default();
    format!(
        "<li class=\"item\"><div class=\"heading\">{heading}<span class=\"place\">{place}</span></div>{body}</li>\n"
    )
}

/// A user's text, with its line breaks.
pub(super) fn lines(words: &str) -> String {
    let lines = words.split('\n').map(|line| text(line.trim_end_matches('\r')));
    lines.collect::<Vec<_>>().join("\n")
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

/// `policy` is the Content Security Policy, and `title` and `body` are HTML.
pub(crate) fn page(title: &str, policy: &str, style: &str, body: &str) -> String {
    const SHARED_STYLE: &str = include_str!("style/base.css");
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>evalgate: {title}</title>
<style>
{SHARED_STYLE}{style}</style>
</head>
<body>
{body}</body>
</html>
"#
    )
}

/// Opens the section of a suite or a matrix. `subtitle` is HTML.
pub(super) fn section_start(id: &str, name: &str, file: &Place, subtitle: &str) -> String {
    let (name, file) = (text(name), text(&file.to_string()));
    format!(
        "<section id=\"{id}\">\n<div class=\"title\"><h2>{name}</h2><p><code>{file}</code> · {subtitle}</p></div>\n"
    )
}

/// A table of plain texts, which scrolls if it is too wide.
pub(super) fn figures(rows: &Rows) -> String {
    let rows: Rows = rows.iter().map(|row| row.iter().map(|it| markup(it)).collect()).collect();
    format!(r#"<div class="scroll" tabindex="0">{}</div>"#, table("figures", &rows))
}

/// A table of cells that are already HTML. The first row and the first column hold headings.
pub(super) fn table(class: &str, rows: &[Vec<String>]) -> String {
    let headings: String =
        rows[0].iter().map(|it| format!(r#"<th scope="col">{it}</th>"#)).collect();
    let row = |row: &Vec<String>| {
        let cells: String = row[1..].iter().map(|cell| format!("<td>{cell}</td>")).collect();
        format!("<tr><th scope=\"row\">{}</th>{cells}</tr>\n", row[0])
    };
    let rows: String = rows[1..].iter().map(row).collect();
    format!(
        r#"<table class="{class}"><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>"#
    )
}
