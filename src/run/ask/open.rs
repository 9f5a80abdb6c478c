//! A target that has been started, and stays so between rounds.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::call::{Call, CallResult, Job, Shard};
use super::journal::Journal;
use super::outage::{Feed, Next};
use super::pool::Pool;
use crate::error::Problems;
use crate::progress::Progress;
use crate::target::{CallKind, Caller};

pub(super) struct OpenTarget<'a> {
    job: Job<'a>,
    caller: Arc<dyn Caller>,
    journal: Option<Arc<Journal>>,
    pool: Pool,
    /// No call has succeeded yet, so the target may be down.
    may_be_down: bool,
}

impl<'a> OpenTarget<'a> {
    pub fn start(job: Job<'a>, resumes: bool, shard: Option<Shard>) -> Result<Self, Problems> {
        job.target.load_models(job.scratch)?;
        let caller = job.target.start(job.settings)?;
        let is_external = job.target.call_kind() == CallKind::External;
        let journal = match (is_external, resumes) {
            (false, _) => None,
            (true, true) => Some(Arc::new(Journal::resume(&job, shard)?)),
            (true, false) => Journal::start(&job, shard).map(Arc::new),
        };
        let pool = Pool::new(&job, caller.clone(), journal.clone());
        Ok(Self { job, caller, journal, pool, may_be_down: is_external })
    }

    /// Delivers one result for each call, in any order. `deliver` may block while scoring catches up.
    pub fn ask(
        &mut self,
        calls: &[Call],
        deliver: &mut dyn FnMut(CallResult),
    ) -> Result<(), Problems> {
        let job = &self.job;
        if job.target.call_kind() == CallKind::Recorded {
            for &call in calls {
                let reply = self.caller.call(&job.request(call)).map_err(|error| error.message);
                deliver(CallResult { call, reply, latency: None });
            }
            return Ok(());
        }
        let mut due: BTreeSet<Call> = calls.iter().copied().collect();
        if let Some(journal) = &self.journal {
            due.retain(|&call| journal.kept(call).map(&mut *deliver).is_none());
        }
        self.pool.grow(due.len())?;
        let mut progress = Progress::new(job.label(), due.len(), "calls");
        let mut feed = Feed::new(job, due, self.may_be_down);
        loop {
            match feed.next(self.pool.size()) {
                Next::Call(call) => self.pool.submit(call, job.request(call)),
                Next::Wait => {
                    if let Some(result) = self.pool.receive()? {
                        feed.note(&result);
                        self.may_be_down &= result.reply.is_err();
                        progress.count(result.reply.is_ok());
                        deliver(result);
                    }
                    progress.show();
                }
                Next::Done => return Ok(()),
                Next::GiveUp(problem) => return Err(problem.into()),
            }
        }
    }
}
