//! These types describe a call, a round of calls, and what came of one.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use crate::case::{Reply, Spend, Usage};
use crate::suite::Suite;
use crate::targets::Target;

const NOT_ASKED: &str = "not asked, as an earlier turn errored";

/// A call is one request to a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    /// This is the case's position in its suite.
    pub case: usize,
    pub repeat: usize,
}

/// The calls of a round go to one target, and are made together.
pub(crate) struct Round {
    pub side: Side,
    /// They are sorted. The two halves of a negation pair that a metric scores are asked together.
    pub calls: Vec<Call>,
}

impl Round {
    /// Asks for the first `count` repeats of every case.
    pub fn passes(suite: &Suite, side: Side, count: usize) -> Self {
        let of_case = |case| (0..count).map(move |repeat| Call { case, repeat });
        Self { side, calls: (0..suite.cases.len()).flat_map(of_case).collect() }
    }
}

/// This says which of a suite's targets is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Own,
    Rival,
}

#[derive(Clone)]
pub(crate) struct CallResult {
    pub call: Call,
    pub reply: Result<Reply, String>,
    /// Only the last attempt counts. A recorded reply has no latency.
    pub latency: Option<Duration>,
    /// These tokens were used, whether or not they gave a reply.
    pub usage: Option<Usage>,
    /// This run, or one of its shards, made the call.
    pub is_paid: bool,
    /// A cassette answered all its requests, so it cost nothing after all.
    pub is_replayed: bool,
}

pub(crate) type Deliver<'d> = &'d mut dyn FnMut(CallResult);

impl CallResult {
    pub fn unpaid(call: Call, reply: Result<Reply, String>) -> Self {
        let usage = reply.as_ref().ok().and_then(|reply| reply.usage);
        Self { call, reply, latency: None, usage, is_paid: false, is_replayed: false }
    }

    /// `usage` is that of all the call's steps and attempts.
    pub fn paid(
        call: Call,
        reply: Result<Reply, String>,
        latency: Duration,
        usage: Option<Usage>,
    ) -> Self {
        let reply = reply.map(|reply| Reply { usage, ..reply });
        Self { call, reply, latency: Some(latency), usage, is_paid: true, is_replayed: false }
    }

    /// A turn gets this error in place of a call when an earlier one has errored.
    pub fn not_asked(call: Call) -> Self {
        Self::unpaid(call, Err(NOT_ASKED.into()))
    }

    pub fn was_asked(&self) -> bool {
        !self.reply.as_ref().is_err_and(|error| error == NOT_ASKED)
    }

    pub fn spend(&self) -> Spend {
        if self.is_paid && !self.is_replayed {
            Spend::of_call(self.usage)
        } else {
            Spend::default()
        }
    }
}

/// `--shard I/N` names one of several machines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shard {
    /// It runs from 1 to `count`.
    pub number: usize,
    pub count: usize,
}

/// A job is one of a suite's targets, with that suite.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub suite: &'a Suite,
    pub side: Side,
    pub target: &'a dyn Target,
    /// This is the cache folder, which may not exist yet.
    pub scratch: &'a Path,
}

impl<'a> Job<'a> {
    /// Returns `None` if the suite has no such target.
    pub fn new(suite: &'a Suite, side: Side, scratch: &'a Path) -> Option<Self> {
        let target = if side == Side::Own { &suite.target } else { &suite.rival }.as_deref()?;
        Some(Self { suite, side, target, scratch })
    }

    pub fn all(suite: &'a Suite, scratch: &'a Path) -> impl Iterator<Item = Self> {
        [Side::Own, Side::Rival].into_iter().filter_map(|side| Self::new(suite, side, scratch))
    }

    /// Returns the most replies that a case gets.
    pub fn repeats(&self) -> usize {
        self.suite.run.repeats_of(Some(self.target))
    }

    /// Returns a function that finds the job's call with an id and a repeat.
    pub fn calls_by_id(&self) -> impl Fn(&str, usize) -> Option<Call> + use<'a> {
        let cases: HashMap<_, _> = self.suite.cases.iter().map(|it| &*it.id).zip(0..).collect();
        let repeats = self.repeats();
        move |id, repeat| Some(Call { case: *cases.get(id)?, repeat }).filter(|_| repeat < repeats)
    }

    /// Names the job in messages.
    pub fn label(&self) -> String {
        let rival = if self.side == Side::Rival { " (rival)" } else { "" };
        format!("{}{rival}", self.suite.found.name.escape_debug())
    }
}
