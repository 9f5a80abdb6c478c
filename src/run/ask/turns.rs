//! A turn of a conversation waits for the one before it in the same repeat, and gets its history.

use std::collections::{BTreeMap, BTreeSet};

use super::call::{Call, CallResult, Deliver};
use crate::case::{Case, Exchange, Message, Reply, Request, SharedText};
use crate::suite::Suite;

/// This lasts between rounds, since `repeats: auto` may ask for one turn now and for the next later.
pub(crate) struct Conversations<'a> {
    suite: &'a Suite,
    /// These are the turns that another follows. One that errored is `None`.
    past: BTreeMap<Call, Option<PastTurn>>,
    /// These turns wait for the one before.
    waiting: BTreeSet<Call>,
}

struct PastTurn {
    /// Later turns send these to the target as its reply.
    messages: Vec<Message>,
    /// This is the turn's own part of their history.
    transcript: SharedText,
}

impl<'a> Conversations<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        Self { suite, past: BTreeMap::new(), waiting: BTreeSet::new() }
    }

    fn earlier(&self, call: Call) -> impl DoubleEndedIterator<Item = Call> + use<> {
        let first = call.case - self.suite.cases[call.case].earlier_turns();
        (first..call.case).map(move |case| Call { case, ..call })
    }

    fn past(&self, call: Call) -> Option<&PastTurn> {
        self.past.get(&call)?.as_ref()
    }

    /// Returns `calls`, and the turns before them that have not been asked yet.
    pub fn due(&self, calls: &[Call]) -> BTreeSet<Call> {
        let earlier = calls.iter().flat_map(|&call| self.earlier(call));
        let mut due = BTreeSet::from_iter(calls.iter().copied());
        due.extend(earlier.filter(|call| !self.past.contains_key(call)));
        due
    }

    /// Keeps in `due` only the calls that can be made now.
    pub fn hold_back(&mut self, due: &mut BTreeSet<Call>, deliver: Deliver<'_>) {
        due.retain(|&call| {
            match self.earlier(call).next_back().map(|before| self.past.get(&before)) {
                None | Some(Some(Some(_))) => return true,
                Some(Some(None)) => _ = self.receive(CallResult::not_asked(call), deliver),
                Some(None) => _ = self.waiting.insert(call),
            }
            false
        });
    }

    /// Delivers a result with its history, and returns the waiting turn that can now be asked.
    pub fn receive(&mut self, mut result: CallResult, deliver: Deliver<'_>) -> Option<Call> {
        loop {
            let call = result.call;
            deliver(self.in_conversation(result));
            let next = self.waiting.take(&Call { case: call.case + 1, ..call })?;
            if self.past(call).is_some() {
                return Some(next);
            }
            result = CallResult::not_asked(next);
        }
    }

    fn in_conversation(&mut self, mut result: CallResult) -> CallResult {
        let (call, cases) = (result.call, &self.suite.cases);
        let before = self.earlier(call).next_back().and_then(|before| self.past.get(&before));
        match (before, &mut result.reply) {
            (Some(None), _) => result = CallResult::not_asked(call),
            (Some(Some(_)), Ok(reply)) => {
                reply.keep_last_turn(&cases[call.case]);
                // A log of format 1 may lack an earlier turn, and has the whole history in its place.
                let turns = self.earlier(call).map(|it| Some(self.past(it)?.transcript.pieces()));
                if let Some(turns) = turns.collect::<Option<Vec<_>>>() {
                    reply.history = Some(turns.into_iter().flatten().cloned().collect());
                }
            }
            _ => {}
        }
        if cases.get(call.case + 1).is_some_and(|next| next.earlier_turns() > 0) {
            let reply = result.reply.clone().ok();
            self.past.insert(call, reply.and_then(|it| self.past_turn(&cases[call.case], it)));
        }
        result
    }

    /// Later turns see a reply as it is scored. Returns `None` if that makes an error of it.
    fn past_turn(&self, case: &Case, mut reply: Reply) -> Option<PastTurn> {
        self.suite.reasoning.apply(&mut reply).ok()?;
        reply.keep_last_turn(case);
        Some(PastTurn { messages: reply.as_messages(case), transcript: reply.transcript(case) })
    }

    /// The request for a turn holds the conversation so far.
    pub fn request(&self, call: Call) -> Request {
        let alone = |call: Call| Request::new(&self.suite.cases[call.case], call.repeat);
        let exchange = |earlier: Call| Exchange {
            request: alone(earlier),
            reply: self.past(earlier).map(|turn| turn.messages.clone()).unwrap_or_default(),
        };
        let turn = self.suite.cases[call.case].turn();
        Request { earlier: turn.map(|_| self.earlier(call).map(exchange).collect()), ..alone(call) }
    }
}
