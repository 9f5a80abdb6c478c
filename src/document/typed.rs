//! A tree as a user's own type.
//!
//! YAML and CSV do not say whether `4711` is a number or a text, so the type that is asked for decides.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use super::{Entry, Node, Scalar, Value, json};

pub(crate) fn read<T: DeserializeOwned>(node: &Node) -> Result<T, Misfit> {
    T::deserialize(Typed { value: Cow::Borrowed(&node.value), path: String::new() })
}

/// Why a value is not of the type, and where in the tree.
#[derive(Debug)]
pub(crate) struct Misfit {
    message: String,
    /// The path is written like `.items[0].id`.
    path: Option<String>,
}

impl Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_deref().unwrap_or_default().trim_start_matches('.') {
            "" => f.write_str(&self.message),
            path => write!(f, "{} at `{path}`", self.message),
        }
    }
}

impl std::error::Error for Misfit {}

impl de::Error for Misfit {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), path: None }
    }
}

struct Typed<'a> {
    value: Cow<'a, Value>,
    path: String,
}

impl Typed<'_> {
    fn text(&self) -> Option<&str> {
        if let Value::Scalar(text, _) = &*self.value { Some(text) } else { None }
    }

    /// The innermost value that an error passes gives it its path.
    fn placed<T>(&self, result: Result<T, Misfit>) -> Result<T, Misfit> {
        result.map_err(|it| Misfit { path: it.path.or_else(|| Some(self.path.clone())), ..it })
    }

    /// A scalar as what it spells in JSON, such as the number or the list in a cell of a table.
    fn unquoted(self) -> Self {
        let as_json = |text: &str| match text.trim() {
            word if word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false") => {
                Some(Value::Scalar(word.into(), Scalar::Bool))
            }
            number if number.parse::<f64>().is_ok() => {
                Some(Value::Scalar(number.into(), Scalar::Number))
            }
            other => json::node_of(other).map(|node| node.value),
        };
        let spelt = self.text().and_then(as_json);
        Self { value: spelt.map_or(self.value, Cow::Owned), path: self.path }
    }

    fn members<'e>(&self, entries: &'e [Entry]) -> impl Iterator<Item = (Typed<'e>, Typed<'e>)> {
        entries.iter().map(|Entry { key, node, .. }| {
            let name = Cow::Owned(Value::Scalar(key.clone(), Scalar::Text));
            let value =
                Typed { value: Cow::Borrowed(&node.value), path: format!("{}.{key}", self.path) };
            (Typed { value: name, path: self.path.clone() }, value)
        })
    }
}

fn visit_number<'de, V: Visitor<'de>>(text: &str, visitor: V) -> Result<V::Value, Misfit> {
    match (text.parse(), text.parse(), text.parse()) {
        (Ok(natural), _, _) => visitor.visit_u64(natural),
        (_, Ok(whole), _) => visitor.visit_i64(whole),
        (_, _, Ok(real)) => visitor.visit_f64(real),
        _ => visitor.visit_str(text),
    }
}

/// The methods for the types that are no text.
macro_rules! unquoted {
    ($($method:ident($($unused:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value, Misfit> {
            self.unquoted().deserialize_any(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Typed<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.placed(match &*self.value {
            Value::Null => visitor.visit_unit(),
            Value::Scalar(text, Scalar::Text) => visitor.visit_str(text),
            Value::Scalar(text, Scalar::Number) => visit_number(text, visitor),
            Value::Scalar(text, Scalar::Bool) => {
                visitor.visit_bool(text.eq_ignore_ascii_case("true"))
            }
            Value::List(items) => {
                let items = items.iter().enumerate().map(|(at, item)| Typed {
                    value: Cow::Borrowed(&item.value),
                    path: format!("{}[{at}]", self.path),
                });
                SeqDeserializer::new(items).deserialize_any(visitor)
            }
            Value::Map(entries) => {
                MapDeserializer::new(self.members(entries)).deserialize_any(visitor)
            }
        })
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.text() {
            Some(text) => self.placed(visitor.visit_str(text)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_str(visitor)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if *self.value == Value::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match &*self.value {
            Value::Scalar(name, _) => {
                self.placed(visitor.visit_enum(name.as_str().into_deserializer()))
            }
            Value::Map(entries) if entries.len() == 1 => {
                let variant =
                    MapAccessDeserializer::new(MapDeserializer::new(self.members(entries)));
                self.placed(visitor.visit_enum(variant))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    unquoted! {
        deserialize_bool() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&str, usize)
        deserialize_map() deserialize_struct(&str, &[&str])
    }

    serde::forward_to_deserialize_any! { bytes byte_buf unit unit_struct identifier ignored_any }
}

impl IntoDeserializer<'_, Misfit> for Typed<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::document::yaml;
    use crate::error::Place;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Order {
        id: String,
        is_paid: bool,
        items: Vec<Item>,
        note: Option<String>,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Item {
        Gift,
        Box(i32, f32),
        Set { sizes: BTreeMap<u8, char> },
    }

    fn order(text: &str) -> Result<Order, String> {
        read(&yaml::parse(text, &Place::file("")).unwrap()).map_err(|it| it.to_string())
    }

    #[test]
    fn the_type_decides_what_a_scalar_is() {
        let expected =
            Order { id: "1.10".into(), is_paid: true, items: vec![Item::Box(7, 2.0)], note: None };
        assert_eq!(order("{id: 1.10, is_paid: true, items: [{Box: [007, 2]}]}").unwrap(), expected);
        let as_in_a_table =
            r#"{id: '1.10', is_paid: 'TRUE', items: '[{"Box": [7, "2"]}]', note: }"#;
        assert_eq!(order(as_in_a_table).unwrap(), expected);
    }

    #[test]
    fn a_misfit_has_its_path() {
        assert_eq!(order("{id: a, items: []}").unwrap_err(), "missing field `is_paid`");
        assert_eq!(
            order("{id: a, is_paid: true, items: [Gift, {Box: [many, 1]}]}").unwrap_err(),
            "invalid type: string \"many\", expected i32 at `items[1].Box[0]`"
        );
    }

    #[test]
    fn whatever_serde_json_writes_reads_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let texts = ["", "7", "true", "null", "[1]", " a ", "\"b\""];
            let [id, note] = [(); 2].map(|()| random.choice(texts).unwrap().to_owned());
            let sizes = [(random.u8(..), random.char(..))].into();
            let items =
                vec![Item::Gift, Item::Box(random.i32(..), random.f32()), Item::Set { sizes }];
            let order =
                Order { id, is_paid: random.bool(), items, note: random.bool().then_some(note) };
            let node =
                json::parse(&serde_json::to_string(&order).unwrap(), &Place::file("")).unwrap();
            assert_eq!(read::<Order>(&node).unwrap(), order);
        }
    }
}
