//! Scores as the text of a snapshot. `docs/baselines.md` describes the format.
//!
//! Git merges two changes only if a line that neither touches lies between them. So each case starts
//! with a line that holds only its id, and ends with a blank one, and no line depends on all cases.

use std::fmt::Write;

use super::{Column, Outputs, Row, Scores};
use crate::case::Tally;
use crate::order::Order;
use crate::stats::Fixed;
use crate::text::is_disruptive;

/// The format that is written. Every earlier one must stay readable.
pub(super) const FORMAT: u32 = 2;

/// Without `source:`, which would make `cargo insta test --unreferenced=delete` remove the file.
const HEADER: &str = "---\ndescription: evalgate baseline\n---\n";

impl Scores {
    pub fn snapshot_text(&self) -> String {
        let mut text = Text(format!("{HEADER}format {FORMAT}\n\n"));
        let mut columns: Vec<_> = self.columns.iter().enumerate().collect();
        columns.order_by_key(|(_, column)| &column.name);
        for (_, Column { name, pooling, of_pairs, signature }) in &columns {
            let unit = if *of_pairs { "pairs" } else { "cases" };
            text.put("metric ")
                .word(name)
                .put(&format!(" {pooling} {unit} "))
                .quoted(&signature.text)
                .put("\n");
        }
        let label = |(index, column): (usize, &Column)| {
            (index, std::mem::take(&mut Text::default().put("  ").word(&column.name).put("=").0))
        };
        let labels: Vec<_> = columns.into_iter().map(label).collect();
        self.rows.iter().for_each(|row| text.row(row, &labels));
        text.0 + "\nend\n"
    }
}

#[derive(Default)]
struct Text(String);

impl Text {
    fn put(&mut self, text: &str) -> &mut Self {
        self.0.push_str(text);
        self
    }

    /// The fingerprint and the tallies share a line, so that no merge can part them.
    fn row(&mut self, row: &Row, labels: &[(usize, String)]) {
        self.put("\ncase ").word(&row.id).put("\n  ").digest(row.fingerprint);
        for (column, label) in labels {
            if let Some(tally) = &row.tallies[*column] {
                self.put(label).tally(tally);
                if !row.replies.is_empty() {
                    self.replies(tally, &row.each_reply(*column).collect::<Vec<_>>());
                }
            }
        }
        if let Some(cluster) = &row.cluster {
            self.put("  cluster ").word(cluster);
        }
        if row.errored {
            self.put("  error");
        }
        if let Some(digest) = row.output.digest {
            self.put("  digest ").digest(digest.get());
        }
        match row.output.style {
            Outputs::Excerpt => _ = self.put("\n  ").quoted(&row.output.text),
            Outputs::Full => row.output.text.split('\n').for_each(|line| self.output_line(line)),
            Outputs::None => {}
        }
        self.put("\n");
    }

    fn replies(&mut self, of_case: &Tally, replies: &[&Tally]) {
        if replies.len() <= 1 {
            return;
        } else if replies.iter().all(|reply| *reply == of_case) {
            self.put(&format!("*{}", replies.len()));
            return;
        }
        for (index, run) in replies.chunk_by(|a, b| a == b).enumerate() {
            self.put(if index == 0 { "[" } else { " " }).tally(run[0]);
            if run.len() > 1 {
                _ = write!(self.0, "*{}", run.len());
            }
        }
        self.put("]");
    }

    fn tally(&mut self, tally: &Tally) {
        for (index, &part) in tally.parts().iter().enumerate() {
            self.put(if index == 0 { "" } else { "," });
            match part {
                Fixed::ZERO => self.0.push('0'),
                Fixed::ONE => self.0.push('1'),
                _ => _ = write!(self.0, "{part}"),
            }
        }
        for (index, (name, part)) in tally.named().enumerate() {
            self.put(if index == 0 { "{" } else { " " }).word(name).put("=").tally(part);
        }
        self.put(if tally.named().len() == 0 { "" } else { "}" });
    }

    /// Quoted if an editor, git or insta might change it, or a terminal obey it.
    fn output_line(&mut self, line: &str) {
        let is_fragile = line.ends_with(char::is_whitespace)
            || line.chars().any(|character| character != '\t' && is_disruptive(character));
        match line {
            "" => self.put("\n  |"),
            _ if is_fragile => self.put("\n  |").quoted(line),
            _ => self.put("\n  | ").put(line),
        };
    }

    fn digest(&mut self, digest: u64) {
        _ = write!(self.0, "{digest:012x}");
    }

    /// Bare where it can be taken for nothing else.
    fn word(&mut self, word: &str) -> &mut Self {
        let is_bare = word.starts_with(char::is_alphanumeric)
            && word.chars().all(|it| {
                it.is_alphanumeric() || matches!(it, '-' | '_' | '.' | '/' | '@' | ':' | '#' | '^')
            });
        if is_bare { self.put(word) } else { self.quoted(word) }
    }

    /// A JSON string that is also safe to show in a diff.
    fn quoted(&mut self, text: &str) -> &mut Self {
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
            return self.put("\"").put(text).put("\"");
        }
        self.0.push('"');
        for character in text.chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => self.0.extend(character.escape_default()),
                _ if is_disruptive(character) => {
                    _ = write!(self.0, "\\u{:04x}", u32::from(character))
                }
                _ => self.0.push(character),
            }
        }
        self.put("\"")
    }
}
