//! Judged metrics, through the real binary and a judge on the loopback.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

#[cfg(feature = "http")]
mod cache;
#[cfg(feature = "http")]
mod calls;
#[cfg(feature = "http")]
mod llama;
#[cfg(feature = "http")]
mod loading;
#[cfg(feature = "http")]
mod mock;
#[cfg(feature = "http")]
mod scores;
#[cfg(feature = "http")]
#[path = "../live/server.rs"]
mod server;
#[cfg(feature = "http")]
mod trials;

#[cfg(not(feature = "http"))]
#[test]
fn without_the_feature_a_judged_metric_is_a_load_error_that_names_it() {
    for judge in ["", "judge: {model: m, base_url: 'http://127.0.0.1/'}"] {
        for metric in ["judge: {rubric: r}", "faithfulness", "answer_relevance", "nugget_recall"] {
            let suite = format!(
                "{judge}\nmetrics: [{metric}]\ncases: [{{input: q, expected: a, output: a}}]"
            );
            let ran = support::Project::with_suite(&suite).evalgate(&["check"]);
            ran.exits(2).says("the `http` feature");
        }
    }
}
