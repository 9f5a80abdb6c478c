//! The open questions as a CSV file.
//!
//! A spreadsheet turns `007` into 7 and `1/2` into a date, and cuts long cells. So the columns that
//! people read are only for show, and the suite reads each row from its `exact` cells.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::questions::Question;
use super::screen::texts;
use crate::error::{Place, Problem};
use crate::suite::{EXACT_ENDS, Subject};
use crate::text::{excerpt, is_disruptive};

/// An Excel cell holds 32,767 UTF-16 units, and a character takes up to two.
const LONGEST_CELL: usize = 16_000;
/// Each column, and the names of the texts that it shows. A list is not named as its field is, or the
/// suite would parse it.
const SHOWN: [(&str, &[&str]); 7] = [
    ("earlier_turns", &["earlier"]),
    ("input", &["input"]),
    ("passages", &["passage"]),
    ("tools used", &["tool call", "result", "error"]),
    ("right answers", &["expected"]),
    ("output", &["output"]),
    ("other", &["other"]),
];

/// Returns the number of rows. It never replaces a file, which may hold labels.
pub(super) fn write(open: &[&Question], path: &Path) -> Result<usize, Problem> {
    let fault = |message: String, help| Problem::at(&Place::file(path), message).help(help);
    if path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("csv")) {
        return Err(fault("an export is a CSV file".into(), "give it a name that ends in `.csv`"));
    }
    let table = table(open);
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::create_new(path)?;
        // Without a byte-order mark, Excel reads and saves the file in a local code page.
        file.write_all("\u{feff}".as_bytes())?;
        let mut csv = csv::Writer::from_writer(file);
        table.iter().try_for_each(|row| csv.write_record(row))?;
        csv.flush()
    };
    write().map(|()| table.len() - 1).map_err(|error: io::Error| {
        fault(
            format!("cannot write the export: {error}"),
            "name a new file, in a folder that can be written to",
        )
    })
}

/// A reply has one row for its metrics, and one for each sentence.
fn table(open: &[&Question]) -> Vec<Vec<String>> {
    let rows: Vec<&[&Question]> = open.chunk_by(|a, b| a.texts == b.texts).collect();
    let (texts, exact): (Vec<_>, Vec<_>) =
        rows.iter().map(|row| (texts(&row[0].row), exact(&row[0].texts))).unzip();
    let is_used = |names: &[&str]| texts.iter().flatten().any(|(name, _)| names.contains(name));
    let shown: Vec<_> = SHOWN.iter().filter(|(_, names)| is_used(names)).collect();
    let labels: BTreeSet<String> = open.iter().map(|question| label_column(question)).collect();
    let parts = exact.iter().map(Vec::len).max().unwrap_or(0);

    let mut header: Vec<String> = shown.iter().map(|(column, _)| column.to_string()).collect();
    header.extend(["asks".into()].into_iter().chain(labels.iter().cloned()).chain(["id".into()]));
    header.extend((1..=parts).map(|part| format!("exact.{part}")));
    let mut table = vec![header];
    for ((row, texts), mut exact) in rows.iter().zip(&texts).zip(exact) {
        let cell = |(_, names): &&(&str, &[&str])| {
            as_text(texts.iter().filter(|(name, _)| names.contains(name)).map(|it| it.1.clone()))
        };
        let mut cells: Vec<String> = shown.iter().map(cell).collect();
        cells.push(as_text(row.iter().map(|it| format!("{}: {}", label_column(it), it.wording))));
        cells.extend(labels.iter().map(|_| String::new()));
        cells.push(as_text([row[0].id.clone()].into_iter()));
        exact.resize(parts, String::new());
        table.push([cells, exact].concat());
    }
    table
}

fn label_column(question: &Question) -> String {
    match question.row.subject {
        Subject::Rubric(_) => "label".into(),
        _ => format!("label.{}", question.metric),
    }
}

/// A cell that no spreadsheet takes for a formula, even if it splits the file at the wrong separator.
fn as_text(texts: impl Iterator<Item = String>) -> String {
    static LATER_FORMULA: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([;\n])("*[-+=@])"#).expect("it is valid"));
    let text = texts.collect::<Vec<_>>().join("\n\n").replace("\r\n", "\n");
    let text = text.replace(|it| it != '\n' && is_disruptive(it), " ");
    let text = excerpt(&LATER_FORMULA.replace_all(&text, "$1 $2"), LONGEST_CELL);
    let is_special = text.trim_start().starts_with(['=', '+', '-', '@', '"']);
    if is_special { format!("'{text}") } else { text }
}

/// The row's JSON in ASCII, which every encoding keeps, and without a semicolon.
fn exact(texts: &str) -> Vec<String> {
    let mut json = String::new();
    for unit in format!("{{{texts}}}").encode_utf16() {
        match char::from_u32(unit.into()).filter(|it| (' '..EXACT_ENDS).contains(it) && *it != ';')
        {
            Some(character) => json.push(character),
            None => json += &format!("\\u{unit:04x}"),
        }
    }
    let cell = |part| format!("{EXACT_ENDS}{}{EXACT_ENDS}", String::from_utf8_lossy(part));
    json.as_bytes().chunks(2 * LONGEST_CELL).map(cell).collect()
}
