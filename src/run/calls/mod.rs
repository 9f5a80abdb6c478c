//! Getting a reply to every case from a target.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::case::{Case, Reply, Request};
use crate::error::{Problem, Problems};
use crate::target::{RunSettings, Target};

/// The calls of one suite to one target.
pub(crate) struct Job<'a> {
    /// The suite's name.
    pub suite: &'a str,
    /// The suite's file.
    pub path: &'a Path,
    pub side: Side,
    pub target: &'a dyn Target,
    pub cases: &'a [Case],
    pub settings: &'a RunSettings,
    /// A folder for files that outlive the process but are never committed. It may not exist yet.
    pub scratch: &'a Path,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Own,
    Rival,
}

/// Where a run's replies come from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Replies {
    #[default]
    Fresh,
    /// From the journal of a run that was cut short, and afresh for the rest.
    Resume,
    /// From the shards in this folder, without a call.
    From(PathBuf),
}

/// What came of one call.
pub(crate) struct Answer {
    /// An index into the job's cases.
    pub case: usize,
    pub repeat: usize,
    pub reply: Result<Reply, String>,
    /// Of the last attempt; `None` for a recorded reply.
    pub latency: Option<Duration>,
}

/// One of several machines: `--shard I/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shard {
    /// From 1 to `count`.
    pub number: usize,
    pub count: usize,
}

/// Delivers one answer for each case and repeat, in any order. `deliver` may block while scoring
/// catches up. After an `Err`, the run measured nothing.
pub(crate) fn answer_all(
    job: &Job<'_>,
    _replies: &Replies,
    deliver: &mut dyn FnMut(Answer),
) -> Result<(), Problems> {
    let caller = job.target.start(job.settings)?;
    for (index, case) in job.cases.iter().enumerate() {
        for repeat in 0..job.settings.repeats.0 {
            let start = Instant::now();
            let reply = caller.call(&Request::new(case, repeat)).map_err(|error| error.message);
            deliver(Answer { case: index, repeat, reply, latency: Some(start.elapsed()) });
        }
    }
    Ok(())
}

/// Writes the replies of one shard to `folder`, and returns how many there are.
pub(crate) fn collect_shard(
    _job: &Job<'_>,
    _replies: &Replies,
    _shard: Shard,
    _folder: &Path,
) -> Result<usize, Problems> {
    Err(Problem::new("this build cannot collect shards").into())
}

/// Drops the journal of a job whose run has been judged and need not be resumed.
pub(crate) fn forget(_job: &Job<'_>) {}
