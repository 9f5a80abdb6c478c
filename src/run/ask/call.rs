//! A call, a round of calls, and what came of one.

use std::path::Path;
use std::time::Duration;

use crate::case::{Case, Reply};
use crate::client::Secrets;
use crate::suite::{Reasoning, Suite};
use crate::targets::{RunSettings, Target};

/// One request to a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    /// The case's position in its suite.
    pub case: usize,
    pub repeat: usize,
}

/// Calls to one target, to be made together.
pub(crate) struct Round {
    pub side: Side,
    /// Sorted. The two halves of a negation pair that a metric scores are asked together.
    pub calls: Vec<Call>,
}

impl Round {
    /// The first `count` repeats of every case.
    pub fn passes(suite: &Suite, side: Side, count: usize) -> Self {
        Self { side, calls: every_call(suite.cases.len(), count) }
    }
}

pub(super) fn every_call(cases: usize, repeats: usize) -> Vec<Call> {
    (0..cases).flat_map(|case| (0..repeats).map(move |repeat| Call { case, repeat })).collect()
}

/// Which of a suite's targets is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Own,
    Rival,
}

/// What came of one call.
#[derive(Clone)]
pub(crate) struct CallResult {
    pub call: Call,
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

/// One target with the cases of one suite.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    /// The suite's name.
    pub suite: &'a str,
    /// The suite's file.
    pub path: &'a Path,
    pub scoring_files: &'a [String],
    pub side: Side,
    pub target: &'a dyn Target,
    pub cases: &'a [Case],
    pub settings: &'a RunSettings,
    pub secrets: &'a Secrets,
    pub reasoning: Reasoning,
    /// A folder for files that outlive the process but are never committed. It may not exist yet.
    pub scratch: &'a Path,
}

impl<'a> Job<'a> {
    /// `None` if the suite has no such target.
    pub fn new(suite: &'a Suite, side: Side, scratch: &'a Path) -> Option<Self> {
        let target = if side == Side::Own { &suite.target } else { &suite.rival }.as_deref()?;
        let Suite { found, cases, run: settings, secrets, .. } = suite;
        Some(Self {
            suite: &found.name,
            path: &found.path,
            scoring_files: &suite.scoring_files,
            side,
            target,
            cases,
            settings,
            secrets,
            reasoning: suite.reasoning,
            scratch,
        })
    }

    /// The most replies that a case gets.
    pub fn repeats(&self) -> usize {
        self.settings.repeats_of(Some(self.target))
    }

    /// For messages.
    pub fn label(&self) -> String {
        let suite = self.suite.escape_debug();
        match self.side {
            Side::Own => suite.to_string(),
            Side::Rival => format!("{suite} (rival)"),
        }
    }
}
