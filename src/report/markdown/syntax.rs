//! GitHub's Markdown. A backslash does not stop a mention, a link or an emoji there, so all text that
//! could be taken for one is set as code.

use crate::report::escape::markup;
use crate::text::excerpt;

const LONGEST_CELL: usize = 200;

/// Whether GitHub shows `text` as it is, provided that it does not start a line.
fn is_inert(text: &str) -> bool {
    let starts_with_digit = |text: &str| text.starts_with(|next: char| next.is_ascii_digit());
    text.char_indices().all(|(at, character)| match character {
        '.' | '<' => starts_with_digit(&text[at + 1..]) && !text[..at].ends_with("www"),
        _ => character.is_alphanumeric() || " ,;%+()−≥≤→…".contains(character),
    })
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

pub(super) fn code(line: &str) -> String {
    if line.is_empty() {
        return String::new();
    }
    let ticks = "`".repeat(longest_run_of_backticks(line) + 1);
    let is_padded = line.starts_with(['`', ' ']) || line.ends_with(['`', ' ']);
    let padding = if is_padded && !line.trim_matches(' ').is_empty() { " " } else { "" };
    format!("{ticks}{padding}{line}{padding}{ticks}")
}

/// Escapes one of our sentences, which may hold a user's words. Parts in backticks stay code.
pub(super) fn prose(line: &str) -> String {
    let word = |word: &str| {
        let core = word.trim_start_matches('(');
        let opening = &word[..word.len() - core.len()];
        let core = core.trim_end_matches([')', ',', ';', ':', '.']);
        let closing = &word[opening.len() + core.len()..];
        let quoted = core.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        match quoted.filter(|inner| !inner.is_empty()) {
            Some(inner) => format!("{opening}{}{closing}", code(inner)),
            None if is_inert(core) => word.into(),
            None => format!("{opening}{}{closing}", code(core)),
        }
    };
    line.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

pub(super) fn name_cell(line: &str) -> String {
    code(&excerpt(line, LONGEST_CELL)).replace('|', "\\|")
}

pub(super) fn cell(line: &str) -> String {
    if is_inert(line) { excerpt(line, LONGEST_CELL) } else { name_cell(line) }
}

/// A table of cells that are already Markdown. The first row holds the headings.
pub(super) fn table(rows: &[Vec<String>]) -> String {
    let mut lines: Vec<String> =
        rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    lines.insert(1, format!("|{}\n", " :-- |".repeat(rows[0].len())));
    lines.concat() + "\n"
}

pub(super) fn fenced(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n\n")
}

/// Code inside a `summary`, where Markdown is not read.
pub(super) fn html_code(line: &str) -> String {
    format!("<code>{}</code>", markup(&excerpt(line, LONGEST_CELL)))
}

pub(super) fn details(summary_html: &str, body: &str, is_open: bool) -> String {
    let open = if is_open { " open" } else { "" };
    format!("<details{open}><summary>{summary_html}</summary>\n\n{body}</details>\n\n")
}
