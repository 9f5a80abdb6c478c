//! A pattern from a suite or a dataset.

use super::Expression;
use super::decimal::Decimal;
use super::tree::{Pattern, Test};
use crate::document::{Entry, Node, Scalar, Value, json};
use crate::error::{Problem, Problems, listed, nearest};
use crate::order::Order;
use crate::setting::{Schema, Setting, schema};

const TESTS: [&str; 11] = [
    "$any",
    "$any_of",
    "$optional",
    "$not",
    "$regex",
    "$contains",
    "$min",
    "$max",
    "$length",
    "$some",
    "$each",
];

impl Setting for Pattern {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(match &node.value {
            Value::Null => Self::Null,
            Value::Scalar(text, Scalar::Bool) => Self::Bool(text.eq_ignore_ascii_case("true")),
            // YAML also takes `007` and `0x1f` for numbers. They are sent as text, and match as text.
            Value::Scalar(text, Scalar::Number) if json::write(node) == *text => {
                Self::Number(number(node)?)
            }
            Value::Scalar(text, _) => Self::Text(text.clone()),
            Value::List(_) => Self::List(Vec::read(node)?),
            Value::Map(entries) => read_map(entries)?,
        })
    }

    fn schema() -> Schema {
        schema!({})
    }
}

fn read_map(entries: &[Entry]) -> Result<Pattern, Problems> {
    let mut entries: Vec<&Entry> = entries.iter().collect();
    entries.order_by_key(|entry| &entry.key);
    let (tests, members): (Vec<&Entry>, Vec<&Entry>) =
        entries.iter().partition(|it| it.key.starts_with('$') && !it.key.starts_with("$$"));
    let mut problems = Problems::default();
    let read: Vec<Test> = tests.iter().filter_map(|it| problems.keep(read_test(it))).collect();
    if let (Some(test), Some(member), true) = (tests.first(), members.first(), problems.is_empty())
    {
        let message = format!("the test `{}` stands beside the key `{}`", test.key, member.key);
        problems.push(Problem::at(&test.place, message).help(format!(
            "a map holds keys or tests; to test a key, write `{}: {{{}: …}}`",
            member.key, test.key
        )));
    }
    let member = |entry: &&Entry| {
        let key = entry.key.strip_prefix('$').unwrap_or(&entry.key);
        Some((key.into(), problems.keep(Pattern::read(&entry.node))?))
    };
    let mut members: Vec<_> = members.iter().filter_map(member).collect();
    // Each case of a large dataset may keep a pattern.
    members.shrink_to_fit();
    problems.or(if read.is_empty() { Pattern::Map(members) } else { Pattern::Tests(read) })
}

fn read_test(Entry { key, place, node }: &Entry) -> Result<Test, Problems> {
    let refuse = |fault: &str, help: &str| {
        Err(Problem::at(place, format!("`{key}` {fault}")).help(help).into())
    };
    Ok(match key.as_str() {
        "$any" if bool::read(node)? => Test::Any,
        "$any" => return refuse("can only be `true`", "to refuse a value, use `$not`"),
        "$any_of" => match Vec::read(node)? {
            choices if choices.is_empty() => return refuse("is empty", "list the right values"),
            choices => Test::AnyOf(choices),
        },
        "$optional" => Test::Optional(Pattern::read(node)?),
        "$not" => Test::Not(Pattern::read(node)?),
        "$regex" => Test::Regex(Expression::read(node)?),
        "$contains" if node.as_str() == Some("") => {
            return refuse("is empty, so it matches every text", "give the text to look for");
        }
        "$contains" => Test::Contains(Pattern::read(node)?),
        "$min" => Test::Min(number(node)?),
        "$max" => Test::Max(number(node)?),
        "$length" if node.entries().is_empty() => Test::Length(Pattern::Number(number(node)?)),
        "$length" => Test::Length(Pattern::read(node)?),
        "$some" => Test::Some(Pattern::read(node)?),
        "$each" => Test::Each(Pattern::read(node)?),
        _ => {
            let meant = match nearest(key, TESTS) {
                Some(test) => format!("did you mean `{test}`?"),
                None => format!("use one of {}.", listed(TESTS)),
            };
            return refuse("is not a test", &format!("{meant} For a key, write `${key}`"));
        }
    })
}

fn number(node: &Node) -> Result<Decimal, Problem> {
    let number = node.as_str().and_then(|text| Decimal::parse(text.trim()));
    number.ok_or_else(|| node.mismatch("a number").help("write it like 2.5"))
}
