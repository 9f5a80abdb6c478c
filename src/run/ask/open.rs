//! A target that has been started, and stays so between rounds.

use std::sync::Arc;

use super::call::{Call, CallResult, Job, Shard};
use super::journal::{Journal, Journaling};
use super::outage::{Feed, Next};
use super::pool::{Ended, Pool};
use super::turns::Conversations;
use crate::case::Spend;
use crate::error::Problems;
use crate::progress::Progress;
use crate::targets::{CallKind, Caller};

pub(super) struct OpenTarget<'a> {
    job: Job<'a>,
    caller: Arc<dyn Caller>,
    journal: Option<Arc<Journal>>,
    pool: Pool,
    conversations: Conversations<'a>,
    /// No call has succeeded yet, so the target may be down.
    may_be_down: bool,
    /// What an earlier run spent on the replies that are used again.
    pub reused: Spend,
}

impl<'a> OpenTarget<'a> {
    pub fn start(
        job: Job<'a>,
        journaling: Journaling,
        shard: Option<Shard>,
    ) -> Result<Self, Problems> {
        job.target.load_models(job.scratch)?;
        let caller = job.target.start(job.settings)?;
        let is_external = job.target.call_kind() == CallKind::External;
        let journal = match (is_external, journaling) {
            (false, _) | (_, Journaling::Off) => None,
            (true, Journaling::Resume) => Some(Arc::new(Journal::resume(&job, shard)?)),
            (true, Journaling::Start) => Journal::start(&job, shard).map(Arc::new),
        };
        let pool = Pool::new(&job, caller.clone(), journal.clone());
        let conversations = Conversations::new(&job);
        Ok(Self {
            job,
            caller,
            journal,
            pool,
            conversations,
            may_be_down: is_external,
            reused: Spend::default(),
        })
    }

    /// What was spent on turns that were asked only for the sake of later ones.
    pub fn unscored(&self) -> Spend {
        let is_called = self.job.target.call_kind() != CallKind::Recorded;
        if is_called { self.conversations.unscored() } else { Spend::default() }
    }

    /// Delivers one result for each call, in any order. `deliver` may block while scoring catches up.
    pub fn ask(
        &mut self,
        calls: &[Call],
        deliver: &mut dyn FnMut(CallResult),
    ) -> Result<(), Problems> {
        let (job, conversations) = (&self.job, &mut self.conversations);
        let mut due = conversations.due(calls, deliver);
        if job.target.call_kind() == CallKind::Recorded {
            conversations.hold_back(&mut due, deliver);
            while let Some(call) = due.pop_first() {
                let reply =
                    self.caller.call(&conversations.request(call)).map_err(|error| error.message);
                due.extend(
                    conversations.settle(CallResult { call, reply, latency: None }, deliver),
                );
            }
            return Ok(());
        }
        if let Some(journal) = &self.journal {
            due.retain(|&call| {
                let Some(kept) = journal.kept(call) else { return true };
                let usage = kept.reply.as_ref().ok().and_then(|reply| reply.usage);
                self.reused = self.reused.plus(Spend::of_call(usage));
                conversations.settle(kept, deliver);
                false
            });
        }
        self.pool.grow(due.len())?;
        let mut progress = Progress::new(job.label(), due.len(), "calls");
        conversations.hold_back(&mut due, deliver);
        let mut feed = Feed::new(job, due, self.may_be_down);
        loop {
            match feed.next(self.pool.size()) {
                Next::Call(call) => self.pool.submit(call, conversations.request(call)),
                Next::Wait => {
                    if let Some(Ended { result, seems_down }) = self.pool.receive()? {
                        if feed.note(&result, seems_down) {
                            feed.put_back(self.pool.take_back());
                        }
                        self.may_be_down &= result.reply.is_err();
                        progress.count(result.reply.is_ok());
                        feed.extend(conversations.settle(result, deliver));
                    }
                    progress.show();
                }
                Next::Done => return Ok(()),
                Next::GiveUp(problem) => return Err(problem.into()),
            }
        }
    }
}
