//! A loaded suite with its tests, and the run that turns it into an outcome.

use std::collections::HashSet;

use super::cassette::CassetteStage;
use super::drift::drift;
use super::file::{Ended, file};
use super::loading::load;
use super::subset::{Chosen, choose, keep_agreements, narrow};
use super::{Options, mutants, pipeline};
use crate::against::{self, Permits, RefGate};
use crate::baseline::Update;
use crate::case::CallCap;
use crate::cassette::Mode;
use crate::error::Problem;
use crate::outcome::{CassetteOutcome, Outcome, Purpose, State, Written};
use crate::report::folder::Folder;
use crate::suite::{Found, Registry, Suite, Test};

/// This suite's tests are known, and its target has not been called.
pub(crate) struct Prepared {
    pub found: Found,
    pub tests: Vec<Test>,
    /// An `Err` is the state that it ends in without running.
    suite: Result<(Suite, RefGate), State>,
    /// It is `None` for a whole run.
    chosen: Option<Chosen>,
    /// Under `--cassette off`, the suite once more, to run on its cassette if it fails.
    twin: Option<(Suite, RefGate)>,
}

impl Prepared {
    pub fn new(found: Found, registry: Registry<'_>, options: &Options) -> Self {
        let load = || match &options.against {
            Some(reference) => against::load(
                reference,
                &found,
                registry,
                Permits { runs_live: options.live, approved: &options.approved },
            ),
            None => load(&found, registry, options)
                .map(|suite| (suite, RefGate::default()))
                .map_err(State::NotLoaded),
        };
        let mut suite = load();
        let may_drift = options.cassette == Mode::Off
            && options.look.is_none()
            && !options.is_sharded()
            && suite.as_ref().is_ok_and(|(suite, _)| suite.cassette.is_some());
        let twin = may_drift.then(load).and_then(Result::ok);
        let chosen = suite.as_ref().ok().zip(options.look.as_ref());
        let chosen = chosen.map(|((suite, _), look)| choose(suite, look, &options.last_runs));
        let chosen = chosen.transpose().unwrap_or_else(|problems| {
            suite = Err(State::NotLoaded(problems));
            None
        });
        let tests = match &suite {
            Err(State::NotLoaded(_)) => vec![Test::Load],
            Err(_) => vec![Test::Snapshot],
            Ok((suite, _)) if options.mutants && suite.mutants.is_off => Vec::new(),
            Ok((suite, _)) if options.mutants && suite.has_only_preferences() => Vec::new(),
            Ok(_) if options.mutants => vec![Test::Mutants],
            Ok(_) if options.collect.is_some() => vec![Test::Collect],
            Ok(_) if chosen.as_ref().is_some_and(Chosen::is_empty) => Vec::new(),
            Ok(_) if chosen.is_some() => vec![Test::Look],
            Ok((suite, _)) => suite.tests(),
        };
        Self { found, tests, suite, chosen, twin }
    }

    /// A look passes over a suite that has none of its cases, and a run of mutants one that none can try.
    pub fn is_passed_over(&self) -> bool {
        self.tests.is_empty()
    }

    /// Returns its cases that are no test of their own.
    pub fn cases_without_a_test(&self) -> impl Iterator<Item = &str> {
        let cases = self.suite.iter().flat_map(|(suite, _)| &suite.cases);
        cases.filter(|case| !case.must_pass).map(|case| case.id.as_str())
    }

    /// If the tests whose names `is_selected` are all of `agreement`, or all of single cases, it keeps
    /// only those and calls only what they need. Returns whether it does.
    pub fn narrow_to_tests(
        &mut self,
        options: &Options,
        may_leave_cases: bool,
        is_selected: impl Fn(&str) -> bool,
    ) -> bool {
        let suite = self.suite.as_mut().ok().filter(|_| options.allow_a_subset());
        let Some((suite, _)) = suite else { return false };
        let is_selected = |test: &Test| is_selected(&test.name(&self.found.name));
        let (mut ids, mut metrics) = (HashSet::new(), HashSet::new());
        for test in self.tests.iter().filter(|test| is_selected(test)) {
            match test {
                Test::Case(id) if may_leave_cases && metrics.is_empty() => ids.insert(id),
                Test::Agreement(metric) if ids.is_empty() => metrics.insert(metric.clone()),
                _ => return false,
            };
        }
        if ids.is_empty() {
            (self.chosen, self.twin) = (Some(keep_agreements(suite, &metrics)), None);
        } else {
            let is_chosen = suite.cases.iter().map(|case| ids.contains(&case.id)).collect();
            self.chosen = Some(Chosen::new(suite, is_chosen, Purpose::CaseTests));
        }
        self.tests.retain(is_selected);
        true
    }

    /// Leaves it an `agreement` test for each metric that has labels, and no other test.
    #[cfg(feature = "cli")]
    pub fn test_only_agreements(&mut self, options: &Options) {
        let Ok((suite, _)) = &mut self.suite else { return };
        for declared in suite.metrics.iter_mut().filter(|it| suite.calibration.tests(it)) {
            if declared.min_agreement.is_none() {
                let message =
                    format!("`{}` passes unless it does worse than chance", declared.name);
                suite
                    .warnings
                    .push(Problem::at(&declared.place, message).help("give it a `min_agreement`"));
                declared.min_agreement = Some(0.0.into());
            }
        }
        self.tests = suite.tests();
        self.tests.retain(|test| matches!(test, Test::Agreement(_)));
        self.narrow_to_tests(options, false, |_| true);
    }

    pub fn is_loaded(&self) -> bool {
        self.suite.is_ok()
    }

    pub fn max_calls(&self) -> CallCap {
        self.suite.as_ref().map(|(suite, _)| suite.run.max_calls.clone()).unwrap_or_default()
    }

    /// The tests of a live suite are ignored unless they are asked for.
    pub fn is_live(&self) -> bool {
        self.suite.as_ref().is_ok_and(|(suite, _)| suite.live)
    }

    /// Runs the suite, and adds it to the report folder if there is one.
    pub fn run(self, options: &Options) -> Ended {
        let outcome =
            |state| Outcome::new(self.found.clone(), self.tests.clone(), state, Written::Nothing);
        let (mut suite, gate) = match self.suite {
            Ok(loaded) => loaded,
            Err(State::Removed) => {
                let approval = options.against.as_ref().map(against::approval_of_removal);
                return file(Outcome { approval, ..outcome(State::Removed) }, options);
            }
            Err(state) => return file(outcome(state), options),
        };
        let is_ignored = suite.live && !options.live;
        if let Some(folder) = options.report_dir.as_deref().filter(|_| !is_ignored) {
            // This stays in the report folder if the process dies. A fault is reported at the end.
            let unfinished = Problem::new("the run did not finish")
                .help("see the log of the run for a crash or a time-out");
            drop(Folder(folder).add(&outcome(State::NotMeasured(unfinished.into())), None));
        }
        // Shards and the run that judges them must agree, whichever of them is accepted.
        if !is_ignored && (options.is_sharded() || options.update != Update::Record) {
            // A cassette holds every draw, however steady its baseline is.
            let has_all_draws = suite.cassette.is_some() && options.cassette != Mode::Off;
            suite.follow_baseline(options.is_sharded() && !has_all_draws);
        }
        let checked = if is_ignored { Ok(()) } else { suite.check_data() };
        let (description, warnings, approval) =
            (suite.description.clone(), suite.warnings.clone(), gate.approval.clone());
        let unmeasured = |state| Outcome { description, warnings, approval, ..outcome(state) };
        if is_ignored {
            return file(unmeasured(State::Ignored), options);
        }
        let is_judged_for_ref = !gate.cases.edited.is_empty() || gate.opponent.is_some();
        let reference = options.against.as_ref().filter(|_| is_judged_for_ref);
        let mut cassette = CassetteStage::new(options);
        let ran = checked.and_then(|()| {
            if options.mutants {
                return mutants::run(suite, &mut cassette, options).map(Into::into);
            }
            let subset = self.chosen.map(|chosen| narrow(&mut suite, chosen)).transpose()?;
            pipeline::run(suite, gate, subset, &mut cassette, options)
        });
        let mut ran = ran.unwrap_or_else(|mut problems| {
            crate::dataset::quote_lines(&mut problems.kept);
            unmeasured(State::NotMeasured(problems)).into()
        });
        // A run that fails before it sends a request says nothing of the provider.
        let has_sent = cassette.outcome.as_ref().is_some_and(|it| it.counts.sent > 0);
        let twin = self.twin.filter(|_| has_sent && !ran.outcome.passed());
        ran.outcome.commands.judged_against = reference.map(|it| it.name.clone());
        ran.outcome.cassette = cassette.outcome.map(|outcome| CassetteOutcome {
            drift: twin.and_then(|(suite, gate)| drift(suite, gate, options)),
            ..outcome
        });
        let ended = file(ran, options);
        if !options.mutants {
            options.last_runs.keep_miss(&self.found, &ended.outcome);
        }
        ended
    }
}
