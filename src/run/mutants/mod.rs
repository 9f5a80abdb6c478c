//! A run of mutants spoils each case's good reply, and scores it again. It stores nothing but the
//! judge's verdicts.

mod candidates;
mod checks;
mod good;
mod make;
mod replies;
mod suggest;
mod trial;

use self::checks::Checks;
use self::good::good_replies;
use self::trial::try_mutants;
use super::cassette::CassetteStage;
use super::plan::plan;
use super::{Options, capped};
use crate::against::RefGate;
use crate::error::{Problem, Problems};
use crate::outcome::{Mutation, Outcome, State, Written};
use crate::progress::StageProgress;
use crate::suite::{Suite, SuiteMetric, Test};

/// Fails if there are no replies to spoil, or if a metric could not be started.
pub(super) fn run(
    suite: Suite,
    cassette: &mut CassetteStage<'_>,
    options: &Options,
) -> Result<Outcome, Problems> {
    let shared = cassette.start(&suite, &RefGate::default(), true)?;
    let plan = plan(&suite, RefGate::default(), None, shared, options)?;
    let progress = StageProgress::start(&suite.found.name);
    let replies = replies::gather(&suite, &plan, cassette, options)?;
    progress.begin("scoring mutants", 0);
    let checks = Checks::new(&suite, &plan.resources);
    let (good, without_good_reply) = good_replies(&checks, replies.results)?;
    let (mutation, brittle) = try_mutants(&checks, &good)?;
    capped::check(&suite, &plan, options)?;
    let mutation = Mutation { origin: replies.origin, without_good_reply, ..mutation };
    let state = State::Mutated(Box::new(mutation));
    let untried = |(_, declared): (usize, &SuiteMetric)| {
        let message =
            format!("`{}` compares whole runs, so it is not tested with mutants", declared.name);
        Problem::at(&declared.place, message)
            .help("it may catch some of the mutants that are listed as missed")
    };
    let untried = suite.preferences().map(untried).collect();
    let Suite { found, description, warnings, .. } = suite;
    let warnings = [replies.warnings, brittle, untried, warnings].concat();
    let outcome = Outcome::new(found, vec![Test::Mutants], state, Written::Nothing);
    Ok(Outcome { description, warnings, ..outcome })
}
