//! Reading a table's cell as text, a list or a map.

use super::fields::Kind;
use super::python;
use crate::document::{Node, Value, json, yaml};
use crate::error::{Place, Problem};

const SEPARATORS: &[char] = &[',', ';', '|', '\n'];

/// Reads `cell` for a field of this `kind`. An empty cell is null, unless it is an output.
pub(super) fn read(cell: Node, kind: Kind, warn: &mut dyn FnMut(Problem)) -> Result<Node, Problem> {
    let (text, place) = (cell.as_str().unwrap_or_default().trim(), &cell.place);
    let as_text = |text: &str| Node::text(text, place.clone());
    let may_nest = match kind {
        Kind::Output => return Ok(cell),
        _ if text.is_empty() => return Ok(Node::null(place)),
        Kind::Text => return Ok(cell),
        Kind::Name => return Ok(as_text(text)),
        // pandas writes a column of 0 and 1 that has gaps as floats.
        Kind::Flag => return Ok(as_text(text.strip_suffix(".0").unwrap_or(text))),
        Kind::Settings => return settings(&cell),
        Kind::Expected | Kind::Contexts | Kind::Tags => text.starts_with('['),
        Kind::Ids | Kind::Map => text.starts_with(['[', '{']),
    };
    if may_nest && let Some(node) = structure(&cell) {
        if matches!(kind, Kind::Expected)
            && node.items().len() > 1
            && node.items().iter().all(|it| it.as_str().is_some())
            && !text.contains(['"', '\''])
        {
            let help = "write [\"1\", \"2\"] if either is right, or [\"[1, 2]\"] if the answer is the list";
            return Err(Problem::at(place, "this cell could be one answer or several").help(help));
        }
        return Ok(node);
    }
    let inside = text.get(1..).unwrap_or_default().trim_start();
    if may_nest && inside.starts_with(['"', '\'', '{', '“', '‘']) {
        return Err(Problem::at(place, "this cell starts like a list or a map, but is not one").help(
            "write it like [\"a\", \"b\"], with straight quotes; if it is plain text, write it as a list with one item",
        ));
    }
    let bracketed = inside.strip_suffix(']').filter(|_| text.starts_with('['));
    Ok(match (kind, bracketed) {
        (Kind::Tags | Kind::Ids, Some(inside)) => split(inside, SEPARATORS, place),
        (Kind::Tags, None) => split(text, SEPARATORS, place),
        (Kind::Ids, None) if text.contains(SEPARATORS) => {
            return Err(Problem::at(place, "this cell could be one id or several")
                .help("write it as a list: [\"a\", \"b\"] for two, or [\"a, b\"] for one"));
        }
        (Kind::Ids, None) => as_text(text),
        (Kind::Expected, _) if text == "\"\"" => as_text(""),
        (Kind::Expected, Some(inside)) if inside.contains(',') => {
            let message = "a cell in brackets, with no quotes, is read as one answer";
            warn(Problem::at(place, message).help("for several answers, write [\"a\", \"b\"]"));
            cell
        }
        _ => cell,
    })
}

fn settings(cell: &Node) -> Result<Node, Problem> {
    structure(cell).map(Ok).unwrap_or_else(|| {
        let parsed = yaml::parse(cell.as_str().unwrap_or_default(), &cell.place);
        let mut node = parsed.map_err(|problems| {
            Problem::at(&cell.place, problems.first_message())
                .help("write the cell like [{\"contains\": \"a\"}], or like contains: a")
        })?;
        node.move_to(&cell.place);
        Ok(node)
    })
}

/// The list or map that a cell spells in JSON or Python.
pub(super) fn structure(cell: &Node) -> Option<Node> {
    let text = cell.as_str()?.trim();
    let mut node =
        json::parse(text, &cell.place).ok().or_else(|| python::parse(text, &cell.place))?;
    // Doubled quotes shift the positions inside a cell, so all point at its start.
    node.move_to(&cell.place);
    Some(node)
}

/// The same, but never a text or a number that the cell spells.
pub(super) fn nested(cell: &Node) -> Option<Node> {
    structure(cell).filter(|it| matches!(it.value, Value::List(_) | Value::Map(_)))
}

pub(super) fn split(text: &str, separators: &[char], place: &Place) -> Node {
    let parts = text.split(separators).map(str::trim).filter(|part| !part.is_empty());
    Node::list(parts.map(|part| Node::text(part, place.clone())).collect(), place.clone())
}
