//! The first pass: where scalars, lists and maps stand, and whether they are within limits.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};

use crate::document::{MAX_DEPTH, MAX_VALUES, Scalar};

/// How much aliases may add to a file.
pub(super) const MAX_ALIASED_VALUES: usize = 500_000;
pub(super) const MAX_ALIASED_TEXT: usize = 128 << 20;

pub(super) enum Shape {
    Null,
    Scalar(Scalar),
    List(Vec<Shape>),
    Map(Vec<Shape>),
}

/// Why valid YAML was refused. serde's errors carry only text, so this travels beside them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    TooDeep,
    TooMany,
    Aliases,
    Tag,
    NestedKey,
}

pub(super) struct Budget {
    /// The file's size in bytes. Any values beyond that number must come from aliases.
    size: usize,
    values: usize,
    text: usize,
    pub fault: Option<Fault>,
}

impl Budget {
    pub fn of(source: &str) -> Self {
        Self { size: source.len(), values: 0, text: 0, fault: None }
    }

    fn refuse<T, E: de::Error>(&mut self, fault: Fault) -> Result<T, E> {
        self.fault = Some(fault);
        Err(E::custom("refused"))
    }

    fn spend<E: de::Error>(&mut self, text: usize) -> Result<(), E> {
        self.values += 1;
        self.text += text;
        if self.values > self.size + MAX_ALIASED_VALUES || self.text > self.size + MAX_ALIASED_TEXT
        {
            self.refuse(Fault::Aliases)
        } else if self.values > MAX_VALUES {
            self.refuse(Fault::TooMany)
        } else {
            Ok(())
        }
    }
}

pub(super) struct ShapeOf<'b> {
    budget: &'b mut Budget,
    depth: usize,
    is_key: bool,
}

impl<'b> ShapeOf<'b> {
    pub fn new(budget: &'b mut Budget) -> Self {
        Self { budget, depth: 0, is_key: false }
    }

    fn inner(&mut self, is_key: bool) -> ShapeOf<'_> {
        ShapeOf { budget: self.budget, depth: self.depth + 1, is_key }
    }

    fn enter<E: de::Error>(&mut self) -> Result<(), E> {
        match self.depth {
            _ if self.is_key => self.budget.refuse(Fault::NestedKey),
            MAX_DEPTH => self.budget.refuse(Fault::TooDeep),
            _ => self.budget.spend(0),
        }
    }
}

impl<'de> DeserializeSeed<'de> for ShapeOf<'_> {
    type Value = Shape;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Shape, D::Error> {
        from.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($($type:ty)?) => $shape:expr,)*) => {$(
        fn $method<E: de::Error>(self $(, _: $type)?) -> Result<Shape, E> {
            self.budget.spend(0).map(|()| $shape)
        }
    )*};
}

impl<'de> Visitor<'de> for ShapeOf<'_> {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    visit_scalars! {
        visit_unit() => Shape::Null,
        visit_none() => Shape::Null,
        visit_bool(bool) => Shape::Scalar(Scalar::Bool),
        visit_i64(i64) => Shape::Scalar(Scalar::Number),
        visit_u64(u64) => Shape::Scalar(Scalar::Number),
        visit_i128(i128) => Shape::Scalar(Scalar::Number),
        visit_u128(u128) => Shape::Scalar(Scalar::Number),
        visit_f64(f64) => Shape::Scalar(Scalar::Number),
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Shape, E> {
        self.budget.spend(text.len()).map(|()| Shape::Scalar(Scalar::Text))
    }

    /// Refuses a `!tag`. Tags mean nothing here, and ignoring one would drop a word of user text.
    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<Shape, A::Error> {
        self.budget.refuse(Fault::Tag)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Shape, A::Error> {
        self.enter()?;
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self.inner(false))? {
            items.push(item);
        }
        Ok(Shape::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Shape, A::Error> {
        self.enter()?;
        let mut values = Vec::new();
        while map.next_key_seed(self.inner(true))?.is_some() {
            values.push(map.next_value_seed(self.inner(false))?);
        }
        Ok(Shape::Map(values))
    }
}
