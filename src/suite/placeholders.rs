//! `{{input.field}}` and `{{metadata.field}}` in a metric's options. They are filled as text, and never
//! as syntax.

use crate::case::{Case, Input};
use crate::client::template::{Mark, marks, unknown_placeholder};
use crate::document::{Entry, Node, Scalar, Value, json};
use crate::error::{Place, Problem};
use crate::text::is_blank;

/// The option whose `prompt` has a placeholder of its own, which the judge fills.
pub(super) const OWN_JUDGE: &str = "judge";

/// Whether [`fill`] would change it.
pub(super) fn has_marks(node: &Node) -> bool {
    node.as_str().is_some_and(|text| {
        text.contains('{') && text.contains("{{") && marks(text).next().is_some()
    }) || node.items().iter().any(has_marks)
        || node.entries().iter().any(|entry| has_marks(&entry.node))
}

/// The name and place of each placeholder.
pub(super) fn placeholders(node: &Node) -> Vec<(&str, &Place)> {
    let own = node.as_str().into_iter().flat_map(marks).filter_map(|(_, mark)| match mark {
        Mark::Placeholder(name) => Some((name, &node.place)),
        Mark::Escaped(_) => None,
    });
    own.chain(node.children().flat_map(placeholders)).collect()
}

/// How the metric reads a text, which decides how what is filled in must be escaped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Plain,
    Regex,
    Pointer,
}

/// The value of a placeholder, by its name and place.
type Values<'a> = dyn Fn(&str, &Place) -> Result<Node, Problem> + 'a;

/// Fills the `options` of the metric `kind` for one case.
pub(super) fn fill(kind: &str, options: &mut Node, case: &Case) -> Result<(), Problem> {
    fill_with(kind, options, &|name, place| {
        value_in(case, name, place)?.ok_or_else(|| {
            let message = format!("case `{}` has nothing for `{{{{{name}}}}}`", case.id);
            let help = format!("give the case at {} that field, or correct the name", case.place);
            Problem::at(place, message).help(help)
        })
    })
}

pub(super) fn fill_with(
    kind: &str,
    options: &mut Node,
    values: &Values<'_>,
) -> Result<(), Problem> {
    let Value::Map(entries) = &mut options.value else { return Ok(()) };
    for Entry { key, node, .. } in entries {
        let keys: &[(&str, Syntax)] = match (kind, key.as_str()) {
            (_, OWN_JUDGE) => continue,
            (_, "extract") => &[("regex", Syntax::Regex), ("pointer", Syntax::Pointer)],
            ("regex", "value") => &[("value", Syntax::Regex)],
            ("json_schema", "value")
                if node.as_str().is_some() && !placeholders(node).is_empty() =>
            {
                let message =
                    "a placeholder is filled as text, so it cannot be a schema or its path";
                return Err(Problem::at(&node.place, message).help("write the schema as a map"));
            }
            ("json_schema" | "citations", _) => &[("pattern", Syntax::Regex)],
            _ => &[("$regex", Syntax::Regex)],
        };
        Filler { values, keys }.fill(key, node)?;
    }
    Ok(())
}

struct Filler<'a> {
    values: &'a Values<'a>,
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
        for (span, mark) in marks(template) {
            let value = match mark {
                Mark::Placeholder(name) => (self.values)(name, place)?,
                Mark::Escaped(text) => Node::text(text, place.clone()),
            };
            if let (Value::List(items), true) = (&value.value, span.len() == template.len()) {
                let item = |item| Node::text(as_text(item), place.clone());
                return Ok(Value::List(items.iter().map(item).collect()));
            }
            filled += &template[done..span.start];
            done = span.end;
            let text = as_text(&value);
            filled += &match syntax {
                Syntax::Plain => text,
                Syntax::Pointer => text.replace('~', "~0").replace('/', "~1"),
                Syntax::Regex => literal(&text, template, &template[done..]),
            };
        }
        Ok(Value::Scalar(filled + &template[done..], Scalar::Text))
    }
}

/// Returns `None` if the case has nothing for the placeholder `name`.
pub(super) fn value_in(case: &Case, name: &str, place: &Place) -> Result<Option<Node>, Problem> {
    let text = |text: &str| Some(Node::text(text, place.clone()));
    let field = |json: &str, field: &str| {
        let fields = json::parse(json, place).ok()?;
        let nested = || field.split('.').try_fold(&fields, |node, key| node.get(key));
        fields.get(field).or_else(nested).cloned()
    };
    let value = match (name, name.split_once('.')) {
        ("id", _) => text(&case.id),
        ("input", _) => text(&case.input.text()),
        (_, Some(("input", _))) if !matches!(case.input, Input::Map(_)) => None,
        (_, Some(("input", name))) => field(&case.input.text(), name),
        (_, Some(("metadata", name))) => case.metadata().and_then(|json| field(json, name)),
        _ => {
            let known = "`{{input.field}}`, `{{metadata.field}}`, `{{input}}` or `{{id}}`";
            return Err(unknown_placeholder(name, known, place));
        }
    };
    let is_given = |it: &Node| it.value != Value::Null && !it.as_str().is_some_and(is_blank);
    Ok(value.filter(is_given))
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
