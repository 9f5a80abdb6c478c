//! Cases that are really one, with a row for each of its answers.

use std::collections::HashMap;

use super::Suite;
use crate::case::Case;
use crate::error::Problem;
use crate::text::counted;

/// Each such case marks an output down for the answers that its other rows hold.
pub(super) fn split_cases(suite: &Suite) -> Option<Problem> {
    let mut askers: HashMap<_, &Case> = HashMap::with_capacity(suite.cases.len());
    let mut later_rows =
        suite.cases.iter().filter(|case| case.turn().is_none()).filter_map(|case| {
            let first = *askers.entry(case.input.shared_text().pieces()).or_insert(case);
            is_split(first, case).then_some((first, case))
        });
    let (first, again) = later_rows.next()?;
    later_rows.for_each(drop);
    let field = if first.expected == again.expected { "relevant" } else { "expected" };
    let message = format!(
        "this case has the input of the one at {} and another `{field}`, so a reply that is right for one is marked down by the other; {} have only {}",
        first.place,
        counted(suite.cases.len(), "case"),
        counted(askers.len(), "input"),
    );
    let join = match again.place.path() == suite.found.path {
        true => format!("make them one case, with a list under `{field}`"),
        false => "make them one case with `dataset: {path: …, group: input}`".into(),
    };
    let help = format!("{join}; if they are meant to be separate, give them one `cluster`");
    Some(Problem::at(&again.place, message).help(help))
}

/// One question about two documents, with an answer from each, is two cases.
pub(super) fn is_split(first: &Case, again: &Case) -> bool {
    let differs = match first.expected {
        Some(_) => first.expected != again.expected && first.relevant == again.relevant,
        None => again.expected.is_none() && first.relevant != again.relevant,
    };
    differs
        && first.input == again.input
        && first.stubs() == again.stubs()
        && again.pair.is_none()
        && (first.cluster.is_none() || first.cluster != again.cluster)
}
