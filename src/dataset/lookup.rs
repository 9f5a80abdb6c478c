//! Finding the value that a suite names, as in `ticket.messages.-1`.

use super::cell;
use super::fields::squash;
use crate::document::{Entry, Node};

/// Whether values have the types that their file gave them, or are all text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Values {
    Typed,
    Cells,
}

/// An exact match wins over one after [`squash`].
pub(super) fn column_named<'a>(row: &'a [Entry], name: &str) -> Option<&'a Node> {
    let alike = || {
        let squashed = Some(squash(name)).filter(|it| !it.is_empty())?;
        row.iter().find(|column| squash(&column.key) == squashed)
    };
    row.iter().find(|column| column.key == name).or_else(alike).map(|column| &column.node)
}

/// What the keys and positions of `path` lead to inside a column.
pub(super) fn reach(column: &Node, path: &[String], values: Values) -> Option<Node> {
    let parsed = (values == Values::Cells).then(|| cell::nested(column)).flatten();
    let step = |node, key: &String| match key.parse::<isize>() {
        Ok(at) if !Node::items(node).is_empty() => {
            let start = if at < 0 { node.items().len() } else { 0 };
            node.items().get(start.checked_add_signed(at)?)
        }
        // A text counts as a list of one item, as a column may mix texts and lists.
        Ok(0 | -1) if Node::as_str(node).is_some() => Some(node),
        _ => column_named(node.entries(), key),
    };
    path.iter().try_fold(parsed.as_ref().unwrap_or(column), step).cloned()
}

pub(super) fn value_of(row: &[Entry], name: &str, values: Values) -> Option<Node> {
    if let Some(column) = column_named(row, name) {
        return reach(column, &[], values);
    }
    let (outer, inner) = name.split_once('.')?;
    reach(column_named(row, outer)?, &Vec::from_iter(inner.split('.').map(String::from)), values)
}
