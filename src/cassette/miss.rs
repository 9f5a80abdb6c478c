//! The requests that a cassette lacks, and how they differ from those that it has.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::exchange::{Request, Slot};
use super::matching::parse;
use super::player::{CaseState, Player, Wanted};
use crate::document::{Node, Value, json};
use crate::error::Place;
use crate::text::counted;

/// How many groups keep their texts.
const MOST_EXPLAINED: usize = 100;
const MOST_CHANGES: usize = 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Misses {
    /// The largest first.
    pub groups: Vec<MissedCases>,
    /// About how many requests `record` would send.
    pub calls: usize,
    /// They were missed when `record` replayed what it had just written.
    pub is_after_recording: bool,
}

/// Cases whose first missed request has the same cause.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MissedCases {
    /// Sorted.
    pub cases: Vec<String>,
    /// The first case's service, method and path.
    pub request: String,
    /// The first case's file, which need not exist.
    pub file: Place,
    pub reason: Reason,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Reason {
    /// The case has no unused recording of a request to that service.
    New,
    /// The request is recorded, for fewer repeats or for a call that sent it less often.
    FewerDraws,
    Conflict,
    /// It was sent in this run and its response was not kept, for a reason that follows "the service".
    NotKept(String),
    /// From the nearest recorded request. Empty in a group too far down to be shown.
    Changed(Vec<Change>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Change {
    /// Like `messages[0].content`.
    pub part: String,
    /// Empty where the request lacks the part.
    pub recorded: String,
    pub sent: String,
}

impl Misses {
    /// `not_kept` says why a response was not recorded, if this pass follows a recording.
    pub(super) fn of(player: &Player, not_kept: Option<&HashMap<Slot, String>>) -> Option<Self> {
        let (mut groups, mut positions) = (Vec::<MissedCases>::new(), HashMap::new());
        let (mut slots, mut later_calls) = (HashSet::new(), 0);
        player.each_case(|name, state| {
            let Some(first) = state.missed.iter().min_by_key(|it| it.draw.repeat) else { return };
            let reason = match not_kept.and_then(|all| all.get(&first.slot())) {
                Some(why) => Reason::NotKept(why.clone()),
                None if player.conflicted.contains(name) => Reason::Conflict,
                None => reason(first, state),
            };
            let position =
                *positions.entry(gist(&reason, not_kept.is_some())).or_insert(groups.len());
            if position == groups.len() {
                let file = Place::file(player.shelf.own.path(name));
                let request = first.request.line.clone();
                groups.push(MissedCases { cases: Vec::new(), request, file, reason });
            }
            groups[position].cases.push(first.case.clone());
            // A call ends at its first miss. What used to follow that is likely to be sent too.
            let missed: HashSet<Slot> = state.missed.iter().map(Wanted::slot).collect();
            let unused = state.recording.slots().filter(|slot| !state.used.contains(slot)).count();
            later_calls += unused.saturating_sub(missed.len());
            slots.extend(missed);
        });
        groups.iter_mut().for_each(|group| group.cases.sort());
        groups.sort_by_key(|group| std::cmp::Reverse(group.cases.len()));
        for group in groups.iter_mut().skip(MOST_EXPLAINED) {
            if let Reason::Changed(changes) = &mut group.reason {
                changes.clear();
            }
        }
        let (calls, is_after_recording) = (slots.len() + later_calls, not_kept.is_some());
        (!groups.is_empty()).then_some(Self { groups, calls, is_after_recording })
    }

    /// What happened, without a stop at its end.
    pub fn summary(&self) -> String {
        let cases = counted(self.cases().count(), "case");
        match self.is_after_recording {
            true => format!("what was just recorded does not replay for {cases}"),
            false => format!("{cases} sent a request that the cassette does not have"),
        }
    }

    pub fn cases(&self) -> impl Iterator<Item = &String> {
        self.groups.iter().flat_map(|group| &group.cases)
    }
}

fn reason(missed: &Wanted, CaseState { recording, used, .. }: &CaseState) -> Reason {
    let sent = &*missed.request;
    if recording.exchanges.contains_key(&sent.key) {
        return Reason::FewerDraws;
    }
    let service = |request: &Request| request.line.split(' ').next().map(String::from);
    let unused = recording.exchanges.values().filter(|exchange| {
        let is_unused = |&draw| !used.contains(&(exchange.request.key, draw));
        service(&exchange.request) == service(sent) && exchange.responses.keys().any(is_unused)
    });
    let nearest = unused.min_by_key(|exchange| {
        let [old, new] = differing([&exchange.request.body, &sent.body]);
        let has_the_draw = exchange.responses.contains_key(&missed.draw);
        (exchange.request.line != sent.line, !has_the_draw, old.len() + new.len())
    });
    nearest.map_or(Reason::New, |exchange| Reason::Changed(changes(&exchange.request, sent)))
}

/// Each without the start and the end that the two share.
fn differing([one, other]: [&[u8]; 2]) -> [&[u8]; 2] {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    [&one[..one.len() - end], &other[..other.len() - end]]
}

/// The same for cases that one edit has changed. An unsteady part has other words each time.
fn gist(reason: &Reason, is_unsteady: bool) -> Reason {
    let Reason::Changed(changes) = reason else { return reason.clone() };
    let edit = |Change { part, recorded, sent }: &Change| {
        let [recorded, sent] = differing([recorded.as_bytes(), sent.as_bytes()])
            .map(|it| if is_unsteady { String::new() } else { String::from_utf8_lossy(it).into() });
        Change { part: part.clone(), recorded, sent }
    };
    Reason::Changed(changes.iter().map(edit).collect())
}

fn changes(recorded: &Request, sent: &Request) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut add = |part: &str, [recorded, sent]: [String; 2]| {
        changes.extend((recorded != sent).then(|| Change { part: part.into(), recorded, sent }));
    };
    add("the address", [recorded, sent].map(|request| request.line.clone()));
    match (parse(&recorded.body), parse(&sent.body)) {
        (Some(old), Some(new)) => compare("", [Some(&old), Some(&new)], &mut add),
        _ => add("the body", [recorded, sent].map(|it| String::from_utf8_lossy(&it.body).into())),
    }
    changes.truncate(MOST_CHANGES);
    changes
}

fn compare(part: &str, nodes: [Option<&Node>; 2], add: &mut dyn FnMut(&str, [String; 2])) {
    match nodes.map(|node| node.map(|node| &node.value)) {
        [Some(Value::Map(old)), Some(Value::Map(new))] => {
            let names: BTreeSet<&str> = old.iter().chain(new).map(|it| &*it.key).collect();
            let dot = if part.is_empty() { "" } else { "." };
            for name in names {
                compare(&format!("{part}{dot}{name}"), nodes.map(|node| node?.get(name)), add);
            }
        }
        [Some(Value::List(old)), Some(Value::List(new))] if old.len() == new.len() => {
            for (at, (old, new)) in old.iter().zip(new).enumerate() {
                compare(&format!("{part}[{at}]"), [Some(old), Some(new)], add);
            }
        }
        [Some(Value::Scalar(old, _)), Some(Value::Scalar(new, _))] if old != new => {
            add(part, [old.clone(), new.clone()]);
        }
        _ => add(
            if part.is_empty() { "the body" } else { part },
            nodes.map(|node| node.map(json::write).unwrap_or_default()),
        ),
    }
}
