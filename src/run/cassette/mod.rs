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
    (suite, plan, options): (&Suite, &Plan, &Options),
    errors: Result<Errors, &Problems>,
    ask_again: impl FnOnce(),
) -> Result<Option<CassetteOutcome>, Unmeasured> {
    let Some(session) = session else { return Ok(None) };
    let mode = options.cassette;
    let calls_targets = !suite.cases.is_empty()
        && plan.subset.is_none()
        && options.collect.is_none()
        && !matches!(options.replies, ReplySource::From(_));
    let check = || -> Result<(), Problems> {
        session.fault().map_or_else(|| session.save(), Err)?;
        if let Some(bypass) = session.bypass().filter(|_| calls_targets) {
            let mut problems = Problems::from(bypass);
            problems.extend(errors.as_ref().err().copied().cloned().unwrap_or_default());
            errors.iter().flat_map(|it| it.first.clone()).for_each(|it| problems.push(it));
            return Err(problems);
        }
        let count = errors.as_ref().map_or(usize::MAX, |errors| errors.count);
        if session.counts().sent > 0 && mode.writes() && count <= suite.run.max_errors {
            session.rewind()?;
            ask_again();
        }
        // A ref may need verdicts that this run did not, and the other way round.
        let is_plain = options.against.is_none() && matches!(options.replies, ReplySource::Fresh);
        let has_used_all = calls_targets && is_plain && count == 0;
        if mode.writes() && has_used_all && session.counts().missed == 0 {
            session.prune()?;
        }
        Ok(())
    };
    let fault = check().err();
    let misses = session.misses().filter(|_| fault.is_none());
    let missed = misses.as_ref().map(|misses| {
        let help = "record it with `--cassette record` or EVALGATE_CASSETTE=record";
        Problem::at(&Place::file(&suite.found.path), misses.summary()).help(help).into()
    });
    let failure = fault.or(missed);
    let outcome =
        CassetteOutcome { mode, counts: session.counts(), has_failed: failure.is_some(), misses };
    match failure.or(errors.err().cloned()) {
        Some(problems) => Err(Unmeasured { problems, cassette: Some(outcome.into()) }),
        None => Ok(Some(outcome)),
    }
}
