//! Scores as the text of a snapshot. `docs/reference/baselines.md` describes the format.
//!
//! Git merges two changes only if a line that neither touches lies between them. So each case starts
//! with a line that holds only its id, and ends with a blank one, and no line depends on all cases.

use super::{Column, Outputs, Row, Scores};
use crate::case::Tally;
use crate::order::Order;
use crate::text::is_disruptive;

/// The format that is written. Every earlier one must stay readable.
pub(super) const FORMAT: u32 = 2;

/// The header has no `source:`, which would make `cargo insta test --unreferenced=delete` remove the
/// file.
const HEADER: &str = "---\ndescription: evalgate baseline\n---\n";

impl Scores {
    pub fn snapshot_text(&self) -> String {
        let mut text = format!("{HEADER}format {FORMAT}\n\n");
        let mut columns: Vec<_> = self.columns.iter().enumerate().collect();
        columns.retain(|(_, column)| !column.signature.is_of_preference);
        columns.order_by_key(|(_, column)| &column.name);
        for (_, Column { name, pooling, of_pairs, signature }) in &columns {
            let unit = if *of_pairs { "pairs" } else { "cases" };
            text +=
                &format!("metric {} {pooling} {unit} {}\n", word(name), quoted(&signature.text));
        }
        let names: Vec<_> = columns.iter().map(|(index, it)| (*index, word(&it.name))).collect();
        text.extend(self.rows.iter().map(|it| row(it, &names)));
        text + "\nend\n"
    }
}

/// The fingerprint and the tallies share a line, so that no merge can part them.
fn row(row: &Row, names: &[(usize, String)]) -> String {
    let mut text = format!("\ncase {}\n  {:012x}", word(&row.id), row.fingerprint);
    for (column, name) in names {
        if let Some(of_case) = &row.tallies[*column] {
            text.extend(["  ", name, "=", &tally(of_case), &replies(row, *column, of_case)]);
        }
    }
    text.extend(row.cluster.as_ref().map(|cluster| format!("  cluster {}", word(cluster))));
    text.extend(row.errored.then_some("  error"));
    text.extend(row.output.digest.map(|digest| format!("  digest {digest:012x}")));
    match row.output.style {
        Outputs::Excerpt => text.extend(["\n  ", &quoted(&row.output.text)]),
        Outputs::Full => text.extend(row.output.text.split('\n').map(output_line)),
        Outputs::None => {}
    }
    text + "\n"
}

/// The tallies of several replies, like `*8` or `[1*3 0]`.
fn replies(row: &Row, column: usize, of_case: &Tally) -> String {
    let run = |alike: &[&Tally]| match alike.len() {
        1 => tally(alike[0]),
        count => format!("{}*{count}", tally(alike[0])),
    };
    match &row.each_reply(column).collect::<Vec<_>>()[..] {
        [] | [_] => String::new(),
        all if all.iter().all(|reply| *reply == of_case) => format!("*{}", all.len()),
        all => format!("[{}]", all.chunk_by(|a, b| a == b).map(run).collect::<Vec<_>>().join(" ")),
    }
}

fn tally(whole: &Tally) -> String {
    let numbers = whole.parts().iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
    let named = whole.named().map(|(name, part)| format!("{}={}", word(name), tally(part)));
    let named = named.collect::<Vec<_>>().join(" ");
    if named.is_empty() { numbers } else { format!("{numbers}{{{named}}}") }
}

/// The line is quoted if an editor, git or insta might change it, or a terminal obey it.
fn output_line(line: &str) -> String {
    let is_fragile = line.ends_with(char::is_whitespace)
        || line.chars().any(|character| character != '\t' && is_disruptive(character));
    match line {
        "" => "\n  |".into(),
        _ if is_fragile => format!("\n  |{}", quoted(line)),
        _ => format!("\n  | {line}"),
    }
}

/// A word is quoted unless it can be taken for nothing else.
fn word(word: &str) -> String {
    let is_bare = word.starts_with(char::is_alphanumeric)
        && word.chars().all(|it| it.is_alphanumeric() || "-_./@:#^".contains(it));
    if is_bare { word.into() } else { quoted(word) }
}

/// A JSON string that is also safe to show in a diff.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            _ if is_disruptive(character) => quoted += &format!("\\u{:04x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
