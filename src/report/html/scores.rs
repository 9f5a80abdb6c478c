//! The table of a suite's metrics, each with its plots.

use super::address::Address;
use super::marks::mark;
use super::plot::{self, Scale};
use crate::gate::{Decision, Require, Verdict};
use crate::order::Order;
use crate::outcome::{GaugeOutcome, MetricOutcome, Outcome, Results};
use crate::report::escape::{markup, text};
use crate::report::figures::{amount, percent, signed, signed_interval, unit};
use crate::report::overview::Standing;
use crate::report::tables::{limits, p_value, unpaired};
use crate::stats::Fixed;
use crate::text::{counted, thousands};

const NARROWEST_VALUES: f64 = 0.2;
const NARROWEST_CHANGES: f64 = 0.02;

pub(super) fn table(outcome: &Outcome, results: &Results, suite: &Address) -> String {
    let shares = || results.metrics.iter().filter(|metric| is_share(metric));
    let shared = Scales::over(shares);
    let is_compared = results.metrics.iter().any(|metric| {
        metric.estimate.is_some() && (metric.regression.is_some() || metric.beat.is_some())
    });
    let metrics = results.metrics.iter().filter_map(|metric| {
        let scales = if is_share(metric) { shared } else { Scales::over(|| [metric].into_iter()) };
        Some((&metric.name, rows(outcome, results, metric, scales, is_compared, suite)?))
    });
    let gauges = results.gauges.iter().map(|it| (&it.name, gauge(outcome, it, is_compared)));
    let mut rows: Vec<_> = metrics.chain(gauges).collect();
    // What needs attention comes first, and the rest stay in the suite's order.
    rows.order_by_key(|(name, _)| Standing::of_metric(outcome, name).min(Standing::Passed));
    let body: String = rows.into_iter().map(|(_, html)| html).collect();
    if body.is_empty() {
        return body;
    }
    let (change, was) = if is_compared {
        (
            r#"<th scope="col">Change</th><th scope="col" class="plot">Bootstrap of the change</th><th scope="col">Verdict</th>"#,
            r#" <span class="key before">baseline</span>"#,
        )
    } else {
        ("", "")
    };
    format!(
        r#"<div class="card"><table class="scores"><thead><tr><th scope="col">Metric</th><th scope="col">Value</th><th scope="col" class="plot legend">95% interval&ensp; <span class="keys"><span class="key now">now</span>{was}</span></th>{change}</tr></thead><tbody>
{body}</tbody></table></div>
"#
    )
}

/// Metrics that run from 0 to 1 share their scales, so that their plots can be compared.
#[derive(Clone, Copy)]
struct Scales {
    values: Scale,
    changes: Scale,
}

impl Scales {
    fn over<'a, I: Iterator<Item = &'a MetricOutcome>>(metrics: impl Fn() -> I) -> Self {
        let changes = metrics().flat_map(decisions).flat_map(|decision| {
            let bars = decision.comparison.histogram.iter().map(|&(change, _)| change);
            // This leaves room on both sides of the margin and of zero.
            let margin = decision.policy.margin;
            bars.chain([Fixed(-margin.0 * 5 / 4), Fixed((margin.0 / 2).max(5_000))])
        });
        let highest = metrics().flat_map(values).max().unwrap_or_default();
        let values = metrics().flat_map(values).chain([highest.max(NARROWEST_VALUES.into())]);
        Self {
            values: Scale::over(values, NARROWEST_VALUES),
            changes: Scale::over(changes, NARROWEST_CHANGES),
        }
    }
}

fn decisions(metric: &MetricOutcome) -> impl Iterator<Item = &Decision> {
    [&metric.regression, &metric.beat].into_iter().flatten().flatten()
}

/// All that a metric's interval plot marks.
fn values(metric: &MetricOutcome) -> impl Iterator<Item = Fixed> {
    let estimated =
        metric.estimate.iter().flat_map(|it| [it.value, it.interval[0], it.interval[1]]);
    let before = metric.decision().map(|decision| decision.comparison.before);
    estimated.chain([before, metric.limits.min, metric.limits.max].into_iter().flatten())
}

fn is_share(metric: &MetricOutcome) -> bool {
    values(metric).all(|value| (Fixed::ZERO..=Fixed::ONE).contains(&value))
}

fn rows(
    outcome: &Outcome,
    results: &Results,
    metric: &MetricOutcome,
    scales: Scales,
    is_compared: bool,
    suite: &Address,
) -> Option<String> {
    let estimate = metric.estimate.as_ref()?;
    let [low, high] = estimate.interval;
    let before = metric.decision().map(|decision| decision.comparison.before);
    let change = match &metric.regression {
        _ if !is_compared => String::new(),
        None => r#"<td colspan="3" class="verdict faint">no baseline</td>"#.into(),
        Some(Err(why)) => {
            let badge = badge(Standing::Doubtful, unpaired(why));
            format!(r#"<td colspan="2"></td><td class="verdict">{badge}</td>"#)
        }
        Some(Ok(decision)) => {
            let link = |kind: &str, words: &str| suite.cases(kind, &metric.name).link(words);
            comparison(decision, &decision.verdict.to_string(), scales.changes, link)
        }
    };
    let mut rows = format!(
        "<tr>{}{}<td class=\"plot of-value\">{}</td>{change}</tr>\n",
        name(outcome, &metric.name, &counted(estimate.cases, unit(metric))),
        value(
            &format!("{:.3}", estimate.value),
            results.meets_threshold(results.metric(&metric.name)?),
            &format!("{low:.3} to {high:.3}")
        ),
        plot::interval(estimate, before, metric.limits, scales.values)
    );
    if let Some(Ok(decision)) = &metric.beat {
        let verdict = if decision.passes() { "beats it" } else { "does not beat it" };
        rows += &format!(
            "<tr class=\"rival\"><th scope=\"row\">against the rival</th>{}<td></td>{}</tr>\n",
            value(&format!("{:.3}", decision.comparison.before), true, "the rival’s"),
            comparison(decision, verdict, scales.changes, |_, words| words.into())
        );
    }
    Some(rows)
}

fn gauge(outcome: &Outcome, gauge: &GaugeOutcome, is_compared: bool) -> String {
    let (figure, is_allowed, why) = match &gauge.value {
        Ok(value) => (amount(*value), gauge.limits.allow(*value), ""),
        Err(why) => ("none".into(), true, why.as_str()),
    };
    format!(
        "<tr>{}{}<td colspan=\"{}\" class=\"why faint\">{}</td></tr>\n",
        name(outcome, &gauge.name, &counted(gauge.cases, "case")),
        value(&figure, is_allowed, &limits(gauge.limits)),
        if is_compared { 4 } else { 1 },
        text(why)
    )
}

fn name(outcome: &Outcome, name: &str, size: &str) -> String {
    let mark = mark(Standing::of_metric(outcome, name));
    format!(r#"<th scope="row">{mark}<code>{}</code><small>{size}</small></th>"#, text(name))
}

fn value(figure: &str, is_allowed: bool, below: &str) -> String {
    let class = if is_allowed { "figure" } else { "figure failed" };
    format!(r#"<td class="value"><b class="{class}">{figure}</b><small>{below}</small></td>"#)
}

/// `link` wraps words in a link to the cases that got `worse` or `better`.
fn comparison(
    decision: &Decision,
    verdict: &str,
    scale: Scale,
    link: impl Fn(&str, &str) -> String,
) -> String {
    let Decision { comparison, policy, .. } = decision;
    let standing = match decision.verdict {
        _ if !decision.passes() => Standing::Failed,
        Verdict::Inconclusive => Standing::Doubtful,
        _ => Standing::Passed,
    };
    let (interval, moves) = if comparison.changed_clusters == 0 {
        ("no case changed".into(), String::new())
    } else {
        let moved = |count: usize, kind: &str| match count {
            0 => format!("0 {kind}"),
            _ => link(kind, &format!("{} {kind}", thousands(count))),
        };
        let (worse, better) = (comparison.cases.worse, comparison.cases.better);
        let moves = format!("{}, {}", moved(worse, "worse"), moved(better, "better"));
        (signed_interval(comparison.interval), moves)
    };
    let detail = format!(
        "Worse in {} of {} paired resamples; sign test p {}; detects a change of {}",
        percent(comparison.p_worse),
        thousands(policy.rounds),
        p_value(comparison.sign_test),
        signed(-decision.detectable_drop())
    );
    let margin = (policy.require == Require::Held).then_some(policy.margin);
    format!(
        r#"<td class="change"><b class="figure">{}</b><small>{interval}</small></td><td class="plot of-change">{}</td><td class="verdict" title="{}">{}<small>{moves}</small></td>"#,
        signed(comparison.delta),
        plot::distribution(decision, margin, scale),
        markup(&detail),
        badge(standing, verdict)
    )
}

fn badge(standing: Standing, words: &str) -> String {
    format!(r#"<span class="badge {standing}">{words}</span>"#)
}
