//! `where`, which keeps the rows whose columns match patterns.

use super::lookup::{Values, value_of};
use crate::document::{Entry, Node};
use crate::error::{Place, Problem, Problems};
use crate::pattern::{Leniency, Pattern};
use crate::setting::{Located, Schema, Setting, schema};

#[derive(Debug, Clone)]
pub(super) struct Filter {
    /// Each column with its pattern. There is at least one.
    pub conditions: Vec<(Located<String>, Pattern)>,
    pub place: Place,
}

impl Setting for Filter {
    fn read(node: &Node) -> Result<Self, Problems> {
        if node.entries().is_empty() || node.entries().iter().any(|it| it.key.starts_with('$')) {
            let help = "write it like `{split: test, level: {$min: 3}}`";
            return Err(node
                .mismatch("one or more columns, each with a pattern")
                .help(help)
                .into());
        }
        let condition = |Entry { key, place, node }: &Entry| -> Result<_, Problems> {
            Ok((Located { value: key.clone(), place: place.clone() }, Pattern::read(node)?))
        };
        let conditions = node.entries().iter().map(condition).collect::<Result<_, _>>()?;
        Ok(Self { conditions, place: node.place.clone() })
    }

    fn schema() -> Schema {
        schema!({"type": "object", "minProperties": 1})
    }
}

impl Filter {
    /// A column that the row lacks, or leaves empty, is null.
    pub fn admits(&self, row: &[Entry], values: Values) -> bool {
        // A table has no types, and the same rows must match in every format.
        let leniency =
            Leniency { allows_extra_keys: true, ignores_types: true, ignores_case: false };
        self.conditions.iter().all(|(column, pattern)| {
            let value = value_of(row, &column.value, values).filter(|it| !it.is_unfilled());
            pattern.matches(&value.unwrap_or_else(|| Node::null(&self.place)), leniency)
        })
    }

    pub fn matches_nothing(&self) -> Problem {
        Problem::at(&self.place, "`where` matches no row").help(
            "check the values and their letter case; for one of several write `{$any_of: [a, b]}`, and for an item of a list `{$contains: a}`",
        )
    }
}
