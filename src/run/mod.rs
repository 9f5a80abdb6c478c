//! One suite from start to outcome.

mod breakdown;
pub(crate) mod calls;
mod effort;
mod measure;
mod options;
pub(crate) mod outcome;
mod passing;
mod reduce;
mod score;
mod snapshot;
mod trials;
mod warnings;

pub(crate) use options::{Asked, Options, or_variable, switch, user_cache};

use self::calls::Side;
use self::outcome::{Outcome, State, Status};
use crate::error::{Place, Problems};
use crate::suite::{self, Found, Registry, Suite, Test};

/// A suite whose tests are known, and whose target has not been called.
pub(crate) struct Prepared {
    pub found: Found,
    suite: Result<Suite, Problems>,
    pub tests: Vec<Test>,
}

impl Prepared {
    pub fn new(found: Found, registry: Registry<'_>, options: &Options) -> Self {
        let suite = suite::load(&found, registry);
        let tests = match &suite {
            Err(_) => vec![Test::Load],
            Ok(_) if options.collect.is_some() => vec![Test::Collect],
            Ok(suite) => suite.tests(),
        };
        Self { found, suite, tests }
    }

    pub fn is_loaded(&self) -> bool {
        self.suite.is_ok()
    }

    /// Whether its tests are ignored unless they are asked for.
    pub fn is_live(&self) -> bool {
        self.suite.as_ref().is_ok_and(|suite| suite.live)
    }

    pub fn run(self, options: &Options) -> Outcome {
        let Self { found, suite, tests } = self;
        let (state, description, warnings) = match suite {
            Ok(mut suite) => (run_loaded(&mut suite, options), suite.description, suite.warnings),
            Err(problems) => (State::NotLoaded(problems), None, Vec::new()),
        };
        let status = |test: &Test| match &state {
            State::Ignored => Status::Ignored,
            State::Collected { .. } => Status::Passed,
            State::Measured(measured) if measured.passes(test) => Status::Passed,
            State::NotLoaded(_) | State::NotMeasured(_) | State::Measured(_) => Status::Failed,
        };
        let tests = tests.into_iter().map(|test| (test.clone(), status(&test))).collect();
        Outcome {
            name: found.name,
            file: Place::file(found.path),
            description,
            warnings,
            tests,
            state,
        }
    }
}

fn run_loaded(suite: &mut Suite, options: &Options) -> State {
    if suite.live && !options.live {
        return State::Ignored;
    }
    let state = match &options.collect {
        Some((shard, folder)) => {
            let jobs = [Side::Own, Side::Rival]
                .into_iter()
                .filter_map(|side| measure::job(suite, side, options));
            let replies = jobs
                .map(|job| calls::collect_shard(&job, &options.replies, *shard, folder))
                .sum::<Result<usize, _>>();
            replies.map(|replies| State::Collected { replies })
        }
        None => {
            measure::measure(suite, options).map(|measured| State::Measured(Box::new(measured)))
        }
    };
    state.unwrap_or_else(|mut problems| {
        crate::dataset::quote_lines(&mut problems.kept);
        State::NotMeasured(problems)
    })
}
