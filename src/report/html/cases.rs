//! A suite's cases, the most pressing first, as data for the script.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::case::{self, Room};
use crate::outcome::{CaseOutcome, Outcome, Results};
use crate::report::escape;
use crate::stats::Fixed;
use crate::suite::Test;
use crate::text::{counted, thousands};

/// These two limits keep the page of any run small enough for a browser to open.
const MOST_CASES: usize = 20_000;
const BYTES_OF_WHOLE_CASES: usize = 8_000_000;

pub(super) fn section(outcome: &Outcome, results: &Results) -> String {
    if results.cases.is_empty() {
        return String::new();
    }
    let mut cases: Vec<&CaseOutcome> = results.cases.iter().collect();
    cases.sort_by_cached_key(|case| urgency(results, case));
    let must_pass: HashSet<&String> = (outcome.tests.iter())
        .filter_map(|(test, _)| if let Test::Case(id) = test { Some(id) } else { None })
        .collect();
    let mut bytes = 0;
    let shown = |case: &CaseOutcome| {
        let room = if bytes < BYTES_OF_WHOLE_CASES { Room::Ample } else { Room::Tight };
        let shown = case::case(results, case, must_pass.contains(&case.id), room).to_string();
        bytes += shown.len();
        shown
    };
    let cases: Vec<String> = cases.into_iter().take(MOST_CASES).map(shown).collect();
    let metrics = results.metrics.iter().map(|metric| {
        json!({
            "name": metric.name,
            "isLowerBetter": metric.pooling.is_lower_better(),
            "isOfPairs": metric.is_of_pairs,
            "isOfAssertions": metric.is_of_assertions(),
        })
    });
    let metrics: Value = metrics.collect();
    let (retrieves, cases) = (results.retrieves(), cases.join(","));
    let data = format!(r#"{{"metrics":{metrics},"retrieves":{retrieves},"cases":[{cases}]}}"#);
    let note = (results.cases.len() > MOST_CASES).then(|| {
        format!(
            r#"<p class="faint">This page holds {} of {}: errors and changes first, then the lowest scores.</p>"#,
            thousands(MOST_CASES),
            counted(results.cases.len(), "case")
        )
    });
    format!(
        r#"<h3>Cases</h3>{}<noscript><p>The list of cases needs JavaScript.</p></noscript>
<div class="cases"><script type="application/json">{}</script></div>
"#,
        note.unwrap_or_default(),
        // With `<` escaped, the data cannot close its `script` element.
        escape::json(&data).replace('<', "\\u003c")
    )
}

/// Sorts errors first, then drops, then gains, and then the rest from the lowest score up.
fn urgency(results: &Results, case: &CaseOutcome) -> (bool, i64, i64, i64) {
    let changes = (0..case.now.scores.len())
        .filter_map(|metric| results.change(results.scored_as(case, metric), metric));
    let (lost, gained) = changes.fold((0, 0), |(lost, gained), Fixed(change)| {
        (lost + change.min(0), gained + change.max(0))
    });
    let scores = case.now.scores.iter().zip(&results.metrics);
    let missed: i64 =
        scores.filter_map(|(&score, it)| Some((Fixed::ONE - it.pooling.merit(score?)).0)).sum();
    (case.now.error.is_none(), lost, -gained, -missed)
}
