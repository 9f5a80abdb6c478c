//! Tables without a header, whose columns go by their numbers.

use std::path::Path;

use super::Rows;
use super::columns::Columns;
use super::records::{Cell, Dialect, Record, Records};
use crate::error::{Place, Problem};

/// How many rows decide the separator.
const ROWS_TRIED: usize = 30;

/// `columns` for a file of these `rows`, with the fields in their usual order.
fn example(rows: Rows) -> &'static str {
    match rows {
        Rows::Cases => "columns: {input: 1, expected: 2}",
        Rows::Replies => "columns: {id: 1, output: 2}",
        Rows::Corpus => "columns: {id: 1, text: 2}",
        Rows::MinimalPairs => "columns: {reference: 1, paraphrase: 2, flipped: 3}",
        Rows::Calibration => "columns: {expected: 1, output: 2, label: 3}",
        Rows::Queries => "columns: {id: 1, input: 2}",
    }
}

/// The number of a column that the suite names, as in `2` or `2.city`.
fn number(name: &str) -> Option<usize> {
    name.split('.').next()?.parse().ok().filter(|&number| number > 0)
}

/// Checks the `columns` that go with the `header: false` at `place`.
pub(super) fn check(columns: &Columns, rows: Rows, place: &Place) -> Result<(), Problem> {
    let help = format!("number the columns from 1, like `{}`", example(rows));
    match columns.named().find(|column| number(&column.value).is_none()) {
        Some(named) => {
            let message = format!("without a header, no column is called `{}`", named.value);
            Err(Problem::at(&named.place, message).help(help))
        }
        None if columns.named().next().is_none() => {
            Err(Problem::at(place, "without a header, nothing says what each column is").help(help))
        }
        None => Ok(()),
    }
}

/// The separator that splits the first rows into the same number of cells, and enough of them.
pub(super) fn separator(path: &Path, usual: u8, columns: &Columns) -> Result<u8, Problem> {
    let needed = columns.named().filter_map(|column| number(&column.value)).max().unwrap_or(1);
    let mut fitting = Vec::new();
    for separator in [b'\t', b',', b';', b'|'] {
        // Scripts do not quote the cells of a TSV file.
        let mut records =
            Records::open(path, Dialect { separator, quoting: separator != b'\t' }, 0)?;
        let mut widths = Vec::new();
        while widths.len() < ROWS_TRIED
            && let Ok(Some(Record { cells, stray_quote, .. })) = records.next()
        {
            widths.push(if stray_quote.is_some() { 0 } else { cells.len() });
        }
        if widths.iter().all(|&width| width == widths[0] && width >= needed.max(2)) {
            fitting.push(separator);
        }
    }
    match fitting[..] {
        [b'\t', ..] => Ok(b'\t'),
        _ if usual == b'\t' => Ok(usual),
        [] => Ok(usual),
        [only] => Ok(only),
        [one, other, ..] => {
            let (one, other) = (char::from(one), char::from(other));
            let message = format!("either `{one}` or `{other}` could separate the cells");
            let help = "put the cells of a row in quotes, or give the file a header";
            Err(Problem::at(&Place::file(path), message).help(help))
        }
    }
}

/// The header that `first`, the first row, would have. It is padded as that row is, as in `a, b`.
pub(super) fn numbers(first: &Record) -> Record {
    let (cells, last) = (&first.cells, first.cells.len().saturating_sub(1));
    let pad = |cells: &[Cell], is_padded: fn(&str) -> bool| {
        let mut bare =
            cells.iter().filter(|cell| !cell.is_quoted && !cell.text.is_empty()).peekable();
        if bare.peek().is_some() && bare.all(|cell| is_padded(&cell.text)) { " " } else { "" }
    };
    let before = pad(cells.get(1..).unwrap_or_default(), |text| text.starts_with(' '));
    let after = pad(&cells[..last], |text| text.ends_with(' '));
    let name = |(cell, number): (&Cell, usize)| Cell {
        text: format!("{before}{number}{after}"),
        place: cell.place.clone(),
        is_quoted: false,
    };
    let cells = first.cells.iter().zip(1..).map(name).collect();
    Record { cells, place: first.place.clone(), stray_quote: None }
}

/// Rewords the `problem` with a `header` that names no known column, as it may be the first row.
pub(super) fn explain(problem: Problem, header: &[Cell], columns: &Columns, rows: Rows) -> Problem {
    let is_data = |cell: &Cell| {
        let text = cell.text.trim();
        text.parse::<f64>().is_ok()
            || text.ends_with(['?', '.', '!', '？', '。'])
            || text.split_whitespace().count() > 4
    };
    let mut named = columns.named().peekable();
    let setting = format!("`{{path: …, header: false, {}}}`", example(rows));
    let help = problem.help.clone().unwrap_or_default();
    if named.peek().is_some() && named.all(|column| number(&column.value).is_some()) {
        problem.help(
            "columns go by their numbers only in a file without a header: add `header: false`",
        )
    } else if let Some(first) = header.first().filter(|_| header.iter().any(is_data)) {
        Problem::at(&first.place, "the file seems to have no header: this row names no column")
            .help(format!("add a header, or write {setting}"))
    } else {
        problem.help(format!("{help}; if the file has no header, write {setting}"))
    }
}
