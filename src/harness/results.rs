//! A suite's tests as libtest sees them, which is also what nextest's processes share.

use serde::{Deserialize, Serialize};

use super::cargo_test::is_in_sight_of_insta;
use crate::error::Problems;
use crate::outcome::{Outcome, Status, Written};
use crate::report::{self, Paint, look};
use crate::run::Prepared;
use crate::suite::Test;

#[derive(Serialize, Deserialize)]
pub(super) struct SuiteResults {
    pub tests: Vec<TestResult>,
    pub kind: Kind,
    /// Warnings and the table of scores, for standard error.
    pub notes: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Kind {
    Usual,
    Live,
    /// One failing test, in the place of tests that are not known.
    StandIn,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TestResult {
    pub name: String,
    /// `None` for a pass.
    pub failure: Option<String>,
}

impl SuiteResults {
    pub fn stand_in(name: &str, problems: &Problems, paint: Paint) -> Self {
        let test = TestResult { name: name.into(), failure: Some(report::errors(problems, paint)) };
        Self { tests: vec![test], kind: Kind::StandIn, notes: String::new() }
    }

    /// Until the suite has run, every test counts as failed.
    pub fn unrun(prepared: &Prepared) -> Self {
        let unrun = |test: &Test| TestResult {
            name: test.name(&prepared.found.name),
            failure: Some("its suite was not run".into()),
        };
        let kind = match (prepared.is_loaded(), prepared.is_live()) {
            (false, _) => Kind::StandIn,
            (true, true) => Kind::Live,
            (true, false) => Kind::Usual,
        };
        Self { tests: prepared.tests.iter().map(unrun).collect(), kind, notes: String::new() }
    }

    pub fn fail_all(&mut self, problems: &Problems, paint: Paint) {
        let failure = report::errors(problems, paint);
        self.tests.iter_mut().for_each(|test| test.failure = Some(failure.clone()));
    }

    /// `out` paints the failures, and `err` the notes. The tests whose names `are_read_together` share
    /// what they have to say, and each of the others says it all.
    pub fn record(
        &mut self,
        outcome: &Outcome,
        are_read_together: impl Fn(&str) -> bool,
        out: Paint,
        err: Paint,
    ) {
        let (mut together, mut failures) = (Vec::new(), Vec::new());
        for (result, (test, status)) in self.tests.iter_mut().zip(&outcome.tests) {
            if *status == Status::Passed || awaits_review(outcome, test) {
                result.failure = None;
            } else if are_read_together(&result.name) {
                together.push(test);
                failures.push(&mut result.failure);
            } else {
                result.failure = report::messages(outcome, &[test], out).pop();
            }
        }
        let messages = report::messages(outcome, &together, out);
        failures.into_iter().zip(messages).for_each(|(failure, message)| *failure = Some(message));
        let warnings = report::warnings(&outcome.name, &outcome.warnings, err);
        let summary = match outcome.partial.as_ref().filter(|_| !outcome.is_of_agreement()) {
            None => report::brief_summary(outcome, err),
            Some(_) => look::of_suite(outcome, false, err),
        };
        let caveat = outcome.is_look().then(|| format!("\n{}\n", look::NO_GATE));
        self.notes = format!("\n{summary}{warnings}{}", caveat.unwrap_or_default());
    }
}

/// `cargo insta test` wants snapshot tests to pass, and then fails or reviews on the proposals.
fn awaits_review(outcome: &Outcome, test: &Test) -> bool {
    let baseline = outcome.results().and_then(|results| results.baseline.as_ref());
    matches!(test, Test::Regression(_) | Test::Snapshot)
        && baseline
            .is_some_and(|baseline| outcome.written == Written::Proposed && baseline.is_own())
        && std::env::var("INSTA_FORCE_PASS").is_ok_and(|value| value == "1")
        && is_in_sight_of_insta(outcome.file.path())
}
