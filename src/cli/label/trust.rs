//! How far each judge can be trusted on the labels so far, and how many more it would take to know.

use std::collections::HashMap;

use super::questions::Question;
use super::verdicts::position;
use crate::outcome::Results;
use crate::report::Paint;
use crate::report::agreement::rate;
use crate::stats::{Counts, Rate, wilson_interval};
use crate::suite::{Suite, SuiteMetric};
use crate::text::{counted, plain, thousands};

/// A rate is settled once its 95% interval is no wider than this.
const SETTLED: f64 = 0.2;

/// A paragraph for each metric that has labels.
pub(super) fn summary(
    suite: &Suite,
    questions: &[Question],
    results: Option<&Results>,
    paint: Paint,
) -> String {
    let Suite { calibration, metrics, .. } = suite;
    let paragraph = |declared: &SuiteMetric| {
        let measured =
            results.and_then(|it| it.metrics[position(it, declared)?].agreement.as_ref());
        let of_labels = measured.into_iter().flat_map(|it| it.verdicts.iter().copied());
        let of_reply = |it: &Question| Some((it.digest, it.verdict.as_ref()?.is_yes));
        let verdicts: HashMap<_, _> =
            questions.iter().filter_map(of_reply).chain(of_labels).collect();
        let trials = calibration.trials(declared);
        let counts = Counts::of(trials.iter().filter_map(|it| {
            Some((it.label >= 0.5, *verdicts.get(&it.row.digest(&declared.name))?))
        }));
        let unjudged = trials.len() - counts.rates().iter().map(|it| it.of).sum::<usize>();
        let name = paint.strong(plain(&declared.name));
        let mut lines = vec![format!("{name} has {}.", counted(trials.len(), "label"))];
        lines.extend((unjudged < trials.len()).then(|| findings(counts)).into_iter().flatten());
        let unknown = format!("The last run has no verdict on {} of them.", thousands(unjudged));
        lines.extend((unjudged > 0).then_some(unknown));
        lines.join("\n  ") + "\n\n"
    };
    let labelled = metrics.iter().filter(|it| calibration.asks_about(it) && calibration.tests(it));
    labelled.map(paragraph).collect()
}

fn findings(counts: Counts) -> Vec<String> {
    let rates = counts.rates();
    let finding = |(found, verb, kind): (Rate, &str, &str)| match found.of {
        0 => format!("No output is labelled {kind}, so nothing shows whether it {verb} those."),
        rows => format!("It {verb} {} of the {} labelled {kind}.", rate(found), thousands(rows)),
    };
    let mut lines =
        Vec::from([(rates[0], "passes", "yes"), (rates[1], "fails", "no")].map(finding));
    let all = rates[0].of + rates[1].of;
    let points = SETTLED * 50.0;
    lines.push(match rates.map(|rate| labels_to_settle(rate, all)) {
        [Some(0), Some(0)] => {
            format!("That settles both rates to ±{points} points, with 95% confidence.")
        }
        [Some(first), Some(second)] => {
            let more = counted(first.max(second), "more label");
            format!("About {more} would settle both rates to ±{points} points.")
        }
        _ => "Both yes and no labels are needed to measure the judge.".into(),
    });
    lines
}

/// It assumes that further labels are of this rate's kind as often as the first `all`.
fn labels_to_settle(Rate { hits, of }: Rate, all: usize) -> Option<usize> {
    let is_settled = |share: f64, rows| {
        let [low, high] = wilson_interval(share.into(), rows);
        (high - low).get() <= SETTLED
    };
    if of == 0 || is_settled(hits as f64 / of as f64, of) {
        return (of > 0).then_some(0);
    }
    // Laplace's rule of succession keeps a few lucky rows from promising a perfect judge.
    let share = (hits + 1) as f64 / (of + 2) as f64;
    let rows = (of + 1..).find(|&rows| is_settled(share, rows))?;
    Some((rows * all).div_ceil(of) - all)
}
