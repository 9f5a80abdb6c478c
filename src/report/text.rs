//! The report for a terminal or a log.

use super::digest::Counts;
use super::figures::shown;
use super::{Paint, aligned, message, summary};
use crate::outcome::{Outcome, Results};
use crate::suite::Test;
use crate::text::{plain, thousands};

pub(super) fn render(outcomes: &[Outcome], cases: bool, paint: Paint) -> String {
    let mut blocks = Vec::new();
    for outcome in outcomes {
        blocks.push(summary(outcome, paint));
        let listed = outcome.results().filter(|results| cases && !results.cases.is_empty());
        blocks.extend(listed.map(|results| every_case(results, paint)));
    }
    for outcome in outcomes {
        let failure = |test: &Test| {
            let name = paint.strong(test.name(&outcome.name));
            format!("---- {name} ----\n{}\n", message(outcome, test, paint))
        };
        blocks.extend(outcome.failures().map(failure));
    }
    blocks.push(conclusion(outcomes, paint) + "\n");
    blocks.join("\n")
}

fn every_case(results: &Results, paint: Paint) -> String {
    let names = results.metrics.iter().map(|metric| plain(&metric.name));
    let headings = ["case".into()].into_iter().chain(names).chain(["output".into()]);
    let mut rows = vec![headings.map(|name: String| paint.faint(name)).collect()];
    for case in &results.cases {
        let scores = case.now.scores.iter();
        let scores = scores.map(|score| score.map_or(String::new(), |score| format!("{score:.3}")));
        let given = match &case.now.error {
            Some(error) => paint.bad(format!("error: {}", shown(error))),
            None => case.now.output().map(shown).unwrap_or_default(),
        };
        rows.push([shown(&case.id)].into_iter().chain(scores).chain([given]).collect());
    }
    aligned::lines(&rows).join("\n") + "\n"
}

fn conclusion(outcomes: &[Outcome], paint: Paint) -> String {
    let Counts { passed, failed, ignored } = Counts::of(outcomes);
    let word = match (passed, failed) {
        (0, 0) => paint.caution("nothing ran"),
        (_, 0) => paint.good("ok"),
        _ => paint.bad("FAILED"),
    };
    let [passed, failed, ignored] = [passed, failed, ignored].map(thousands);
    format!("evalgate: {word}. {passed} passed; {failed} failed; {ignored} ignored")
}
