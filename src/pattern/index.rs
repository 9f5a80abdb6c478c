//! Many values, arranged so that a pattern need not be compared with each of them.

use std::collections::HashMap;

use super::compare::Leniency;
use super::decimal::Decimal;
use super::tree::Pattern;
use crate::document::{Node, Scalar, Value};

/// For each text or number at each path, the positions of the values that have it there.
pub(crate) struct Index {
    holders: HashMap<String, Vec<usize>>,
    leniency: Leniency,
}

impl Index {
    /// Each value comes after its position, in ascending order.
    pub fn new<'a>(values: impl Iterator<Item = (usize, &'a Node)>, leniency: Leniency) -> Self {
        let mut index = Self { holders: HashMap::new(), leniency };
        values.for_each(|(position, value)| index.add(position, "", value));
        index
    }

    fn add(&mut self, position: usize, path: &str, value: &Node) {
        for (step, item) in value.items().iter().enumerate() {
            self.add(position, &format!("{path}/{step}"), item);
        }
        for entry in value.entries() {
            self.add(position, &format!("{path}/{}", entry.key), &entry.node);
        }
        let leaf = match &value.value {
            Value::Scalar(text, Scalar::Text) => Some(self.leniency.read(text).into_owned()),
            Value::Scalar(text, Scalar::Number) => Decimal::parse(text).map(|it| it.to_string()),
            _ => None,
        };
        if let Some(leaf) = leaf {
            let holders = self.holders.entry(format!("{path}={leaf}")).or_default();
            holders.extend((holders.last() != Some(&position)).then_some(position));
        }
    }

    /// Ascending positions, among which are all the values that match. `None` if any value may.
    pub fn candidates(&self, pattern: &Pattern) -> Option<&[usize]> {
        self.fewest_holders("", pattern)
    }

    fn fewest_holders(&self, path: &str, pattern: &Pattern) -> Option<&[usize]> {
        let of = |leaf: &str| {
            Some(self.holders.get(&format!("{path}={leaf}")).map_or(&[][..], Vec::as_slice))
        };
        let under = |step: &str, inner| self.fewest_holders(&format!("{path}/{step}"), inner);
        match pattern {
            Pattern::Text(text) => of(&self.leniency.read(text)),
            Pattern::Number(number) => of(&number.to_string()),
            Pattern::List(items) => (items.iter().enumerate())
                .filter_map(|(step, item)| under(&step.to_string(), item))
                .min_by_key(|holders| holders.len()),
            Pattern::Map(members) => (members.iter())
                .filter_map(|(key, member)| under(key, member))
                .min_by_key(|holders| holders.len()),
            Pattern::Null | Pattern::Bool(_) | Pattern::Tests(_) => None,
        }
    }
}
