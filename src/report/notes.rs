//! What a metric said about a score, as every report words it.

use super::outputs::Field;
use super::paint::Paint;
use crate::metric::{DiffLine, Note, Sign};
use crate::text::plain;

/// The labelled lines of a note. `show` words any note but a diff of tool calls.
pub(super) fn fields(note: Option<&Note>, show: fn(&str) -> String, paint: Paint) -> Vec<Field> {
    let field = |DiffLine { sign, text, .. }: &DiffLine| match (sign, plain(&sign.before(text))) {
        (Sign::Expected, line) => ("expected", paint.good(line)),
        (Sign::Called, line) => ("called", paint.bad(line)),
        (Sign::Reason, line) => ("why", line),
    };
    match note {
        Some(Note::Calls(lines)) => lines.iter().map(field).collect(),
        note => Vec::from_iter(note.map(|note| ("why", show(&note.to_string())))),
    }
}
