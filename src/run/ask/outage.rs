//! This module picks the next call, and gives up on a target that is down.

use std::collections::{BTreeSet, HashSet};

use super::call::{Call, CallResult, Job, Side};
use crate::error::{Place, Problem};

/// An outage is suspected after this many failures in a row.
const SUSPICIOUS: usize = 8;
/// This many calls from across the rest of the suite must then fail too.
const PROBES: usize = 12;
/// This many calls may queue. The queue spares workers a wait, and bounds the replies in memory.
const BACKLOG: usize = 64;

pub(super) enum Next {
    Call(Call),
    Wait,
    Done,
    GiveUp(Problem),
}

/// Hands out calls in the suite's order, except for the probes of an outage.
pub(super) struct Feed<'a> {
    job: &'a Job<'a>,
    /// These calls have not been handed out yet.
    due: BTreeSet<Call>,
    /// This many calls have been handed out, and have no result yet.
    waiting: usize,
    /// It lasts until the first success, and starts again when a call finds the target down.
    suspicion: Option<Suspicion>,
    failed_cases: HashSet<usize>,
}

#[derive(Default)]
struct Suspicion {
    /// The target has answered before.
    was_up: bool,
    failures: usize,
    /// This is the error of the earliest case, which is the same from run to run.
    first: Option<(usize, String)>,
    probes: Option<Vec<Call>>,
}

impl<'a> Feed<'a> {
    pub fn new(job: &'a Job<'a>, due: BTreeSet<Call>, may_be_down: bool) -> Self {
        let suspicion = may_be_down.then(Suspicion::default);
        Self { job, due, waiting: 0, suspicion, failed_cases: HashSet::new() }
    }

    pub fn next(&mut self, workers: usize) -> Next {
        let room = if self.suspicion.is_some() { workers } else { 2 * workers + BACKLOG };
        if self.due.is_empty() || self.waiting >= room {
            return if self.waiting == 0 { Next::Done } else { Next::Wait };
        }
        let max_errors = self.job.suite.run.max_errors;
        let call = match &mut self.suspicion {
            Some(suspicion)
                if suspicion.failures >= SUSPICIOUS && self.failed_cases.len() > max_errors =>
            {
                match suspicion.probes.get_or_insert_with(|| spread(&self.due)).pop() {
                    Some(probe) => probe,
                    // A success may be slower than the failures.
                    None if self.waiting > 0 => return Next::Wait,
                    None => return Next::GiveUp(suspicion.problem(self.job, self.due.len())),
                }
            }
            _ => *self.due.first().expect("some call is due"),
        };
        self.due.remove(&call);
        self.waiting += 1;
        Next::Call(call)
    }

    /// Adds a call that had to wait for another.
    pub fn extend(&mut self, call: Option<Call>) {
        self.due.extend(call);
    }

    /// Returns whether an outage is suspected. Queued calls should then wait for what the probes find.
    pub fn note(&mut self, result: &CallResult, seems_down: bool) -> bool {
        self.waiting -= 1;
        self.failed_cases.extend(result.reply.is_err().then_some(result.call.case));
        // Once the target has answered, an error that comes at once costs nothing and is the case's own.
        let counts = seems_down || self.suspicion.as_ref().is_some_and(|it| !it.was_up);
        let Some(error) = result.reply.as_ref().err().filter(|_| counts) else {
            self.suspicion = None;
            return false;
        };
        let suspicion =
            self.suspicion.get_or_insert(Suspicion { was_up: true, ..Suspicion::default() });
        suspicion.failures += 1;
        if suspicion.first.as_ref().is_none_or(|(case, _)| result.call.case < *case) {
            suspicion.first = Some((result.call.case, error.clone()));
        }
        suspicion.probes.is_none()
    }

    pub fn put_back(&mut self, calls: Vec<Call>) {
        self.waiting -= calls.len();
        self.due.extend(calls);
    }
}

impl Suspicion {
    fn problem(&self, job: &Job<'_>, left: usize) -> Problem {
        let who = match job.side {
            Side::Own => "target",
            Side::Rival => "rival target",
        };
        let (what, next) = match self.was_up {
            true => {
                ("stopped answering and then failed", "again with `--resume` (EVALGATE_RESUME=1)")
            }
            false => ("failed", "again"),
        };
        let mut message = format!(
            "the {who} {what} every call, {} from across the suite, so the other {left} were not made",
            self.failures
        );
        if let Some((case, error)) = &self.first {
            message += &format!(". Case `{}`: {error}", job.suite.cases[*case].id);
        }
        Problem::at(&Place::file(&job.suite.found.path), message)
            .help(format!("nothing was measured: get the {who} working, then run {next}"))
    }
}

/// Picks evenly spaced calls from those that are due, including the last.
fn spread(due: &BTreeSet<Call>) -> Vec<Call> {
    let ends_a_stretch = |rank: usize| (rank + 1) * PROBES / due.len() > rank * PROBES / due.len();
    due.iter()
        .enumerate()
        .filter(|&(rank, _)| ends_a_stretch(rank))
        .map(|(_, &call)| call)
        .collect()
}
