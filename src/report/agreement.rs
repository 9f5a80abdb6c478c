//! How far a metric agrees with people's labels, and the rows on which it does not.

use serde_json::{Value, json};

use super::Paint;
use super::figures::{and_more, percent, shown, shown_all};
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

/// The first `most` disagreements, as indented lines.
pub(super) fn lines(agreement: &Agreement, most: usize, paint: Paint) -> Vec<String> {
    const LONGEST: usize = 600;
    let whole = |text: &str| plain(&excerpt(text, LONGEST));
    let mut lines = Vec::new();
    for row in agreement.disagreements.iter().take(most) {
        let Disagreement { place, rubric, input, expected, output, other, reason, .. } = row;
        lines.push(format!("  {}  {}", paint.strong(plain(&place.to_string())), verdicts(row)));
        let fields = [
            ("rubric", rubric.as_deref().map(shown)),
            ("input", (!input.is_empty()).then(|| shown(input))),
            ("expected", (!expected.is_empty()).then(|| shown_all(expected, " | "))),
            ("other", other.as_deref().map(whole)),
            ("output", Some(if output.is_empty() { shown(output) } else { whole(output) })),
            ("reason", reason.as_deref().map(whole)),
        ];
        let line = |(name, text): (&str, Option<String>)| {
            Some(format!("    {}  {}", paint.faint(format!("{name:8}")), text?))
        };
        lines.extend(fields.into_iter().filter_map(line));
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
        let Disagreement { place, rubric, input, expected, output, other, score, label, reason } =
            row;
        json!({
            "place": place.to_string(), "rubric": rubric, "input": input, "expected": expected,
            "output": output, "other": other, "label": label, "score": score, "reason": reason,
        })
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
