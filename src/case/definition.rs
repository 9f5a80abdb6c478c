//! A case as its suite defines it.

use std::any::Any;
use std::sync::Arc;

use super::{
    Digest, Expected, ExpectedCalls, Input, KeyOrder, Relevant, Reply, Resources, Speaker, Stubs,
    WrongCall,
};
use crate::error::Place;

/// Snapshots record a negation pair by its two ids alone, so this must never change.
const NEGATED_SUFFIX: &str = "/negated";

/// The id of the negated half of the case `id`.
pub(crate) fn negated_id(id: &str) -> String {
    format!("{id}{NEGATED_SUFFIX}")
}

/// The id of the case that `id` is the negated half of, if it is one.
pub(crate) fn first_half_id(id: &str) -> Option<&str> {
    id.strip_suffix(NEGATED_SUFFIX)
}

/// One question and what is known about its answer. A recorded reply travels apart from it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Case {
    pub id: String,
    pub input: Input,
    pub expected: Option<Expected>,
    pub relevant: Option<Relevant>,
    pub tags: Vec<String>,
    pub cluster: Option<String>,
    pub must_pass: bool,
    /// Both halves of a negation pair have this. The negated half follows the other in a suite.
    pub pair: Option<Box<Pair>>,
    pub details: Option<Arc<Details>>,
    pub place: Place,
}

/// What the cases of a large benchmark do not have, and so must not take room for.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Details {
    /// The case's own assertions come before those of its suite.
    pub assertions: Box<[Assertion]>,
    pub expected_calls: Option<ExpectedCalls>,
    /// Its `expected` and `expected_calls` are the answer in its input, and were not declared.
    pub expects_its_input: bool,
    /// The case's own stubs come before those of its suite.
    pub stubs: Option<Stubs>,
    pub turn: Option<Turn>,
    pub known_failure: Option<KnownFailure>,
    pub description: Option<Box<str>>,
    /// The metadata is kept as JSON.
    pub metadata: Option<Box<str>>,
    /// While this is the ref's version of a case and scores a reply, the digest of that reply.
    pub ref_reply: Option<u64>,
    /// The output that a `preference` compares a reply with.
    pub other_output: Option<Box<str>>,
}

/// The mark of a case that is wrong today.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct KnownFailure {
    pub reason: Box<str>,
    pub place: Place,
    /// For each of the suite's metrics, whether it would cover the case without the mark.
    pub metrics: Box<[bool]>,
}

/// A field of a case that only some metrics read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CaseField {
    Expected,
    ExpectedCalls,
    Relevant,
    Metadata,
}

/// A case's place in a conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Turn {
    /// The first turn is 1.
    pub number: usize,
    /// A digest of the inputs of the turns before it.
    pub earlier: u64,
}

impl Turn {
    pub fn feed(self, digest: &mut Digest) {
        digest.add("turn").add_number(self.earlier);
    }
}

#[derive(Clone)]
pub(crate) struct Assertion {
    pub condition: Arc<dyn Condition>,
    pub place: Place,
}

/// What an assertion asks of a reply.
pub(crate) trait Condition: Any + Send + Sync {
    /// A digest of all that decides whether it holds.
    fn identity(&self) -> u64;

    /// What a snapshot calls it. It does not depend on where the assertion stands.
    fn name(&self) -> &str;

    /// What a report calls it, on one line.
    fn text(&self) -> &Arc<str>;

    /// Whether it may depend on this field of the case.
    fn reads(&self, case: &Case, field: CaseField) -> bool;

    /// An `Err` makes the case an error. `scratch` is a folder for caches.
    fn examine(&self, case: &Case, reply: &Reply, resources: &Resources)
    -> Result<Finding, String>;

    /// Whether it holds for this reply, whose output is empty, and would not with any text.
    fn asks_for_no_output(&self, case: &Case, reply: &Reply) -> bool;

    /// The most calls to a judge that it takes for one reply.
    fn judge_calls(&self, case: &Case) -> usize;

    /// Whether it says that calls to this tool count for nothing.
    fn ignores_tool(&self, tool: &str) -> bool;

    /// The tools that it wants or forbids.
    fn named_tools(&self) -> Vec<&str>;

    /// Whether `other` provably holds for every reply for which this does.
    fn implies(&self, other: &dyn Condition) -> bool;
}

pub(crate) struct Finding {
    pub holds: bool,
    pub reason: Option<String>,
    /// These are to blame if the assertion around it does not hold.
    pub wrong_calls: Vec<WrongCall>,
}

impl PartialEq for Assertion {
    fn eq(&self, other: &Self) -> bool {
        self.condition.identity() == other.condition.identity()
    }
}

impl std::fmt::Debug for Assertion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.condition.text())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Pair {
    pub is_negated_half: bool,
    pub other_expected: Option<Expected>,
}

impl Case {
    /// A case that has nothing but its input yet.
    pub fn new(id: impl Into<String>, input: Input, place: Place) -> Self {
        let id = id.into();
        Self {
            id,
            input,
            expected: None,
            relevant: None,
            tags: Vec::new(),
            cluster: None,
            must_pass: false,
            pair: None,
            details: None,
            place,
        }
    }

    pub fn without(&self, field: CaseField) -> Self {
        let mut case = self.clone();
        let details = case.details.iter_mut().map(Arc::make_mut);
        match field {
            CaseField::Expected => case.expected = None,
            CaseField::Relevant => case.relevant = None,
            CaseField::ExpectedCalls => details.for_each(|it| it.expected_calls = None),
            CaseField::Metadata => details.for_each(|it| it.metadata = None),
        }
        case
    }

    /// The acceptable answers; none if it has no `expected`.
    pub fn answers(&self) -> &[String] {
        self.expected.as_ref().map_or(&[], Expected::answers)
    }

    pub fn assertions(&self) -> &[Assertion] {
        self.details.as_ref().map_or(&[], |details| &details.assertions)
    }

    pub fn expected_calls(&self) -> Option<&ExpectedCalls> {
        self.details.as_ref()?.expected_calls.as_ref()
    }

    pub fn stubs(&self) -> Option<&Stubs> {
        self.details.as_ref()?.stubs.as_ref()
    }

    pub fn expects_its_input(&self) -> bool {
        self.details.as_ref().is_some_and(|details| details.expects_its_input)
    }

    pub fn turn(&self) -> Option<Turn> {
        self.details.as_ref()?.turn
    }

    pub fn known_failure(&self) -> Option<&KnownFailure> {
        self.details.as_ref()?.known_failure.as_ref()
    }

    /// How many turns of its conversation come before it.
    pub fn earlier_turns(&self) -> usize {
        self.turn().map_or(0, |turn| turn.number - 1)
    }

    /// Whether the target is sent replies from before, which a transcript may then repeat.
    pub fn has_history(&self) -> bool {
        self.earlier_turns() > 0
            || self.input.messages().iter().any(|it| it.role == Speaker::Assistant)
    }

    pub fn set_assertions(&mut self, assertions: Vec<Assertion>) {
        if !assertions.is_empty() {
            Arc::make_mut(self.details.get_or_insert_default()).assertions = assertions.into();
        }
    }

    /// The metadata, as JSON.
    pub fn metadata(&self) -> Option<&str> {
        self.details.as_ref()?.metadata.as_deref()
    }

    /// What a cassette keeps its verdicts under. A row that tests a metric has its place for an id, and that moves.
    pub fn lasting_id(&self) -> String {
        match self.id == self.place.to_string() {
            true => format!("row-{:016x}", self.fingerprint()),
            false => self.id.clone(),
        }
    }

    pub fn is_unanswerable(&self) -> bool {
        self.expected.as_ref().is_some_and(Expected::is_unanswerable)
    }

    pub fn is_negated_half(&self) -> bool {
        self.pair.as_ref().is_some_and(|pair| pair.is_negated_half)
    }

    /// Changes when the question or what is expected of it does, whatever their order in the file and
    /// the order of keys at any depth. Baselines store it, so its value for a case must never change.
    pub fn fingerprint(&self) -> u64 {
        let mut digest = self.digest(KeyOrder::Sorted);
        let calls = self.expected_calls().filter(|_| !self.expects_its_input());
        calls.iter().for_each(|calls| calls.feed(&mut digest));
        let mut identities: Vec<_> =
            self.assertions().iter().map(|it| it.condition.identity()).collect();
        identities.sort_unstable();
        identities.iter().for_each(|identity| _ = digest.add("assert").add_number(*identity));
        digest.finish()
    }

    /// What format 1 stored, and derived ids still use. It is [`Self::fingerprint`] unless the case
    /// has nested keys, expected calls or assertions.
    pub fn format_1_fingerprint(&self) -> u64 {
        self.digest(KeyOrder::AsTyped).finish()
    }

    pub fn other_output(&self) -> Option<&str> {
        self.details.as_ref()?.other_output.as_deref()
    }

    /// Cases that ask the same, with the same stubs, have the same digest, whatever they expect.
    pub fn input_digest(&self, order: KeyOrder) -> u64 {
        self.asked(order).finish()
    }

    fn asked(&self, order: KeyOrder) -> Digest {
        let mut digest = self.question(order);
        self.stubs().iter().for_each(|stubs| stubs.feed(&mut digest));
        digest
    }

    /// The digest of what it asks, without its stubs.
    pub fn question(&self, order: KeyOrder) -> Digest {
        let mut digest = Digest::default();
        self.turn().iter().for_each(|turn| turn.feed(&mut digest));
        self.input.feed(&mut digest, order);
        digest
    }

    fn digest(&self, order: KeyOrder) -> Digest {
        let mut digest = self.asked(order);
        let expected = self.expected.as_ref().filter(|_| !self.expects_its_input());
        expected.iter().for_each(|expected| expected.feed(&mut digest, order));
        self.relevant.iter().for_each(|relevant| relevant.feed(&mut digest));
        digest
    }
}
