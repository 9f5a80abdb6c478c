//! Cases that are wrong today. No metric covers them, which keeps them out of every value and comparison.

use std::sync::Arc;

use super::Suite;
use crate::error::{Problem, Problems};
use crate::gate::Limits;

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
            // `assertions` was added implicitly, so its tests are dropped without an error.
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
