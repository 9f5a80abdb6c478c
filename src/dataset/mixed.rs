//! Outputs that are text in most rows of a file, and a list or a map in the others.

use crate::document::{Node, Value};
use crate::error::{Place, Problem};
use crate::text::counted;

#[derive(Default)]
pub(super) struct OutputShapes {
    texts: usize,
    nested: usize,
    /// The first output that is not text, with its column if it is a list.
    first: Option<(Place, Option<String>)>,
}

impl OutputShapes {
    pub fn note(&mut self, column: &str, output: &Node) {
        let is_list = match &output.value {
            Value::Null => return,
            Value::List(_) => true,
            Value::Map(_) => false,
            // pandas writes a list into a cell so.
            Value::Scalar(text, _) if text.starts_with("['") && text.ends_with("']") => true,
            // Such a system answers in JSON, and a list is no surprise.
            Value::Scalar(text, _) if text.starts_with(['[', '{', '`']) => return,
            Value::Scalar(..) => return self.texts += 1,
        };
        self.nested += 1;
        self.first.get_or_insert_with(|| (output.place.clone(), is_list.then(|| column.into())));
    }

    pub fn append(&mut self, later: Self) {
        self.texts += later.texts;
        self.nested += later.nested;
        self.first = self.first.take().or(later.first);
    }

    pub fn warning(self) -> Option<Problem> {
        let (place, column) = self.first.filter(|_| self.texts > self.nested)?;
        let shape = if column.is_some() { "list" } else { "map" };
        let message = format!(
            "this output is a {shape}, so it is scored with its brackets and quotes; the output is text in {}, and not in {}",
            counted(self.texts, "row"),
            self.nested,
        );
        let first_item = column.map(|column| {
            format!(", or score each list's first item with `columns: {{output: {column}.0}}`")
        });
        let help = format!("write it as one text{}", first_item.unwrap_or_default());
        Some(Problem::at(&place, message).help(help))
    }
}
