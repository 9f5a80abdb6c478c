//! The cases that a `preference` lost, each with its two outputs side by side.

use super::address::Address;
use super::blocks::{fold, sentence};
use crate::outcome::{Loss, PreferenceOutcome, Results};
use crate::report::escape::{markup, text};
use crate::report::figures::{more_of, shown};
use crate::report::preference::{ORDER, with_losses};
use crate::text::plain;

/// This keeps the page small enough to open, since an output may have 20,000 characters.
const MOST_LOSSES: usize = 500;

pub(super) fn folds(results: &Results, suite: &Address) -> String {
    let lines = |output: &str| output.split('\n').map(plain).collect::<Vec<_>>().join("\n");
    let loss = |Loss { id, output, other, reason }: &Loss| {
        let input = results.case(id).map(|case| shown(&case.input.text())).unwrap_or_default();
        let [before, now] = [other, output].map(|it| markup(&lines(it)));
        format!(
            "<li><p>{} <span class=\"faint\">{}</span></p><div><small>before</small><pre>{before}</pre></div><div><small>now</small><pre>{now}</pre></div><p><small>why</small>{}</p></li>\n",
            suite.with("case", id).link(&format!("<code>{}</code>", text(id))),
            markup(&input),
            text(reason)
        )
    };
    let of_metric = |(title, outcome): (String, &PreferenceOutcome)| {
        let items: String = outcome.losses.iter().take(MOST_LOSSES).map(loss).collect();
        let more = more_of(outcome.losses.len(), MOST_LOSSES, "case");
        let more = more.map(|more| format!("<p>{more}, which the JSON report has.</p>"));
        let (order, more) = (sentence(ORDER), more.unwrap_or_default());
        let body = format!("<p class=\"faint\">{order}</p><ol class=\"losses\">{items}</ol>{more}");
        fold(&markup(&title), &body, outcome.has_dropped())
    };
    with_losses(results).map(of_metric).collect()
}
