//! Whether a run needs more replies.

use crate::error::{Problem, Problems};
use crate::run::ask::{Round, Side};
use crate::run::score::Scored;
use crate::suite::Suite;

/// `None` once the verdicts can be made.
pub(crate) fn next_round(suite: &Suite, scored: &Scored) -> Result<Option<Round>, Problems> {
    if let Some(problem) = tolerated_outage(suite, scored) {
        return Err(problem.into());
    }
    Ok((suite.rival.is_some() && scored.rival.is_none()).then(|| Round::whole(suite, Side::Rival)))
}

/// For a run without one reply, which would pass because `max_errors` allows as many as it has cases.
fn tolerated_outage(suite: &Suite, scored: &Scored) -> Option<Problem> {
    let (case, error) = (suite.cases.first()?, scored.own.first()?.first()?.error.as_ref()?);
    (!scored.totals.has_replies && suite.cases.len() <= suite.run.max_errors).then(|| {
        let message =
            format!("no case got a reply, so nothing was measured; `{}`: {error}", case.id);
        Problem::at(&case.place, message)
            .help("fix the cause; `max_errors` does not excuse them all")
    })
}
