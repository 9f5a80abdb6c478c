//! A `preference` in words, with the cases that it lost.

use serde_json::{Value, json};

use super::Paint;
use super::figures::{and_more, shown};
use super::outputs::{Extent, OutputPair};
use super::tables::p_value;
use crate::gate::Preferences;
use crate::outcome::{Loss, Opponent, PreferenceOutcome, Results};
use crate::text::{counted, plain, thousands};

pub(super) const ORDER: &str =
    "In the judge's reasons, the first output is `before` and the second is `now`.";

/// Each metric that compared outputs, by its name.
pub(super) fn all(results: &Results) -> impl Iterator<Item = (&str, &PreferenceOutcome)> {
    results.metrics.iter().filter_map(|it| Some((it.name.as_str(), it.preference.as_ref()?)))
}

/// As [`all`], for those that lost a case, each under a title.
pub(super) fn with_losses(results: &Results) -> impl Iterator<Item = (String, &PreferenceOutcome)> {
    all(results).filter(|(_, it)| !it.losses.is_empty()).map(|(name, it)| {
        (format!("{} lost {}", plain(name), counted(it.losses.len(), "case")), it)
    })
}

pub(super) fn opponent(Opponent { of_ref, entry }: &Opponent) -> String {
    let entry = entry.as_ref().map(|it| format!(" of the entry {it}")).unwrap_or_default();
    let of_ref = of_ref.as_ref().map(|it| format!(" on {it}")).unwrap_or_default();
    plain(&format!("the baseline{entry}{of_ref}"))
}

pub(super) fn counts(found: &Preferences) -> String {
    let [won, lost, tied, equal, split] =
        [found.wins, found.losses, found.ties, found.equal, found.splits].map(thousands);
    format!(
        "{won} won, {lost} lost, {tied} tied ({equal} equal, {split} split); sign test p {}",
        p_value(found.p_worse)
    )
}

pub(super) fn remarks(results: &Results) -> impl Iterator<Item = String> {
    all(results).filter_map(|(name, PreferenceOutcome { against, found, .. })| {
        let (name, value) = (plain(name), found.value()?);
        Some(format!("against {}, `{name}` is {value:.3}: {}", opponent(against), counts(found)))
    })
}

/// The first `most` losses, each with its input, both outputs and the reason.
pub(super) fn losses(
    results: &Results,
    losses: &[Loss],
    (most, extent): (usize, Extent),
    paint: Paint,
) -> Vec<String> {
    let mut lines = Vec::new();
    for Loss { id, output, other, reason } in losses.iter().take(most) {
        let Some(case) = results.case(id) else { continue };
        lines.push(format!("  {}", paint.named(&shown(id), &case.place)));
        let outputs = OutputPair::new(["before", "now"], [other, output]);
        let input = vec![("input", shown(&case.input.text()))];
        let fields = [input, outputs.fields(extent, paint), vec![("why", plain(reason))]].concat();
        lines.extend(fields.iter().map(|(label, text)| paint.field(label, text)));
    }
    lines.extend(and_more(losses.len(), most).map(|it| paint.with_how_to_list(&format!("  {it}"))));
    lines.push(format!("\n{ORDER}"));
    lines
}

/// The fields that the metric gains in the JSON report.
pub(super) fn json(PreferenceOutcome { found, losses, .. }: &PreferenceOutcome) -> Value {
    let Preferences { wins, ties, splits, clusters, p_worse, verdict, .. } = found;
    json!({
        "wins": wins,
        "losses": found.losses,
        "ties": ties,
        "splits": splits,
        "clusters": clusters,
        "sign_test": p_worse,
        "verdict": verdict,
        "lost": losses,
    })
}
