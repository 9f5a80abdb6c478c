//! A suite's cases as data for `page.js`, whose typedefs describe the same shapes.

use serde::Serialize;

use crate::outcome::{CaseOutcome, CaseResult, Results};
use crate::report::digest::change;
use crate::report::escape;
use crate::report::figures::and_more;
use crate::stats::Fixed;
use crate::text::{counted, excerpt, thousands};

/// These two limits keep the page of any run small enough for a browser to open.
const MOST_CASES: usize = 20_000;
const LONGEST_TEXT: usize = 2_000;
const MOST_IN_A_LIST: usize = 20;

#[derive(Serialize)]
struct Data<'a> {
    metrics: Vec<&'a str>,
    cases: Vec<Case<'a>>,
}

#[derive(Serialize)]
struct Case<'a> {
    id: &'a str,
    place: String,
    tags: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    input: String,
    expected: Vec<String>,
    relevant: Vec<String>,
    now: ShownResult<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    inverted: &'a [usize],
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<ShownResult<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rival: Option<ShownResult<'a>>,
}

#[derive(Serialize)]
struct ShownResult<'a> {
    scores: &'a [Option<Fixed>],
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    retrieved: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<(usize, String)>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unstable: bool,
}

pub(super) fn section(results: &Results) -> String {
    if results.cases.is_empty() {
        return String::new();
    }
    let mut cases: Vec<&CaseOutcome> = results.cases.iter().collect();
    cases.sort_by_cached_key(|case| urgency(results, case));
    let is_inverted = |&metric: &usize| results.metrics[metric].pooling.is_lower_better();
    let inverted: Vec<usize> = (0..results.metrics.len()).filter(is_inverted).collect();
    let data = Data {
        metrics: results.metrics.iter().map(|metric| metric.name.as_str()).collect(),
        cases: cases.into_iter().take(MOST_CASES).map(|it| case(it, &inverted)).collect(),
    };
    let json = serde_json::to_string(&data).expect("the data has only text for keys");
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
        escape::json(&json).replace('<', "\\u003c")
    )
}

/// Errors, then what got worse, then what got better, then the rest from the lowest score up.
fn urgency(results: &Results, case: &CaseOutcome) -> (bool, i64, i64, i64) {
    let changes = (0..case.now.scores.len()).filter_map(|metric| change(results, case, metric));
    let (lost, gained) = changes.fold((0, 0), |(lost, gained), Fixed(change)| {
        (lost + change.min(0), gained + change.max(0))
    });
    let scores = case.now.scores.iter().zip(&results.metrics);
    let missed: i64 =
        scores.filter_map(|(&score, it)| Some((Fixed::ONE - it.pooling.merit(score?)).0)).sum();
    (case.now.error.is_none(), lost, -gained, -missed)
}

fn case<'a>(case: &'a CaseOutcome, inverted: &'a [usize]) -> Case<'a> {
    Case {
        inverted,
        id: &case.id,
        place: case.place.to_string(),
        tags: &case.tags,
        description: case.description().map(short),
        input: short(&case.input),
        expected: first_few(&case.expected),
        relevant: first_few(&case.relevant),
        now: shown_result(&case.now),
        turn: case.extras().and_then(|extras| extras.turn),
        before: case.before.as_deref().map(shown_result),
        rival: case.rival.as_deref().map(shown_result),
    }
}

fn shown_result(result: &CaseResult) -> ShownResult<'_> {
    ShownResult {
        scores: &result.scores,
        output: result.reply.shown().as_deref().map(short),
        error: result.error.as_deref().map(short),
        retrieved: first_few(&result.reply.retrieved()),
        notes: result.notes.iter().map(|(metric, note)| (*metric, short(note))).collect(),
        unstable: result.is_unstable,
    }
}

fn short(text: &str) -> String {
    excerpt(text, LONGEST_TEXT)
}

fn first_few(texts: &[String]) -> Vec<String> {
    let rest = and_more(texts.len(), MOST_IN_A_LIST);
    texts.iter().take(MOST_IN_A_LIST).map(|text| short(text)).chain(rest).collect()
}
