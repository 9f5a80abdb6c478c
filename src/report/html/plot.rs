//! Small plots as inline SVG. Positions across are percentages, so a plot takes any width and its
//! text keeps its size.

use crate::gate::{Decision, Estimate, Limits};
use crate::report::escape::markup;
use crate::report::figures::{percent, signed, signed_interval};
use crate::stats::Fixed;

/// Heights in pixels, from the top.
const HEIGHT: u32 = 58;
const AXIS: f64 = 40.0;
const TALLEST_BAR: f64 = 24.0;
const UPPER_LABEL: u32 = 9;
const LOWER_LABEL: u32 = 56;

/// The values at the two ends of a plot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Scale {
    low: f64,
    high: f64,
}

impl Scale {
    /// The narrowest range with round ends that holds `values` and is at least `least` wide.
    pub fn over(values: impl IntoIterator<Item = Fixed>, least: f64) -> Self {
        let mut values = values.into_iter().map(Fixed::get);
        let first = values.next().unwrap_or_default();
        let (low, high) =
            values.fold((first, first), |(low, high), value| (low.min(value), high.max(value)));
        let low = low.min(high - least);
        let step = 10_f64.powf(((high - low) / 2.0).log10().floor());
        // Without the slack, 0.3 / 0.1 would round down to 2.
        const SLACK: f64 = 1e-9;
        Self { low: (low / step + SLACK).floor() * step, high: (high / step - SLACK).ceil() * step }
    }

    fn at(self, value: Fixed) -> f64 {
        100.0 * (value.get() - self.low) / (self.high - self.low)
    }
}

/// A value with its 95% interval, the baseline's value, and the limits.
pub(super) fn interval(
    estimate: &Estimate,
    before: Option<Fixed>,
    limits: Limits,
    scale: Scale,
) -> String {
    const MIDDLE: u32 = 27;
    let [low, high] = estimate.interval;
    let mut shapes = String::new();
    for (name, limit, edge) in [("min", limits.min, 0.0_f64), ("max", limits.max, 100.0)] {
        let Some(limit) = limit else { continue };
        let x = scale.at(limit);
        shapes += &zone(edge.min(x), (x - edge).abs());
        shapes += &rule("limit", x);
        shapes += &label(x, UPPER_LABEL, &format!("{name} {limit}"));
    }
    shapes += &axis();
    shapes += &label(0.0, LOWER_LABEL, &Fixed::from(scale.low).to_string());
    shapes += &label(100.0, LOWER_LABEL, &Fixed::from(scale.high).to_string());
    let dot = |class: &str, value: Fixed| {
        format!(r#"<circle class="{class}" cx="{:.2}%" cy="{MIDDLE}" r="4.5"/>"#, scale.at(value))
    };
    shapes += &format!(
        r#"<line class="span" x1="{:.2}%" x2="{:.2}%" y1="{MIDDLE}" y2="{MIDDLE}"/>"#,
        scale.at(low),
        scale.at(high)
    );
    shapes.extend(before.map(|before| dot("before", before)));
    shapes += &dot("now", estimate.value);
    let was = before.map(|before| format!("; the baseline has {before:.3}")).unwrap_or_default();
    svg("interval", &format!("{:.3}, 95% CI {low:.3} to {high:.3}{was}", estimate.value), &shapes)
}

/// The resampled changes, with zero and the margin, if there is one, marked.
pub(super) fn distribution(decision: &Decision, margin: Option<Fixed>, scale: Scale) -> String {
    const NARROWEST_BAR: f64 = 0.6;
    const WIDEST_BAR: f64 = 3.0;
    const ROOM_FOR_A_LABEL: f64 = 30.0;
    let comparison = &decision.comparison;
    let bars = &comparison.histogram;
    let gaps = bars.windows(2).map(|pair| scale.at(pair[1].0) - scale.at(pair[0].0));
    let gap = gaps.fold(WIDEST_BAR, f64::min);
    let width = (0.85 * gap).max(NARROWEST_BAR);
    let most = bars.iter().map(|&(_, rounds)| rounds).max().unwrap_or(1);

    let zero = scale.at(Fixed::ZERO);
    let mut shapes = String::new();
    shapes.extend(margin.map(|margin| zone(0.0, scale.at(-margin))));
    shapes += &axis();
    shapes.extend(bars.iter().map(|&(change, rounds)| {
        let class = match scale.at(change) - zero {
            offset if offset.abs() <= gap / 2.0 => "same",
            ..0.0 => "worse",
            _ => "better",
        };
        let height = (TALLEST_BAR * rounds as f64 / most as f64).max(0.5);
        format!(
            r#"<rect class="{class}" x="{:.2}%" y="{:.1}" width="{width:.2}%" height="{height:.1}"/>"#,
            scale.at(change) - width / 2.0,
            AXIS - height
        )
    }));
    shapes += &(rule("zero", zero) + &anchored(zero, LOWER_LABEL, "middle", "0"));
    if let Some(margin) = margin {
        let x = scale.at(-margin);
        // The label is shifted to the left, so that it is not read as a label of zero.
        let anchor = if x > ROOM_FOR_A_LABEL { "end" } else { anchor_at(x) };
        shapes += &rule("limit", x);
        shapes += &anchored(x, UPPER_LABEL, anchor, &format!("margin −{margin}"));
    }
    const CLEAR_OF_ZERO: f64 = 28.0;
    for (x, end) in [(0.0, scale.low), (100.0, scale.high)] {
        if (x - zero).abs() > CLEAR_OF_ZERO {
            let sign = if end < 0.0 { '−' } else { '+' };
            shapes += &label(x, LOWER_LABEL, &format!("{sign}{}", Fixed::from(end.abs())));
        }
    }
    let words = format!(
        "Resampled change {}, 95% CI {}: worse in {} and better in {}",
        signed(comparison.delta),
        signed_interval(comparison.interval),
        percent(comparison.p_worse),
        percent(comparison.p_better)
    );
    svg("distribution", &words, &shapes)
}

fn svg(class: &str, words: &str, shapes: &str) -> String {
    format!(
        r#"<svg class="{class}" role="img" width="100%" height="{HEIGHT}"><title>{}</title>{shapes}</svg>"#,
        markup(words)
    )
}

fn axis() -> String {
    format!(r#"<line class="axis" x1="0" x2="100%" y1="{AXIS}" y2="{AXIS}"/>"#)
}

/// Shades the values that are out of bounds.
fn zone(x: f64, width: f64) -> String {
    format!(
        r#"<rect class="zone" x="{x:.2}%" y="13" width="{width:.2}%" height="{}"/>"#,
        AXIS - 13.0
    )
}

fn rule(class: &str, x: f64) -> String {
    format!(r#"<line class="{class}" x1="{x:.2}%" x2="{x:.2}%" y1="13" y2="{}"/>"#, AXIS + 4.0)
}

fn label(x: f64, y: u32, words: &str) -> String {
    anchored(x, y, anchor_at(x), words)
}

/// Keeps a label inside the plot.
fn anchor_at(x: f64) -> &'static str {
    match x {
        ..12.0 => "start",
        88.0.. => "end",
        _ => "middle",
    }
}

fn anchored(x: f64, y: u32, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.2}%" y="{y}" text-anchor="{anchor}">{words}</text>"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_has_round_ends_and_some_width() {
        let ends = |values: &[f64]| {
            let scale = Scale::over(values.iter().map(|&value| value.into()), 0.2);
            [scale.low, scale.high].map(|end| Fixed::from(end).get())
        };
        assert_eq!(ends(&[0.3, 0.93]), [0.3, 1.0]);
        assert_eq!(ends(&[1.0, 1.0]), [0.8, 1.0]);
        assert_eq!(ends(&[12.5, 48.0]), [10.0, 50.0]);
    }
}
