//! The warning that `extract` will mislead on a suite's expected answers, and how warnings name cases.

use crate::case::Case;
use crate::error::{Problem, listed};
use crate::order::Order;

pub(super) fn not_numbers(cases: &[&Case], is_number: impl Fn(&str) -> bool) -> Option<Problem> {
    let affected = cases_where(cases, |case| {
        case.expected.is_some()
            && case.answers().iter().all(|answer| !answer.trim().is_empty() && !is_number(answer))
    });
    let place = &affected.first()?.place;
    let message = format!(
        "under `extract: last_number`, no output can match an `expected` that has no number: {}",
        name_cases(&affected),
    );
    let help = "write it in digits, set `numbers: true`, or limit the metric with `tags`";
    Some(Problem::at(place, message).help(help))
}

/// The cases are sorted by id, so that a warning does not depend on the order of the cases.
pub(crate) fn cases_where<'a>(cases: &[&'a Case], test: impl Fn(&Case) -> bool) -> Vec<&'a Case> {
    let mut found: Vec<&Case> = cases.iter().copied().filter(|case| test(case)).collect();
    found.order_by_key(|case| &case.id);
    found
}

/// ``case `a` `` or ``cases `a`, `b` and 7 more``.
pub(crate) fn name_cases(cases: &[&Case]) -> String {
    const MOST_NAMED: usize = 4;
    let mut ids: Vec<&str> = cases.iter().map(|case| case.id.as_str()).collect();
    ids.sort_unstable();
    let named = listed(ids.iter().take(MOST_NAMED));
    match ids.len() {
        1 => format!("case {named}"),
        ..=MOST_NAMED => format!("cases {named}"),
        all => format!("cases {named} and {} more", all - MOST_NAMED),
    }
}
