//! CSV and TSV as spreadsheets and scripts save them.

use std::path::Path;

use super::columns::Columns;
use super::lookup::Values;
use super::plan::Plan;
use super::records::{Cell, Dialect, Record, Records};
use super::sink::Sink;
use super::text::Lines;
use super::{Rows, headless};
use crate::document::{Entry, Node};
use crate::error::{Place, Problem, Problems};

/// How far down the header may stand, and how much of a line is looked at to find it.
const MOST_TITLE_LINES: usize = 30;
const LONGEST_HEADER: usize = 1 << 14;

pub(super) fn read(path: &Path, usual_separator: u8, sink: &mut Sink) -> Result<(), Problems> {
    let Some(found) = find_header(path, usual_separator, sink)? else { return Ok(()) };
    if found.known == 0 && sink.rows == Rows::Queries {
        return read_bare_queries(path, sink);
    }
    let mut dialect = Dialect { separator: found.separator, quoting: true };
    dialect.quoting = found.separator != b'\t' || uses_quoting(path, dialect, found.skipped)?;
    let mut records = Records::open(path, dialect, found.skipped)?;
    let Some(header) = records.next()? else { return Ok(()) };
    let header = whole(header)?;
    let table = Table::new(&header, sink).map_err(|problem| match found.known {
        0 => headless::explain(problem, &header.cells, sink.columns, sink.rows),
        _ => problem,
    })?;
    read_rows(table, records, sink)
}

pub(super) fn read_without_header(path: &Path, usual: u8, sink: &mut Sink) -> Result<(), Problems> {
    let separator = headless::separator(path, usual, sink.columns)?;
    let mut dialect = Dialect { separator, quoting: true };
    dialect.quoting = separator != b'\t' || uses_quoting(path, dialect, 0)?;
    let Some(first) = Records::open(path, dialect, 0)?.next()? else { return Ok(()) };
    let first = whole(first)?;
    let is_name = |cell: &&Cell| Columns::default().knows(sink.rows, &cell.text);
    if first.cells.iter().filter(is_name).count() > 1 {
        let message = "this looks like a header, and is read as a row";
        sink.found.warn(Problem::at(&first.place, message).help("remove it, or `header: false`"));
    }
    let table = Table { has_header: false, ..Table::new(&headless::numbers(&first), sink)? };
    read_rows(table, Records::open(path, dialect, 0)?, sink)
}

fn read_rows(mut table: Table, mut records: Records, sink: &mut Sink) -> Result<(), Problems> {
    while !sink.found.is_full()
        && let Some(record) = records.next()?
    {
        // Commas are common in text, so this gets a warning and not an error.
        if table.width > 2 && records.may_be_rows(table.width) {
            sink.found.warn(swallowed(&record.place));
        }
        let read = table.row(whole(record)?, sink);
        sink.found.problems.keep(read);
    }
    match table.first_overlong {
        Some((ref place, cells)) if table.has_other_lengths => {
            Err(table.too_long(place, cells).into())
        }
        _ => Ok(()),
    }
}

/// Refuses a record with a stray quote, since the rows after it cannot be trusted.
fn whole(record: Record) -> Result<Record, Problem> {
    let Some(place) = &record.stray_quote else { return Ok(record) };
    Err(Problem::at(place, "this quote opens a cell, but no quote closes it at the cell's end")
        .help("put the whole cell in quotes, and double each quote inside: \"\"\"Help\"\" by the Beatles\""))
}

/// A line, split in one way, that may be the header.
#[derive(Clone, Copy)]
struct Candidate {
    skipped: usize,
    separator: u8,
    /// How many cells name a known column, and how many are not empty.
    known: usize,
    filled: usize,
}

/// Finds the first line that names known columns, and the separator that gives the most of them.
fn find_header(path: &Path, usual: u8, sink: &mut Sink) -> Result<Option<Candidate>, Problem> {
    let mut lines = Lines::open(path)?;
    let mut seen: Vec<Candidate> = Vec::new();
    while seen.len() < MOST_TITLE_LINES
        && let Some((line, place)) = lines.next()?
    {
        let start = &line.as_bytes()[..line.len().min(LONGEST_HEADER)];
        let split = |separator| {
            let mut reader = Dialect { separator, quoting: true }.reader(start);
            let record = reader.byte_records().next().and_then(Result::ok).unwrap_or_default();
            let names = || record.iter().map(String::from_utf8_lossy);
            // `squash` drops punctuation, so `question,` would match under the wrong separator.
            let is_known = |name: &str| {
                !name.contains([',', ';', '\t', '|']) && sink.columns.knows(sink.rows, name)
                    || sink.columns.named().any(|column| column.value == name)
            };
            let known = names().filter(|name| is_known(name)).count();
            let filled = names().filter(|name| !name.trim().is_empty()).count();
            Candidate { skipped: place.line as usize - 1, separator, known, filled }
        };
        let splits = [b'|', b';', b'\t', b',', usual].map(split).into_iter();
        seen.extend(splits.max_by_key(|it| (it.known, it.filled)).filter(|it| it.filled > 0));
        if let [.., before, last] = seen[..]
            && before.known >= 2
            && last.known <= before.known
        {
            break;
        }
    }
    let Some(mut at) = seen.iter().position(|line| line.known > 0) else {
        return Ok(seen.iter().find(|line| line.filled > 1).or(seen.first()).copied());
    };
    // A title may be `Questions`, and a row of group names may stand right above the header.
    for (later, line) in seen.iter().enumerate().skip(at + 1) {
        let first = seen[at];
        let is_wider = line.filled > first.filled && (first.known == 1 || later == at + 1);
        if line.known >= first.known.max(2) && is_wider {
            at = later;
        }
    }
    let header = seen[at];
    let rows_above = seen[..at].iter().filter(|line| line.filled >= header.filled).count();
    if (header.filled > 2 || header.known == 1 && header.filled == 2) && rows_above > 0 {
        let place = Place::file(path).at(header.skipped + 1, 0);
        let message = "this line is read as the header, and the rows above it are ignored";
        let help = "remove those rows, or move the header to the top; if the file has none, set `header: false`";
        let ignored = Problem::at(&place, message).help(help);
        // One such line may name groups of columns. More are cases, as after sorting the whole sheet.
        if rows_above > 1 {
            return Err(ignored);
        }
        sink.found.warn(ignored);
    }
    Ok(Some(header))
}

/// Spreadsheets quote the cells of a TSV file as in CSV, while scripts mostly do not. A file counts
/// as unquoted if it has a stray quote, and no earlier cell needed its quotes.
fn uses_quoting(path: &Path, dialect: Dialect, skipped: usize) -> Result<bool, Problem> {
    let mut lines = Lines::open(path)?;
    loop {
        match lines.next()? {
            None => return Ok(false),
            Some((line, _)) if line.contains('"') => break,
            Some(_) => {}
        }
    }
    let mut records = Records::open(path, dialect, skipped)?;
    let (mut width, mut has_escape) = (None, false);
    while let Some(record) = records.next()? {
        let width = *width.get_or_insert(record.cells.len());
        if record.stray_quote.is_some() {
            return Ok(has_escape);
        } else if width > 1 && records.may_be_rows(width) {
            return Err(swallowed(&record.place));
        }
        let escapes = |cell: &Cell| cell.is_quoted && cell.text.contains(['"', '\n', '\t']);
        has_escape = has_escape || record.cells.iter().any(escapes);
    }
    Ok(true)
}

fn swallowed(place: &Place) -> Problem {
    Problem::at(place, "a quote here takes lines that look like rows into one cell").help(
        "if the quotes are text, put each cell in quotes and double its own; if not, save the file with another separator",
    )
}

/// MS MARCO and TREC give queries as an id, a tab and the text, with no header.
fn read_bare_queries(path: &Path, sink: &mut Sink) -> Result<(), Problems> {
    let mut lines = Lines::open(path)?;
    while let Some((line, place)) = lines.next()? {
        let cell = |text: &str| Node::text(text.trim(), place.clone());
        match line.split_once('\t') {
            _ if line.trim().is_empty() => {}
            Some((id, text)) if !text.trim().contains('\t') => {
                sink.row(Node::map([("id", cell(id)), ("text", cell(text))], place.clone()));
            }
            _ => {
                return Err(Problem::at(&place, "expected a query's id, a tab and its text")
                    .help("write each line that way, or give the file the columns `id` and `text`")
                    .into());
            }
        }
    }
    Ok(())
}

struct Table {
    /// The header's cells, up to the last column that has a name.
    header: Vec<Cell>,
    /// If this is false, `header` holds the numbers of the first row's cells.
    has_header: bool,
    /// The number of cells in the header, trailing empty ones included.
    width: usize,
    /// The fewest cells that a row may have.
    fewest: usize,
    plan: Plan,
    /// Extra empty cells are harmless if every row has them. If only some rows do, a separator in a
    /// cell's text has shifted the later cells.
    first_overlong: Option<(Place, usize)>,
    has_other_lengths: bool,
}

impl Table {
    fn new(record: &Record, sink: &mut Sink) -> Result<Self, Problem> {
        let mut header = record.cells.clone();
        let width = header.len();
        while header.pop_if(|cell| cell.text.trim().is_empty()).is_some() {}
        let column = |cell: &Cell| Entry::new(cell.text.trim(), Node::text("", cell.place.clone()));
        let plan = sink.plan(&header.iter().map(column).collect::<Vec<_>>(), &record.place)?;
        let needed =
            plan.fills.iter().filter(|it| !it.field.kind.is_optional() && !it.field.is_part());
        let fewest = needed.flat_map(|fill| &fill.picks).map(|pick| pick.column + 1).max();
        let fewest = fewest.unwrap_or(header.len().min(2));
        Ok(Self {
            header,
            has_header: true,
            width,
            fewest,
            plan,
            first_overlong: None,
            has_other_lengths: false,
        })
    }

    fn row(
        &mut self,
        Record { mut cells, place, .. }: Record,
        sink: &mut Sink,
    ) -> Result<(), Problem> {
        let (count, named) = (cells.len(), self.header.len());
        let is_blank = |cell: &Cell| cell.text.trim_start().is_empty();
        let repeats = |(cell, name): (&Cell, &Cell)| cell.text.trim() == name.text.trim();
        // Files that were concatenated repeat the header.
        let is_header = self.has_header
            && named > 1
            && count >= named
            && cells.iter().zip(&self.header).all(repeats);
        if is_header || cells.iter().all(is_blank) {
            return Ok(());
        } else if count == 1 && cells[0].text.starts_with("```") {
            let help = "remove the line";
            return Err(Problem::at(&place, "this is a Markdown code fence").help(help));
        } else if count < self.fewest {
            let message =
                format!("this row ends after {count} of {}'s {named} columns", self.model());
            return Err(Problem::at(&place, message)
                .help("add the missing cells; a cell with a line break in it goes in quotes"));
        } else if let Some(extra) = cells.iter().skip(named).find(|cell| !is_blank(cell)) {
            return Err(self.too_long(&extra.place, count));
        }
        if count > self.width {
            let (_, first) = self.first_overlong.get_or_insert((place.clone(), count));
            self.has_other_lengths |= count != *first;
        } else {
            self.has_other_lengths = true;
        }
        let empty = || Cell { text: String::new(), place: place.clone(), is_quoted: false };
        cells.resize_with(named, empty);
        // Only `where` reads the names.
        let has_names = sink.columns.filter.is_some();
        let column = |(cell, name): (Cell, &Cell)| {
            Entry::new(if has_names { name.text.trim() } else { "" }, unpadded(cell, &name.text))
        };
        let mut columns: Vec<Entry> = cells.into_iter().zip(&self.header).map(column).collect();
        if sink.admits(&columns, Values::Cells) {
            sink.planned(&self.plan, &mut columns, place, Values::Cells);
        }
        Ok(())
    }

    /// The row that says how many cells the others have.
    fn model(&self) -> &'static str {
        if self.has_header { "the header" } else { "the first row" }
    }

    fn too_long(&self, place: &Place, cells: usize) -> Problem {
        let (has, otherwise) = match self.has_header {
            true => ("names", "give the extra column a name"),
            false => ("has", "give every row as many"),
        };
        let message =
            format!("this row has {cells} cells, but {} {has} {}", self.model(), self.header.len());
        Problem::at(place, message)
            .help(format!("put a cell that holds the separator in quotes, or {otherwise}"))
    }
}

/// Spaces around a cell are kept, unless the column's name is padded in the same way.
fn unpadded(Cell { mut text, place, is_quoted }: Cell, name: &str) -> Node {
    if !is_quoted && name.ends_with(' ') {
        text.truncate(text.trim_end_matches(' ').len());
    }
    if !is_quoted && name.starts_with(' ') {
        text.drain(..text.len() - text.trim_start_matches(' ').len());
    }
    Node::text(text, place)
}
