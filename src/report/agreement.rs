//! How far a metric agrees with people's labels, and the rows on which it does not.

use serde_json::{Value, json};

use super::Paint;
use super::figures::{and_more, percent, shown};
use crate::outcome::{Agreement, Disagreement, Results};
use crate::stats::Rate;
use crate::text::{counted, excerpt, plain, thousands};

/// Like `82.8% (80% to 85.2%)`.
pub(crate) fn rate(rate: Rate) -> String {
    let Some((value, [low, high])) = rate.estimate() else { return "none".into() };
    format!("{} ({} to {})", percent(value), percent(low), percent(high))
}

/// The metrics that differ from some label, by name.
pub(super) fn disputed(results: &Results) -> impl Iterator<Item = (&str, &Agreement)> {
    let measured =
        results.metrics.iter().filter_map(|it| Some((&*it.name, it.agreement.as_ref()?)));
    measured.filter(|(_, agreement)| !agreement.disagreements.is_empty())
}

/// These words follow the metric's name.
pub(super) fn heading(Agreement { rows, counts, .. }: &Agreement) -> String {
    let [strict, lenient] = counts.rates().map(|rate| rate.of - rate.hits);
    format!(
        "differs from {} of {}: it passes {} that people fail, and fails {} that they pass",
        thousands(lenient + strict),
        counted(*rows, "label"),
        thousands(lenient),
        thousands(strict)
    )
}

/// Like `labelled yes, scored 0.25`.
pub(super) fn verdicts(Disagreement { label, score, .. }: &Disagreement) -> String {
    let word = [(1.0, "yes"), (0.0, "no")].into_iter().find(|(value, _)| value == label);
    format!("labelled {}, scored {score:.2}", word.map_or(label.to_string(), |it| it.1.into()))
}

/// The texts of a row, after their names.
pub(super) fn texts(row: &Disagreement) -> impl Iterator<Item = (&'static str, &String)> {
    let Disagreement { rubric, input, expected, output, other, reason, .. } = row;
    (rubric.iter().map(|it| ("rubric", it)))
        .chain((!input.is_empty()).then_some(("input", input)))
        .chain(expected.iter().map(|it| ("expected", it)))
        .chain(other.iter().map(|it| ("other", it)))
        .chain([("output", output)])
        .chain(reason.iter().map(|it| ("why", it)))
}

/// The first `most` disagreements, as indented lines.
pub(super) fn lines(agreement: &Agreement, most: usize, paint: Paint) -> Vec<String> {
    const LONGEST: usize = 600;
    let mut lines = Vec::new();
    for row in agreement.disagreements.iter().take(most) {
        lines.push(format!("  {}  {}", paint.strong(plain(&row.place.to_string())), verdicts(row)));
        for (name, text) in texts(row) {
            let text = if text.is_empty() { shown(text) } else { plain(&excerpt(text, LONGEST)) };
            lines.push(paint.field(name, &text));
        }
    }
    lines.extend(and_more(agreement.disagreements.len(), most).map(|more| format!("  {more}")));
    lines
}

/// A block for each metric, with every disagreement.
pub(super) fn blocks(results: &Results, paint: Paint) -> impl Iterator<Item = Vec<String>> {
    disputed(results).map(move |(name, agreement)| {
        let heading = format!("  {} {}", paint.strong(plain(name)), heading(agreement));
        [vec![heading], lines(agreement, usize::MAX, paint)].concat()
    })
}

pub(super) fn json(agreement: &Agreement) -> Value {
    let [positive, negative] = agreement.counts.rates().map(|rate| {
        let (value, interval) = rate.estimate().unzip();
        json!({"value": value, "ci": interval, "agreed": rate.hits, "n": rate.of})
    });
    let row = |row: &Disagreement| {
        let mut fields = json!(row);
        fields["place"] = row.place.to_string().into();
        fields
    };
    json!({
        "n": agreement.rows,
        "spearman": agreement.spearman.ok(),
        "kappa": agreement.kappa,
        "true_positive_rate": positive,
        "true_negative_rate": negative,
        "disagreements": agreement.disagreements.iter().map(row).collect::<Value>(),
    })
}
