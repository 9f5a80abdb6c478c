//! The history for programs. Its fields are a promise: add to them, and never rename one.

use serde_json::{Map, Value, json};

use super::versions::{Accepted, History, Version};

pub(super) fn render(history: &History) -> String {
    let baselines: Vec<Value> = history.versions.iter().map(baseline).collect();
    format!("{:#}\n", json!({"version": 1, "suite": history.suite, "baselines": baselines}))
}

fn baseline(Version { commit, path, accepted }: &Version) -> Value {
    let metrics = |accepted: &Accepted| -> Map<String, Value> {
        let entries = accepted.metrics.iter().map(|it| {
            let value = json!({"value": it.value, "n": it.cases, "signature": it.metric.signature});
            (it.metric.name.clone(), value)
        });
        entries.collect()
    };
    json!({
        "commit": commit.as_ref().map(|commit| &commit.hash),
        "date": commit.as_ref().map(|commit| &commit.date),
        "subject": commit.as_ref().map(|commit| &commit.subject),
        "path": path,
        "cases": accepted.as_ref().ok().map(|accepted| accepted.cases),
        "metrics": accepted.as_ref().map(metrics).unwrap_or_default(),
        "error": accepted.as_ref().err(),
    })
}
