//! The labelled rows on which a metric and people differ, with the judge's reasons.

use super::blocks::fold;
use crate::outcome::{Agreement, Disagreement, Results};
use crate::report::agreement::{disputed, heading, rate, verdicts};
use crate::report::escape::{markup, text};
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
    let Disagreement { place, rubric, input, expected, output, other, reason, .. } = row;
    let expected = expected.join("\n");
    let fields = [
        ("Rubric", rubric.as_ref()),
        ("Input", Some(input).filter(|it| !it.is_empty())),
        ("Expected", Some(&expected).filter(|it| !it.is_empty())),
        ("Other", other.as_ref()),
        ("Output", Some(output)),
        ("Reason", reason.as_ref()),
    ];
    let field = |(name, value): (&str, Option<&String>)| {
        Some(format!("<dt>{name}</dt><dd>{}</dd>", markup(&excerpt(value?, LONGEST_TEXT))))
    };
    format!(
        "<li><p><span class=\"badge doubtful\">{}</span> <code>{}</code></p><dl>{}</dl></li>\n",
        verdicts(row),
        text(&place.to_string()),
        fields.into_iter().filter_map(field).collect::<String>()
    )
}
