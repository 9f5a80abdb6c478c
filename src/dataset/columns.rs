//! What a suite says about the columns of a file.

use super::fields::{EITHER_SIDE, Field, Rows, squash};
use super::filter::Filter;
use crate::document::{Entry, Node, Value};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Located, OneOrMany, Schema, Setting, schema};

/// A suite's `columns`.
#[derive(Debug, Clone, Default)]
pub(super) struct Columns {
    choices: Vec<Choice>,
    /// The `where` beside them.
    pub filter: Option<Filter>,
    /// The suite has assertions, so promptfoo's `__expected` holds one and not only an answer.
    pub are_for_assertions: bool,
    /// The suite checks the calls of these replies, so no unread column may hold any.
    pub are_for_calls: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Choice {
    pub field: Located<String>,
    /// Empty if the suite leaves the field unfilled.
    pub columns: Vec<Located<String>>,
    pub makes_map: bool,
}

impl Setting for Columns {
    fn read(node: &Node) -> Result<Self, Problems> {
        let Value::Map(entries) = &node.value else {
            let help = "write it like `{input: query, expected: gold}`";
            return Err(node.mismatch("a map of fields to columns").help(help).into());
        };
        let choice = |entry: &Entry| -> Result<Choice, Problems> {
            let makes_map = matches!(entry.node.value, Value::List(_));
            let mut columns: Vec<Located<String>> = match entry.node.value {
                Value::Null => Vec::new(),
                _ => OneOrMany::read(&entry.node)?.0,
            };
            let mut seen = std::collections::HashSet::new();
            columns.retain(|column| seen.insert(column.value.clone()));
            let field = Located { value: entry.key.clone(), place: entry.place.clone() };
            Ok(Choice { field, columns, makes_map })
        };
        Ok(Self {
            choices: entries.iter().map(choice).collect::<Result<_, _>>()?,
            ..Self::default()
        })
    }

    fn schema() -> Schema {
        let column =
            schema!({"anyOf": [String::schema(), Vec::<String>::schema(), {"type": "null"}]});
        let roles =
            [Rows::Cases, Rows::Replies, Rows::Corpus, Rows::MinimalPairs, Rows::Calibration];
        let fields: std::collections::BTreeSet<_> = roles.into_iter().flat_map(names).collect();
        schema!({"type": "object", "propertyNames": {"enum": fields}, "additionalProperties": column})
    }
}

/// The fields that `columns` may name.
fn names(rows: Rows) -> impl Iterator<Item = &'static str> {
    rows.fields().iter().filter(|field| !field.is_part()).map(|field| field.name)
}

impl Columns {
    pub fn check(&self, rows: Rows) -> Result<(), Problems> {
        let mut problems = Problems::default();
        let is_field = |name: &str| names(rows).any(|field| field == name);
        for Choice { field, columns, .. } in
            self.choices.iter().filter(|it| !is_field(&it.field.value))
        {
            let problem = Problem::at(&field.place, format!("unknown field `{}`", field.value));
            problems.push(match columns.as_slice() {
                [column] if is_field(&column.value) => problem
                    .help(format!("the field comes first: `{}: {}`", column.value, field.value)),
                _ => problem.suggest(&field.value, names(rows)),
            });
        }
        problems.or(())
    }

    pub fn choice(&self, field: &str) -> Option<&Choice> {
        self.choices.iter().find(|choice| choice.field.value == field)
    }

    /// Every column that the suite names.
    pub fn named(&self) -> impl Iterator<Item = &Located<String>> {
        let tested = self.filter.iter().flat_map(|it| &it.conditions).map(|(column, _)| column);
        self.choices.iter().flat_map(|choice| &choice.columns).chain(tested)
    }

    /// Whether a column of this name would fill a field.
    pub fn knows(&self, rows: Rows, name: &str) -> bool {
        let squashed = squash(name);
        let answers_to = |field: &Field| {
            squash(field.name) == squashed || field.others.contains(&squashed.as_str())
        };
        !squashed.is_empty()
            && (squashed == EITHER_SIDE
                || rows.fields().iter().any(answers_to)
                || self.named().any(|column| squash(&column.value) == squashed))
    }
}

/// `problem`, which is about the value of `field` in a file's row, with the way to leave that column out.
pub(crate) fn or_leave_out(field: &str, mut problem: Problem) -> Problem {
    let step = format!("this column holds something else, set `columns: {{{field}: null}}`");
    problem.help = Some(match problem.help {
        Some(help) if help.contains(": null}`") => help,
        Some(help) if help.ends_with('?') => format!("{help} If {step}"),
        Some(help) => format!("{help}; if {step}"),
        None => format!("if {step}"),
    });
    problem
}

/// The faults of a file's `row`, each with [`or_leave_out`] if it lies in a field that a row can do without.
pub(crate) fn in_columns(rows: Rows, row: &Node, mut faults: Problems) -> Problems {
    let explain = |problem: Problem| {
        let starts = row.entries().iter().map(|entry| &entry.node.place);
        let start = starts.filter(|&start| Some(start) <= problem.place.as_ref()).max();
        let holders: Vec<_> =
            row.entries().iter().filter(|entry| Some(&entry.node.place) == start).collect();
        // The fields of a function's rows all have one place.
        let [holder] = holders[..] else { return problem };
        match rows.fields().iter().find(|it| it.name == holder.key && it.kind.is_optional()) {
            Some(field) => or_leave_out(field.name, problem),
            None => problem,
        }
    };
    faults.kept = faults.kept.into_iter().map(explain).collect();
    faults
}

/// The error for a column that the suite names and the file at `place` lacks.
pub(super) fn missing<'a>(
    named: &Located<String>,
    place: &Place,
    columns: impl IntoIterator<Item = &'a str>,
) -> Problem {
    Problem::at(&named.place, format!("{place} has no column `{}`", named.value))
        .suggest(&named.value, columns)
}
