//! A row with `turns`, which stands for a case for each of them.

use std::sync::Arc;

use crate::case::{Case, KeyOrder, Turn};
use crate::document::{Entry, Node, Value};
use crate::error::{Problem, Problems};
use crate::setting::{OneOrMany, Setting};

/// The keys of a case that only the whole conversation has.
const OF_THE_WHOLE: [&str; 3] = ["id", "cluster", "turns"];
/// Those that its turns take from it, unless they have their own. Tags and stubs add up.
const INHERITED: [&str; 6] =
    ["tags", "stubs", "must_pass", "known_failure", "description", "metadata"];

/// A row for each turn, with the conversation's id. `None` if `row` is a single case.
pub(super) fn rows(row: &Node) -> Option<Result<Vec<Node>, Problems>> {
    row.get("turns").map(|turns| split(row, turns))
}

fn split(row: &Node, turns: &Node) -> Result<Vec<Node>, Problems> {
    if turns.items().is_empty() {
        let help = "write it like `[{input: Hello}, {input: And in France?, expected: Paris}]`";
        return Err(turns.mismatch("a list of one or more turns").help(help).into());
    }
    let mut shared = Vec::new();
    for entry @ Entry { key, place, node } in row.entries() {
        // A table that also holds single cases leaves these cells empty.
        if OF_THE_WHOLE.contains(&key.as_str()) || INHERITED.contains(&key.as_str()) {
            shared.extend((key != "turns").then_some(entry));
        } else if !node.is_unfilled() {
            let help = format!(
                "move it into its turn; in a dataset, `columns: {{{key}: null}}` leaves it out"
            );
            return Err(Problem::at(place, format!("`{key}` stands beside `turns`"))
                .help(help)
                .into());
        }
    }
    turns.items().iter().map(|turn| turn_row(turn, &shared)).collect()
}

fn turn_row(turn: &Node, shared: &[&Entry]) -> Result<Node, Problems> {
    let mut entries = match &turn.value {
        Value::Map(entries) => entries.clone(),
        _ => vec![Entry::new("input", turn.clone())],
    };
    for Entry { key, place, .. } in &entries {
        let help = match key.as_str() {
            "id" => "name the conversation; its turns are `<id>/1`, `<id>/2` and so on",
            "cluster" => "give it to the conversation",
            "turns" | "negated" => "write another conversation",
            "role" => {
                "a turn is a case, like `{input: Hello}`; to send fixed messages, list them under `input`"
            }
            _ => continue,
        };
        return Err(Problem::at(place, format!("a turn has no `{key}`")).help(help).into());
    }
    for &entry in shared {
        match entries.iter_mut().find(|own| own.key == entry.key) {
            None => entries.push(entry.clone()),
            Some(own) if own.key == "tags" => {
                let [first, more] = [&entry.node, &own.node].map(OneOrMany::<Node>::read);
                own.node.value = Value::List([first?.0, more?.0].concat());
            }
            Some(own) if own.key == "stubs" => {
                let [first, more] = [&own.node, &entry.node].map(Vec::<Node>::read);
                own.node.value = Value::List([first?, more?].concat());
            }
            Some(_) => {}
        }
    }
    Ok(Node { value: Value::Map(entries), place: turn.place.clone() })
}

pub(super) fn mark(case: &mut Case, number: usize, earlier: u64) {
    Arc::make_mut(case.details.get_or_insert_default()).turn = Some(Turn { number, earlier });
}

/// Makes each turn's digests depend on the inputs before it, once all inputs have been read.
pub(super) fn link(cases: &mut [Case]) {
    for position in 1..cases.len() {
        if let before @ 1.. = cases[position].earlier_turns() {
            let earlier = cases[position - 1].input_digest(KeyOrder::Sorted);
            mark(&mut cases[position], before + 1, earlier);
        }
    }
}

/// Gives each turn its id and its cluster. Until then the first turn has the conversation's id.
pub(super) fn name(cases: &mut [Case]) {
    let mut conversation = String::new();
    for case in cases {
        let Some(Turn { number, .. }) = case.turn() else { continue };
        if number == 1 {
            conversation = std::mem::take(&mut case.id);
        }
        case.id = format!("{conversation}/{number}");
        case.cluster.get_or_insert_with(|| conversation.clone());
    }
}
