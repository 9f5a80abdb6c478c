//! The order of a conversation's calls. A turn waits for the one before it in the same repeat.

use std::collections::{BTreeMap, BTreeSet};

use super::call::{Call, CallResult, Job};
use crate::case::{Case, Exchange, Message, Reply, Request, Spend};
use crate::suite::Reasoning;

const NOT_ASKED: &str = "not asked, as an earlier turn errored";

/// Whether a case has this error in place of a call.
pub(crate) fn is_for_an_earlier_turn(error: &str) -> bool {
    error == NOT_ASKED
}

/// Kept between rounds, since `repeats: auto` may ask for one turn of a repeat now and another later.
pub(super) struct Conversations<'a> {
    cases: &'a [Case],
    reasoning: Reasoning,
    /// What the target said in each turn that another follows; `None` if it errored.
    said: BTreeMap<Call, Option<Said>>,
    /// Calls that are made only because a later turn needs them, with their results once they have any.
    unasked: BTreeMap<Call, Option<CallResult>>,
    /// Turns that wait for the one before.
    waiting: BTreeSet<Call>,
}

struct Said {
    messages: Vec<Message>,
    /// The conversation up to and with them.
    history: Box<str>,
}

type Deliver<'d> = &'d mut dyn FnMut(CallResult);

impl<'a> Conversations<'a> {
    pub fn new(&Job { cases, reasoning, .. }: &Job<'a>) -> Self {
        Self {
            cases,
            reasoning,
            said: BTreeMap::new(),
            unasked: BTreeMap::new(),
            waiting: BTreeSet::new(),
        }
    }

    fn earlier(
        &self,
        Call { case, repeat }: Call,
    ) -> impl DoubleEndedIterator<Item = Call> + use<> {
        (case - self.cases[case].earlier_turns()..case).map(move |case| Call { case, repeat })
    }

    /// Delivers those of `calls` that have been made, and returns the others with the turns that
    /// must come before them.
    pub fn due(&mut self, calls: &[Call], deliver: Deliver<'_>) -> BTreeSet<Call> {
        let mut due = BTreeSet::new();
        for &call in calls {
            if let Some(result) = self.unasked.remove(&call).flatten() {
                deliver(result);
                continue;
            }
            for earlier in self.earlier(call) {
                if !self.said.contains_key(&earlier) && due.insert(earlier) {
                    self.unasked.insert(earlier, None);
                }
            }
            due.insert(call);
        }
        due
    }

    /// Keeps in `due` only the calls that can be made now.
    pub fn hold_back(&mut self, due: &mut BTreeSet<Call>, deliver: Deliver<'_>) {
        due.retain(|&call| {
            match self.earlier(call).next_back().map(|before| self.said.get(&before)) {
                None | Some(Some(Some(_))) => return true,
                Some(Some(None)) => self.keep(not_asked(call), deliver),
                Some(None) => _ = self.waiting.insert(call),
            }
            false
        });
    }

    /// Takes a result, and returns the turn that can now be asked.
    pub fn settle(&mut self, mut result: CallResult, deliver: Deliver<'_>) -> Option<Call> {
        loop {
            let call = result.call;
            self.keep(result, deliver);
            let next = self.waiting.take(&Call { case: call.case + 1, ..call })?;
            if self.said(call).is_some() {
                return Some(next);
            }
            result = not_asked(next);
        }
    }

    fn said(&self, call: Call) -> Option<&Said> {
        self.said.get(&call)?.as_ref()
    }

    /// The reply to `case` as it is scored. `None` if that makes an error of it.
    fn to_be_continued(&self, case: &Case, mut reply: Reply) -> Option<Said> {
        self.reasoning.apply(&mut reply).ok()?;
        reply.keep_last_turn(case);
        Some(Said { messages: reply.as_messages(case), history: reply.next_history(case) })
    }

    fn keep(&mut self, mut result: CallResult, deliver: Deliver<'_>) {
        let call = result.call;
        if let (Ok(reply), Some(before)) = (&mut result.reply, self.earlier(call).next_back()) {
            reply.history = self.said(before).map(|said| said.history.clone());
        }
        if self.cases.get(call.case + 1).is_some_and(|next| next.earlier_turns() > 0) {
            let reply = result.reply.clone().ok();
            let said = reply.and_then(|reply| self.to_be_continued(&self.cases[call.case], reply));
            self.said.insert(call, said);
        }
        match self.unasked.get_mut(&call) {
            Some(slot) => *slot = Some(result),
            None => deliver(result),
        }
    }

    /// With the conversation so far, if the case is a turn.
    pub fn request(&self, call: Call) -> Request {
        let alone = |call: Call| Request::new(&self.cases[call.case], call.repeat);
        let exchange = |earlier: Call| Exchange {
            request: alone(earlier),
            reply: self.said(earlier).map(|said| said.messages.clone()).unwrap_or_default(),
        };
        let mut request = alone(call);
        request.earlier =
            self.cases[call.case].turn().map(|_| self.earlier(call).map(exchange).collect());
        request
    }

    /// What was spent on calls that no round asked for.
    pub fn unscored(&self) -> Spend {
        let spent = |result: &CallResult| match &result.reply {
            Ok(reply) => Spend::of_call(reply.usage),
            Err(error) if is_for_an_earlier_turn(error) => Spend::default(),
            Err(_) => Spend::of_call(None),
        };
        self.unasked.values().flatten().map(spent).sum()
    }
}

fn not_asked(call: Call) -> CallResult {
    CallResult { call, reply: Err(NOT_ASKED.into()), latency: None }
}
