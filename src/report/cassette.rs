//! What a run did with its cassette, and how the provider has drifted from it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::figures::shown;
use crate::cassette::{Mode, Served};
use crate::commands::ACCEPT_EXPORTED;
use crate::outcome::{CassetteOutcome, Drift, Outcome};
use crate::text::counted;

/// Sentences that follow the tables.
pub(super) fn remarks(cassette: &CassetteOutcome) -> Vec<String> {
    let CassetteOutcome { mode, counts, served, .. } = cassette;
    let [replayed, sent] = [counts.replayed, counts.sent].map(|it| counted(it, "request"));
    let mut line = format!("cassette ({mode}): {replayed} replayed, {sent} sent");
    for service in services(served) {
        let models = models(served, service).map(|models| format!(" answered as {models}"));
        let days = (*mode != Mode::Off).then(|| format!(" {}", recorded(served, service)));
        if let Some(facts) = models.into_iter().chain(days).reduce(|all, it| all + "," + &it) {
            line += &format!("; `{}`{facts}", shown(service));
        }
    }
    [line].into_iter().chain(cassette.is_exported.then(|| format!("to {}", keep()))).collect()
}

fn keep() -> String {
    format!("keep what was recorded: {ACCEPT_EXPORTED}, with this run's report folder")
}

/// Paragraphs that end a suite's first failure.
pub(super) fn after_failure(outcome: &Outcome) -> Vec<String> {
    let Some(cassette) = &outcome.cassette else { return Vec::new() };
    // A run that measured nothing has no remarks, yet it may have paid for responses.
    let is_unremarked = cassette.is_exported && outcome.results().is_none();
    drift(cassette).into_iter().chain(is_unremarked.then(|| format!("To {}", keep()))).collect()
}

fn drift(CassetteOutcome { drift, served, .. }: &CassetteOutcome) -> Vec<String> {
    let Some(Drift { passes_on_cassette, recorded: before }) = drift else { return Vec::new() };
    let difference = |service: &str| {
        let (now, then) = (models(served, service)?, models(before, service)?);
        let (name, days) = (shown(service), recorded(before, service));
        (now != then)
            .then(|| format!("`{name}` now answers as {now}. The cassette has {then}, {days}."))
    };
    let passes = passes_on_cassette.then(|| {
        "The same code passes on the cassette, so what differs is how the provider answers.".into()
    });
    passes.into_iter().chain(services(served).into_iter().filter_map(difference)).collect()
}

pub(super) fn json(cassette: &CassetteOutcome) -> Value {
    let CassetteOutcome { mode, counts, served, is_exported, drift, misses, .. } = cassette;
    let list = |served: &[Served], is_recorded: bool| -> Vec<Value> {
        let item = |Served { service, model, days }: &Served| json!({"service": service, "model": model, "recorded": is_recorded.then_some(days)});
        served.iter().map(item).collect()
    };
    let drift = drift.as_ref().map(|Drift { passes_on_cassette, recorded }| {
        json!({"passes": passes_on_cassette, "served": list(recorded, true)})
    });
    let mut fields = json!({
        "replayed": counts.replayed, "sent": counts.sent, "missed": counts.missed,
        "exported": is_exported, "served": list(served, *mode != Mode::Off), "on_cassette": drift,
    });
    if let Some(misses) = misses {
        fields["missed_cases"] = misses.cases().map(String::as_str).collect();
        fields["calls_to_record"] = misses.calls.into();
    }
    fields
}

fn services(served: &[Served]) -> BTreeSet<&str> {
    served.iter().map(|it| it.service.as_str()).collect()
}

fn models(served: &[Served], service: &str) -> Option<String> {
    let models = served.iter().filter(|it| it.service == service).flat_map(|it| &it.model);
    models.map(|model| format!("`{}`", shown(model))).reduce(|all, it| all + " and " + &it)
}

fn recorded(served: &[Served], service: &str) -> String {
    let days = served.iter().filter(|it| it.service == service).flat_map(|it| &it.days);
    let [first, last] = [days.clone().min(), days.max()].map(|it| shown(it.map_or("", |it| it)));
    match first == last {
        true => format!("recorded on {first}"),
        false => format!("recorded from {first} to {last}"),
    }
}
