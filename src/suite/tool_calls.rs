//! Whether a suite reads tool calls, and that all the calls it expects are checked.

use std::sync::Arc;

use super::Suite;
use super::metrics::MetricList;
use crate::case::{Case, Part};
use crate::document::{Entry, Node};
use crate::error::{Problem, Problems};
use crate::metric::{ASSERTIONS, AssertedMetric, OwnMetrics, TOOL_METRICS, name_cases};

/// The columns of a dataset that are read once a suite has a metric of tool calls.
pub(super) const COLUMNS: &[&str] = &["expected_calls", "tool_calls", "messages"];

/// A user's own metric, or another under `use`, may have the name of ours.
pub(super) fn are_listed(list: &MetricList, own: Option<&OwnMetrics>) -> bool {
    let is_ours =
        |name: &str| TOOL_METRICS.contains(&name) && own.is_none_or(|own| !own.contains_key(name));
    list.0.iter().any(|Entry { key, node, .. }| {
        let option = |key| node.get(key).and_then(Node::as_str);
        let unlisted = option("of").filter(|name| list.0.iter().all(|entry| entry.key != *name));
        is_ours(option("use").unwrap_or(key)) || unlisted.is_some_and(is_ours)
    })
}

pub(super) fn are_asserted(metrics: &[Arc<AssertedMetric>]) -> bool {
    metrics.iter().any(|asserted| asserted.metric.role().part() == Part::ToolCalls)
}

/// Reports the cases whose `expected_calls` nothing reads.
pub(super) fn check_coverage(suite: &mut Suite, problems: &mut Problems) {
    let is_unchecked = |&(index, case): &(usize, &Case)| {
        let mut without = case.clone();
        without.details.iter_mut().for_each(|it| Arc::make_mut(it).expected_calls = None);
        let scoring = suite.metrics.iter().filter(|it| it.covers[index] && it.kind != ASSERTIONS);
        scoring.into_iter().all(|declared| declared.metric.admit(&without).is_ok())
            && case.assertions().iter().all(|it| it.condition.can_examine(&without))
    };
    let expecting = suite.cases.iter().enumerate().filter(|it| it.1.expected_calls().is_some());
    let unchecked: Vec<&Case> = expecting.filter(is_unchecked).map(|it| it.1).collect();
    let Some(first) = unchecked.first() else { return };
    let message = format!("the `expected_calls` of {} are never checked", name_cases(&unchecked));
    let problem = Problem::at(&first.place, message)
        .help("list `tool_calls` or `tool_f1` under `metrics`, with no `tags` that leave them out");
    match unchecked.iter().any(|case| case.must_pass) {
        true => problems.push(problem),
        false => suite.warnings.push(problem),
    }
}
