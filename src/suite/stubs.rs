//! A suite's `stubs`, which its cases get after their own.

use std::sync::Arc;

use super::{Suite, turns};
use crate::case::{Case, Stubs};
use crate::document::Node;
use crate::error::Problem;

pub(super) fn attach(of_suite: &Stubs, cases: &mut [Case]) {
    for case in &mut *cases {
        let stubs = &mut Arc::make_mut(case.details.get_or_insert_default()).stubs;
        *stubs = Some(stubs.as_ref().map_or_else(|| of_suite.clone(), |own| own.before(of_suite)));
    }
    // A turn depends on the stubs of those before it too.
    turns::link(cases);
}

/// Refuses stubs that the target would never be given.
pub(super) fn check(suite: &Suite, root: &Node) -> Result<(), Problem> {
    let is_unused = |_: &&Case| !suite.target.as_ref().is_some_and(|it| it.takes_stubs());
    let Some(case) = suite.cases.iter().find(|it| it.stubs().is_some()).filter(is_unused) else {
        return Ok(());
    };
    let message = match &suite.declared_target {
        Some(target) => format!("the `{}` target cannot use `stubs`", target.kind()),
        None => "recorded replies cannot use `stubs`".into(),
    };
    let help = "give them to a model target with `tools`, or to a `function`; or remove them, in a dataset with `columns: {stubs: null}`";
    Err(Problem::at(root.get("stubs").map_or(&case.place, |it| &it.place), message).help(help))
}
