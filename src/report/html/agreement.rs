//! The labelled rows on which a metric and people differ, with the judge's reasons.

use super::blocks::{fields, fold, item, lines};
use crate::outcome::{Agreement, Disagreement, Results};
use crate::report::agreement::{disputed, heading, rate, texts, verdicts};
use crate::report::escape::text;
use crate::report::figures::more_of;
use crate::text::excerpt;

const MOST_SHOWN: usize = 1_000;
const LONGEST_TEXT: usize = 2_000;

/// They are open in a run that has no cases to show.
pub(super) fn folds(results: &Results) -> String {
    let fold = |(name, agreement): (&str, &Agreement)| {
        let summary = format!("<span><code>{}</code> {}</span>", text(name), heading(agreement));
        let [positive, negative] = agreement.counts.rates().map(rate);
        let rows: String = agreement.disagreements.iter().take(MOST_SHOWN).map(row).collect();
        let more = more_of(agreement.disagreements.len(), MOST_SHOWN, "row");
        let body = format!(
            "<p>True positive rate {positive}, true negative rate {negative}, with 95% intervals.</p>\
             <ol class=\"disagreements\">\n{rows}</ol>{}",
            more.map(|more| format!("<p>{more}, which the JSON report has</p>"))
                .unwrap_or_default()
        );
        fold(&summary, &body, results.cases.is_empty())
    };
    disputed(results).map(fold).collect()
}

fn row(row: &Disagreement) -> String {
    let shown = texts(row).map(|(name, words)| (name, lines(&excerpt(words, LONGEST_TEXT))));
    let heading = format!(r#"<span class="badge doubtful">{}</span>"#, verdicts(row));
    item(&heading, Some(&row.place), &fields(shown))
}
