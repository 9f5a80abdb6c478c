//! One run of a test binary: select tests, run their suites, and hand the results to libtest-mimic.

use std::io::{self, Write};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use super::arguments::Selection;
use super::nextest::{SharedRun, Turn};
use super::results::{Kind, SuiteResults, TestResult};
use super::{Harness, cargo_test, case_filters};
use crate::cassette::Mode;
use crate::error::{Problem, Problems};
use crate::order::Order;
use crate::outcome::Outcome;
use crate::report::folder::Folder;
use crate::report::{self, Caveats, Format, Paint, Style};
use crate::run::{
    Ended, Flags, Options, Prepared, check_look, or_variable, report_dir, suites_to_run, switch,
};
use crate::suite::{Found, Search, Test};
use crate::text::plain;

/// Fails in place of the suites when none can be found, or there are signs of one that is missing.
const DISCOVERY_TEST: &str = "evalgate::discovery";
/// The name under which libtest-mimic counts the tests that are filtered out. Skipping each by its
/// own would take time that grows with their square.
const UNSELECTED: &str = "";
const WRONG_USAGE: u8 = 2;
const FAILED: u8 = 101;

pub(super) struct Session<'a> {
    harness: &'a Harness,
    selection: &'a Selection,
    search: Search,
    pub options: Options,
    nextest: Option<SharedRun>,
    /// Live tests run unless a flag says otherwise.
    is_live_by_default: bool,
    paint: Paint,
    /// A report to print after the tests.
    report: Option<Style>,
    /// Writes to standard error.
    say: fn(&str),
}

/// What the suites that this process ran leave for it to do after the tests.
#[derive(Default)]
pub(super) struct Epilogue {
    /// The outcomes for the printed report. If there is no report, only those of matrices are kept.
    outcomes: Vec<Outcome>,
    is_folder_due: bool,
    caveats: Caveats,
}

impl Harness {
    /// Runs the tests that the command line selects. Return the result from `main`.
    ///
    /// ```
    /// fn main() -> std::process::ExitCode {
    ///     evalgate::harness!()
    ///         .target("answer", |_request| "8080")
    /// #       .suites("tests/fixtures/docs/target.yaml")
    ///         .run()
    /// }
    /// ```
    #[must_use = "return this from `main`, or a failed test will not fail `cargo test`"]
    pub fn run(self) -> ExitCode {
        let arguments = std::env::args_os().skip(1);
        let selection = Selection::parse(arguments.map(|word| word.to_string_lossy().into_owned()));
        let session = Session::new(&self, &selection, note).map_err(Problems::from);
        session.and_then(Session::run).unwrap_or_else(|problems| {
            complain(&problems, &selection);
            WRONG_USAGE.into()
        })
    }
}

fn complain(problems: &Problems, selection: &Selection) {
    note(&(report::errors(problems, selection.paint(&io::stderr())) + "\n"));
}

/// A closed standard error is no reason to fail a test.
fn note(text: &str) {
    drop(io::stderr().write_all(text.as_bytes()));
}

impl<'a> Session<'a> {
    pub fn new(
        harness: &'a Harness,
        selection: &'a Selection,
        say: fn(&str),
    ) -> Result<Self, Problem> {
        Self::start(harness, selection, say).inspect_err(|problem| {
            if let Some(folder) = report_dir(None).filter(|_| !selection.flags.list) {
                Folder(&folder).add_failed_start(&problem.clone().into());
            }
        })
    }

    fn start(
        harness: &'a Harness,
        selection: &'a Selection,
        say: fn(&str),
    ) -> Result<Self, Problem> {
        if let Some(fault) = harness.faults.first() {
            return Err(fault.clone());
        }
        let Harness { root, globs, .. } = harness;
        let Arguments { list, ignored, include_ignored, .. } = selection.flags;
        let search =
            if globs.is_empty() { Search::usual(root) } else { Search::globs(root, globs) }?;
        let mut options = Flags::default().into_options(&search, harness.scratch.clone())?;
        options.cargo_test = Some(cargo_test::of_harness);
        let is_live_by_default = options.live;
        // `--list --ignored` asks what a plain run leaves out, and nextest skips all that it names.
        options.live |= include_ignored || (ignored && !list);
        let nextest = selection
            .only_test()
            .and_then(|test| SharedRun::from_environment(test, globs, &options.scratch));
        options.finished.marker = nextest.as_ref().map(SharedRun::resumable_marker);
        let paint = selection.paint(&io::stdout());
        let cases = switch("EVALGATE_CASES")?;
        let format = or_variable(None, "EVALGATE_FORMAT")?.or(cases.then_some(Format::Text));
        let report = format.filter(|_| !list).map(|format| Style { format, cases, paint });
        options.prints_page = format == Some(Format::Html);
        Ok(Self {
            harness,
            selection,
            search,
            options,
            nextest,
            is_live_by_default,
            paint,
            report,
            say,
        })
    }

    fn run(mut self) -> Result<ExitCode, Problems> {
        let mut epilogue = Epilogue::default();
        // A binary may hold other harnesses, whose tests this one must leave alone.
        let mut is_ours = self.selection.only_test() == Some(DISCOVERY_TEST);
        let trials = match self.look_up().map_or_else(|| self.discover(), |found| Ok(vec![found])) {
            Ok(mut suites) => {
                suites.retain(|found| self.selection.may_select_from(&plain(&found.name)));
                self.check_look(&suites)?;
                is_ours |= !suites.is_empty();
                suites.iter().flat_map(|found| self.trials_of(found, &mut epilogue)).collect()
            }
            Err(problems) => {
                let results = SuiteResults::stand_in(DISCOVERY_TEST, &problems, self.paint);
                self.trials(results, self.selection.could_select_any(&self.search.scan().0))
            }
        };
        let skip = vec![UNSELECTED.into()];
        let flags = Arguments { exact: true, skip, ..self.selection.flags.clone() };
        let conclusion = libtest_mimic::run(&flags, trials);

        self.conclude(&epilogue)?;
        // nextest counts exit code 0 as a pass, even if no test ran.
        if let Some(SharedRun { test, .. }) = &self.nextest
            && is_ours
            && conclusion.num_passed + conclusion.num_failed == 0
        {
            let problem = Problem::new(format!("nextest listed `{test}`, and now it is not there"))
                .help("have the suites, their files and the variables ready before nextest starts");
            complain(&problem.into(), self.selection);
            return Ok(FAILED.into());
        }
        Ok(conclusion.exit_code())
    }

    /// Prints and writes the reports that span suites.
    pub fn conclude(&self, epilogue: &Epilogue) -> Result<(), Problem> {
        // Under nextest, the process that ran the suite has printed it.
        let has_report = self.nextest.is_none() || !epilogue.outcomes.is_empty();
        if let Some(style) = self.report.filter(|_| has_report) {
            drop(io::stdout().write_all(report::render(&epilogue.outcomes, style).as_bytes()));
        }
        if self.report.is_none() && !self.selection.flags.quiet {
            let paint = self.selection.paint(&io::stderr());
            for table in report::matrices(&epilogue.outcomes, false, paint) {
                (self.say)(&format!("{table}\n"));
            }
            // libtest's own last line says only "ok".
            if let Some(caveats) = epilogue.caveats.words() {
                (self.say)(&format!("evalgate: {}\n\n", paint.caution(caveats)));
            }
        }
        if let Some(folder) = self.folder().filter(|_| epilogue.is_folder_due) {
            folder.render().inspect_err(|_| self.options.finished.keep())?;
        }
        Ok(())
    }

    /// libtest hides all that a passing `#[test]` prints, so this goes straight to standard error.
    pub fn warn_of_a_look(&self) {
        if let Some(option) = self.options.look.as_ref().and_then(|look| look.option()) {
            let warning = Problem::new(format!("{option} is set, so this test is no gate"))
                .help("unset it to run the whole suite");
            note(&report::warnings("evalgate", &[warning], Paint::NONE));
        }
    }

    fn warn(&self, subject: &str, warnings: &[Problem]) {
        (self.say)(&report::warnings(subject, warnings, self.selection.paint(&io::stderr())));
    }

    /// Checks a look against the selected suites. Under nextest, the process that listed them has done so.
    pub fn check_look(&self, suites: &[Found]) -> Result<(), Problems> {
        if self.options.look.is_none() || self.nextest.is_some() {
            return Ok(());
        }
        let is_selected = |found: &&Found| {
            let stands_in = self.selection.could_select_from(found);
            self.selection.selects_or_stands_in(&Test::Look.name(&found.name), stands_in)
        };
        let selected: Vec<Found> = suites.iter().filter(is_selected).cloned().collect();
        if !selected.is_empty() {
            let passed_over = check_look(&selected, self.harness.registry(), &self.options)?;
            self.warn("evalgate", &passed_over);
        }
        Ok(())
    }

    /// Whether a filter for any of a suite's usual tests selects those that it has in their place.
    fn stands_in(&self, found: &Found, results: &SuiteResults) -> bool {
        (results.kind == Kind::StandIn || self.options.has_one_test())
            && self.selection.could_select_from(found)
    }

    fn folder(&self) -> Option<Folder<'_>> {
        self.options.report_dir.as_deref().map(Folder)
    }

    pub fn discover(&self) -> Result<Vec<Found>, Problems> {
        let suites = suites_to_run(&self.search, &self.options);
        if let Some(folder) = self.folder().filter(|_| !self.selection.flags.list) {
            folder.forget_deleted(&self.search, suites.as_deref().unwrap_or_default())?;
            if let Err(problems) = &suites {
                folder.add_failed_start(problems);
            }
        }
        suites
    }

    /// The suite of the test that nextest started this process for, as the run's first process found
    /// it. If anything is amiss, this process discovers the suites, and any fault, for itself.
    fn look_up(&mut self) -> Option<Found> {
        let nextest = self.nextest.as_ref()?;
        let prepare = |_| {
            let Ok(suites) = self.discover() else { return };
            drop(nextest.write_roster(&suites, &self.options.replies));
            if self.folder().is_some() {
                let is_ignored = |found: &Found| !self.is_live_by_default && found.says_live();
                drop(nextest.countdown().start(&suites, is_ignored));
            }
        };
        nextest.once(&["roster"], prepare).ok()?;
        nextest.look_up(&mut self.options.replies)
    }

    fn trials_of(&self, found: &Found, epilogue: &mut Epilogue) -> Vec<Trial> {
        let results = match &self.nextest {
            None => self.evaluate(found, epilogue),
            Some(nextest) => {
                self.evaluate_once(nextest, found, epilogue).unwrap_or_else(|problem| {
                    SuiteResults::stand_in(&nextest.test, &problem.into(), self.paint)
                })
            }
        };
        if !self.selection.flags.quiet || self.options.has_one_test() {
            (self.say)(&results.notes);
        }
        let stands_in = self.stands_in(found, &results);
        self.trials(results, stands_in)
    }

    /// With `stands_in`, the filters count as selecting the tests.
    fn trials(&self, results: SuiteResults, stands_in: bool) -> Vec<Trial> {
        let is_ignored = self.is_marked_ignored(results.kind);
        let trial = |TestResult { name, failure }| {
            let is_selected = self.selection.selects_or_stands_in(&name, stands_in);
            let name = if is_selected { name } else { UNSELECTED.into() };
            Trial::test(name, || failure.map_or(Ok(()), |message| Err(message.into())))
                .with_ignored_flag(is_ignored)
        };
        results.tests.into_iter().map(trial).collect()
    }

    /// `--ignored` runs only the tests that are marked so.
    fn is_marked_ignored(&self, kind: Kind) -> bool {
        let runs_only_ignored = self.selection.flags.ignored && !self.selection.flags.list;
        match kind {
            // A replay makes a live suite a usual one, and `--ignored` must still reach it.
            Kind::Usual => runs_only_ignored && self.options.look.is_some(),
            Kind::Live => runs_only_ignored || !self.is_live_by_default,
            // The suite that failed to load may be live, so `--ignored` must show the failure too.
            Kind::StandIn => runs_only_ignored,
        }
    }

    fn evaluate_once(
        &self,
        nextest: &SharedRun,
        found: &Found,
        epilogue: &mut Epilogue,
    ) -> Result<SuiteResults, Problem> {
        // A retry would pay for the suite again, and together they would pass `max_calls`.
        let attempt = if nextest.calls_of(&found.name).is_some() { "1" } else { &nextest.attempt };
        let key = [found.name.as_str(), attempt];
        if self.is_started_for_agreement(found) {
            // The whole run and this one take turns, so that the later finds the other's verdicts.
            return nextest.once_or_alone(&key, || Ok(self.evaluate(found, epilogue)))?;
        }
        nextest.once(&key, |turn| match turn {
            Turn::First => Ok(self.evaluate(found, epilogue)),
            // The suite is not run again, so that each of its tests does not repeat the crash.
            Turn::AfterDeath => {
                epilogue.is_folder_due |= self.is_folder_due_after(&found.name, true);
                let message =
                    format!("the process that was running `{}` died or was killed", found.name);
                let command = cargo_test::of_harness(&found.name, &found.path).command();
                let help = format!(
                    "see the first of this suite's tests to fail, or run it with `{command}`"
                );
                Err(Problem::new(message).help(help))
            }
        })?
    }

    /// nextest does not say which other tests it will run, so an `agreement` test is run by itself,
    /// unless the whole run would then pay for its verdicts again.
    fn is_started_for_agreement(&self, found: &Found) -> bool {
        let start = Test::Agreement(String::new()).name(&found.name);
        let keeps_verdicts = matches!(self.options.cassette, Mode::Replay | Mode::Record);
        let is_alone = keeps_verdicts && self.report.is_none() && self.options.allow_a_subset();
        is_alone && self.nextest.as_ref().is_some_and(|it| it.test.starts_with(&start))
    }

    /// Loads a suite, and runs it if any of its tests is going to run.
    pub fn evaluate(&self, found: &Found, epilogue: &mut Epilogue) -> SuiteResults {
        let mut prepared = Prepared::new(found.clone(), self.harness.registry(), &self.options);
        let mut results = SuiteResults::unrun(&prepared);
        if !self.options.has_one_test() && !self.selection.flags.list {
            self.warn(&found.name, &case_filters::advice(self.selection, &prepared, &results));
        }
        if prepared.is_passed_over() || !self.is_wanted(found, &results) {
            return results;
        }
        let is_selected = |name: &str| self.selection.selects(name);
        // A process of nextest's cannot tell which other tests of the run will need its results.
        let may_narrow = self.nextest.is_none() || self.is_started_for_agreement(found);
        if may_narrow && prepared.narrow_to_tests(&self.options, self.report.is_none(), is_selected)
        {
            // The selected tests go first, to line up with the outcome, which will have no others.
            results.tests.order_by_key(|test| !self.selection.selects(&test.name));
        }
        let had_failed = self.folder().is_some_and(|folder| folder.holds_failure_of(found));
        let Ended { outcome, unfiled } = match &self.nextest {
            Some(it) => {
                it.within(&prepared.max_calls(), &found.name, || prepared.run(&self.options))
            }
            None => prepared.run(&self.options),
        };
        let is_printed_here = |test: &str| self.nextest.is_none() && self.selection.selects(test);
        results.record(&outcome, is_printed_here, self.paint, self.selection.paint(&io::stderr()));
        match unfiled {
            Some(problem) => results.fail_all(&problem.into(), self.paint),
            None => {
                epilogue.is_folder_due |=
                    self.is_folder_due_after(&found.name, had_failed || !outcome.passed());
            }
        }
        epilogue.caveats.add(&outcome);
        if self.report.is_some() || outcome.entry.is_some() {
            epilogue.outcomes.push(outcome);
        }
        results
    }

    fn is_wanted(&self, found: &Found, results: &SuiteResults) -> bool {
        let Arguments { list, bench, ignored, .. } = self.selection.flags;
        let stands_in = self.stands_in(found, results);
        let is_selected =
            |test: &TestResult| self.selection.selects_or_stands_in(&test.name, stands_in);
        let is_asked_for = !list && !bench && (!ignored || self.is_marked_ignored(results.kind));
        // Under nextest, the results are shared with the processes of the suite's other tests.
        is_asked_for && (self.nextest.is_some() || results.tests.iter().any(is_selected))
    }

    fn is_folder_due_after(&self, suite: &str, is_urgent: bool) -> bool {
        let was_ignored = self.selection.flags.ignored;
        let tick = |nextest: &SharedRun| nextest.countdown().tick(suite, was_ignored, is_urgent);
        self.folder().is_some() && self.nextest.as_ref().is_none_or(tick)
    }
}
