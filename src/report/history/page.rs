//! One self-contained page without a script: a plot of each metric, and the table.

use std::ops::Range;

use super::table;
use super::versions::{History, Step};
use crate::report::Paint;
use crate::report::escape::{markup, text};
use crate::report::html::blocks::page;

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// The extent of a plot's area, in the units of its `viewBox`. Labels take the rest.
const ACROSS: Range<f64> = 48.0..388.0;
const DOWN: Range<f64> = 12.0..152.0;

pub(super) fn render(history: &History) -> String {
    let plots: String = history.metrics().into_iter().map(|it| figure(history, it)).collect();
    let rows = table::rows(history, Paint::NONE);
    let row = |cells: &Vec<String>, tag: &str| {
        let cells: String =
            cells.iter().map(|it| format!("<{tag}>{}</{tag}>", markup(it))).collect();
        format!("<tr>{cells}</tr>\n")
    };
    let suite = text(&history.suite);
    let body = format!(
        r#"<h1>{suite}</h1>
<p>Each metric's accepted value, at each commit that changed the baseline. A line breaks where its metric was redefined.</p>
<div class="plots">
{plots}</div>
<div class="scroll" tabindex="0"><table>
<thead>{head}</thead>
<tbody>{body}</tbody>
</table></div>
"#,
        head = row(&rows[0], "th"),
        body = rows[1..].iter().map(|cells| row(cells, "td")).collect::<String>(),
    );
    page(&format!("the baselines of {suite}"), POLICY, STYLE, &body)
}

/// The commits are evenly spaced, the oldest on the left.
fn figure(history: &History, metric: &str) -> String {
    let oldest = history.versions.len() - 1;
    let steps: Vec<_> =
        (0..=oldest).rev().filter_map(|at| Some((at, history.step(at, metric)?))).collect();
    let Range { start: low, end: high } = axis(steps.iter().map(|(_, (now, _))| now.value.get()));
    let y = |value: f64| DOWN.end - (value - low) / (high - low) * (DOWN.end - DOWN.start);
    let x = |position: usize| {
        let share = if oldest == 0 { 0.5 } else { position as f64 / oldest as f64 };
        ACROSS.end - share * (ACROSS.end - ACROSS.start)
    };
    let Range { start: left, end: right } = ACROSS;
    let rule = |value: f64| {
        let (y, label) = (y(value), left - 8.0);
        format!(
            r#"<path class="rule" d="M{left} {y:.1}H{right}"/><text x="{label}" y="{y:.1}" dy="4" text-anchor="end">{value:.3}</text>"#
        )
    };
    let rules = [low, (low + high) / 2.0, high].map(rule).concat();
    let (mut line, mut points) = (String::new(), String::new());
    for &(position, (now, step)) in &steps {
        let (x, y, version) = (x(position), y(now.value.get()), &history.versions[position]);
        let pen = if matches!(step, Step::Changed(_)) && !line.is_empty() { 'L' } else { 'M' };
        line += &format!("{pen}{x:.1} {y:.1}");
        let subject = version.commit.as_ref().map_or("", |commit| &commit.subject);
        let title = text(&format!("{:.3} at {} {subject}", now.value, version.name()));
        points +=
            &format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5"><title>{title}</title></circle>"#);
    }
    let date = |position: usize| {
        text(history.versions[position].commit.as_ref().map_or("uncommitted", |it| &it.date))
    };
    let latest = history.versions[0].value(metric).map(|it| format!("{:.3}", it.value));
    format!(
        r#"<figure><figcaption><b>{name}</b> {latest}</figcaption><svg role="img" aria-label="{name} at each commit" viewBox="0 0 400 180">{rules}<path class="line" d="{line}"/>{points}<text x="{left}" y="174">{first}</text><text x="{right}" y="174" text-anchor="end">{last}</text></svg></figure>
"#,
        name = text(metric),
        latest = latest.unwrap_or_default(),
        first = date(oldest),
        last = date(0),
    )
}

/// The axis spans whole tenths around the values, so that a tiny change does not fill the plot.
fn axis(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let high = (values.clone().fold(0.0, f64::max) * 10.0).ceil().max(1.0);
    let low = (values.fold(f64::MAX, f64::min) * 10.0).floor().min(high - 1.0);
    low / 10.0..high / 10.0
}
