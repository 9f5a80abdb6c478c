//! This source calls a target, which stays started between rounds.

use std::sync::Arc;

use super::call::{Call, Deliver, Job};
use super::journal::Journal;
use super::outage::{Feed, Next};
use super::pool::{Ended, Pool};
use super::source::Source;
use super::turns::Conversations;
use crate::cassette::Cassette;
use crate::error::{Problem, Problems};
use crate::progress::Progress;
use crate::targets::{CallKind, RunSettings};

pub(crate) struct Live<'a> {
    job: Job<'a>,
    journal: Option<Arc<Journal>>,
    pool: Pool,
    cassette: Option<Arc<Cassette>>,
    conversations: Conversations<'a>,
    /// No call has succeeded yet, so the target may be down.
    may_be_down: bool,
}

impl<'a> Live<'a> {
    /// The journal is opened last, so that a target that cannot start leaves an earlier one as it is.
    pub fn start(
        job: Job<'a>,
        cassette: Option<&Arc<Cassette>>,
        journal: impl FnOnce() -> Result<Option<Journal>, Problem>,
    ) -> Result<Self, Problems> {
        job.target.load_models(job.scratch)?;
        let caller = job.target.start(&job.suite.run, cassette)?;
        let is_external = job.target.call_kind() == CallKind::External;
        let journal = if is_external { journal()?.map(Arc::new) } else { None };
        // A replay calls no service, so no rate applies, and a run of misses is no outage.
        let is_replayed = cassette.is_some_and(|cassette| !cassette.mode().sends());
        let rate = job.suite.run.rate.filter(|_| !is_replayed);
        let retrier = RunSettings { rate, ..job.suite.run.clone() }.retrier();
        let pool = Pool::new(&job, caller, retrier, journal.clone());
        let conversations = Conversations::new(job.suite);
        let (cassette, may_be_down) = (cassette.cloned(), is_external && !is_replayed);
        Ok(Self { job, journal, pool, cassette, conversations, may_be_down })
    }
}

impl Source for Live<'_> {
    fn deliver(&mut self, calls: &[Call], deliver: Deliver<'_>) -> Result<(), Problems> {
        let (job, conversations) = (&self.job, &mut self.conversations);
        let mut due = conversations.due(calls);
        if let Some(journal) = &self.journal {
            let mut reuse = |result| conversations.receive(result, deliver);
            due.retain(|&call| journal.reply_to(call).map(&mut reuse).is_none());
        }
        self.pool.grow(due.len())?;
        let mut progress = Progress::new(job.label(), due.len(), "calls");
        conversations.hold_back(&mut due, deliver);
        let mut feed = Feed::new(job, due, self.may_be_down);
        loop {
            match feed.next(self.pool.size()) {
                Next::Call(call) => self.pool.submit(call, conversations.request(call)),
                Next::Wait => {
                    if let Some(Ended { mut result, seems_down }) = self.pool.receive()? {
                        let (id, repeat) =
                            (&job.suite.cases[result.call.case].id, result.call.repeat);
                        result.is_replayed =
                            self.cassette.as_ref().is_some_and(|it| it.has_replayed(id, repeat));
                        if feed.note(&result, seems_down) {
                            feed.put_back(self.pool.take_back());
                        }
                        self.may_be_down &= result.reply.is_err();
                        progress.count(result.reply.is_ok());
                        feed.extend(conversations.receive(result, deliver));
                    }
                    progress.show();
                }
                Next::Done => return Ok(()),
                Next::GiveUp(problem) => return Err(problem.into()),
            }
        }
    }
}
