//! How a metric reads text before it compares it.

mod extract;
mod options;
mod warnings;

use std::borrow::Cow;

use self::extract::Extract;
pub(crate) use self::options::ReadingOptions;
pub(crate) use self::warnings::{cases_where, name_cases};
use super::excerpt::excerpt;
use super::{Declaration, Note, Score};
use crate::case::{Case, Reply};
use crate::error::{Problem, Problems};
use crate::setting::Section;
use crate::text::{Normalisation, NormalisedAnswer, Normaliser, Phrase};

/// The reading options in force: the metric's own, or else the suite's.
pub(crate) struct Reading {
    style: Normalisation,
    extract: Extract,
}

/// The part of an output that is scored.
pub(crate) struct Extracted<'a> {
    pub text: Cow<'a, str>,
    /// What `extract` made of the output, if it is in use.
    note: Option<String>,
}

impl Extracted<'_> {
    /// `score`, with a note of what was extracted unless it has a note already.
    pub fn explain(self, score: Score) -> Score {
        Score { note: score.note.or(self.note.map(Note::Text)), ..score }
    }
}

impl Reading {
    pub fn of(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let (own, suite) = (declaration.options::<ReadingOptions>()?, declaration.defaults);
        let normaliser = own.normalise.or(suite.normalise).unwrap_or_default();
        Ok(Self {
            style: Normalisation::new(normaliser, own.numbers.or(suite.numbers).unwrap_or(false)),
            extract: own.extract.or_else(|| suite.extract.clone()).unwrap_or(Extract::None),
        })
    }

    /// Also reads the metric's other options, and reports the faults of both together.
    pub fn with_options<S: Section>(declaration: &Declaration<'_>) -> Result<(S, Self), Problems> {
        let mut problems = Problems::default();
        let options = problems.keep(declaration.options());
        options.zip(problems.keep(Self::of(declaration))).ok_or(problems)
    }

    /// This is for a metric that does not read the output, and so must ignore the suite's `extract`.
    pub fn without_extract(self) -> Self {
        Self { extract: Extract::None, ..self }
    }

    /// This is for a metric that looks for a given text. An assertion then ignores the suite's
    /// `extract`, which would hide the rest of the output from `not_contains`.
    pub fn for_a_search(self, declaration: &Declaration<'_>) -> Self {
        let is_inherited = declaration.is_assertion() && declaration.node.get("extract").is_none();
        if is_inherited { self.without_extract() } else { self }
    }

    /// A `value` in normal form. Its punctuation is kept, since it matters in `C++` or `<script>`.
    pub fn literal(&self, value: &str) -> NormalisedAnswer {
        self.style().for_literals().wanted(&self.as_answer(value))
    }

    pub fn phrase(&self, value: &str) -> Phrase {
        Phrase::new(&self.as_answer(value), self.style())
    }

    /// The output after `extract`, not yet normalised. No match is an empty answer.
    pub fn answer<'a>(&self, reply: &'a Reply) -> Result<Extracted<'a>, String> {
        let output = super::output(reply)?;
        Ok(match self.extract.apply(output, self.style.numbers) {
            Ok(text) if matches!(self.extract, Extract::None) => Extracted { text, note: None },
            Ok(text) => Extracted { note: Some(format!("extracted `{}`", excerpt(&text))), text },
            Err(why) => {
                Extracted { text: "".into(), note: Some(format!("nothing extracted: {why}")) }
            }
        })
    }

    pub fn compares_numbers(&self) -> bool {
        matches!(self.extract, Extract::LastNumber)
    }

    /// The style in which answers are compared. Numbers are exact, or `2.5` would equal `25`.
    pub fn style(&self) -> Normalisation {
        if self.compares_numbers() {
            Normalisation::new(Normaliser::None, false)
        } else {
            self.style
        }
    }

    /// An expected answer, or under `extract: last_number` the number in it.
    pub fn as_answer<'a>(&self, expected: &'a str) -> Cow<'a, str> {
        if !self.compares_numbers() {
            return expected.into();
        }
        self.extract.apply(expected, self.style.numbers).unwrap_or(expected.trim().into())
    }

    /// An expected answer in normal form. `Passage::like` gives the output's form to go with it.
    pub fn wanted(&self, expected: &str) -> NormalisedAnswer {
        self.style().wanted(&self.as_answer(expected))
    }

    /// Like `normalise=standard numbers=true extract=last_number`.
    pub fn signature(&self) -> String {
        let numbers = if self.style.numbers { " numbers=true" } else { "" };
        ["normalise=", self.style.normaliser.word(), numbers, &self.extract.signature()].concat()
    }

    /// The signature for a metric that extracts but does not normalise: ` extract=…`, or nothing.
    pub fn extract_signature(&self) -> String {
        let reads_words = self.style.numbers && self.compares_numbers();
        format!("{}{}", if reads_words { " numbers=true" } else { "" }, self.extract.signature())
    }

    /// The warning that no output can match some of the cases' expected answers.
    pub fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        let is_unmatchable = |answer: &String| {
            !answer.trim().is_empty() && self.extract.apply(answer, self.style.numbers).is_err()
        };
        let affected = cases_where(cases, |case| {
            self.compares_numbers()
                && case.expected.is_some()
                && case.answers().iter().all(is_unmatchable)
        });
        let Some(first) = affected.first() else { return Vec::new() };
        let message = format!(
            "under `extract: last_number`, no output can match an `expected` that has no number: {}",
            name_cases(&affected),
        );
        let help = "write it in digits, set `numbers: true`, or limit the metric with `tags`";
        vec![Problem::at(&first.place, message).help(help)]
    }
}
