//! The cases that a `preference` lost, each with its two outputs side by side.

use super::address::Address;
use super::blocks::{fields, fold, item, lines, sentence};
use crate::outcome::{Loss, PreferenceOutcome, Results};
use crate::report::escape::{markup, text};
use crate::report::figures::{more_of, shown};
use crate::report::preference::{ORDER, with_losses};

/// This keeps the page small enough to open, since an output may have 20,000 characters.
const MOST_LOSSES: usize = 500;

pub(super) fn folds(results: &Results, suite: &Address) -> String {
    let loss = |Loss { id, output, other, reason }: &Loss| {
        let case = results.case(id);
        let side = |(label, output)| format!("<div><small>{label}</small>{}</div>", lines(output));
        let sides = [("before", other.as_str()), ("now", output)].map(side).concat();
        let rows = [
            ("input", case.map(|case| markup(&shown(&case.input.text()))).unwrap_or_default()),
            ("outputs", format!(r#"<div class="sides">{sides}</div>"#)),
            ("why", text(reason)),
        ];
        let link = suite.with("case", id).link(&format!("<code>{}</code>", text(id)));
        item(&link, case.map(|case| &case.place), &fields(rows))
    };
    let of_metric = |(title, outcome): (String, &PreferenceOutcome)| {
        let items: String = outcome.losses.iter().take(MOST_LOSSES).map(loss).collect();
        let more = more_of(outcome.losses.len(), MOST_LOSSES, "case");
        let more = more.map(|more| format!("<p>{more}, which the JSON report has.</p>"));
        let (order, more) = (sentence(ORDER), more.unwrap_or_default());
        let body = format!("<p class=\"faint\">{order}</p><ol class=\"losses\">{items}</ol>{more}");
        fold(&format!("<span>{}</span>", markup(&title)), &body, outcome.has_dropped())
    };
    with_losses(results).map(of_metric).collect()
}
