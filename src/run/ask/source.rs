//! Every reply reaches a run from a [`Source`], by way of [`Sources`].

use std::collections::BTreeMap;
use std::sync::mpsc;

use super::call::{Call, CallResult, Deliver, Round, Side};
use super::log::Writer;
use crate::case::Spend;
use crate::error::Problems;
use crate::suite::Suite;
use crate::threads::{both, map_in_order};

/// A source has the replies of one target. `Plan::source` chooses it.
pub(crate) trait Source {
    /// Delivers one result for each of the sorted `calls`, in any order. It may also deliver the earlier
    /// turns that they needed. `deliver` may block while scoring catches up.
    fn deliver(&mut self, calls: &[Call], deliver: Deliver<'_>) -> Result<(), Problems>;

    /// Delivers the results of `calls` in blocks, from every core. Returns `None` if it cannot.
    fn deliver_in_blocks(&self, _: &[Call], _: &Score<'_>) -> Option<Result<(), Problems>> {
        None
    }
}

pub(crate) type Score<'a> = dyn Fn(Vec<CallResult>) + Sync + 'a;
type Open<'a> = dyn Fn(Side) -> Result<Box<dyn Source + 'a>, Problems> + 'a;

/// The sources of a suite's target and of its rival. Each is opened for its first round, and stays open.
pub(crate) struct Sources<'a> {
    suite: &'a Suite,
    open: Box<Open<'a>>,
    opened: [Option<Box<dyn Source + 'a>>; 2],
    /// These turns only led up to later ones. They wait here in case a later round asks for them.
    lead_ups: [BTreeMap<Call, CallResult>; 2],
}

/// The replies to a round stream, because those of a large suite do not fit in memory.
pub(crate) struct Replies<'s, 'a> {
    sources: &'s mut Sources<'a>,
    log: Option<&'s Writer>,
    pub round: Round,
}

/// This says how replies are shared out for scoring.
#[derive(Clone, Copy)]
pub(crate) struct Batching {
    pub size: usize,
    pub threads: usize,
    /// Batches may as well be the blocks in which a dataset is read, on every core.
    pub takes_blocks: bool,
}

impl<'a> Sources<'a> {
    pub fn new(
        suite: &'a Suite,
        open: impl Fn(Side) -> Result<Box<dyn Source + 'a>, Problems> + 'a,
    ) -> Self {
        Self { suite, open: Box::new(open), opened: [None, None], lead_ups: Default::default() }
    }

    /// No call is made until the replies are read. Each is then also written to `log`.
    pub fn ask<'s>(&'s mut self, round: Round, log: Option<&'s Writer>) -> Replies<'s, 'a> {
        Replies { sources: self, log, round }
    }

    /// Adds the target's unscored turns to `log`, as later turns rest on them, and returns their cost.
    pub fn close(self, log: Option<&Writer>) -> Spend {
        let lead_ups = self.lead_ups[Side::Own as usize].values();
        for (log, result) in lead_ups.clone().filter_map(|result| Some((log?, result))) {
            drop(log.add(&self.suite.cases[result.call.case].id, result, true));
        }
        lead_ups.map(CallResult::spend).sum()
    }

    fn source(&mut self, side: Side) -> Result<&mut Box<dyn Source + 'a>, Problems> {
        Ok(match &mut self.opened[side as usize] {
            Some(source) => source,
            closed => closed.insert((self.open)(side)?),
        })
    }
}

impl Replies<'_, '_> {
    /// Delivers exactly one result for each call of the round.
    pub fn each(self, deliver: Deliver<'_>) -> Result<(), Problems> {
        let Self { sources, log, round: Round { side, mut calls } } = self;
        let cases = &sources.suite.cases;
        let mut deliver = |result: CallResult| {
            // The log keeps its first failure, which is reported when it is saved.
            log.iter().for_each(|log| drop(log.add(&cases[result.call.case].id, &result, false)));
            deliver(result);
        };
        let mut lead_ups = std::mem::take(&mut sources.lead_ups[side as usize]);
        calls.retain(|call| lead_ups.remove(call).map(&mut deliver).is_none());
        let mut route = |result: CallResult| match calls.binary_search(&result.call) {
            Ok(_) => deliver(result),
            Err(_) => _ = lead_ups.insert(result.call, result),
        };
        let delivered = sources.source(side).and_then(|source| source.deliver(&calls, &mut route));
        sources.lead_ups[side as usize] = lead_ups;
        delivered.map_err(|mut problems| {
            for problem in problems.kept.iter_mut().filter(|_| side == Side::Rival) {
                problem.message.insert_str(0, "the rival under `beat`: ");
            }
            problems
        })
    }

    /// Hands the replies to `score` in batches, in any order and from any thread.
    pub fn in_batches(self, batching: Batching, score: &Score<'_>) -> Result<(), Problems> {
        const WAITING_BATCHES: usize = 2;
        let suite = self.sources.suite;
        // This comes after the log, which keeps each reply as it came.
        let understand = |it: CallResult| CallResult {
            reply: it.reply.and_then(|it| suite.understood(it)),
            ..it
        };
        let score = |batch: Vec<_>| score(batch.into_iter().map(understand).collect());
        // A recorded reply is cheapest to score on the thread that parsed it.
        if batching.takes_blocks && self.round.side == Side::Own && self.log.is_none() {
            let source = self.sources.source(Side::Own)?;
            if let Some(delivered) = source.deliver_in_blocks(&self.round.calls, &score) {
                return delivered;
            }
        }
        let (sender, batches) = mpsc::sync_channel(WAITING_BATCHES * batching.threads);
        let feed = move || {
            let mut batch = Vec::new();
            let delivered = self.each(&mut |result| {
                batch.push(result);
                if batch.len() == batching.size {
                    drop(sender.send(std::mem::take(&mut batch)));
                }
            });
            delivered.map(|()| drop(sender.send(batch)))
        };
        both(|| map_in_order(batching.threads, batches.into_iter(), score, drop), feed).1
    }
}
