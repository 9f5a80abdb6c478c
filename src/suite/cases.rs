//! Rows to cases.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::assertions::AssertList;
use super::turns;
use crate::baseline::Outputs;
use crate::case::{
    Case, Details, Expected, ExpectedCalls, Input, KeyOrder, KnownFailure, Pair, Relevant, Reply,
    ReplyKeys, Stubs, negated_id, turns_around,
};
use crate::dataset::{Includer, names_a_file};
use crate::document::{Node, json};
use crate::error::{Place, Problem, Problems};
use crate::setting::{
    Deferred, Key, OneOrMany, Schema, Section, Setting, check_keys, map_schema, schema, section,
};
use crate::text::{excerpt, is_among};

section! {
    struct CaseKeys {
        /// Unique in the suite. If left out, it is derived from the input.
        id: Option<String>,
        /// What the target is asked: text, a map, or a list of `{role, content}` messages.
        input: Input,
        /// One answer, or a list of acceptable ones. `""` or `[]` means that there is no answer.
        expected: Option<Expected>,
        /// The tools that the reply should call: each `{name, arguments}`, or a name. `[]` means none.
        expected_calls: Option<ExpectedCalls>,
        /// Fixed results for tool calls in this case. These are tried before the suite's.
        stubs: Option<Stubs>,
        /// The ids of the relevant documents, or a map of id to grade.
        relevant: Option<Relevant>,
        /// What must hold of the reply.
        assert: Option<Deferred<AssertList>>,
        /// What the case is about, for reports.
        description: Option<String>,
        /// Free data, which assertions can use as `{{metadata.field}}`. No target sees it.
        metadata: Option<Node>,
        /// Labels that reports break scores down by, and that a metric can be limited to.
        tags: OneOrMany<String> = OneOrMany(Vec::new()),
        /// Give the same value to cases that are not independent, such as those on one document. They count as one piece of evidence.
        cluster: Option<String>,
        /// The case gets a test of its own, and must reach each metric's `min` by itself.
        must_pass: bool = false,
        /// Why the case is wrong today. It still runs and is shown, but no metric counts it. Remove this once the case passes.
        known_failure: Option<String>,
        /// The other half of a negation pair, scored as the case `<id>/negated`.
        negated: Option<Deferred<NegatedHalf>>,
    }
}

const TURNS: Key = Key {
    names: &["turns"],
    about: "In place of `input`, the cases of one conversation, scored as `<id>/1`, `<id>/2` and so on. A text stands for an input.",
    schema: || schema!({"type": "array", "minItems": 1, "items": {"anyOf": [String::schema(), map_schema(&[CaseKeys::KEYS, ReplyKeys::KEYS])]}}),
    required: || false,
};

const CASE_KEYS: &[&[Key]] = &[CaseKeys::KEYS, &[TURNS], ReplyKeys::KEYS];

/// A row under `cases`, which is read like a row of a dataset.
pub(super) struct InlineCase(pub Node);

impl Setting for InlineCase {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self(node.clone()))
    }

    fn schema() -> Schema {
        let mut schema = map_schema(CASE_KEYS);
        schema["required"] = schema!([]);
        schema["oneOf"] = schema!([{"required": ["input"]}, {"required": ["turns"]}]);
        schema
    }
}

section! {
    struct NegatedKeys {
        /// The negated question.
        input: Input,
        /// Its answer, or a list of acceptable ones.
        expected: Option<Expected>,
        /// The tools that its reply should call.
        expected_calls: Option<ExpectedCalls>,
        /// Its relevant documents; those of the case if left out.
        relevant: Option<Relevant>,
        /// What must hold of its reply, beside the suite's own `assert`.
        assert: Option<Deferred<AssertList>>,
    }
}

pub(super) struct NegatedHalf {
    keys: NegatedKeys,
    has_reply: bool,
}

const NEGATED_KEYS: &[&[Key]] = &[NegatedKeys::KEYS, ReplyKeys::KEYS];

impl Setting for NegatedHalf {
    fn read(node: &Node) -> Result<Self, Problems> {
        let (keys, has_reply) = read_with_reply(node, NEGATED_KEYS)?;
        Ok(Self { keys, has_reply })
    }

    fn schema() -> Schema {
        map_schema(NEGATED_KEYS)
    }
}

/// Reads `S` from a map that may also hold a reply, and says whether it does.
fn read_with_reply<S: Section>(row: &Node, allowed: &[&[Key]]) -> Result<(S, bool), Problems> {
    check_keys(row, allowed)?;
    let mut problems = Problems::default();
    let (keys, reply) = (problems.keep(S::read_keys(row)), problems.keep(Reply::in_row(row)));
    keys.zip(reply.map(|reply| reply.is_some())).ok_or(problems)
}

#[derive(Default)]
pub(super) struct ReadCases {
    pub cases: Vec<Case>,
    /// How many of them are written in the suite. They come before those of its dataset.
    pub written: usize,
    /// The cases whose id is still to be derived.
    unnamed: Vec<usize>,
    /// The `assert` of each case that has one, after its index.
    pub assertions: Vec<(usize, Node)>,
    /// Each input that names a file which is still to be read, after the index of its case.
    unread_inputs: Vec<(usize, Node)>,
    pub has_replies: bool,
    pub warnings: Vec<Problem>,
}

/// Puts the case's id, or else its input, before each problem.
fn naming(row: &Node, mut problems: Problems) -> Problems {
    if let Some(name) = ["id", "input"]
        .iter()
        .find_map(|key| row.get(key)?.as_str().filter(|name| !name.trim().is_empty()))
    {
        problems.kept.iter_mut().for_each(|problem| {
            problem.message.insert_str(0, &format!("case `{}`: ", excerpt(name, 60)))
        });
    }
    problems
}

impl ReadCases {
    pub fn add(&mut self, row: &mut Node) -> Result<(), Problems> {
        let added = match turns::rows(row) {
            Some(rows) => {
                check_keys(row, CASE_KEYS).and(rows).and_then(|rows| self.add_turns(rows))
            }
            None => self.add_cases(row),
        };
        added.map_err(|faults| naming(row, faults))
    }

    fn add_turns(&mut self, rows: Vec<Node>) -> Result<(), Problems> {
        let (first, mut problems) = (self.cases.len(), Problems::default());
        rows.into_iter().for_each(|mut row| _ = problems.keep(self.add_cases(&mut row)));
        self.cases[first..].iter_mut().zip(1..).for_each(|(case, it)| turns::mark(case, it, 0));
        while self.unnamed.pop_if(|index| *index > first).is_some() {}
        problems.or(())
    }

    /// Adds the cases of the rows that follow.
    pub fn append(&mut self, mut later: Self) {
        self.unnamed.extend(later.unnamed.iter().map(|index| self.cases.len() + index));
        let shifted = |(index, node)| (self.cases.len() + index, node);
        self.assertions.extend(later.assertions.into_iter().map(shifted));
        self.unread_inputs.extend(later.unread_inputs.into_iter().map(shifted));
        self.cases.append(&mut later.cases);
        self.has_replies |= later.has_replies;
    }

    /// Reads the files that inputs name, one case at a time.
    pub fn include_inputs(&mut self, includer: Includer<'_>, problems: &mut Problems) {
        for (index, mut node) in std::mem::take(&mut self.unread_inputs) {
            let input = includer.include("input", &mut node).and_then(|()| Input::read(&node));
            problems.keep(input.map(|input| self.cases[index].input = input));
            problems.keep(self.cases[index].expect_answer_in_input());
        }
    }

    /// Call this once every row is in.
    pub fn assign_ids(&mut self, outputs: Outputs, problems: &mut Problems) {
        turns::link(&mut self.cases);
        self.derive_ids(outputs);
        turns::name(&mut self.cases);
        self.check_ids(problems);
    }

    fn add_cases(&mut self, row: &mut Node) -> Result<(), Problems> {
        // It is moved out, so that reading the keys does not copy it.
        let list = row.get_mut("assert").map(Node::take);
        let (keys, has_reply) = read_with_reply::<CaseKeys>(row, CASE_KEYS)?;
        let CaseKeys {
            id,
            input,
            expected,
            expected_calls,
            stubs,
            relevant,
            assert,
            description,
            metadata,
            tags: OneOrMany(tags),
            cluster,
            must_pass,
            known_failure,
            negated,
        } = keys;
        let known_failure = mark_of(row, known_failure)?;
        let negated =
            negated.map(|half| half.get().map(|read| (read, half.node.place))).transpose()?;
        match &id {
            Some(id) if id.trim().is_empty() => {
                let help = "name the case, or leave `id` out";
                return Err(Problem::at(&row.place, "`id` is empty").help(help).into());
            }
            Some(_) => {}
            None => self.unnamed.push(self.cases.len()),
        }
        self.has_replies |= has_reply;
        let place = row.place.clone();
        let has_details = description.is_some()
            || metadata.is_some()
            || expected_calls.is_some()
            || stubs.is_some()
            || known_failure.is_some();
        let details = has_details.then(|| Details {
            ref_reply: None,
            known_failure,
            expected_calls,
            stubs,
            description: description.map(Into::into),
            metadata: metadata.map(|metadata| json::write(&metadata).into()),
            ..Details::default()
        });
        let mut case = Case {
            details: details.map(Arc::new),
            expected,
            relevant,
            tags,
            cluster,
            must_pass,
            ..Case::new(id.unwrap_or_default(), input, place)
        };
        let index = self.cases.len();
        self.assertions.extend(assert.and(list).map(|list| (index, list)));
        for (index, half) in (index..).zip([&*row].into_iter().chain(row.get("negated"))) {
            let unread = half.get("input").filter(|input| names_a_file(input));
            self.unread_inputs.extend(unread.map(|input| (index, input.clone())));
        }
        let other_half = negated.map(|(mut half, place)| {
            self.has_replies |= half.has_reply;
            self.assertions.extend(half.keys.assert.take().map(|list| (index + 1, list.node)));
            negated_half(&mut case, half.keys, place)
        });
        self.cases.push(case);
        self.cases.extend(other_half);
        let is_read = |at: &usize| self.unread_inputs.iter().rev().take(2).all(|it| it.0 != *at);
        (index..self.cases.len())
            .filter(is_read)
            .try_for_each(|at| self.cases[at].expect_answer_in_input())
    }

    /// An id comes from the input alone where it can, so that it outlasts reordering and an edit of
    /// `expected`. Baselines hold these ids, so the rule must never change.
    fn derive_ids(&mut self, outputs: Outputs) {
        let of_input = |case: &Case| case.question(KeyOrder::AsTyped).finish();
        let mut askers: HashMap<u64, usize> = HashMap::new();
        self.unnamed
            .iter()
            .for_each(|&index| *askers.entry(of_input(&self.cases[index])).or_default() += 1);
        let mut copies: HashMap<u64, usize> = HashMap::new();
        let mut first_copy = None;
        for &index in &self.unnamed {
            let of_first = of_input(&self.cases[index]);
            let is_repeated = askers[&of_first] > 1;
            // The last turn's fingerprint covers every input of a conversation.
            let last = &self.cases[turns_around(&self.cases, index).end - 1];
            let digest = if is_repeated { last.format_1_fingerprint() } else { of_first };
            let case = &mut self.cases[index];
            let words = if outputs == Outputs::None { String::new() } else { case.input.slug() };
            case.id = format!("{words}{digest:012x}");
            if is_repeated
                && let copy @ 2.. = *copies.entry(digest).and_modify(|copy| *copy += 1).or_insert(1)
            {
                case.id = format!("{}-{copy}", case.id);
                first_copy.get_or_insert(case.place.clone());
            }
            if case.pair.is_some() {
                self.cases[index + 1].id = negated_id(&self.cases[index].id);
            }
        }
        self.warnings.extend(first_copy.map(|place| {
            Problem::at(&place, "this case repeats another's input and expected answer, so only their order tells them apart")
                .help("remove the copy, or give both an `id`")
        }));
    }

    fn check_ids(&self, problems: &mut Problems) {
        let mut places: HashMap<&str, &Place> = HashMap::with_capacity(self.cases.len());
        for case in &self.cases {
            match places.entry(&case.id) {
                Entry::Vacant(free) => drop(free.insert(&case.place)),
                Entry::Occupied(first) => {
                    let (id, first) = (first.key(), first.get());
                    let message = format!("two cases have the id `{id}`; the first is at {first}");
                    let help = "give one of them another id";
                    problems.push(Problem::at(&case.place, message).help(help));
                }
            }
        }
    }
}

/// A blank reason is no mark, as in an empty cell.
fn mark_of(row: &Node, reason: Option<String>) -> Result<Option<KnownFailure>, Problem> {
    let reason = reason.as_deref().map(str::trim).filter(|reason| !reason.is_empty());
    let key = row.entries().iter().find(|entry| entry.key == "known_failure");
    let Some((reason, key)) = reason.zip(key) else { return Ok(None) };
    if is_among("true false yes no 0 1", &reason.to_lowercase()) {
        let message = format!("`known_failure` takes a reason, and not `{reason}`");
        let help = "say what is wrong, like `known_failure: quotes the old price`, or leave it out";
        return Err(Problem::at(&key.place, message).help(help));
    }
    Ok(Some(KnownFailure { reason: reason.into(), place: key.place.clone(), metrics: [].into() }))
}

/// The second half shares the first's tags, cluster, `must_pass`, `known_failure`, stubs, description and metadata.
fn negated_half(case: &mut Case, keys: NegatedKeys, place: Place) -> Case {
    let pair =
        |is_negated_half, other_expected| Some(Box::new(Pair { is_negated_half, other_expected }));
    case.pair = pair(false, keys.expected.clone());
    let mut details = case.details.clone();
    if case.expected_calls().is_some() || keys.expected_calls.is_some() {
        Arc::make_mut(details.get_or_insert_default()).expected_calls = keys.expected_calls;
    }
    Case {
        details,
        id: negated_id(&case.id),
        input: keys.input,
        expected: keys.expected,
        relevant: keys.relevant.or_else(|| case.relevant.clone()),
        pair: pair(true, case.expected.clone()),
        place,
        ..case.clone()
    }
}
