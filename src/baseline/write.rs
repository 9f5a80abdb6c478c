//! Scores as the text of a snapshot. `docs/baselines.md` describes the format.

use std::fmt::{self, Display, Formatter, Write};

use super::{Row, Scores};
use crate::text::is_disruptive;

/// The format that is written. Every earlier one must stay readable.
pub(super) const FORMAT: u32 = 1;

/// Without `source:`, which would make `cargo insta test --unreferenced=delete` remove the file.
const HEADER: &str = "---\ndescription: evalgate baseline\n---\n";

impl Display for Scores {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}format {FORMAT}\n")?;
        let mut columns: Vec<_> = self.columns.iter().enumerate().collect();
        columns.sort_by_key(|(_, column)| &column.name);
        for (_, column) in &columns {
            let unit = if column.of_pairs { "pairs" } else { "cases" };
            writeln!(
                f,
                "metric {} {} {unit} {}",
                Word(&column.name),
                column.pooling,
                Quoted(&column.signature)
            )?;
        }
        writeln!(f)?;
        for &(index, column) in &columns {
            let value = self.value(index).unwrap_or_default();
            writeln!(
                f,
                "summary {} {value:.6} over {}",
                Word(&column.name),
                self.scored(index).count()
            )?;
        }
        writeln!(f, "\ncases {}", self.rows.len())?;
        self.rows.iter().try_for_each(|row| write_row(f, row, columns.iter().map(|it| it.0)))
    }
}

fn write_row(
    f: &mut Formatter<'_>,
    row: &Row,
    columns: impl Iterator<Item = usize>,
) -> fmt::Result {
    write!(f, "{}  {:012x} ", Word(&row.id), row.fingerprint)?;
    for column in columns {
        let Some(tally) = &row.tallies[column] else {
            f.write_str(" -")?;
            continue;
        };
        for (index, part) in tally.parts().iter().enumerate() {
            write!(f, "{}{part}", if index == 0 { ' ' } else { ',' })?;
        }
    }
    if let Some(cluster) = &row.cluster {
        write!(f, "  cluster {}", Word(cluster))?;
    }
    if row.errored {
        f.write_str("  error")?;
    }
    // Last and always quoted, so that a line cut short never reads as a whole one.
    writeln!(f, "  {}", Quoted(&row.excerpt))
}

/// Bare where it can be taken for nothing else, such as `---` or a conflict marker.
struct Word<'a>(&'a str);

impl Display for Word<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_bare = self.0.starts_with(char::is_alphanumeric)
            && self
                .0
                .chars()
                .all(|character| character.is_alphanumeric() || "-_./@:#".contains(character));
        if is_bare { f.write_str(self.0) } else { Quoted(self.0).fmt(f) }
    }
}

/// A JSON string that is also safe to show in a diff.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", character.escape_default())?,
                _ if is_disruptive(character) => write!(f, "\\u{:04x}", u32::from(character))?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}
