//! The gate inside an ordinary `#[test]`.

use super::arguments::Selection;
use super::results::{Kind, SuiteResults, TestResult};
use super::session::{Epilogue, Session};
use super::{Harness, cargo_test};
use crate::error::{Problem, Problems};
use crate::report::{self, Paint};
use crate::text::counted;

impl Harness {
    /// Runs every suite from inside an ordinary `#[test]`, where private code is in reach and no
    /// `harness = false` is needed. Use [`suites`](Self::suites) to give each test its own.
    ///
    /// A `live` suite runs under `--ignored`, `--include-ignored` or `EVALGATE_LIVE=1`, so put it in
    /// a test that is marked `#[ignore]`.
    ///
    /// # Panics
    ///
    /// With every failure, if there is one; and if no suite ran, since nothing was then measured.
    ///
    /// ```
    /// fn answer(_question: &str) -> &'static str {
    ///     "8080"
    /// }
    ///
    /// // Inside a `#[test]`:
    /// evalgate::harness!()
    ///     .target("answer", |request| answer(request.text()))
    /// #   .suites("tests/fixtures/docs/target.yaml")
    ///     .check();
    /// ```
    #[track_caller]
    pub fn check(self) {
        // Filters have selected the `#[test]` itself, and say nothing about its suites.
        let asks_for_ignored =
            std::env::args_os().any(|it| it == "--ignored" || it == "--include-ignored");
        let flags =
            asks_for_ignored.then_some("--include-ignored").into_iter().chain(["--color=never"]);
        let selection = Selection::parse(flags.map(String::from));
        let failure = match self.tests_that_ran(&selection) {
            Ok(tests) => failures(&tests),
            Err(problems) => Some(report::errors(&problems, Paint::NONE)),
        };
        if let Some(failure) = failure {
            panic!("{failure}");
        }
    }

    fn tests_that_ran(&self, selection: &Selection) -> Result<Vec<TestResult>, Problems> {
        // Unlike a write to standard error, this is captured with the test's other output.
        let say = |text: &str| eprint!("{text}");
        let mut session = Session::new(self, selection, say)?;
        // Hints name the current `#[test]`, and not one of a suite's tests.
        session.options.cargo_test = Some(cargo_test::of_current_test);
        let (suites, mut epilogue, mut tests) =
            (session.discover()?, Epilogue::default(), Vec::new());
        session.check_look(&suites)?;
        session.warn_of_a_look();
        for found in &suites {
            let SuiteResults { tests: of_suite, kind, notes, .. } =
                session.evaluate(found, &mut epilogue);
            say(&notes);
            if kind != Kind::Live || session.options.live {
                tests.extend(of_suite);
            }
        }
        session.conclude(&epilogue)?;
        if tests.is_empty() && !session.options.mutants {
            let command = cargo_test::of_current_test("", &self.root).command();
            let help = format!(
                "mark this test `#[ignore]` and run it with `{command} -- --ignored`, or set EVALGATE_LIVE=1"
            );
            Err(Problem::new("nothing was measured, as every suite of this test is `live`")
                .help(help))?;
        }
        Ok(tests)
    }
}

fn failures(tests: &[TestResult]) -> Option<String> {
    let section = |TestResult { name, failure }: &TestResult| {
        Some(format!("\n---- {name} ----\n{}\n", failure.as_ref()?.trim_end()))
    };
    let failed: Vec<String> = tests.iter().filter_map(section).collect();
    let count = format!("{} of {} failed", failed.len(), counted(tests.len(), "evalgate test"));
    (!failed.is_empty()).then(|| format!("{count}\n{}", failed.concat()))
}
