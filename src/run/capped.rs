//! A run that reaches `max_calls` stops, and says how to go on.

use super::Options;
use super::plan::Plan;
use crate::cassette::Mode;
use crate::error::Problem;
use crate::suite::Suite;
use crate::text::counted;

/// Fails once a call was refused, since the replies and verdicts are then incomplete.
pub(super) fn check(suite: &Suite, plan: &Plan, options: &Options) -> Result<(), Problem> {
    let cap = &suite.run.max_calls;
    let Some((most, place)) = cap.limit().filter(|_| cap.has_refused()) else { return Ok(()) };
    let calls = counted(most, "call");
    let go_on = match options.cassette {
        Mode::Record if plan.uses_cassette() => {
            "what was paid for is in the cassette: record again"
        }
        _ if options.mutants => "the verdicts are kept: run the mutants again",
        _ if suite.cases.is_empty() => "the verdicts are kept: run it again",
        _ if plan.subset.is_some() => "run fewer cases",
        _ => "what was paid for is kept: run again with `--resume` (EVALGATE_RESUME=1)",
    };
    let message = format!("the run stopped at `max_calls`, after {calls}, so nothing was measured");
    Err(Problem::at(place, message).help(format!("{go_on}, or raise `max_calls`")))
}
