//! Which call to make next, and when to give up on a target that fails them all.

use std::collections::HashSet;

use super::{Answer, Job, Side};
use crate::error::{Place, Problem};
use crate::target::CallKind;

/// Failures without a success before an outage is suspected.
const SUSPICIOUS: usize = 8;
/// Calls from across the rest of the suite that must then fail too.
const PROBES: usize = 12;
/// Calls queued beyond those in flight. It spares workers a wait, and bounds the replies in memory.
const BACKLOG: usize = 64;

pub(super) enum Next {
    Call(usize),
    /// For an answer.
    Wait,
    Done,
    GiveUp(Problem),
}

/// Hands out calls in the suite's order, but for probes.
pub(super) struct Feed<'a> {
    job: &'a Job<'a>,
    due: Vec<bool>,
    /// No call before this one is due.
    cursor: usize,
    left: usize,
    unanswered: usize,
    /// Until the first success.
    doubt: Option<Doubt>,
}

#[derive(Default)]
struct Doubt {
    failures: usize,
    failed_cases: HashSet<usize>,
    /// The error of the earliest case, which is the same from run to run.
    first: Option<(usize, String)>,
    probes: Option<Vec<usize>>,
}

impl<'a> Feed<'a> {
    pub fn new(job: &'a Job<'a>, due: Vec<bool>) -> Self {
        let left = due.iter().filter(|&&due| due).count();
        let doubt = (job.target.call_kind() == CallKind::External).then(Doubt::default);
        Self { job, due, cursor: 0, left, unanswered: 0, doubt }
    }

    /// The calls that have not been handed out.
    pub fn left(&self) -> usize {
        self.left
    }

    pub fn next(&mut self, workers: usize) -> Next {
        let room = if self.doubt.is_some() { workers } else { 2 * workers + BACKLOG };
        if self.left == 0 || self.unanswered >= room {
            return if self.unanswered == 0 { Next::Done } else { Next::Wait };
        }
        let max_errors = self.job.settings.max_errors;
        let call = match &mut self.doubt {
            Some(doubt)
                if doubt.failures >= SUSPICIOUS && doubt.failed_cases.len() > max_errors =>
            {
                match doubt.probes.get_or_insert_with(|| spread(&self.due, self.left)).pop() {
                    Some(probe) => probe,
                    // A success may be slower than the failures.
                    None if self.unanswered > 0 => return Next::Wait,
                    None => return Next::GiveUp(doubt.problem(self.job, self.left)),
                }
            }
            _ => {
                while !self.due[self.cursor] {
                    self.cursor += 1;
                }
                self.cursor
            }
        };
        self.due[call] = false;
        self.left -= 1;
        self.unanswered += 1;
        Next::Call(call)
    }

    pub fn note(&mut self, answer: &Answer) {
        self.unanswered -= 1;
        let (Some(doubt), Err(error)) = (&mut self.doubt, &answer.reply) else {
            self.doubt = None;
            return;
        };
        doubt.failures += 1;
        doubt.failed_cases.insert(answer.case);
        if doubt.first.as_ref().is_none_or(|(case, _)| answer.case < *case) {
            doubt.first = Some((answer.case, error.clone()));
        }
    }
}

impl Doubt {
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

/// Evenly spaced calls of the `left` that are due, the last among them.
fn spread(due: &[bool], left: usize) -> Vec<usize> {
    let calls = (0..due.len()).filter(|&call| due[call]).enumerate();
    let ends_a_stretch = |rank: usize| (rank + 1) * PROBES / left > rank * PROBES / left;
    calls.filter(|&(rank, _)| ends_a_stretch(rank)).map(|(_, call)| call).collect()
}
