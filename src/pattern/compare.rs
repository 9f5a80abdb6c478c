//! Whether a JSON value matches a pattern.

use std::borrow::Cow;

use super::decimal::Decimal;
use super::mismatch::{Mismatch, Step};
use super::tree::{Pattern, Test};
use crate::document::{Node, Scalar, Value};
use crate::text::folded;

/// The differences that do not count. By default all do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Leniency {
    /// A map, at any depth, may have keys that the pattern does not name.
    pub allows_extra_keys: bool,
    /// Strings are compared case-folded, with runs of white space as one. Keys and `$regex` are not.
    pub ignores_case: bool,
    /// Only a scalar's characters count, so `3` is `"3"`, and null is `""`.
    pub ignores_types: bool,
}

type Compared<'a> = Result<(), Mismatch<'a>>;

impl Pattern {
    pub fn compare<'a>(&'a self, value: &'a Node, leniency: Leniency) -> Compared<'a> {
        let fits = match (self, &value.value) {
            (Self::Null, Value::Null) => true,
            (Self::Text(wanted), Value::Null) => leniency.ignores_types && wanted.is_empty(),
            (Self::Bool(wanted), _) => (leniency.scalar(value, Scalar::Bool))
                .is_some_and(|text| text.eq_ignore_ascii_case(&wanted.to_string())),
            (Self::Number(wanted), _) => leniency.number(value).as_ref() == Some(wanted),
            (Self::Text(wanted), _) => (leniency.scalar(value, Scalar::Text))
                .is_some_and(|text| leniency.read(wanted) == leniency.read(text)),
            (Self::List(patterns), Value::List(items)) if patterns.len() == items.len() => {
                return compare_items(patterns.iter().zip(items), leniency);
            }
            (Self::Map(members), Value::Map(_)) => return compare_map(members, value, leniency),
            (Self::Tests(tests), _) => {
                return tests.iter().try_for_each(|test| self.apply(test, value, leniency));
            }
            _ => false,
        };
        self.require(fits, value)
    }

    /// Where [`Self::compare`] stops at the first, this finds each key of a map that is at fault.
    pub fn mismatches<'a>(&'a self, value: &'a Node, leniency: Leniency) -> Vec<Mismatch<'a>> {
        let (Self::Map(members), Value::Map(_)) = (self, &value.value) else {
            return Vec::from_iter(self.compare(value, leniency).err());
        };
        let of_member = |(key, pattern): &'a (String, Self)| {
            let found = match value.get(key) {
                Some(member) => pattern.mismatches(member, leniency),
                None if pattern.may_be_absent() => Vec::new(),
                None => vec![Mismatch::new(Some(pattern), None)],
            };
            found.into_iter().map(|mismatch| mismatch.under(Step::Key(key)))
        };
        members.iter().flat_map(of_member).chain(extra_keys(members, value, leniency)).collect()
    }

    pub fn matches(&self, value: &Node, leniency: Leniency) -> bool {
        self.compare(value, leniency).is_ok()
    }

    /// How many keys of a map pattern the value does not satisfy, for finding the nearest of several.
    pub fn members_missed(&self, value: &Node, leniency: Leniency) -> usize {
        let Self::Map(members) = self else { return 0 };
        let is_missed = |(key, pattern): &&(String, Self)| match value.get(key) {
            Some(member) => !pattern.matches(member, leniency),
            None => !pattern.may_be_absent(),
        };
        members.iter().filter(is_missed).count()
    }

    /// Only `$optional` lets a key be absent. So `$not` cannot pass on a key that is misspelt.
    fn may_be_absent(&self) -> bool {
        let allows = |test: &Test| match test {
            Test::Optional(_) => true,
            Test::AnyOf(choices) => choices.iter().any(Self::may_be_absent),
            _ => false,
        };
        matches!(self, Self::Tests(tests) if tests.iter().any(allows))
    }

    /// `test` is one of this pattern's own.
    fn apply<'a>(&'a self, test: &'a Test, value: &'a Node, leniency: Leniency) -> Compared<'a> {
        let some = |pattern: &Self| value.items().iter().any(|it| pattern.matches(it, leniency));
        let passes = match (test, leniency.scalar(value, Scalar::Text)) {
            (Test::Any, _) => true,
            (Test::AnyOf(choices), _) => choices.iter().any(|it| it.matches(value, leniency)),
            (Test::Optional(pattern), _) => return pattern.compare(value, leniency),
            (Test::Not(pattern), _) => !pattern.matches(value, leniency),
            (Test::Regex(regex), Some(text)) => regex.compiled().is_match(text),
            (Test::Contains(Self::Text(part)), Some(text)) => {
                leniency.read(text).contains(&*leniency.read(part))
            }
            (Test::Contains(pattern) | Test::Some(pattern), _) => some(pattern),
            (Test::Min(least), _) => leniency.number(value).is_some_and(|number| number >= *least),
            (Test::Max(most), _) => leniency.number(value).is_some_and(|number| number <= *most),
            (Test::Length(pattern), _) => {
                length(value).is_some_and(|length| pattern.matches(&length, leniency))
            }
            (Test::Each(pattern), _) if matches!(value.value, Value::List(_)) => {
                return compare_items(value.items().iter().map(|item| (pattern, item)), leniency);
            }
            (Test::Regex(_) | Test::Each(_), _) => false,
        };
        self.require(passes, value)
    }

    fn require<'a>(&'a self, fits: bool, value: &'a Node) -> Compared<'a> {
        if fits { Ok(()) } else { Err(Mismatch::new(Some(self), Some(value))) }
    }
}

impl Leniency {
    fn scalar(self, value: &Node, wanted: Scalar) -> Option<&str> {
        let Value::Scalar(text, kind) = &value.value else { return None };
        (*kind == wanted || self.ignores_types).then_some(text)
    }

    fn number(self, value: &Node) -> Option<Decimal> {
        Decimal::parse(self.scalar(value, Scalar::Number)?)
    }

    pub(super) fn read(self, text: &str) -> Cow<'_, str> {
        if self.ignores_case { folded(text).into() } else { text.into() }
    }
}

fn compare_items<'a>(
    pairs: impl Iterator<Item = (&'a Pattern, &'a Node)>,
    leniency: Leniency,
) -> Compared<'a> {
    pairs.enumerate().try_for_each(|(index, (pattern, item))| {
        pattern.compare(item, leniency).map_err(|mismatch| mismatch.under(Step::Item(index)))
    })
}

fn compare_map<'a>(
    members: &'a [(String, Pattern)],
    map: &'a Node,
    leniency: Leniency,
) -> Compared<'a> {
    for (key, pattern) in members {
        let compared = match map.get(key) {
            Some(value) => pattern.compare(value, leniency),
            None if pattern.may_be_absent() => Ok(()),
            None => Err(Mismatch::new(Some(pattern), None)),
        };
        compared.map_err(|mismatch| mismatch.under(Step::Key(key)))?;
    }
    extra_keys(members, map, leniency).next().map_or(Ok(()), Err)
}

fn extra_keys<'a>(
    members: &'a [(String, Pattern)],
    map: &'a Node,
    leniency: Leniency,
) -> impl Iterator<Item = Mismatch<'a>> {
    let checked = map.entries().iter().take_while(move |_| !leniency.allows_extra_keys);
    (checked.filter(|entry| members.iter().all(|(key, _)| *key != entry.key)))
        .map(|extra| Mismatch::new(None, Some(&extra.node)).under(Step::Key(&extra.key)))
}

/// How many characters, items or keys the value has, as a JSON number.
fn length(value: &Node) -> Option<Node> {
    let length = match &value.value {
        Value::Scalar(text, Scalar::Text) => text.chars().count(),
        Value::List(items) => items.len(),
        Value::Map(entries) => entries.len(),
        _ => return None,
    };
    let place = value.place.clone();
    Some(Node { value: Value::Scalar(length.to_string(), Scalar::Number), place })
}
