//! A suite's scores as rows of cells, for the formats that show tables.

use super::Paint;
use super::agreement::rate;
use super::figures::{amount, percent, shown, signed, signed_interval};
use super::labels::{self, repeats_labels};
use crate::gate::{Decision, Limits, Unpaired, Verdict};
use crate::metric::FunnelTable;
use crate::order::Order;
use crate::outcome::{MetricOutcome, Results};
use crate::stats::Fixed;
use crate::text::{plain, thousands};

pub(super) type Rows = Vec<Vec<String>>;

/// Each table that has something to show, with its headings as the first row.
pub(super) fn of(results: &Results, paint: Paint) -> Vec<Rows> {
    let mut tables =
        vec![scores(results, paint), rival(results, paint), trials(results), by_tag(results)];
    for metric in results.metrics.iter().filter(|it| !repeats_labels(results, it)) {
        tables.extend([by_type(metric), confusions(metric)]);
    }
    tables.extend(results.funnel.iter().map(funnel));
    tables.retain(|rows| rows.len() > 1);
    tables
}

/// Only the tables of the metrics' values. A suite without cases shows the tests of its metrics.
pub(super) fn of_metrics(results: &Results, paint: Paint) -> Vec<Rows> {
    let first = if results.cases.is_empty() { trials(results) } else { scores(results, paint) };
    [first, rival(results, paint)].into_iter().filter(|rows| rows.len() > 1).collect()
}

fn headings(names: &[&str]) -> Rows {
    vec![names.iter().map(|&name| name.into()).collect()]
}

/// The last row of a table that shows only the first `shown` of its items.
fn rest(all: usize, shown: usize) -> Option<Vec<String>> {
    (all > shown).then(|| vec![format!("… and {} more", all - shown)])
}

pub(super) fn limits(Limits { min, max }: Limits) -> String {
    let bounds = [min.map(|min| format!("≥ {min}")), max.map(|max| format!("≤ {max}"))];
    bounds.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn value(figure: String, is_allowed: bool, paint: Paint) -> String {
    if is_allowed { figure } else { paint.bad(figure) }
}

fn verdict(decision: &Decision, paint: Paint) -> String {
    match decision.verdict {
        verdict if !decision.passes() => paint.bad(verdict),
        Verdict::Inconclusive => paint.caution(decision.verdict),
        verdict => paint.good(verdict),
    }
}

fn scores(results: &Results, paint: Paint) -> Rows {
    let mut rows = headings(&[
        "metric", "n", "value", "95% CI", "limit", "change", "95% CI", "sign p", "detects",
        "verdict",
    ]);
    for (index, metric) in results.metrics.iter().enumerate() {
        let Some(estimate) = &metric.estimate else { continue };
        let [low, high] = estimate.interval;
        let figure = value(format!("{:.3}", estimate.value), results.meets_threshold(index), paint);
        let is_by_case = metric.is_implied && results.repeats > 1;
        let limit = if is_by_case { "each case".into() } else { limits(metric.limits) };
        let mut row = vec![plain(&metric.name), thousands(estimate.cases), figure];
        row.extend([format!("{low:.3} to {high:.3}"), limit]);
        row.extend(match &metric.regression {
            None => Default::default(),
            Some(Err(why)) => ["", "", "", "", unpaired(why)].map(String::from),
            Some(Ok(decision @ Decision { comparison, .. })) => {
                let if_changed = |cell: String| {
                    if comparison.changed_clusters > 0 { cell } else { String::new() }
                };
                [
                    signed(comparison.delta),
                    if_changed(signed_interval(comparison.interval)),
                    if_changed(p_value(comparison.sign_test)),
                    signed(-decision.detectable_drop()),
                    verdict(decision, paint),
                ]
            }
        });
        rows.push(row);
    }
    for gauge in &results.gauges {
        let shown = |&it: &Fixed| value(amount(it), gauge.limits.allow(it), paint);
        let cell = gauge.value.as_ref().map_or_else(|_| "none".into(), shown);
        let (name, cases) = (plain(&gauge.name), thousands(gauge.cases));
        rows.push(vec![name, cases, cell, String::new(), limits(gauge.limits)]);
    }
    rows
}

pub(super) fn unpaired(why: &Unpaired) -> &'static str {
    match why {
        Unpaired::NewMetric => "new",
        Unpaired::Redefined { .. } => "redefined",
        Unpaired::NoCase => "no case to pair",
    }
}

pub(super) fn p_value(p: Fixed) -> String {
    if p < Fixed::from(0.001) { "<0.001".into() } else { format!("{p:.3}") }
}

fn rival(results: &Results, paint: Paint) -> Rows {
    let mut rows =
        headings(&["against the rival", "ours", "rival", "lead", "95% CI", "better in", "verdict"]);
    for metric in &results.metrics {
        let Some(Ok(decision)) = &metric.beat else { continue };
        let comparison = &decision.comparison;
        rows.push(vec![
            plain(&metric.name),
            format!("{:.3}", comparison.now),
            format!("{:.3}", comparison.before),
            signed(comparison.delta),
            signed_interval(comparison.interval),
            percent(comparison.p_better),
            if decision.passes() { paint.good("beats it") } else { paint.bad("does not beat it") },
        ]);
    }
    rows
}

fn trials(results: &Results) -> Rows {
    let mut rows = headings(&["metric under test", "minimal pairs", "separated", "fooled"]);
    rows[0].extend(
        ["labels", "Spearman", "κ", "true positive rate", "true negative rate"].map(String::from),
    );
    let figure = |value: Option<Fixed>| value.map_or("none".into(), |value| format!("{value:.3}"));
    for MetricOutcome { name, minimal_pairs, agreement, .. } in &results.metrics {
        let pairs = minimal_pairs
            .as_ref()
            .map(|it| [it.total, it.separated, it.fooled.len()].map(thousands));
        let labels = agreement.as_ref().map(|it| {
            let [positive, negative] = it.counts.rates().map(rate);
            [thousands(it.rows), figure(it.spearman.ok()), figure(it.kappa), positive, negative]
        });
        if pairs.is_some() || labels.is_some() {
            let cells = pairs.unwrap_or_default().into_iter().chain(labels.unwrap_or_default());
            rows.push([plain(name)].into_iter().chain(cells).collect());
        }
    }
    rows
}

fn by_tag(results: &Results) -> Rows {
    const MOST_TAGS: usize = 25;
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    for tagged in results.metrics.iter().flat_map(|metric| &metric.by_tag) {
        let most = counts.entry(&tagged.tag).or_default();
        *most = tagged.cases.max(*most);
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.order_by_key(|&(_, cases)| std::cmp::Reverse(cases));
    let mut rows = headings(&["tag", "n"]);
    rows[0].extend(results.metrics.iter().map(|metric| plain(&metric.name)));
    for &(tag, cases) in counts.iter().take(MOST_TAGS) {
        let cell = |metric: &MetricOutcome| {
            let tagged = metric.by_tag.iter().find(|tagged| tagged.tag == tag)?;
            let delta = tagged.delta.filter(|&delta| delta != Fixed::ZERO);
            let delta = delta.map(|delta| format!(" ({})", signed(delta)));
            Some(format!("{:.3}{}", tagged.value, delta.unwrap_or_default()))
        };
        let cells = results.metrics.iter().map(|metric| cell(metric).unwrap_or_default());
        rows.push([shown(tag), thousands(cases)].into_iter().chain(cells).collect());
    }
    rows.extend(rest(counts.len(), MOST_TAGS));
    rows
}

fn by_type(metric: &MetricOutcome) -> Rows {
    const MOST_TYPES: usize = 25;
    let noun = if metric.pooling.has_labels() { "label" } else { "type" };
    let title = format!("{} by {noun}", plain(&metric.name));
    let mut rows = headings(&[&title, "expected", "precision", "recall", "F1"]);
    let mut types: Vec<_> = metric.by_type.iter().collect();
    // A rare label that fell must not be cut off.
    types.order_by_key(|scores| {
        (scores.delta().unwrap_or_default().min(Fixed::ZERO), -scores.expected)
    });
    for scores in types.iter().take(MOST_TYPES) {
        let mut shares = [scores.precision, scores.recall, Some(scores.f1)]
            .map(|share| share.map_or("-".into(), |share| format!("{share:.3}")));
        let delta = scores.delta().filter(|&delta| delta != Fixed::ZERO);
        shares[2].extend(delta.map(|delta| format!(" ({})", signed(delta))));
        rows.push(
            [labels::name(scores), scores.expected.to_string()].into_iter().chain(shares).collect(),
        );
    }
    rows.extend(rest(types.len(), MOST_TYPES));
    rows
}

fn confusions(metric: &MetricOutcome) -> Rows {
    const MOST_CONFUSIONS: usize = 5;
    let mut rows = headings(&[&format!("{} confuses", plain(&metric.name)), "with", "cases"]);
    let all = labels::confusions(metric);
    for (expected, confusion) in all.iter().take(MOST_CONFUSIONS) {
        let given = labels::given(metric, confusion.given);
        rows.push(vec![labels::name(expected), given, labels::cases(confusion.cases)]);
    }
    rows.extend(rest(all.len(), MOST_CONFUSIONS));
    rows
}

fn funnel(funnel: &FunnelTable) -> Rows {
    let mut rows = headings(&["recall by stage", "depth"]);
    rows[0].extend(funnel.cutoffs.iter().map(|k| format!("@{k}")).chain(["all".into()]));
    for stage in &funnel.stages {
        let recalls = stage.recall.iter().copied().chain([Some(stage.total)]);
        let cells =
            recalls.map(|recall| recall.map_or(String::new(), |recall| format!("{recall:.3}")));
        rows.push([shown(&stage.name), thousands(stage.depth)].into_iter().chain(cells).collect());
    }
    rows
}
