//! YAML to a [`Node`].
//!
//! serde_yaml keeps `1.10` only when it is asked for a string, and a string can be asked for only
//! where a scalar stands. So one pass reads the shape, and a second the text. A borrowed scalar
//! points into the source, which gives its position.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::lines::Lines;
use super::{Entry, Node, Scalar, Value, report_repeated_keys};
use crate::error::{Place, Problem, Problems};

/// Parses `source`, which starts at `origin` in its file.
pub(crate) fn parse(source: &str, origin: &Place) -> Result<Node, Problems> {
    let mut reader = Reader {
        lines: Lines::new(source, origin),
        last: origin.at(1, 1),
        problems: Problems::default(),
    };
    let node = ShapeOf
        .deserialize(serde_yaml::Deserializer::from_str(source))
        .and_then(|shape| match shape {
            Shape::Null => Ok(Node { value: Value::Null, place: origin.clone() }),
            shape => Fill { shape: &shape, reader: &mut reader }
                .deserialize(serde_yaml::Deserializer::from_str(source)),
        })
        .map_err(|error| {
            let place = error
                .location()
                .map_or(origin.clone(), |at| reader.lines.place(at.line(), at.column()));
            Problem::at(&place, format!("not valid YAML: {error}")).help(
                "check the indentation, and quote text that holds `: ` or starts with punctuation",
            )
        })?;
    reader.problems.or(node)
}

enum Shape {
    Null,
    Scalar(Scalar),
    List(Vec<Shape>),
    Map(Vec<Shape>),
}

struct ShapeOf;

impl<'de> DeserializeSeed<'de> for ShapeOf {
    type Value = Shape;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Shape, D::Error> {
        from.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($type:ty) => $kind:ident,)*) => {$(
        fn $method<E>(self, _: $type) -> Result<Shape, E> {
            Ok(Shape::Scalar(Scalar::$kind))
        }
    )*};
}

impl<'de> Visitor<'de> for ShapeOf {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value without a `!tag`")
    }

    visit_scalars! {
        visit_bool(bool) => Bool,
        visit_i64(i64) => Number,
        visit_u64(u64) => Number,
        visit_i128(i128) => Number,
        visit_u128(u128) => Number,
        visit_f64(f64) => Number,
        visit_str(&str) => Text,
    }

    fn visit_unit<E>(self) -> Result<Shape, E> {
        Ok(Shape::Null)
    }

    fn visit_none<E>(self) -> Result<Shape, E> {
        Ok(Shape::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Shape, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(ShapeOf)? {
            items.push(item);
        }
        Ok(Shape::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Shape, A::Error> {
        let mut values = Vec::new();
        while map.next_key::<String>()?.is_some() {
            values.push(map.next_value_seed(ShapeOf)?);
        }
        Ok(Shape::Map(values))
    }
}

struct Reader<'a> {
    lines: Lines<'a>,
    /// Stands in for the position of a scalar that is not borrowed.
    last: Place,
    problems: Problems,
}

struct Fill<'r, 'a> {
    shape: &'r Shape,
    reader: &'r mut Reader<'a>,
}

impl<'de> DeserializeSeed<'de> for Fill<'_, '_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Node, D::Error> {
        match self.shape {
            Shape::Null | Shape::Scalar(_) => from.deserialize_str(self),
            Shape::List(_) => from.deserialize_seq(self),
            Shape::Map(_) => from.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Fill<'_, '_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value that the first pass saw")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Node, E> {
        if let Some(place) = self.reader.lines.place_of(text) {
            self.reader.last = place;
        }
        self.visit_str(text)
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        let value = match self.shape {
            Shape::Scalar(kind) => Value::Scalar(text.into(), *kind),
            _ => Value::Null,
        };
        Ok(Node { value, place: self.reader.last.clone() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items: Vec<Node> = Vec::new();
        if let Shape::List(shapes) = self.shape {
            for shape in shapes {
                items.extend(list.next_element_seed(Fill { shape, reader: self.reader })?);
            }
        }
        let place = items.first().map_or(&self.reader.last, |item| &item.place).clone();
        Ok(Node { value: Value::List(items), place })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        if let Shape::Map(shapes) = self.shape {
            for shape in shapes {
                let key = map.next_key_seed(Fill {
                    shape: &Shape::Scalar(Scalar::Text),
                    reader: self.reader,
                })?;
                let Some(Node { value: Value::Scalar(key, _), place }) = key else { break };
                entries.push(Entry {
                    key,
                    place,
                    node: map.next_value_seed(Fill { shape, reader: self.reader })?,
                });
            }
        }
        report_repeated_keys(&entries, &mut self.reader.problems);
        let place = entries.first().map_or(&self.reader.last, |entry| &entry.place).clone();
        Ok(Node { value: Value::Map(entries), place })
    }
}

/// The documents of `source` that are not empty.
pub(crate) fn parse_all(source: &str, origin: &Place) -> Result<Vec<Node>, Problems> {
    Ok(Some(parse(source, origin)?).filter(|node| node.value != Value::Null).into_iter().collect())
}
