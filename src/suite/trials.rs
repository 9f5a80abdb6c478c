//! Minimal pairs, and what they share with the other rows that test the metrics themselves.

use crate::case::{Case, Expected, Input, Reply};
use crate::dataset::{Rows, Source};
use crate::disk::SuiteFolder;
use crate::document::{Node, Value};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Deferred, Schema, Setting, schema, section};

/// A reference, as a case, with a right and a wrong reply to it.
pub(crate) struct MinimalPair {
    pub case: Case,
    pub paraphrase: Reply,
    pub flipped: Reply,
}

section! {
    struct PairKeys {
        /// The expected answer.
        reference: String,
        /// The same meaning in other words.
        paraphrase: String,
        /// The opposite meaning.
        flipped: String,
    }
}

impl Setting for MinimalPair {
    fn read(node: &Node) -> Result<Self, Problems> {
        let PairKeys { reference, paraphrase, flipped } = PairKeys::read(node)?;
        if [&reference, &paraphrase, &flipped].iter().any(|sentence| sentence.trim().is_empty()) {
            let message = "a sentence of this minimal pair is empty";
            return Err(Problem::at(&node.place, message).help("write all three").into());
        }
        let case = trial_case(None, Some(Expected::new(vec![reference])), &node.place);
        Ok(Self { case, paraphrase: Reply::new(paraphrase), flipped: Reply::new(flipped) })
    }

    fn schema() -> Schema {
        PairKeys::schema()
    }
}

pub(super) fn trial_case(input: Option<Input>, expected: Option<Expected>, place: &Place) -> Case {
    let input = input.unwrap_or(Input::Text("".into()));
    Case { expected, ..Case::new(place.to_string(), input, place.clone()) }
}

/// Rows written in the suite, or the files that hold them.
pub(super) struct InlineOrFile<T>(Deferred<Vec<T>>);

impl<T: Setting> Setting for InlineOrFile<T> {
    fn read(node: &Node) -> Result<Self, Problems> {
        Deferred::read(node).map(Self)
    }

    fn schema() -> Schema {
        schema!({"anyOf": [Vec::<T>::schema(), Source::schema()]})
    }
}

impl<T: Setting> InlineOrFile<T> {
    /// Each file as the suite names it. It is `None` for rows that are written in the suite.
    pub fn files(&self) -> Option<&[Node]> {
        let names_a_file = |item: &Node| item.as_str().is_some() || item.get("path").is_some();
        match &self.0.node.value {
            Value::List(items) if items.is_empty() || !items.iter().all(names_a_file) => None,
            Value::List(items) => Some(items),
            _ => Some(std::slice::from_ref(&self.0.node)),
        }
    }

    pub fn rows(
        &self,
        folder: SuiteFolder<'_>,
        kind: Rows,
        warnings: &mut Vec<Problem>,
    ) -> Result<Vec<T>, Problems> {
        match &self.0.node.value {
            Value::List(items) if items.is_empty() => {
                let help = "add a row, or remove the key";
                Err(Problem::at(&self.0.node.place, "this list is empty").help(help).into())
            }
            _ if self.files().is_none() => self.0.get(),
            _ => {
                let (mut rows, mut problems) = (Vec::new(), Problems::default());
                let files = Source::read(&self.0.node)?.find(folder, kind)?;
                let read = files.read(&mut |row| rows.extend(problems.keep(T::read(&row))));
                warnings.extend(problems.keep(read).unwrap_or_default());
                problems.or(rows)
            }
        }
    }
}
