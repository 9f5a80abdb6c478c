//! Filters that are meant for a case, where only a `must_pass` case is a test.

use super::arguments::Selection;
use super::cargo_test;
use super::results::SuiteResults;
use crate::commands::Commands;
use crate::error::Problem;
use crate::run::Prepared;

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
        let test = Some(cargo_test::of_harness(suite, &prepared.found.path));
        let commands = Commands { is_live: prepared.is_live(), test, ..prepared.found.commands() };
        let look = commands.only(id).map(|command| format!("look at it with `{command}`, or "));
        let help = format!("{}make it a test with `must_pass: true`", look.unwrap_or_default());
        let message =
            format!("the case `{id}` has no test of its own, so this filter does not run it");
        Some(Problem::new(message).help(help))
    };
    let tests = results.tests.iter().map(|test| test.name.as_str());
    selection.idle_filters(tests).filter_map(advise).collect()
}
