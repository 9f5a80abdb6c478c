//! Getting a reply to every case from a target.

mod journal;
mod outage;
mod pool;
mod record;
mod shard;
#[cfg(test)]
mod tests;

pub(crate) use journal::Finished;
pub(crate) use shard::ShardFolder;

use std::path::Path;
use std::time::Duration;

use crate::case::{Case, Reply, Request};
use crate::error::Problems;
use crate::progress::Progress;
use crate::target::{CallKind, RunSettings, Target};
use journal::Journal;
use outage::{Feed, Next};
use pool::Pool;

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
#[derive(Debug, Clone)]
pub(crate) enum Replies {
    Fresh,
    /// From the journal of a run that was cut short, and afresh for the rest.
    Resume,
    /// From the shards in this folder, without a call.
    From(ShardFolder),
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

/// A job's calls are numbered from 0, with the repeats of a case side by side.
impl Job<'_> {
    fn call_count(&self) -> usize {
        self.cases.len() * self.settings.repeats.0
    }

    fn call_number(&self, case: usize, repeat: usize) -> usize {
        case * self.settings.repeats.0 + repeat
    }

    fn case_of(&self, call: usize) -> usize {
        call / self.settings.repeats.0
    }

    fn request(&self, call: usize) -> Request {
        Request::new(&self.cases[self.case_of(call)], call % self.settings.repeats.0)
    }

    /// For messages.
    fn label(&self) -> String {
        let suite = self.suite.escape_debug();
        match self.side {
            Side::Own => suite.to_string(),
            Side::Rival => format!("{suite} (rival)"),
        }
    }
}

/// Delivers one answer for each case and repeat, in any order. `deliver` may block while scoring
/// catches up. After an `Err`, the run measured nothing.
pub(crate) fn answer_all(
    job: &Job<'_>,
    replies: &Replies,
    deliver: &mut dyn FnMut(Answer),
) -> Result<(), Problems> {
    match replies {
        Replies::From(folder) => shard::read_all(job, folder, deliver),
        _ => answer(job, replies, None, deliver),
    }
}

/// Writes the replies of one shard to `folder`, and returns how many there are.
pub(crate) fn collect_shard(
    job: &Job<'_>,
    replies: &Replies,
    shard: Shard,
    folder: &Path,
) -> Result<usize, Problems> {
    let mut writer = shard::Writer::create(job, shard, folder)?;
    let (mut count, mut errored) = (0, false);
    answer(job, replies, Some(shard), &mut |answer| {
        count += 1;
        errored |= answer.reply.is_err();
        writer.add(&job.cases[answer.case].id, &answer);
    })?;
    writer.finish()?;
    // With the journal, a resumed shard pays for its failed calls alone.
    if !errored {
        Journal::remove(job, Some(shard));
    }
    Ok(count)
}

/// Answers all of a job's calls, or those of one shard.
fn answer(
    job: &Job<'_>,
    replies: &Replies,
    shard: Option<Shard>,
    deliver: &mut dyn FnMut(Answer),
) -> Result<(), Problems> {
    let mut due = match shard {
        Some(shard) => shard::calls_of(job, shard),
        None => vec![true; job.call_count()],
    };
    job.target.load_models(job.scratch)?;
    let caller = job.target.start(job.settings)?;
    let journal = match (job.target.call_kind(), replies) {
        (CallKind::Recorded, _) => {
            for call in (0..due.len()).filter(|&call| due[call]) {
                let request = job.request(call);
                let reply = caller.call(&request).map_err(|error| error.message);
                let case = job.case_of(call);
                deliver(Answer { case, repeat: request.repeat, reply, latency: None });
            }
            return Ok(());
        }
        (CallKind::BuiltIn, _) => None,
        (CallKind::External, Replies::Resume) => {
            Some(Journal::resume(job, shard, &mut |answer| {
                if std::mem::take(&mut due[job.call_number(answer.case, answer.repeat)]) {
                    deliver(answer);
                }
            })?)
        }
        (CallKind::External, _) => Journal::start(job, shard),
    };
    let feed = Feed::new(job, due);
    let pool = Pool::start(job, caller, journal, feed.left())?;
    drive(job, feed, pool, deliver)
}

/// Keeps the pool supplied until every call is answered.
fn drive(
    job: &Job<'_>,
    mut feed: Feed<'_>,
    mut pool: Pool,
    deliver: &mut dyn FnMut(Answer),
) -> Result<(), Problems> {
    let mut progress = Progress::new(job.label(), feed.left(), "calls");
    loop {
        match feed.next(pool.size()) {
            Next::Call(call) => pool.submit(job.case_of(call), job.request(call)),
            Next::Wait => {
                if let Some(answer) = pool.receive()? {
                    feed.note(&answer);
                    progress.count(answer.reply.is_ok());
                    deliver(answer);
                }
                progress.show();
            }
            Next::Done => return Ok(()),
            Next::GiveUp(problem) => return Err(problem.into()),
        }
    }
}
