//! Columns of text that line up.

use unicode_width::UnicodeWidthStr;

use super::Paint;

/// The rows, all of one length, without the columns that are empty under their heading.
pub(super) fn used_columns(rows: &[Vec<String>]) -> Vec<Vec<String>> {
    let cell = |row: &Vec<String>, column: usize| row.get(column).cloned().unwrap_or_default();
    let is_used = |&column: &usize| rows[1..].iter().any(|row| !cell(row, column).is_empty());
    let used: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).filter(is_used).collect();
    rows.iter().map(|row| used.iter().map(|&column| cell(row, column)).collect()).collect()
}

/// The rows as indented lines. The first holds the headings.
fn lines(rows: &[Vec<String>]) -> Vec<String> {
    let rows = used_columns(rows);
    let widest = |column: usize| rows.iter().map(|row| width(&row[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(widest).collect();
    let padded =
        |(cell, room): (&String, &usize)| format!("  {cell}{}", " ".repeat(room - width(cell)));
    let line = |row: &Vec<String>| row.iter().zip(&widths).map(padded).collect::<String>();
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect()
}

/// As [`lines`], with faint headings.
pub(crate) fn table(mut rows: Vec<Vec<String>>, paint: Paint) -> Vec<String> {
    rows[0].iter_mut().for_each(|heading| *heading = paint.faint(&heading));
    lines(&rows)
}

/// Blocks of lines, with a blank line between those that have any.
pub(super) fn paragraphs(blocks: &[Vec<String>]) -> String {
    let blocks = blocks.iter().filter(|block| !block.is_empty());
    blocks.map(|block| block.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

/// Counts terminal columns, and leaves out colour codes.
fn width(cell: &str) -> usize {
    let mut pieces = cell.split('\u{1b}');
    let first = pieces.next().unwrap_or_default();
    let after_codes = pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, text)| text));
    after_codes.chain([first]).map(UnicodeWidthStr::width).sum()
}

#[test]
fn wide_characters_and_colour_codes_line_up() {
    let rows = [["tag", "n"], ["北京市", "1"], ["\u{1b}[31mab\u{1b}[0m", "2"]];
    let lines = lines(&rows.map(|row| row.map(String::from).to_vec()));
    assert_eq!(lines, ["  tag     n", "  北京市  1", "  \u{1b}[31mab\u{1b}[0m      2"]);
}
