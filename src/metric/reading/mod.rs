//! How a metric reads text before it compares it.

mod extract;
mod options;
mod warnings;

use std::borrow::Cow;

use self::extract::Extract;
pub(crate) use self::options::ReadingOptions;
pub(crate) use self::warnings::{cases_where, name_cases, name_with_symbol};
use self::warnings::{
    han_or_kana, letter_deleted, letter_sought, not_numbers, numbers_made_equal, symbols_deleted,
    unspaced_alphabets,
};
use super::excerpt::excerpt;
use super::{Declaration, Score};
use crate::case::{Case, Reply};
use crate::error::{Problem, Problems};
use crate::setting::Section;
use crate::text::{Normalisation, NormalisedAnswer, Normaliser, is_blank, signed_or_decimal};

/// Notes on a score that the normaliser made wrong. A run that has one gets a warning.
pub(crate) const ONLY_SPELLING: &str = "differs only in typography or in how a number is written, and is right under `normalise: light`";
pub(crate) const ONLY_WITHOUT_SYMBOLS: &str =
    "equal only as symbols are deleted, and wrong under `normalise: light`";

/// The reading options in force: the metric's own, or else the suite's.
#[derive(Debug, Clone)]
pub(crate) struct Reading {
    style: Normalisation,
    extract: Extract,
}

/// The part of an output that is scored.
#[derive(Debug)]
pub(crate) struct Extracted<'a> {
    pub text: Cow<'a, str>,
    /// What `extract` made of the output, if it is in use.
    note: Option<String>,
}

impl Extracted<'_> {
    /// `score`, with a note of what was extracted unless it has a note already.
    pub fn explain(self, score: Score) -> Score {
        Score { note: score.note.or(self.note), ..score }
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

    /// For a metric that does not read the output, and so must ignore the suite's `extract`.
    pub fn without_extract(self) -> Self {
        Self { extract: Extract::None, ..self }
    }

    /// For a metric that looks for a given text. An assertion then ignores the suite's `extract`,
    /// which would hide the rest of the output from `not_contains`.
    pub fn for_a_search(self, declaration: &Declaration<'_>) -> Self {
        let is_inherited = declaration.is_assertion() && declaration.node.get("extract").is_none();
        if is_inherited { self.without_extract() } else { self }
    }

    /// A `value` in normal form. Its punctuation is kept, since it matters in `C++` or `<script>`.
    pub fn literal(&self, value: &str) -> NormalisedAnswer {
        self.style().for_literals().wanted(&self.as_answer(value))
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

    /// An expected answer in normal form. `Normalised::like` gives the output's form to go with it.
    pub fn wanted(&self, expected: &str) -> NormalisedAnswer {
        self.style().wanted(&self.as_answer(expected))
    }

    /// Like `normalise=squad numbers=true extract=last_number`.
    pub fn signature(&self) -> String {
        let numbers = if self.style.numbers { " numbers=true" } else { "" };
        ["normalise=", self.style.normaliser.word(), numbers, &self.extract.signature()].concat()
    }

    /// The signature for a metric that extracts but does not normalise: ` extract=…`, or nothing.
    pub fn extract_signature(&self) -> String {
        let reads_words = self.style.numbers && self.compares_numbers();
        format!("{}{}", if reads_words { " numbers=true" } else { "" }, self.extract.signature())
    }

    /// Warnings that these options mislead on the cases' expected answers, one of each kind.
    pub fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        match (&self.extract, self.style.normaliser) {
            (Extract::LastNumber, _) => {
                let is_number =
                    |answer: &str| self.extract.apply(answer, self.style.numbers).is_ok();
                not_numbers(cases, is_number).into_iter().collect()
            }
            (_, Normaliser::Light) => unspaced_alphabets(cases).into_iter().collect(),
            (_, normaliser @ (Normaliser::Squad | Normaliser::Unicode)) => {
                let of_squad = [numbers_made_equal, han_or_kana].into_iter();
                let of_squad = of_squad.filter(|_| normaliser == Normaliser::Squad);
                let of_both =
                    [symbols_deleted, letter_deleted].map(|check| check(cases, normaliser));
                let all = of_squad.map(|check| check(cases)).chain(of_both);
                all.chain([unspaced_alphabets(cases)]).flatten().collect()
            }
            (_, Normaliser::None) => Vec::new(),
        }
    }

    /// The same for a metric that looks for the answers in the output.
    pub fn warnings_of_a_search(&self, cases: &[&Case]) -> Vec<Problem> {
        let letter = self.drops_symbols().then(|| letter_sought(cases, self.style.normaliser));
        self.warnings(cases).into_iter().chain(letter.flatten()).collect()
    }

    /// Whether symbols and articles are deleted.
    pub fn drops_symbols(&self) -> bool {
        matches!(self.style().normaliser, Normaliser::Squad | Normaliser::Unicode)
    }

    /// The note for an `output` that missed, if `light` would find that it `fits` one of `answers`.
    pub fn note_on_spelling(
        &self,
        output: &str,
        answers: &[String],
        fits: impl Fn(&NormalisedAnswer) -> bool,
    ) -> Option<String> {
        // Reading a longer output twice would double its cost, for a hint alone.
        const LONGEST_OUTPUT: usize = 100_000;
        // Only typography and decimals can make the difference, and most texts have neither.
        let may_differ = |text: &str| {
            !text.is_ascii() || text.contains('.') && signed_or_decimal(text).next().is_some()
        };
        let light = Normalisation::new(Normaliser::Light, self.style.numbers);
        let is_suspect = self.drops_symbols()
            && output.len() <= LONGEST_OUTPUT
            && (answers.iter().any(|answer| may_differ(answer)) || may_differ(output));
        let fits = |answer: &String| !is_blank(answer) && fits(&light.wanted(answer));
        (is_suspect && answers.iter().any(fits)).then(|| ONLY_SPELLING.into())
    }
}
