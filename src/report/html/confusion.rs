//! A confusion matrix: a row for each expected label, and a column for each that was given.

use super::blocks::fold;
use crate::order::Order;
use crate::outcome::{MetricOutcome, Results, TypeScores};
use crate::report::escape::{markup, text};
use crate::report::labels::{cases, given, name, repeats_labels};
use crate::stats::Fixed;

const MOST_LABELS: usize = 40;

pub(super) fn folds(results: &Results) -> String {
    let of_labels = results.metrics.iter().filter(|it| it.pooling.has_labels());
    let shown = of_labels.filter(|it| !it.by_type.is_empty() && !repeats_labels(results, it));
    shown.map(matrix).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Label(usize),
    /// Any label that is not shown.
    Others,
    Unknown,
}

fn matrix(metric: &MetricOutcome) -> String {
    let (labels, shown) = (&metric.by_type, shown(metric));
    let count = |label: usize, column: Column| {
        let column_of = |given: Option<usize>| match given {
            Some(given) if shown.contains(&given) => Column::Label(given),
            Some(_) => Column::Others,
            None => Column::Unknown,
        };
        let confusions = labels[label].confusions.iter();
        if column == Column::Label(label) {
            return Fixed(
                (labels[label].expected.0 - confusions.map(|it| it.cases.0).sum::<i64>()).max(0),
            );
        }
        Fixed(confusions.filter(|it| column_of(it.given) == column).map(|it| it.cases.0).sum())
    };
    let is_used = |&column: &Column| shown.iter().any(|&label| count(label, column) > Fixed::ZERO);
    let last = [Column::Others, Column::Unknown].into_iter().filter(is_used);
    let columns: Vec<_> = shown.iter().map(|&label| Column::Label(label)).chain(last).collect();
    let heading = |column: Column| {
        markup(&match column {
            Column::Label(label) => name(&labels[label]),
            Column::Others => "(another label)".into(),
            Column::Unknown => given(metric, None),
        })
    };
    let row = |&label: &usize| {
        let cells = columns.iter().map(|&it| {
            cell(&labels[label], count(label, it), it == Column::Label(label), &heading(it))
        });
        let (name, cells) = (heading(Column::Label(label)), cells.collect::<String>());
        format!(
            "<tr><th scope=\"row\">{name}</th>{cells}<td class=\"f1\">{:.3}</td></tr>\n",
            labels[label].f1
        )
    };
    let headings =
        columns.iter().map(|&it| format!(r#"<th scope="col"><span>{}</span></th>"#, heading(it)));
    let table = format!(
        r#"<div class="scroll" tabindex="0"><table class="confusion"><thead><tr><th scope="col">expected ↓ given →</th>{}<th scope="col" class="f1">F1</th></tr></thead><tbody>{}</tbody></table></div>"#,
        headings.collect::<String>(),
        shown.iter().map(row).collect::<String>()
    );
    let part = (shown.len() < labels.len())
        .then(|| format!(", for the {MOST_LABELS} of its {} labels that did worst", labels.len()));
    let summary = format!(
        "<span>Confusion matrix of <code>{}</code>{}</span>",
        text(&metric.name),
        part.unwrap_or_default()
    );
    fold(&summary, &table, true)
}

/// The labels to show, by position. If there are too many, it picks those that fell, then the lowest.
fn shown(metric: &MetricOutcome) -> Vec<usize> {
    let mut shown: Vec<usize> = (0..metric.by_type.len()).collect();
    shown.order_by_key(|&at| {
        let label = &metric.by_type[at];
        (label.delta().unwrap_or_default().min(Fixed::ZERO), label.f1)
    });
    shown.truncate(MOST_LABELS);
    shown.sort_unstable();
    shown
}

/// A cell is shaded by its share of the row, so that a rare label shows as clearly as a common one.
fn cell(label: &TypeScores, count: Fixed, is_right: bool, given: &str) -> String {
    let figure = cases(count);
    if figure == "0" {
        return if is_right { r#"<td class="none">0</td>"# } else { "<td></td>" }.into();
    }
    format!(
        r#"<td class="{}" style="--share:{:.2}" title="{}: {figure} of {} given {given}">{figure}</td>"#,
        if is_right { "right" } else { "wrong" },
        count.get() / label.expected.get(),
        markup(&name(label)),
        label.expected
    )
}
