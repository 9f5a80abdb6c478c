//! Rows that test the metrics themselves: minimal pairs, and outputs that people have labelled.

use crate::case::{Case, Context, Expected, Input, Reply};
use crate::dataset::{Rows, Source};
use crate::disk::SuiteFolder;
use crate::document::{Node, Value};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Deferred, OneOrMany, Schema, Setting, schema, section};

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

/// A reply to a case, and what a person made of it.
pub(crate) struct Labelled {
    pub case: Case,
    pub reply: Reply,
    /// Yes is 1 and no is 0.
    pub label: f64,
}

section! {
    struct LabelledKeys {
        /// One answer, or a list of acceptable ones, for metrics that compare answers.
        expected: Option<Expected>,
        /// The output that was judged.
        output: String,
        /// The person's verdict: yes or no, or a number where higher is better.
        label: Label,
        /// The question, for metrics that read it.
        input: Option<Input>,
        /// What was retrieved, for metrics that read it.
        contexts: OneOrMany<Context> = OneOrMany(Vec::new()),
    }
}

struct Label(f64);

impl Setting for Label {
    fn read(node: &Node) -> Result<Self, Problems> {
        let label = f64::read(node).or_else(|_| bool::read(node).map(f64::from));
        label.map(Self).map_err(|_| {
            node.mismatch("`yes`, `no` or a number as the label")
                .help("label the row, or remove it")
                .into()
        })
    }
}

impl Setting for Labelled {
    fn read(node: &Node) -> Result<Self, Problems> {
        let LabelledKeys { expected, output, label, input, contexts } = LabelledKeys::read(node)?;
        Ok(Self {
            case: trial_case(input, expected, &node.place),
            reply: Reply::new(output).with_contexts(contexts.0),
            label: label.0,
        })
    }

    fn schema() -> Schema {
        LabelledKeys::schema()
    }
}

fn trial_case(input: Option<Input>, expected: Option<Expected>, place: &Place) -> Case {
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
    pub fn rows(
        &self,
        folder: SuiteFolder<'_>,
        kind: Rows,
        warnings: &mut Vec<Problem>,
    ) -> Result<Vec<T>, Problems> {
        let names_a_file = |item: &Node| item.as_str().is_some() || item.get("path").is_some();
        match &self.0.node.value {
            Value::List(items) if items.is_empty() => {
                let help = "add a row, or remove the key";
                Err(Problem::at(&self.0.node.place, "this list is empty").help(help).into())
            }
            Value::List(items) if !items.iter().all(names_a_file) => self.0.get(),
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
