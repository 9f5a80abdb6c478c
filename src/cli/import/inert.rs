//! Parts of a config that have no counterpart, and when they cannot change a verdict of `promptfoo eval`.

use regex::regex;

use super::provider::Provider;
use super::test_cases::Test;
use crate::document::{Entry, Node, json};

/// Whether it is a setting of the HTTP provider, which promptfoo's providers of models never read.
pub(super) fn is_for_services(setting: &str) -> bool {
    ["url", "method", "body", "queryParams", "transformResponse", "responseParser"]
        .contains(&setting)
}

/// Whether this `transformVars` gives back the variables that it is given.
pub(super) fn keeps_the_variables(code: &Node) -> bool {
    let code = code.as_str().unwrap_or_default().replace(' ', "");
    ["vars", "{...vars}", "({...vars})"].contains(&&*code)
}

/// `promptfoo eval` writes no attacks. But beside a `redteam` section it takes one variable of each test
/// as it is typed, and it reads the limit and the grader there.
pub(super) fn leaves_tests_alone(redteam: &Node, tests: &[Test]) -> bool {
    let is_worked_out = |vars: &Node| {
        vars.entries().is_empty()
            || regex!(r#"\{[{%#]|file://|package:|\\n""#).is_match(&json::write(vars))
    };
    let mut vars = tests.iter().flat_map(|test| &test.layers).filter_map(|it| it.get("vars"));
    !tests.is_empty()
        && !vars.any(is_worked_out)
        && ["maxCharsPerMessage", "provider"].iter().all(|key| redteam.get(key).is_none())
}

/// Whether a test's own `provider` is asked what the config's only one would be. promptfoo builds it
/// from its id alone, so the config's must have no setting that reaches the model.
pub(super) fn is_the_only_model(own: &Node, providers: &[Provider]) -> bool {
    let [only] = providers else { return false };
    let names_json = |it: &Entry| {
        it.key.eq_ignore_ascii_case("content-type") && it.node.as_str() == Some("application/json")
    };
    let is_inert = |Entry { key, node, .. }: &Entry| match key.as_str() {
        "apiKey" => true,
        "headers" => node.entries().iter().all(names_json),
        _ => is_for_services(key),
    };
    own.as_str() == Some(&only.id)
        && only.is_hosted()
        && only.written.get("env").is_none()
        && only.settings.entries().iter().all(is_inert)
}
