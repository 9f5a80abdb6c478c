//! What a metric said about a score, as every report words it.

use super::paint::Paint;
use crate::metric::StoredSignature;
use crate::outcome::MetricOutcome;
use crate::text::plain;

/// The labelled lines of a note, which goes through `show` unless it is a diff of tool calls.
pub(crate) fn fields(
    metric: &MetricOutcome,
    note: &str,
    show: fn(&str) -> String,
    paint: Paint,
) -> Vec<(&'static str, String)> {
    if !StoredSignature::is_of_tool_calls(&metric.signature) {
        return vec![("why", show(note))];
    }
    let field = |line: &str| match line.chars().next() {
        Some('-') => ("expected", paint.good(plain(line))),
        Some('+') => ("called", paint.bad(plain(line))),
        _ => ("why", plain(line)),
    };
    note.lines().map(field).collect()
}
