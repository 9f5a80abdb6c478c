//! Columns of text that line up.

use unicode_width::UnicodeWidthStr;

/// The rows as indented lines. A column that is empty under its heading is left out.
pub(crate) fn lines(rows: &[Vec<String>]) -> Vec<String> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let cells =
        |column: usize| rows.iter().map(move |row| row.get(column).map_or("", String::as_str));
    let used = (0..columns).filter(|&column| cells(column).skip(1).any(|cell| !cell.is_empty()));
    let widths: Vec<(usize, usize)> =
        used.map(|column| (column, cells(column).map(width).max().unwrap_or(0))).collect();
    let line = |row: &Vec<String>| {
        let padded = widths.iter().map(|&(column, room)| {
            let cell = row.get(column).map_or("", String::as_str);
            format!("  {cell}{}", " ".repeat(room - width(cell)))
        });
        padded.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// In terminal columns, not counting colour codes.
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
