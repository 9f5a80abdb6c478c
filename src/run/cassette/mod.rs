//! A suite's cassette lies under its targets and its judge for the length of a run.

mod clusters;

pub(super) use clusters::join_clusters;

use super::plan::Plan;
use super::score::{Scored, Trials};
use super::{Options, ReplySource};
use crate::cassette::Session;
use crate::error::{Place, Problem, Problems};
use crate::outcome::CassetteOutcome;
use crate::suite::Suite;

/// Says why a run measured nothing.
pub(super) struct Unmeasured {
    pub problems: Problems,
    pub cassette: Option<Box<CassetteOutcome>>,
}

impl From<Problems> for Unmeasured {
    fn from(problems: Problems) -> Self {
        Self { problems, cassette: None }
    }
}

/// The errors of a run that got to its end.
#[derive(Default)]
pub(super) struct Errors {
    count: usize,
    first: Option<Problem>,
}

impl Errors {
    pub fn of(suite: &Suite, scored: &Scored, trials: &Trials) -> Self {
        let of_pairs = trials.minimal_pairs.values().map(|it| it.errors.len());
        let of_labels = trials.agreements.values().map(|it| it.errors.len());
        let first = suite.cases.iter().zip(&scored.own).find_map(|(case, replies)| {
            let error = replies.iter().find_map(|reply| reply.error.as_ref())?;
            Some(Problem::at(&case.place, format!("case `{}`: {error}", case.id)))
        });
        Self { count: scored.errors() + of_pairs.chain(of_labels).sum::<usize>(), first }
    }
}

/// Returns `None` for a suite without a cassette.
pub(super) fn start(suite: &Suite, options: &Options) -> Result<Option<Session>, Unmeasured> {
    let Some(settings) = &suite.cassette else { return Ok(None) };
    let (folder, mode) = (suite.found.cassette_folder(), options.cassette);
    let session =
        Session::start(settings, folder, mode, suite.secrets.clone(), suite.run.timeout());
    session.map(Some).map_err(|problems| {
        let outcome =
            CassetteOutcome { mode, counts: <_>::default(), has_failed: true, misses: None };
        Unmeasured { problems, cassette: Some(outcome.into()) }
    })
}

/// Fails for a miss, whatever else came of the calls. `ask_again` makes them once more, which shows
/// whether what was recorded replays.
pub(super) fn finish(
    session: Option<&Session>,
    run: (&Suite, &Plan, &Options),
    errors: Result<Errors, &Problems>,
    ask_again: impl FnOnce() -> Result<Errors, Problems>,
) -> Result<Option<CassetteOutcome>, Unmeasured> {
    let ((suite, _, options), Some(session)) = (run, session) else { return Ok(None) };
    let errors = errors.map_err(Problems::clone);
    let fault = settle(session, run, &errors, ask_again).err();
    let misses = session.misses().filter(|_| fault.is_none());
    let missed = misses.as_ref().map(|misses| {
        let help = "record it with `--cassette record` or EVALGATE_CASSETTE=record";
        Problem::at(&Place::file(&suite.found.path), misses.summary()).help(help).into()
    });
    let failure = fault.or(missed);
    let (mode, counts) = (options.cassette, session.counts());
    let outcome = CassetteOutcome { mode, counts, has_failed: failure.is_some(), misses };
    match failure.or(errors.err()) {
        Some(problems) => Err(Unmeasured { problems, cassette: Some(outcome.into()) }),
        None => Ok(Some(outcome)),
    }
}

/// Brings the files to their final state, and fails for anything but a miss.
fn settle(
    session: &Session,
    (suite, plan, options): (&Suite, &Plan, &Options),
    errors: &Result<Errors, Problems>,
    ask_again: impl FnOnce() -> Result<Errors, Problems>,
) -> Result<(), Problems> {
    session.fault().map_or_else(|| session.save(), Err)?;
    let calls_every_case = !suite.cases.is_empty()
        && plan.subset.is_none()
        && options.collect.is_none()
        && !matches!(options.replies, ReplySource::From(_));
    if let Some(bypass) = session.bypass().filter(|_| calls_every_case) {
        return Err(with_cause(bypass, errors));
    }
    let count = |errors: &Result<Errors, _>| errors.as_ref().map_or(usize::MAX, |it| it.count);
    if !options.cassette.writes() || count(errors) > suite.run.max_errors {
        return Ok(());
    }
    if session.counts().sent > 0 {
        session.rewind()?;
        let replayed = ask_again();
        if session.counts().missed > 0 {
            return Ok(());
        } else if count(&replayed) > suite.run.max_errors {
            let message = "the system fails when what was just recorded is replayed";
            let help = "it then has a placeholder for a key, so every client in it must call the cassette's address";
            let problem = Problem::at(&Place::file(&suite.found.path), message).help(help);
            return Err(with_cause(problem, &replayed));
        }
    }
    // A ref may need verdicts that a plain run does not, and the other way round.
    let is_plain = options.against.is_none() && matches!(options.replies, ReplySource::Fresh);
    if calls_every_case && is_plain && count(errors) == 0 {
        session.prune()?;
    }
    Ok(())
}

fn with_cause(problem: Problem, errors: &Result<Errors, Problems>) -> Problems {
    let mut problems = Problems::from(problem);
    match errors {
        Ok(errors) => errors.first.iter().for_each(|first| problems.push(first.clone())),
        Err(causes) => problems.extend(causes.clone()),
    }
    problems
}
