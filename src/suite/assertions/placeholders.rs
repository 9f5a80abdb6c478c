//! `{{input.field}}` and `{{metadata.field}}` in an assertion. They are filled as text, and never as
//! syntax.

use std::sync::LazyLock;

use regex::Regex;

use crate::case::{Case, Input};
use crate::document::{Entry, Node, Scalar, Value, json};
use crate::error::{Place, Problem};
use crate::text::is_blank;

/// Other text in braces, such as JSON, is left as it is.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{ *((?:input|metadata)\.[^{}]*[^{} ]|[A-Za-z_][0-9A-Za-z_.]*) *\}\}")
        .expect("the pattern is valid")
});

pub(in crate::suite) fn has_placeholders(node: &Node) -> bool {
    node.as_str()
        .is_some_and(|text| text.contains('{') && text.contains("{{") && MARK.is_match(text))
        || node.items().iter().any(has_placeholders)
        || node.entries().iter().any(|entry| has_placeholders(&entry.node))
}

/// How the metric reads a text, which decides how what is filled in must be escaped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Plain,
    Regex,
    Pointer,
}

/// Fills the `options` of the metric `kind` for one case.
pub(super) fn fill(kind: &str, options: &mut Node, case: &Case) -> Result<(), Problem> {
    let Value::Map(entries) = &mut options.value else { return Ok(()) };
    for Entry { key, node, .. } in entries {
        let keys: &[(&str, Syntax)] = match (kind, key.as_str()) {
            (_, "extract") => &[("regex", Syntax::Regex), ("pointer", Syntax::Pointer)],
            ("regex", "value") => &[("value", Syntax::Regex)],
            ("json_schema", "value") if node.as_str().is_some() && has_placeholders(node) => {
                let message =
                    "a placeholder is filled as text, so it cannot be a schema or its path";
                return Err(Problem::at(&node.place, message).help("write the schema as a map"));
            }
            ("json_schema" | "citations", _) => &[("pattern", Syntax::Regex)],
            _ => &[("$regex", Syntax::Regex)],
        };
        Filler { case, keys }.fill(key, node)?;
    }
    Ok(())
}

struct Filler<'a> {
    case: &'a Case,
    /// The keys under which a text is not plain.
    keys: &'a [(&'a str, Syntax)],
}

impl Filler<'_> {
    fn fill(&self, key: &str, node: &mut Node) -> Result<(), Problem> {
        match &mut node.value {
            Value::List(items) => items.iter_mut().try_for_each(|item| self.fill(key, item)),
            Value::Map(entries) => {
                entries.iter_mut().try_for_each(|entry| self.fill(&entry.key, &mut entry.node))
            }
            Value::Scalar(text, Scalar::Text) if text.contains("{{") => {
                let special = self.keys.iter().find(|(special, _)| *special == key);
                let syntax = special.map_or(Syntax::Plain, |&(_, syntax)| syntax);
                node.value = self.filled(text, syntax, &node.place)?;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn filled(&self, template: &str, syntax: Syntax, place: &Place) -> Result<Value, Problem> {
        let as_text = |node: &Node| node.as_str().map_or_else(|| json::write(node), String::from);
        let (mut filled, mut done) = (String::new(), 0);
        for mark in MARK.find_iter(template) {
            let value = self.value(mark.as_str().trim_matches(['{', '}', ' ']), place)?;
            if let (Value::List(items), true) = (&value.value, mark.len() == template.len()) {
                let item = |item| Node::text(as_text(item), place.clone());
                return Ok(Value::List(items.iter().map(item).collect()));
            }
            filled += &template[done..mark.start()];
            done = mark.end();
            let text = as_text(&value);
            filled += &match syntax {
                Syntax::Plain => text,
                Syntax::Pointer => text.replace('~', "~0").replace('/', "~1"),
                Syntax::Regex => literal(&text, template, &template[done..]),
            };
        }
        Ok(Value::Scalar(filled + &template[done..], Scalar::Text))
    }

    fn value(&self, name: &str, place: &Place) -> Result<Node, Problem> {
        let case = self.case;
        let text = |text: &str| Some(Node::text(text, place.clone()));
        let field = |json: &str, field: &str| {
            let fields = json::parse(json, place).ok()?;
            let nested = || field.split('.').try_fold(&fields, |node, key| node.get(key));
            fields.get(field).or_else(nested).cloned()
        };
        let value = match (name, name.split_once('.')) {
            ("id", _) => text(&case.id),
            ("input", _) => text(case.input.text()),
            (_, Some(("input", _))) if !matches!(case.input, Input::Map(_)) => None,
            (_, Some(("input", name))) => field(case.input.text(), name),
            (_, Some(("metadata", name))) => case.metadata().and_then(|json| field(json, name)),
            _ => {
                return Err(Problem::at(place, format!("unknown placeholder `{{{{{name}}}}}`")).help(
                    r"use `{{input.field}}`, `{{metadata.field}}`, `{{input}}` or `{{id}}`; to look for the braces themselves, use `regex` with `\{\{`",
                ));
            }
        };
        let is_given = |it: &Node| it.value != Value::Null && !it.as_str().is_some_and(is_blank);
        value.filter(is_given).ok_or_else(|| {
            let message = format!("case `{}` has nothing for `{{{{{name}}}}}`", case.id);
            let help = format!("give the case at {} that field, or correct the name", case.place);
            Problem::at(place, message).help(help)
        })
    }
}

/// `text` as a part of the regular expression `template`, where `rest` follows it.
fn literal(text: &str, template: &str, rest: &str) -> String {
    let mut flags = template.split("(?").skip(1).filter_map(|it| it.split([')', ':', '<']).next());
    let is_repeated = rest.starts_with(['*', '+', '?', '{']) && !rest.starts_with("{{");
    match regex::escape(text) {
        // The flag `x` would drop the text's spaces.
        escaped if flags.any(|flags| flags.contains('x')) => format!("(?-x:{escaped})"),
        escaped if is_repeated => format!("(?:{escaped})"),
        escaped => escaped,
    }
}
