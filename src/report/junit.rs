//! JUnit XML, as Jenkins and GitLab read it: a `testsuite` for a suite, a `testcase` for a test.

use std::slice;

use super::escape::{markup, text};
use super::overview::{counts, first_line, place_of};
use super::{Paint, message, summary, warnings};
use crate::error::portable;
use crate::outcome::{Outcome, Status};
use crate::suite::Test;

pub(super) fn render(outcomes: &[Outcome]) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"evalgate\" {}>\n{}</testsuites>\n",
        totals(outcomes),
        outcomes.iter().map(suite).collect::<String>()
    )
}

/// A test that failed without a measurement is an error, not a failure.
fn totals(outcomes: &[Outcome]) -> String {
    let [passed, failed, ignored] = counts(outcomes);
    let unmeasured = outcomes.iter().filter(|outcome| outcome.results().is_none());
    let errors = unmeasured.flat_map(Outcome::failures).count();
    format!(
        r#"tests="{}" failures="{}" errors="{errors}" skipped="{ignored}""#,
        passed + failed + ignored,
        failed - errors
    )
}

/// Two crates may each have a suite of one name, and a CI system would take their tests for the same.
fn name_from_root(outcome: &Outcome) -> String {
    match portable(&outcome.project) {
        project if project.is_empty() => outcome.name.clone(),
        project => format!("{project}/{}", outcome.name),
    }
}

fn suite(outcome: &Outcome) -> String {
    let tests = outcome.tests.iter().map(|(test, status)| testcase(outcome, test, *status));
    let log =
        summary(outcome, Paint::NONE) + &warnings(&outcome.name, &outcome.warnings, Paint::NONE);
    format!(
        "  <testsuite name=\"{}\" {}>\n{}    <system-out>{}</system-out>\n  </testsuite>\n",
        text(&name_from_root(outcome)),
        totals(slice::from_ref(outcome)),
        tests.collect::<String>(),
        markup(&log)
    )
}

fn testcase(outcome: &Outcome, test: &Test, status: Status) -> String {
    let place = place_of(outcome, test);
    let line = (place.line > 0).then(|| format!(r#" line="{}""#, place.line));
    let opening = format!(
        r#"    <testcase name="{}" classname="{}" file="{}"{}"#,
        markup(&test.name(&outcome.name)),
        text(&name_from_root(outcome)),
        text(&outcome.path_from_root(place)),
        line.unwrap_or_default()
    );
    let result = match status {
        Status::Passed => return opening + "/>\n",
        Status::Ignored => {
            format!(r#"<skipped message="{}"/>"#, markup(&summary::state(outcome, Paint::NONE)))
        }
        Status::Failed => {
            let element = if outcome.results().is_some() { "failure" } else { "error" };
            let message = markup(&message(outcome, test, Paint::NONE));
            format!(r#"<{element} message="{}">{message}</{element}>"#, first_line(&message))
        }
    };
    format!("{opening}>\n      {result}\n    </testcase>\n")
}
