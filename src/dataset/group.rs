//! `group: input`, for files that have a row for each reference and repeat the input.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::document::{Entry, Node, Value, json};
use crate::error::{Problem, Problems};
use crate::setting::choice;

choice! {
    pub(super) enum GroupBy {
        Input = "input",
        File = "file",
    }
}

/// One row for each input, in the order of their first rows.
#[derive(Default)]
pub(super) struct Groups {
    rows: Vec<Node>,
    by_input: HashMap<String, usize>,
    problems: Problems,
}

impl Groups {
    pub fn add(&mut self, row: Node) {
        let is_sound = row.get("expected").is_none_or(|expected| expected.value != Value::Null);
        // A faulty row stays by itself, and is reported like any other.
        let Some(input) = row.get("input").filter(|_| is_sound) else { return self.rows.push(row) };
        let group = *self.by_input.entry(spelling_of_input(input)).or_insert(self.rows.len());
        match self.rows.get_mut(group) {
            Some(first) => _ = self.problems.keep(merge(first, row)),
            None => self.rows.push(row),
        }
    }

    pub fn finish(self, each: &mut dyn FnMut(Node)) -> Result<(), Problems> {
        self.rows.into_iter().for_each(each);
        self.problems.or(())
    }
}

/// It is in NFC and has no outer spaces, since nobody sees those in a spreadsheet.
pub(super) fn spelling_of_input(input: &Node) -> String {
    spelling(input).trim().nfc().collect()
}

fn spelling(node: &Node) -> String {
    node.as_str().map(String::from).unwrap_or_else(|| {
        let mut sorted = node.clone();
        sorted.sort_keys();
        json::write(&sorted)
    })
}

fn merge(group: &mut Node, row: Node) -> Result<(), Problem> {
    let (Value::Map(fields), Value::Map(later)) = (&mut group.value, row.value) else {
        return Ok(());
    };
    for field in later {
        let Some(Entry { node: first, .. }) = fields.iter_mut().find(|it| it.key == field.key)
        else {
            fields.push(field);
            continue;
        };
        let Entry { key, node, .. } = field;
        match key.as_str() {
            // The inputs match, and the others only name a row.
            "input" | "id" | "description" => {}
            "expected" | "relevant" | "tags" if is_flat(first) && is_flat(&node) => {
                unite(first, node)
            }
            // A spreadsheet may give the output in only one of the rows.
            _ if node.is_unfilled() || spelling(first) == spelling(&node) => {}
            _ if first.is_unfilled() => *first = node,
            _ => {
                let message = format!(
                    "this row has the input of the one at {}, but another `{key}`",
                    first.place
                );
                return Err(Problem::at(&node.place, message).help(format!(
                    "`group: input` makes one case of them, so give both the same `{key}`; or tell them apart by a second column, like `columns: {{input: [question, context]}}`"
                )));
            }
        }
    }
    Ok(())
}

/// A text, or a list of texts.
fn is_flat(node: &Node) -> bool {
    let is_text = |node: &Node| node.as_str().is_some();
    is_text(node) || matches!(&node.value, Value::List(items) if items.iter().all(is_text))
}

fn unite(first: &mut Node, later: Node) {
    let place = first.place.clone();
    let mut all = first.take().into_items();
    for item in later.into_items() {
        if all.iter().all(|earlier| earlier.as_str() != item.as_str()) {
            all.push(item);
        }
    }
    *first = Node::list(all, place);
}
