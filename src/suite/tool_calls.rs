//! Whether a suite reads tool calls, and that all the calls it expects are checked.

use std::sync::Arc;

use super::{Suite, SuiteMetric};
use crate::case::{Case, Part};
use crate::error::{Problem, Problems};
use crate::metric::{ASSERTIONS, AssertedMetric, name_cases};

pub(super) fn are_read(listed: &[SuiteMetric], asserted: &[Arc<AssertedMetric>]) -> bool {
    let mut metrics =
        listed.iter().map(|it| &it.metric).chain(asserted.iter().map(|it| &it.metric));
    metrics.any(|metric| metric.role().part() == Part::ToolCalls)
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
