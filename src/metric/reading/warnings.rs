//! How warnings choose and name cases.

use crate::case::Case;
use crate::error::listed;
use crate::order::Order;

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
