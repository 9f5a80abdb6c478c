//! Which call to make next, and when to give up on a target that fails them all.

use std::collections::{BTreeSet, HashSet};

use super::call::{Call, CallResult, Job, Side};
use crate::error::{Place, Problem};

/// Failures without a success before an outage is suspected.
const SUSPICIOUS: usize = 8;
/// Calls from across the rest of the suite that must then fail too.
const PROBES: usize = 12;
/// Calls queued beyond those in flight. It spares workers a wait, and bounds the replies in memory.
const BACKLOG: usize = 64;

pub(super) enum Next {
    Call(Call),
    /// For a result.
    Wait,
    Done,
    GiveUp(Problem),
}

/// Hands out calls in the suite's order, except for the probes of an outage.
pub(super) struct Feed<'a> {
    job: &'a Job<'a>,
    /// Not yet handed out.
    due: BTreeSet<Call>,
    /// Handed out, and without a result so far.
    waiting: usize,
    /// Until the first success.
    suspicion: Option<Suspicion>,
}

#[derive(Default)]
struct Suspicion {
    failures: usize,
    failed_cases: HashSet<usize>,
    /// The error of the earliest case, which is the same from run to run.
    first: Option<(usize, String)>,
    probes: Option<Vec<Call>>,
}

impl<'a> Feed<'a> {
    pub fn new(job: &'a Job<'a>, due: BTreeSet<Call>, may_be_down: bool) -> Self {
        Self { job, due, waiting: 0, suspicion: may_be_down.then(Suspicion::default) }
    }

    pub fn next(&mut self, workers: usize) -> Next {
        let room = if self.suspicion.is_some() { workers } else { 2 * workers + BACKLOG };
        if self.due.is_empty() || self.waiting >= room {
            return if self.waiting == 0 { Next::Done } else { Next::Wait };
        }
        let max_errors = self.job.settings.max_errors;
        let call = match &mut self.suspicion {
            Some(suspicion)
                if suspicion.failures >= SUSPICIOUS
                    && suspicion.failed_cases.len() > max_errors =>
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

    pub fn note(&mut self, result: &CallResult) {
        self.waiting -= 1;
        let (Some(suspicion), Err(error)) = (&mut self.suspicion, &result.reply) else {
            self.suspicion = None;
            return;
        };
        suspicion.failures += 1;
        suspicion.failed_cases.insert(result.call.case);
        if suspicion.first.as_ref().is_none_or(|(case, _)| result.call.case < *case) {
            suspicion.first = Some((result.call.case, error.clone()));
        }
    }
}

impl Suspicion {
    fn problem(&self, job: &Job<'_>, left: usize) -> Problem {
        let who = match job.side {
            Side::Own => "target",
            Side::Rival => "rival target",
        };
        let mut message = format!(
            "the {who} failed every call, {} from across the suite, so the other {left} were not made",
            self.failures
        );
        if let Some((case, error)) = &self.first {
            message += &format!(". Case `{}`: {error}", job.cases[*case].id);
        }
        Problem::at(&Place::file(job.path), message)
            .help(format!("nothing was measured: get the {who} working, then run again"))
    }
}

/// Evenly spaced calls of those that are due, the last among them.
fn spread(due: &BTreeSet<Call>) -> Vec<Call> {
    let ends_a_stretch = |rank: usize| (rank + 1) * PROBES / due.len() > rank * PROBES / due.len();
    due.iter()
        .enumerate()
        .filter(|&(rank, _)| ends_a_stretch(rank))
        .map(|(_, &call)| call)
        .collect()
}
