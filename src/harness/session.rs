//! One run of a test binary: select tests, run their suites, and hand the results to libtest-mimic.

use std::io::{self, Write};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use serde::{Deserialize, Serialize};

use super::Harness;
use super::arguments::Selection;
use super::nextest::SharedRun;
use crate::error::{Problem, Problems};
use crate::report::folder::{Folder, run_and_file};
use crate::report::{self, Format, Paint, Style};
use crate::run::outcome::{Outcome, Status, Written};
use crate::run::{Asked, Options, Prepared, or_variable, suites_to_run, switch};
use crate::suite::{Found, Registry, Search, Test};
use crate::text::plain;

/// Fails in place of the suites when none can be found.
const DISCOVERY_TEST: &str = "evalgate::discovery";
const WRONG_USAGE: u8 = 2;

/// A suite's tests, as libtest sees them.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct SuiteResults {
    tests: Vec<TestResult>,
    /// Warnings and the table of scores, for standard error.
    notes: String,
}

#[derive(Serialize, Deserialize)]
struct TestResult {
    name: String,
    is_live: bool,
    /// `None` if its suite was not run, which never counts as a pass.
    result: Option<Result<(), String>>,
}

impl SuiteResults {
    fn failure(name: &str, problems: &Problems, paint: Paint) -> Self {
        let result = Some(Err(report::errors(problems, paint)));
        Self {
            tests: vec![TestResult { name: name.into(), is_live: false, result }],
            notes: String::new(),
        }
    }
}

struct Session<'a> {
    harness: &'a Harness,
    selection: Selection,
    search: Search,
    options: Options,
    /// Live tests run unless a flag says otherwise.
    is_live_by_default: bool,
    paint: Paint,
    /// A report to print after the tests.
    report: Option<Style>,
    outcomes: Vec<Outcome>,
    /// Whether this process added to the report folder, and whether a suite that it added failed.
    has_filed: bool,
    has_filed_failure: bool,
}

pub(super) fn run(harness: &Harness) -> ExitCode {
    let selection = Selection::parse(
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()),
    );
    Session::new(harness, selection.clone())
        .map_or_else(|problem| refuse(problem, &selection), Session::run)
}

fn refuse(problem: Problem, selection: &Selection) -> ExitCode {
    note(&(report::errors(&problem.into(), Paint::new(selection.colour(), &io::stderr())) + "\n"));
    WRONG_USAGE.into()
}

/// A closed standard error is no reason to fail a test.
fn note(text: &str) {
    drop(io::stderr().write_all(text.as_bytes()));
}

impl<'a> Session<'a> {
    fn new(harness: &'a Harness, selection: Selection) -> Result<Self, Problem> {
        if let Some(fault) = harness.faults.first() {
            return Err(fault.clone());
        }
        let Harness { root, globs, .. } = harness;
        let search =
            if globs.is_empty() { Search::usual(root) } else { Search::globs(root, globs) }?;
        let mut options = Asked::default().settle(&search, harness.scratch.clone())?;
        let is_live_by_default = options.live;
        options.live |= selection.flags.ignored || selection.flags.include_ignored;
        let paint = Paint::new(selection.colour(), &io::stdout());
        let cases = switch("EVALGATE_CASES")?;
        let format = or_variable(None, "EVALGATE_FORMAT")?
            .or(cases.then_some(Format::Text))
            .filter(|_| !selection.flags.list);
        let report = format.map(|format| Style { format, cases, paint });
        Ok(Self {
            harness,
            selection,
            search,
            options,
            is_live_by_default,
            paint,
            report,
            outcomes: Vec::new(),
            has_filed: false,
            has_filed_failure: false,
        })
    }

    fn run(mut self) -> ExitCode {
        let suites = match self.find() {
            Ok(mut found) => {
                found.retain(|found| self.selection.may_select_from(&plain(&found.name)));
                found.into_iter().map(|found| self.results_of(found)).collect()
            }
            Err(problems) => vec![SuiteResults::failure(DISCOVERY_TEST, &problems, self.paint)],
        };
        let tests: Vec<TestResult> = suites.into_iter().flat_map(|suite| suite.tests).collect();
        // Handing over the names that are not selected keeps the count of tests filtered out right.
        let skip = tests
            .iter()
            .filter(|test| !self.selection.selects(&test.name))
            .map(|test| test.name.clone())
            .collect();
        let flags = Arguments { exact: true, skip, ..self.selection.flags.clone() };
        let conclusion =
            libtest_mimic::run(&flags, tests.into_iter().map(|test| self.trial(test)).collect());
        if let Some(style) = self.report {
            drop(io::stdout().write_all(report::render(&self.outcomes, style).as_bytes()));
        }
        match self.render_folder() {
            Ok(()) => conclusion.exit_code(),
            Err(problem) => refuse(problem, &self.selection),
        }
    }

    /// nextest starts a process for each test, and each need not list every suite again.
    fn find(&self) -> Result<Vec<Found>, Problems> {
        let only_test =
            self.shared_run().map(|(_, test)| test).filter(|test| test != DISCOVERY_TEST);
        let only_suite = only_test.and_then(|test| self.search.look_up(test.split("::").next()?));
        only_suite
            .map_or_else(|| suites_to_run(&self.search, &self.options), |found| Ok(vec![found]))
    }

    /// Under nextest each suite has a process of its own, and rendering after every one would take
    /// time that grows with their square. So among many, a pass waits for a failure or for the last.
    fn render_folder(&self) -> Result<(), Problem> {
        const FEW_SUITES: usize = 20;
        let Some(folder) =
            self.options.report_dir.as_deref().map(Folder).filter(|_| self.has_filed)
        else {
            return Ok(());
        };
        let can_wait = self.shared_run().is_some()
            && !self.has_filed_failure
            && (FEW_SUITES + 1..self.search.find().map_or(0, |all| all.len()))
                .contains(&folder.suites());
        if can_wait { Ok(()) } else { folder.render() }
    }

    /// With the one test that nextest started this process for.
    fn shared_run(&self) -> Option<(SharedRun, String)> {
        SharedRun::from_environment(&self.options.scratch)
            .zip(self.selection.only_test().map(String::from))
    }

    fn trial(&self, TestResult { name, is_live, result }: TestResult) -> Trial {
        // A suite that did not load may be live, so `--ignored` must not pass over its failure.
        let is_live = is_live
            || (self.selection.flags.ignored && !self.selection.flags.list && result.is_some());
        let result = result.unwrap_or_else(|| Err("its suite was not run".into()));
        Trial::test(name, || result.map_err(Into::into))
            .with_ignored_flag(self.is_marked_ignored(is_live))
    }

    /// `--ignored` runs the live tests even if they would run anyway, but must not list them, or
    /// nextest would skip them.
    fn is_marked_ignored(&self, is_live: bool) -> bool {
        let Arguments { ignored, list, .. } = self.selection.flags;
        is_live && (!self.is_live_by_default || (ignored && !list))
    }

    fn results_of(&mut self, found: Found) -> SuiteResults {
        let results = match self.shared_run() {
            None => self.evaluate(found),
            Some((shared, test)) => {
                shared.once(&found.name.clone(), || self.evaluate(found)).unwrap_or_else(
                    |problem| SuiteResults::failure(&test, &problem.into(), self.paint),
                )
            }
        };
        if !self.selection.flags.quiet {
            note(&results.notes);
        }
        results
    }

    /// Loads a suite, and runs it if any of its tests is going to run.
    fn evaluate(&mut self, found: Found) -> SuiteResults {
        let registry = Registry::Harness {
            functions: &self.harness.functions,
            metrics: &self.harness.metrics,
        };
        let prepared = Prepared::new(found, registry, &self.options);
        let (is_live, suite) = (prepared.is_live(), prepared.found.name.clone());
        let Arguments { list, bench, ignored, .. } = self.selection.flags;
        let is_asked_for = !list && !bench && (is_live || !ignored);
        let unrun = |test: &Test| TestResult { name: test.name(&suite), is_live, result: None };
        let mut tests: Vec<TestResult> = prepared.tests.iter().map(unrun).collect();
        let is_wanted = if prepared.is_loaded() {
            is_asked_for && tests.iter().any(|test| self.selection.selects(&test.name))
        } else {
            !list && self.selection.stand_in(&prepared.found, &tests[0].name)
        };
        if !is_wanted {
            return SuiteResults { tests, notes: String::new() };
        }

        let outcome = match run_and_file(prepared, &self.options) {
            Ok(outcome) => outcome,
            Err(problem) => {
                let failure = report::errors(&problem.into(), self.paint);
                tests.iter_mut().for_each(|test| test.result = Some(Err(failure.clone())));
                return SuiteResults { tests, notes: String::new() };
            }
        };
        self.has_filed = true;
        self.has_filed_failure |= !outcome.passed();
        for (result, (test, status)) in tests.iter_mut().zip(&outcome.tests) {
            let passes = *status == Status::Passed || awaits_review(&outcome, test);
            result.result = Some(if passes {
                Ok(())
            } else {
                Err(report::message(&outcome, test, self.paint))
            });
        }
        let paint = Paint::new(self.selection.colour(), &io::stderr());
        let notes = format!(
            "\n{}{}",
            report::summary(&outcome, paint),
            report::warnings(&suite, &outcome.warnings, paint)
        );
        self.outcomes.extend(self.report.map(|_| outcome));
        SuiteResults { tests, notes }
    }
}

/// `cargo insta test` wants snapshot tests to pass, and then fails or reviews on the proposals.
fn awaits_review(outcome: &Outcome, test: &Test) -> bool {
    let baseline = outcome.measured().and_then(|measured| measured.baseline.as_ref());
    matches!(test, Test::Regression(_) | Test::Snapshot)
        && baseline
            .is_some_and(|baseline| baseline.written == Written::Proposed && baseline.is_own())
        && std::env::var("INSTA_FORCE_PASS").is_ok_and(|value| value == "1")
}
