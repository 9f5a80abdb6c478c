//! Cases that are wrong today. No metric covers them, which keeps them out of every value and comparison.

use std::sync::Arc;

use super::Suite;
use crate::case::KnownFailure;
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::gate::Limits;
use crate::text::is_among;

/// A blank reason is no mark, as in an empty cell.
pub(super) fn mark(row: &Node, reason: Option<String>) -> Result<Option<KnownFailure>, Problem> {
    let reason = reason.as_deref().map(str::trim).filter(|reason| !reason.is_empty());
    let key = row.entries().iter().find(|entry| entry.key == "known_failure");
    let Some((reason, key)) = reason.zip(key) else { return Ok(None) };
    if is_among("true false yes no 0 1", &reason.to_lowercase()) {
        let message = format!("`known_failure` takes a reason, and not `{reason}`");
        let help = "say what is wrong, like `known_failure: quotes the old price`, or leave it out";
        return Err(Problem::at(&key.place, message).help(help));
    }
    Ok(Some(KnownFailure { reason: reason.into(), place: key.place.clone(), metrics: [].into() }))
}

/// Takes the known failures out of each metric's `covers`, and suspends their `must_pass`.
pub(super) fn set_aside(suite: &mut Suite, problems: &mut Problems) {
    let Some(first) = suite.cases.iter().find_map(|case| case.known_failure()) else { return };
    let first = first.place.clone();
    for (position, case) in suite.cases.iter_mut().enumerate() {
        let details = case.details.as_mut().filter(|it| it.known_failure.is_some());
        if let Some(mark) = details.and_then(|it| Arc::make_mut(it).known_failure.as_mut()) {
            let metrics = suite.metrics.iter_mut();
            mark.metrics = metrics.map(|it| std::mem::take(&mut it.covers[position])).collect();
            case.must_pass = false;
        }
    }
    let is_idle = |covers: &[bool]| !covers.contains(&true);
    if suite.cases.iter().all(|case| case.known_failure().is_some())
        || (suite.gauges.is_empty() && suite.metrics.iter().all(|it| is_idle(&it.covers)))
    {
        let message = "every scored case is a known failure, so the suite measures nothing";
        return problems.push(Problem::at(&first, message).help("add a case that is right today"));
    }
    for declared in suite.metrics.iter_mut().filter(|it| is_idle(&it.covers)) {
        if declared.is_implied {
            // The suite did not ask for these tests.
            (declared.limits, declared.is_gated) = (Limits::default(), false);
        } else if declared.limits.are_set() || declared.is_gated {
            let message = format!(
                "`{}` scores only known failures, so its tests measure nothing",
                declared.name
            );
            let help = "add a case that is right today, or give the metric `regression: off` and no threshold";
            problems.push(Problem::at(&declared.place, message).help(help));
        }
    }
}
