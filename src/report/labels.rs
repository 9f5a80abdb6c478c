//! Labels and their confusions, in the words that all formats use.

use super::figures::shown;
use crate::order::Order;
use crate::outcome::{Confusion, MetricOutcome, Results, TypeScores};
use crate::stats::Fixed;

pub(super) fn name(label: &TypeScores) -> String {
    if label.name.is_empty() { "(empty)".into() } else { shown(&label.name) }
}

pub(super) fn given(metric: &MetricOutcome, label: Option<usize>) -> String {
    label.map_or("(no known label)".into(), |label| name(&metric.by_type[label]))
}

/// A number of cases, which with repeats need not be whole.
pub(super) fn cases(count: Fixed) -> String {
    Fixed::from((count.get() * 100.0).round() / 100.0).to_string()
}

/// Every confusion with the label that was expected, the commonest first.
pub(super) fn confusions(metric: &MetricOutcome) -> Vec<(&TypeScores, &Confusion)> {
    let labels = metric.by_type.iter();
    let mut all: Vec<_> = labels.flat_map(|it| std::iter::repeat(it).zip(&it.confusions)).collect();
    all.order_by_key(|(_, confusion)| -confusion.cases);
    all
}

/// Whether an earlier metric has the same figures for each label, as macro and weighted F1 do.
pub(super) fn repeats_labels(results: &Results, metric: &MetricOutcome) -> bool {
    let mut earlier = results.metrics.iter().take_while(|it| it.name != metric.name);
    metric.pooling.has_labels() && earlier.any(|it| it.by_type == metric.by_type)
}

/// Lists the labels whose F1 fell furthest, and what each is now taken for.
pub(super) fn fallen(metric: &MetricOutcome, most: usize) -> Vec<String> {
    let mut fallen: Vec<_> = metric.by_type.iter().collect();
    fallen.retain(|label| label.delta().is_some_and(|delta| delta < Fixed::ZERO));
    fallen.order_by_key(|label| label.delta());
    // Beside a label that fell far, the small moves of others are noise or its consequence.
    let furthest = fallen.first().and_then(|label| label.delta()).unwrap_or_default();
    fallen.retain(|label| label.delta() <= Some(Fixed(furthest.0 / 4)));
    let line = |label: &TypeScores| {
        let ([before, now], precision) = (label.compared?, label.precision?);
        let cause = match label.confusions.first() {
            Some(it) if label.recall? <= precision => {
                let (count, given) = (cases(it.cases), given(metric, it.given));
                format!("with {count} of its {} taken for {given}", label.expected)
            }
            _ => format!("and is given to other cases too (precision {precision:.3})"),
        };
        let (name, how) = (name(label), if label.is_lost() { "is lost" } else { "fell" });
        Some(format!("the label {name} {how}: F1 {before:.3} → {now:.3}, {cause}"))
    };
    fallen.into_iter().take(most).filter_map(line).collect()
}
