//! Live targets, through the real binary: real processes, and real servers on the loopback.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

#[cfg(unix)]
mod checker;
#[cfg(unix)]
mod code;
#[cfg(unix)]
mod command;
#[cfg(unix)]
mod dotenv;
#[cfg(feature = "http")]
mod faults;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "http")]
mod openai;
#[cfg(feature = "http")]
mod origins;
#[cfg(all(unix, feature = "http"))]
mod planted;
#[cfg(feature = "http")]
mod providers;
#[cfg(feature = "http")]
mod resume;
#[cfg(feature = "http")]
mod running;
#[cfg(feature = "http")]
mod sampling;
#[cfg(feature = "http")]
mod secrets;
#[cfg(feature = "http")]
#[path = "../support/server.rs"]
mod server;
#[cfg(feature = "http")]
mod shards;
#[cfg(feature = "http")]
mod streams;
#[cfg(feature = "http")]
mod tls;

use std::time::{Duration, Instant};

use serde_json::json;
use support::Project;

/// Text that breaks whatever pastes it into JSON, a URL, a shell or a template.
const AWKWARD: &str = "a \"quote\", \\ and \\n\n{{id}} {{input}} ${HOME} $(id) &x=1#%41 é 北京";

/// A suite with these keys whose cases are `c0`, `c1`, …, each with its number as input and answer.
fn numbered(keys: &str, cases: usize) -> Project {
    let metrics = if keys.contains("metrics:") { "" } else { "metrics: {exact_match: 0.1}\n" };
    let project =
        Project::with_suite(&format!("{keys}\n{metrics}regression: off\ndataset: data/s.jsonl\n"));
    let case =
        |n| json!({"id": format!("c{n}"), "input": format!("{n}"), "expected": format!("{n}")});
    project.write_rows("evals/data/s.jsonl", (0..cases).map(case));
    project
}

/// A suite with these keys and one case, `c0`.
fn asking(keys: &str, input: serde_json::Value, expected: &str) -> Project {
    let project = numbered(keys, 0);
    project.write_rows(
        "evals/data/s.jsonl",
        [json!({"id": "c0", "input": input, "expected": expected})],
    );
    project
}

/// The deadline only keeps a fault from hanging the tests.
#[track_caller]
fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(not(feature = "http"))]
#[test]
fn without_the_feature_a_url_is_a_load_error_that_names_it() {
    for target in
        ["http: {url: 'http://127.0.0.1/'}", "openai: {model: m, base_url: 'http://127.0.0.1/'}"]
    {
        let project = numbered(&format!("target: {{{target}}}"), 1);
        project.evalgate(&["check"]).exits(2).says("the `http` feature").says("s.yaml:1");
    }
}

#[cfg(not(feature = "http"))]
#[test]
fn without_the_feature_a_judged_metric_is_a_load_error_that_names_it() {
    for judge in ["", "judge: {model: m, base_url: 'http://127.0.0.1/'}"] {
        for metric in ["judge: {rubric: r}", "faithfulness", "answer_relevance", "nugget_recall"] {
            let suite = format!(
                "{judge}\nmetrics: [{metric}]\ncases: [{{input: q, expected: a, output: a}}]"
            );
            let ran = Project::with_suite(&suite).evalgate(&["check"]);
            ran.exits(2).says("the `http` feature");
        }
    }
}
