//! A suite's target and its rival, and where their replies come from.

use std::path::Path;
use std::sync::mpsc;

use super::call::{Call, CallResult, Job, Round, Shard, Side};
use super::journal::{self, Journaling};
use super::kept::ReplyWriter;
use super::open::OpenTarget;
use super::shard;
use crate::case::{Reply, Spend};
use crate::error::Problems;
use crate::run::options::{Options, ReplySource};
use crate::suite::Suite;
use crate::threads::{both, map_in_order};

/// Each target is started for its first round, and stays open until [`Self::close`].
pub(crate) struct Targets<'a> {
    suite: &'a Suite,
    options: &'a Options,
    open: [Option<OpenTarget<'a>>; 2],
    extent: Extent<'a>,
}

/// How much of its suite a run asks.
pub(crate) enum Extent<'a> {
    /// With where to keep the replies of the suite's own target.
    Whole(Option<&'a mut ReplyWriter>),
    /// With the replies, if they are at hand and no target is to be called.
    Part(Option<&'a [CallResult]>),
}

/// The replies to a round. They stream, since those of a large suite do not fit in memory: the calls
/// are made while the replies are read.
pub(crate) struct Replies<'t, 'a> {
    targets: &'t mut Targets<'a>,
    pub round: Round,
}

/// How replies are shared out for scoring.
#[derive(Clone, Copy)]
pub(crate) struct Batching {
    pub size: usize,
    pub threads: usize,
    /// Batches may as well be the blocks in which a dataset is read, on every core.
    pub takes_blocks: bool,
}

impl<'a> Targets<'a> {
    pub fn new(suite: &'a Suite, options: &'a Options, extent: Extent<'a>) -> Self {
        Self { suite, options, open: [None, None], extent }
    }

    pub fn ask(&mut self, round: Round) -> Replies<'_, 'a> {
        Replies { targets: self, round }
    }

    /// What the suite's own target spent on turns that only led up to those that were asked for.
    pub fn unscored(&self) -> Spend {
        self.open[Side::Own as usize].iter().map(OpenTarget::unscored).sum()
    }

    /// What the target and the rival did not spend again, under `--resume` or `--replay`.
    pub fn reused(&self) -> [Spend; 2] {
        self.open.each_ref().map(|open| open.as_ref().map(|it| it.reused).unwrap_or_default())
    }

    /// After errors the journals stay, so that `--resume` asks only for what is missing.
    pub fn close(self, has_errors: bool) {
        jobs(self.suite, self.options)
            .filter(|_| !has_errors && matches!(self.extent, Extent::Whole(_)))
            .for_each(|job| self.options.finished.add(journal::path(&job, None)));
    }

    fn deliver(
        &mut self,
        round: &Round,
        deliver: &mut dyn FnMut(CallResult),
    ) -> Result<(), Problems> {
        let suite @ Suite { cases, case_rows, .. } = self.suite;
        let (journaling, mut writer) = match &mut self.extent {
            Extent::Whole(writer) => (
                self.options.replies.journaling(),
                writer.as_deref_mut().filter(|_| round.side == Side::Own),
            ),
            Extent::Part(None) => (Journaling::Off, None),
            Extent::Part(Some(replies)) => {
                replies.iter().cloned().for_each(deliver);
                return Ok(());
            }
        };
        let Some(job) = Job::new(self.suite, round.side, &self.options.scratch) else {
            return case_rows.replay(cases, &mut |case, reply| {
                recorded(&round.calls, case, reply).for_each(&mut *deliver)
            });
        };
        let deliver = &mut |result: CallResult| {
            writer.iter_mut().for_each(|writer| writer.add(suite, &result));
            deliver(result);
        };
        let delivered = match (&self.options.replies, &mut self.open[round.side as usize]) {
            (ReplySource::From(folder), _) => shard::read(&job, folder, &round.calls, deliver),
            (_, Some(open)) => open.ask(&round.calls, deliver),
            (_, closed) => OpenTarget::start(job, journaling, None)
                .and_then(|open| closed.insert(open).ask(&round.calls, deliver)),
        };
        // A replay works out a yardstick's replies again, in place of keeping them.
        if self.options.look.as_ref().is_some_and(|look| look.replay)
            && let Some(open) = &mut self.open[round.side as usize]
        {
            open.reused.calls += round.calls.len();
        }
        delivered.map_err(|mut problems| {
            for problem in problems.kept.iter_mut().filter(|_| round.side == Side::Rival) {
                problem.message.insert_str(0, "the rival under `beat`: ");
            }
            problems
        })
    }
}

impl Replies<'_, '_> {
    /// Maps the replies in batches, and gathers the results.
    pub fn in_batches<R: Send>(
        self,
        batching: Batching,
        work: impl Fn(Vec<CallResult>) -> R + Sync,
        mut gather: impl FnMut(R) + Send,
    ) -> Result<(), Problems> {
        const WAITING_BATCHES: usize = 2;
        let (Self { targets, round }, Batching { size, threads, .. }) = (self, batching);
        let Suite { target, cases, case_rows, reasoning, reads_tool_calls, .. } = targets.suite;
        // Only here, so that journals and shards keep each reply as it came.
        let to_score = |CallResult { call, reply, latency }| {
            let reply = reply.and_then(|reply| reply.understood_by(*reads_tool_calls));
            let reply = reply.and_then(|mut reply| reasoning.apply(&mut reply).map(|()| reply));
            CallResult { call, reply, latency }
        };
        let work = |batch: Vec<_>| work(batch.into_iter().map(to_score).collect());
        // A reply that is recorded with its case is cheapest to score on the thread that parsed it.
        let is_in_dataset = target.is_none() && !matches!(targets.extent, Extent::Part(Some(_)));
        if round.side == Side::Own && is_in_dataset && batching.takes_blocks {
            let results = |(case, reply)| recorded(&round.calls, case, reply);
            let work = |block: Vec<_>| work(block.into_iter().flat_map(results).collect());
            if let Some(replayed) = case_rows.replay_in_blocks(cases, work, &mut gather) {
                return replayed;
            }
        }
        let (sender, batches) = mpsc::sync_channel(WAITING_BATCHES * threads);
        let feed = move || {
            let mut batch = Vec::new();
            let delivered = targets.deliver(&round, &mut |result| {
                batch.push(result);
                if batch.len() == size {
                    drop(sender.send(std::mem::take(&mut batch)));
                }
            });
            delivered.map(|()| drop(sender.send(batch)))
        };
        both(|| map_in_order(threads, batches.into_iter(), work, gather), feed).1
    }
}

/// The reply that is recorded with a case, once for each call to it.
pub(crate) fn recorded(
    calls: &[Call],
    case: usize,
    reply: Option<Reply>,
) -> impl Iterator<Item = CallResult> {
    let calls = &calls[calls.partition_point(|call| call.case < case)..];
    let count = calls.iter().take_while(|call| call.case == case).count();
    let replies = std::iter::repeat_n(reply.ok_or_else(|| "no recorded reply".into()), count);
    calls.iter().zip(replies).map(|(&call, reply)| CallResult { call, reply, latency: None })
}

fn jobs<'a>(suite: &'a Suite, options: &'a Options) -> impl Iterator<Item = Job<'a>> {
    [Side::Own, Side::Rival].into_iter().filter_map(|side| Job::new(suite, side, &options.scratch))
}

/// Writes one shard's replies from each target to `folder`, and returns how many there are.
pub(crate) fn collect_shard(
    suite: &Suite,
    options: &Options,
    shard: Shard,
    folder: &Path,
) -> Result<usize, Problems> {
    jobs(suite, options)
        .map(|job| {
            shard::collect(job, options.replies.journaling(), shard, folder, &options.finished)
        })
        .sum()
}
