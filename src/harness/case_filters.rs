//! Filters that are meant for a case, where only a `must_pass` case is a test.

use super::arguments::Selection;
use super::results::SuiteResults;
use crate::error::Problem;
use crate::report::argument;
use crate::run::Prepared;
use crate::suite::Test;

/// How to run each case that a filter names, if that selects none of the suite's tests.
pub(super) fn advice(
    selection: &Selection,
    prepared: &Prepared,
    results: &SuiteResults,
) -> Vec<Problem> {
    let suite = &prepared.found.name;
    let advise = |filter: &str| {
        let is_named = |id: &&str| {
            let before = filter.strip_suffix(id).filter(|it| it.is_empty() || it.ends_with("::"));
            before.is_some_and(|it| {
                format!("{suite}::case::").ends_with(it) || it == format!("{suite}::")
            })
        };
        let id = prepared.cases_without_a_test().find(is_named)?;
        let live = if prepared.is_live() { "EVALGATE_LIVE=1 " } else { "" };
        let (only, test) = (argument(id), argument(&Test::Look.name(suite)));
        Some(Problem::new(format!("the case `{id}` is no test, so this filter does not run it")).help(
            format!("look at it with `{live}EVALGATE_ONLY={only} cargo test {test}`, or make it a test with `must_pass: true`"),
        ))
    };
    let tests = results.tests.iter().map(|test| test.name.as_str());
    selection.idle_filters(tests).filter_map(advise).collect()
}
