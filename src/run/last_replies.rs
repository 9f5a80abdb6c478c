//! This module reads the replies that a suite already has, for people to label.

use std::path::Path;

use super::ask::{Call, CallResult, Dataset, Job, Round, Side, Source};
use super::last_run::LastRun;
use crate::case::Reply;
use crate::error::Problems;
use crate::suite::Suite;
use crate::targets::CallKind;

/// Returns the recorded replies, or those of the last `run`, as the metrics see them and without secrets.
/// Errors and replies without an output are left out.
pub(crate) fn last_replies(
    suite: &Suite,
    run: Option<&LastRun>,
) -> Result<Vec<(Call, Reply)>, Problems> {
    let mut results = Vec::new();
    if let Some(run) = run.filter(|_| suite.has_external_target()) {
        let replay = run.replies(suite, &vec![true; suite.cases.len()])?;
        results.extend(replay.into_iter().flat_map(|it| it.by_case).flatten());
    } else if suite.target.as_ref().is_none_or(|it| it.call_kind() == CallKind::Recorded) {
        let calls = Round::passes(suite, Side::Own, suite.repeats()).calls;
        let job = Job::new(suite, Side::Own, Path::new(""));
        Dataset::new(suite, job).deliver(&calls, &mut |result| results.push(result))?;
    }
    let understood = |CallResult { call, reply, .. }| {
        let mut reply = reply.and_then(|it| suite.understood(it)).ok()?;
        reply.keep_last_turn(&suite.cases[call.case]);
        suite.secrets.hide_in(&mut reply);
        reply.output.is_some().then_some((call, reply))
    };
    Ok(results.into_iter().filter_map(understood).collect())
}
