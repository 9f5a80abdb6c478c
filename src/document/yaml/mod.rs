//! YAML to a [`Node`].
//!
//! serde_yaml keeps `1.10` only when it is asked for a string, and a string can be asked for only
//! where a scalar stands. So one pass reads the [`shape`], and a second the text, in [`fill`].

mod explain;
mod fill;
mod guard;
mod lines;
mod shape;

use serde::de::DeserializeSeed;
use serde_yaml::Deserializer;

use super::Node;
use crate::error::{Place, Problem, Problems};
use fill::{Comments, Fill, Reader};
use lines::Lines;
use shape::{Budget, Shape, ShapeOf};

pub(crate) const SEVERAL_DOCUMENTS: &str = "a second YAML document starts here";

/// Parses `source`, which starts at `origin` in its file and holds one document or none.
pub(crate) fn parse(source: &str, origin: &Place) -> Result<Node, Problems> {
    only(documents(source, origin, Comments::Spaced)?, origin)
}

/// Parses another tool's file, which must mean what it means to that tool.
pub(crate) fn parse_foreign(source: &str, origin: &Place) -> Result<Node, Problems> {
    only(documents(source, origin, Comments::Any)?, origin)
}

fn only(documents: Vec<Node>, origin: &Place) -> Result<Node, Problems> {
    let mut documents = documents.into_iter();
    match (documents.next(), documents.next()) {
        (_, Some(second)) => Err(Problem::at(&second.place, SEVERAL_DOCUMENTS)
            .help("remove the `---` above it, or move it to a file of its own")
            .into()),
        (first, None) => Ok(first.unwrap_or(Node::null(origin))),
    }
}

/// The documents of `source` that are not empty.
pub(crate) fn parse_all(source: &str, origin: &Place) -> Result<Vec<Node>, Problems> {
    documents(source, origin, Comments::Spaced)
}

fn documents(source: &str, origin: &Place, comments: Comments) -> Result<Vec<Node>, Problems> {
    let mut lines = Lines::new(source, origin);
    guard::check(&mut lines)?;
    let mut budget = Budget::of(source);
    let mut shapes = Vec::new();
    for document in Deserializer::from_str(source) {
        let shape = ShapeOf::new(&mut budget).deserialize(document);
        shapes.push(shape.map_err(|error| explain::problem(&error, budget.fault, &mut lines))?);
    }
    let mut reader = Reader::new(lines, comments);
    let mut documents = Vec::new();
    for (shape, document) in shapes.iter().zip(Deserializer::from_str(source)) {
        if !matches!(shape, Shape::Null) {
            let node = Fill { shape, reader: &mut reader }.deserialize(document);
            documents
                .push(node.map_err(|error| explain::problem(&error, None, &mut reader.lines))?);
        }
    }
    reader.problems.or(documents)
}
