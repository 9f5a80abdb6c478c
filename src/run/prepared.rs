//! A suite on its way from a file to an outcome.

use super::file::{Ended, file};
use super::{Options, ask, pipeline};
use crate::against::{self, Permits, RefGate};
use crate::error::{Problem, Problems};
use crate::outcome::{Outcome, State, Written};
use crate::report::folder::Folder;
use crate::suite::{self, Found, Registry, Search, Suite, Test};

/// What `search` finds, and under `--against` the suites that the branch removed.
pub(crate) fn suites_to_run(search: &Search, options: &Options) -> Result<Vec<Found>, Problems> {
    let found = search.find();
    let Some(reference) = &options.against else { return found };
    let removed = against::removed(reference, search, found.as_deref().unwrap_or_default())?;
    match found {
        Err(_) if !removed.is_empty() && removed.iter().all(|found| !found.path.exists()) => {
            Ok(removed)
        }
        found => Ok([found?, removed].concat()),
    }
}

/// A suite whose tests are known, and whose target has not been called.
pub(crate) struct Prepared {
    pub found: Found,
    pub tests: Vec<Test>,
    /// Or the state that it ends in without running.
    suite: Result<(Suite, RefGate), State>,
}

impl Prepared {
    pub fn new(found: Found, registry: Registry<'_>, options: &Options) -> Self {
        let suite = match &options.against {
            Some(reference) => against::load(
                reference,
                &found,
                registry,
                Permits { runs_live: options.live, approved: &options.approved },
            ),
            None => suite::load(&found, registry)
                .map(|suite| (suite, RefGate::default()))
                .map_err(State::NotLoaded),
        };
        let tests = match &suite {
            Err(State::NotLoaded(_)) => vec![Test::Load],
            Err(_) => vec![Test::Snapshot],
            Ok(_) if options.collect.is_some() => vec![Test::Collect],
            Ok((suite, _)) => suite.tests(),
        };
        Self { found, tests, suite }
    }

    pub fn is_loaded(&self) -> bool {
        self.suite.is_ok()
    }

    /// Whether its tests are ignored unless they are asked for.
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
                return file(Outcome { approval, ..outcome(State::Removed) }, None, options);
            }
            Err(state) => return file(outcome(state), None, options),
        };
        let is_ignored = suite.live && !options.live;
        if let Some(folder) = options.report_dir.as_deref().filter(|_| !is_ignored) {
            // This stays in the report folder if the process dies. A fault is reported at the end.
            let unfinished = Problem::new("the run did not finish")
                .help("see the log of the run for a crash or a time-out");
            drop(Folder(folder).add(&outcome(State::NotMeasured(unfinished.into())), None));
        }
        let checked = if is_ignored { Ok(()) } else { suite.check_data() };
        let (description, warnings, approval) =
            (suite.description.clone(), suite.warnings.clone(), gate.approval.clone());
        let state = match (checked, &options.collect) {
            _ if is_ignored => Ok(State::Ignored),
            (Err(problems), _) => Err(problems),
            (Ok(()), Some((shard, folder))) => ask::collect_shard(&suite, options, *shard, folder)
                .map(|replies| State::Collected { replies }),
            (Ok(()), None) => match pipeline::run(suite, gate, options) {
                Ok(ended) => return ended,
                Err(problems) => Err(problems),
            },
        };
        let state = state.unwrap_or_else(|mut problems| {
            crate::dataset::quote_lines(&mut problems.kept);
            State::NotMeasured(problems)
        });
        file(Outcome { description, warnings, approval, ..outcome(state) }, None, options)
    }
}
