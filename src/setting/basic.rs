//! Settings of everyday types.

use std::marker::PhantomData;

use super::{Schema, Setting, schema};
use crate::document::{Node, Value};
use crate::error::{Place, Problems};

/// Any scalar, as typed.
impl Setting for String {
    fn read(node: &Node) -> Result<Self, Problems> {
        let help = match node.value {
            Value::Scalar(ref text, _) => return Ok(text.clone()),
            Value::Null => "give it a value, in quotes if the text is `null`, `~` or empty",
            _ => "put the text in quotes if it holds `: ` or starts with a bracket",
        };
        Err(node.mismatch("text").help(help).into())
    }
}

/// Spreadsheets write `TRUE` and `1`, and YAML 1.1 `yes`.
impl Setting for bool {
    fn read(node: &Node) -> Result<Self, Problems> {
        match node.as_str().map(|text| text.trim().to_lowercase()).as_deref() {
            Some("true" | "yes" | "1") => Ok(true),
            Some("false" | "no" | "0") => Ok(false),
            _ => Err(node.mismatch("`true` or `false`").help("write one of the two").into()),
        }
    }

    fn schema() -> Schema {
        schema!({"type": "boolean"})
    }
}

fn number<T: std::str::FromStr>(
    node: &Node,
    wanted: &str,
    example: &str,
    fits: fn(&T) -> bool,
) -> Result<T, Problems> {
    let parsed = node.as_str().and_then(|text| text.trim().parse().ok());
    parsed
        .filter(fits)
        .ok_or_else(|| node.mismatch(wanted).help(format!("write it like {example}")).into())
}

/// A finite number.
impl Setting for f64 {
    fn read(node: &Node) -> Result<Self, Problems> {
        number(node, "a number", "0.8", |value: &f64| value.is_finite())
    }

    fn schema() -> Schema {
        schema!({"type": "number"})
    }
}

macro_rules! whole_numbers {
    ($($type:ty),*) => {$(
        impl Setting for $type {
            fn read(node: &Node) -> Result<Self, Problems> {
                number(node, "a whole number, 0 or more", "3", |_| true)
            }

            fn schema() -> Schema {
                schema!({"type": "integer", "minimum": 0})
            }
        }
    )*};
}
whole_numbers!(u32, u64, usize);

/// A whole number from 1 to `MAX`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Count<const MAX: usize = 1_000_000_000>(pub usize);

impl<const MAX: usize> Setting for Count<MAX> {
    fn read(node: &Node) -> Result<Self, Problems> {
        number(node, &format!("a whole number from 1 to {MAX}"), "3", |count| {
            (1..=MAX).contains(count)
        })
        .map(Self)
    }

    fn schema() -> Schema {
        schema!({"type": "integer", "minimum": 1, "maximum": MAX})
    }
}

/// A finite number above 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Positive(pub f64);

impl Setting for Positive {
    fn read(node: &Node) -> Result<Self, Problems> {
        number(node, "a number above 0", "2.5", |value: &f64| value.is_finite() && *value > 0.0)
            .map(Self)
    }

    fn schema() -> Schema {
        schema!({"type": "number", "exclusiveMinimum": 0})
    }
}

/// A number from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Share(pub f64);

impl Setting for Share {
    fn read(node: &Node) -> Result<Self, Problems> {
        let typed = node.as_str().unwrap_or_default().trim();
        let help = match typed.trim_end_matches('%').trim_end().parse::<f64>() {
            Ok(share) if !typed.ends_with('%') && (0.0..=1.0).contains(&share) => {
                return Ok(Self(share));
            }
            Ok(percent) if (0.0..=100.0).contains(&percent) => {
                format!("for {percent}%, write {}", (percent * 1e4).round() / 1e6)
            }
            _ => "write it like 0.8".into(),
        };
        Err(node.mismatch("a number from 0 to 1").help(help).into())
    }

    fn schema() -> Schema {
        schema!({"type": "number", "minimum": 0, "maximum": 1})
    }
}

impl<T: Setting> Setting for Option<T> {
    fn read(node: &Node) -> Result<Self, Problems> {
        T::read(node).map(Some)
    }

    fn schema() -> Schema {
        T::schema()
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Setting> Setting for Vec<T> {
    fn read(node: &Node) -> Result<Self, Problems> {
        let Value::List(items) = &node.value else {
            let help = "write `[a, b]`, or start each item with `- `";
            return Err(node.mismatch("a list").help(help).into());
        };
        let mut problems = Problems::default();
        let mut values = Vec::with_capacity(items.len());
        values.extend(items.iter().filter_map(|item| problems.keep(T::read(item))));
        problems.or(values)
    }

    fn schema() -> Schema {
        schema!({"type": "array", "items": T::schema()})
    }
}

/// A list, or its one item alone.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct OneOrMany<T>(pub Vec<T>);

impl<T: Setting> Setting for OneOrMany<T> {
    fn read(node: &Node) -> Result<Self, Problems> {
        match node.value {
            Value::List(_) => Vec::read(node).map(Self),
            _ => T::read(node).map(|value| Self(vec![value])),
        }
    }

    fn schema() -> Schema {
        schema!({"anyOf": [T::schema(), Vec::<T>::schema()]})
    }
}

/// A value and where it stood, for a check that comes later.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Located<T> {
    pub value: T,
    pub place: Place,
}

impl<T: Setting> Setting for Located<T> {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self { value: T::read(node)?, place: node.place.clone() })
    }

    fn schema() -> Schema {
        T::schema()
    }
}

/// Anything at all.
impl Setting for Node {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(node.clone())
    }

    fn schema() -> Schema {
        schema!({})
    }
}

/// A `T` that is read later, so that a fault in it does not hide those of its neighbours.
#[derive(Debug, Clone)]
pub(crate) struct Deferred<T> {
    pub node: Node,
    read_as: PhantomData<T>,
}

impl<T: Setting> Deferred<T> {
    pub fn get(&self) -> Result<T, Problems> {
        T::read(&self.node)
    }
}

impl<T: Setting> Setting for Deferred<T> {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self { node: node.clone(), read_as: PhantomData })
    }

    fn schema() -> Schema {
        T::schema()
    }
}

/// A value that may be null, as exports write what they lack.
pub(crate) struct Nullable<T>(pub Option<T>);

impl<T: Setting> Setting for Nullable<T> {
    fn read(node: &Node) -> Result<Self, Problems> {
        (node.value != Value::Null).then(|| T::read(node)).transpose().map(Self)
    }

    fn schema() -> Schema {
        schema!({"anyOf": [T::schema(), {"type": "null"}]})
    }
}

impl<T> From<OneOrMany<T>> for Vec<T> {
    fn from(items: OneOrMany<T>) -> Self {
        items.0
    }
}
