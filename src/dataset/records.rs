//! The rows of a CSV or TSV file as cells with their places.
//!
//! The csv crate accepts any text: a stray quote pulls the following rows into its cell. So it is
//! fed one line at a time, and each record is checked against the text that it came from.

use std::io::{self, Read};
use std::path::Path;

use super::text::{Lines, MAX_LINE};
use crate::error::{Place, Problem};

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub separator: u8,
    /// If false, quotes are ordinary text.
    pub quoting: bool,
}

impl Dialect {
    pub fn reader<R: Read>(self, from: R) -> csv::Reader<R> {
        csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .quoting(self.quoting)
            .terminator(csv::Terminator::Any(b'\n'))
            .from_reader(from)
    }
}

#[derive(Clone)]
pub(super) struct Cell {
    pub text: String,
    pub place: Place,
    pub is_quoted: bool,
}

pub(super) struct Record {
    pub cells: Vec<Cell>,
    pub place: Place,
    /// A quote that opens a cell and does not close at its end.
    pub stray_quote: Option<Place>,
}

pub(super) struct Records {
    reader: csv::Reader<Feed>,
    record: csv::StringRecord,
}

/// More cells than any spreadsheet has columns.
const MOST_CELLS: usize = 20_000;

impl Records {
    /// Starts after the first `skipped` lines.
    pub fn open(path: &Path, dialect: Dialect, skipped: usize) -> Result<Self, Problem> {
        let mut lines = Lines::open(path)?;
        for _ in 0..skipped {
            lines.next()?;
        }
        let start = Place::file(path);
        let feed = Feed { lines, dialect, raw: String::new(), given: 0, start, failure: None };
        Ok(Self { reader: dialect.reader(feed), record: csv::StringRecord::new() })
    }

    /// Whether each line of the last record looks like a row, as when two stray quotes pair up.
    pub fn may_be_rows(&self, width: usize) -> bool {
        let Feed { raw, dialect, .. } = self.reader.get_ref();
        let is_row = |line: &str| line.matches(char::from(dialect.separator)).count() + 1 == width;
        raw.trim_end().contains('\n') && raw.lines().filter(|line| !line.is_empty()).all(is_row)
    }

    pub fn next(&mut self) -> Result<Option<Record>, Problem> {
        let feed = self.reader.get_mut();
        feed.raw.clear();
        feed.given = 0;
        let read = self.reader.read_record(&mut self.record);
        let feed = self.reader.get_mut();
        let refuse = |message: String| {
            Problem::at(&feed.start, message).help("check that the file has one row to a line")
        };
        match (feed.failure.take(), read) {
            (Some(problem), _) => Err(problem),
            (None, Err(error)) => Err(refuse(format!("cannot read this row: {error}"))),
            (None, Ok(false)) => Ok(None),
            _ if self.record.len() > MOST_CELLS => {
                Err(refuse(format!("this row has more than {MOST_CELLS} cells")))
            }
            _ => Ok(Some(self.audit())),
        }
    }

    fn audit(&self) -> Record {
        let Feed { raw, start, dialect, .. } = self.reader.get_ref();
        let separator = char::from(dialect.separator);
        let cells = Vec::with_capacity(self.record.len());
        let mut record = Record { cells, place: start.clone(), stray_quote: None };
        let (mut rest, mut line, mut column) = (raw.as_str(), start.line as usize, 1);
        for mut text in &self.record {
            let place = start.at(line, column);
            let is_quoted = dialect.quoting && rest.starts_with('"');
            let mut length = text.len();
            if is_quoted {
                let after = after_closing_quote(rest);
                let next = after.map(|after| after.trim_start_matches(' '));
                let (Some(after), Some(next)) =
                    (after, next.filter(|it| it.starts_with([separator, '\n'])))
                else {
                    record.stray_quote = Some(place);
                    break;
                };
                // The csv crate adds spaces after the closing quote to the cell.
                text =
                    text.get(..text.len().saturating_sub(after.len() - next.len())).unwrap_or(text);
                length = rest.len() - next.len();
            }
            let (written, later) = rest.split_at_checked(length + 1).unwrap_or((rest, ""));
            column += written.chars().count();
            if is_quoted && text.contains('\n') {
                line += text.matches('\n').count();
                column = written.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
            }
            rest = later;
            record.cells.push(Cell { text: text.into(), place, is_quoted });
        }
        record
    }
}

/// What follows the quoted cell that `text` starts with.
fn after_closing_quote(text: &str) -> Option<&str> {
    let mut rest = text;
    while let Some(inside) = rest.strip_prefix('"') {
        rest = inside.split_once('"')?.1;
    }
    Some(rest)
}

/// Gives the csv crate at most one line per read, so `raw` holds exactly the record just parsed.
struct Feed {
    lines: Lines,
    dialect: Dialect,
    raw: String,
    given: usize,
    start: Place,
    failure: Option<Problem>,
}

impl Feed {
    fn add_line(&mut self) -> Result<(), Problem> {
        while let Some((line, place)) = self.lines.next()? {
            let is_inside = !self.raw.is_empty();
            if !is_inside {
                if line.trim_start().is_empty() {
                    continue;
                }
                self.start = place;
            } else if self.raw.len() + line.len() > MAX_LINE {
                return Err(Problem::at(&self.start, "a quote in this row is never closed")
                    .help("close it, and double each quote inside a quoted cell"));
            }
            if self.dialect.quoting && line.contains('"') {
                push_unpadded(&mut self.raw, line, char::from(self.dialect.separator), is_inside);
            } else {
                // The csv crate would drop a byte-order mark, and its cells would not match `raw`.
                let line = if is_inside { line } else { line.trim_start_matches('\u{feff}') };
                self.raw.push_str(line);
            }
            self.raw.push('\n');
            break;
        }
        Ok(())
    }
}

/// Adds `line` without spaces before opening quotes, which the csv crate would then read as text.
fn push_unpadded(raw: &mut String, line: &str, separator: char, mut is_inside: bool) {
    let mut rest = if is_inside { line } else { line.trim_start_matches('\u{feff}') };
    while let Some((before, after)) = rest.split_once('"') {
        raw.push_str(before);
        if is_inside {
            is_inside = after.starts_with('"');
            raw.push_str(if is_inside { "\"\"" } else { "\"" });
            rest = &after[usize::from(is_inside)..];
            continue;
        }
        let unpadded = raw.trim_end_matches(' ');
        is_inside = unpadded.is_empty() || unpadded.ends_with(separator);
        if is_inside {
            raw.truncate(unpadded.len());
        }
        raw.push('"');
        rest = after;
    }
    raw.push_str(rest);
}

impl Read for Feed {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.given == self.raw.len()
            && let Err(problem) = self.add_line()
        {
            self.failure = Some(problem);
            return Err(io::ErrorKind::InvalidData.into());
        }
        let length = (&self.raw.as_bytes()[self.given..]).read(into)?;
        self.given += length;
        Ok(length)
    }
}
