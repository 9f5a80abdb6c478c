//! Many values, arranged so that a pattern need not be compared with each of them.

use std::borrow::Cow;
use std::collections::HashMap;

use super::compare::Leniency;
use super::decimal::Decimal;
use super::tree::{Pattern, Test};
use crate::document::{Node, Scalar, Value};

pub(crate) struct Index {
    /// For each text or number at each path, the positions of the values that have it there.
    holders: HashMap<String, Vec<usize>>,
    /// The numbers at each path, each with the position of its value.
    numbers: HashMap<String, Vec<(Decimal, usize)>>,
    leniency: Leniency,
}

impl Index {
    /// Each value comes after its position, in ascending order.
    pub fn new<'a>(values: impl Iterator<Item = (usize, &'a Node)>, leniency: Leniency) -> Self {
        let mut index = Self { holders: HashMap::new(), numbers: HashMap::new(), leniency };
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
            Value::Scalar(text, Scalar::Number) => Decimal::parse(text).map(|number| {
                let leaf = number.to_string();
                self.numbers.entry(path.into()).or_default().push((number, position));
                leaf
            }),
            _ => None,
        };
        if let Some(leaf) = leaf {
            let holders = self.holders.entry(format!("{path}={leaf}")).or_default();
            holders.extend((holders.last() != Some(&position)).then_some(position));
        }
    }

    /// Ascending positions, among which are all the values that match. `None` if any value may.
    pub fn candidates(&self, pattern: &Pattern) -> Option<Cow<'_, [usize]>> {
        self.fewest_holders("", pattern)
    }

    fn fewest_holders(&self, path: &str, pattern: &Pattern) -> Option<Cow<'_, [usize]>> {
        let of = |leaf: &str| {
            Some(self.holders.get(&format!("{path}={leaf}")).map_or(&[][..], Vec::as_slice).into())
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
            Pattern::Tests(tests) => (tests.iter())
                .filter_map(|test| self.passing(path, test).map(Cow::from))
                .min_by_key(|holders| holders.len()),
            Pattern::Null | Pattern::Bool(_) => None,
        }
    }

    fn passing(&self, path: &str, test: &Test) -> Option<Vec<usize>> {
        let numbers = self.numbers.get(path).into_iter().flatten();
        let mut holders: Vec<usize> = match test {
            Test::Min(least) => numbers.filter(|it| it.0 >= *least).map(|it| it.1).collect(),
            Test::Max(most) => numbers.filter(|it| it.0 <= *most).map(|it| it.1).collect(),
            Test::AnyOf(choices) => {
                let each = choices.iter().map(|choice| self.fewest_holders(path, choice));
                let mut holders = each.collect::<Option<Vec<_>>>()?.concat();
                holders.sort_unstable();
                holders
            }
            _ => return None,
        };
        holders.dedup();
        Some(holders)
    }
}
