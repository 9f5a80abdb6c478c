//! Recorded replies are read here, from the rows of the cases or from a `recorded` target.

use super::call::{Call, CallResult, Deliver, Job};
use super::source::{Score, Source};
use super::turns::Conversations;
use crate::case::Reply;
use crate::error::Problems;
use crate::suite::Suite;

pub(crate) enum Dataset<'a> {
    /// Each case's row holds its reply.
    Rows(&'a Suite),
    /// A `recorded` target looks replies up in a file of its own.
    File(Job<'a>, Conversations<'a>),
}

impl<'a> Dataset<'a> {
    /// `job` is the suite's `recorded` target, if it has one.
    pub fn new(suite: &'a Suite, job: Option<Job<'a>>) -> Self {
        job.map_or(Self::Rows(suite), |job| Self::File(job, Conversations::new(suite)))
    }
}

impl Source for Dataset<'_> {
    fn deliver(&mut self, calls: &[Call], deliver: Deliver<'_>) -> Result<(), Problems> {
        let (job, conversations) = match self {
            Self::File(job, conversations) => (job, conversations),
            Self::Rows(Suite { case_rows, cases, .. }) => {
                let mut each = |case, reply| results(calls, case, reply).for_each(&mut *deliver);
                return case_rows.replay(cases, &mut each);
            }
        };
        let file = job.target.start(&job.suite.run, None)?;
        // Calls are sorted, so a turn comes after those that it follows on.
        for call in conversations.due(calls) {
            let reply = file.call(&conversations.request(call)).map_err(|error| error.message);
            conversations.receive(CallResult::unpaid(call, reply), deliver);
        }
        Ok(())
    }

    fn deliver_in_blocks(&self, calls: &[Call], score: &Score<'_>) -> Option<Result<(), Problems>> {
        let Self::Rows(Suite { case_rows, cases, .. }) = self else { return None };
        let results = |(case, reply)| results(calls, case, reply);
        let score = |block: Vec<_>| score(block.into_iter().flat_map(results).collect());
        case_rows.replay_in_blocks(cases, score, drop)
    }
}

/// Gives the reply that is recorded with a case once for each call to that case.
fn results(calls: &[Call], case: usize, reply: Option<Reply>) -> impl Iterator<Item = CallResult> {
    let calls = &calls[calls.partition_point(|call| call.case < case)..];
    let count = calls.iter().take_while(|call| call.case == case).count();
    let replies = std::iter::repeat_n(reply.ok_or_else(|| "no recorded reply".into()), count);
    calls.iter().zip(replies).map(|(&call, reply)| CallResult::unpaid(call, reply))
}
