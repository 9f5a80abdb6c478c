//! `macro_f1`: an output that is one label out of several.

use std::collections::BTreeMap;

use super::pooling::{Average, Labels};
use super::{
    Admission, Built, Declaration, Kind, Metric, Pooling, Properties, Reading, ReadingOptions,
    Score, Unscorable, kinds, text_answers,
};
use crate::case::{Case, Reply, Tally};
use crate::error::Problem;
use crate::setting::{Section, section};
use crate::text::{Normaliser, thousands};

pub(super) const KINDS: &[Kind] = kinds! {
    /// The mean of each expected label's F1, so that a rare label counts as much as a common one.
    metric "macro_f1" => [Options::KEYS, ReadingOptions::KEYS], MacroF1::build;
};

/// The bootstrap keeps a number for each label and each kind of mistake.
const MOST_LABELS: usize = 2_000;
/// An output of more bytes than this is seldom a label, so a snapshot gets only its digest.
const LONGEST_KEPT: usize = 48;

const HIT: [f64; 3] = [1.0, 0.0, 0.0];
const WRONGLY_GIVEN: [f64; 3] = [0.0, 1.0, 0.0];
const MISSED: [f64; 3] = [0.0, 0.0, 1.0];

section! {
    struct Options {
        /// `macro` (the default) counts every label alike, and `weighted` as often as it is expected.
        average: Average = Average::Macro,
    }
}

struct MacroF1 {
    average: Average,
    reading: Reading,
    /// The suite has `outputs: none`.
    hides_labels: bool,
}

/// Maps the lower case of each spelling of a label to that spelling and the first case that has it.
type Spellings<'a> = BTreeMap<String, (&'a str, &'a Case)>;

impl MacroF1 {
    fn build(declaration: &Declaration<'_>) -> Built {
        // `squad` would make one label of `C` and `C++`, and none of `A`.
        let normalise = declaration.defaults.normalise.or(Some(Normaliser::Light));
        let defaults = &ReadingOptions { normalise, ..declaration.defaults.clone() };
        let (Options { average }, reading) =
            Reading::with_options(&Declaration { defaults, ..*declaration })?;
        let hides_labels = declaration.suite.text_at("outputs") == Some("none");
        Ok(Box::new(Self { average, reading, hides_labels }))
    }

    /// A label depends on `text` alone, since an output is matched with the labels of other cases too.
    fn label(&self, text: &str) -> String {
        self.reading.literal(text).text
    }

    fn kept(&self, tally: Tally) -> Tally {
        if self.hides_labels { Labels::hide(tally, |_| true) } else { tally }
    }

    fn spellings<'a>(&self, cases: &[&'a Case]) -> BTreeMap<String, Spellings<'a>> {
        let typed = cases.iter().rev().filter_map(|&case| Some((expected_label(case).ok()?, case)));
        let mut labels: BTreeMap<String, Spellings<'a>> = BTreeMap::new();
        for (typed, case) in typed.collect::<BTreeMap<_, _>>() {
            let spellings = labels.entry(self.label(typed)).or_default();
            spellings.entry(typed.trim().to_lowercase()).or_insert((typed, case));
        }
        labels
    }
}

fn expected_label(case: &Case) -> Result<&str, Unscorable> {
    match text_answers(case.expected.as_ref())?.answers() {
        [label] => Ok(label),
        labels => Err(Unscorable::new(
            format!("has {} expected answers, not one label", labels.len()),
            "keep one of them, or limit the metric to other cases with its `tags` option",
        )),
    }
}

impl Metric for MacroF1 {
    fn signature(&self) -> String {
        format!("macro_f1 v1 average={} {}", self.average, self.reading.signature())
    }

    fn properties(&self) -> Properties<'_> {
        let pooling = match self.average {
            Average::Macro => Pooling::MacroF1,
            Average::Weighted => Pooling::WeightedF1,
        };
        Properties { pooling, ..Properties::CHECK }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        expected_label(case).map(|_| Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        let (expected, given) = (self.label(expected_label(case)?), self.label(&answer.text));
        let tally = if given == expected {
            Tally::score(1).with_named(vec![(expected, Tally::counts(HIT))])
        } else {
            let given = if given.len() > LONGEST_KEPT { Labels::hidden(&given) } else { given };
            let counts = [(expected, Tally::counts(MISSED)), (given, Tally::counts(WRONGLY_GIVEN))];
            Tally::score(0).with_named(counts.into())
        };
        Ok(answer.explain(self.kept(tally).into()))
    }

    fn worst(&self, case: &Case) -> Tally {
        let missed = expected_label(case).map(|label| (self.label(label), Tally::counts(MISSED)));
        self.kept(Tally::score(0).with_named(missed.into_iter().collect()))
    }

    fn refusal(&self, cases: &[&Case]) -> Option<Problem> {
        let labels = self.spellings(cases).len();
        (labels > MOST_LABELS).then(|| {
            let (labels, most) = (thousands(labels), thousands(MOST_LABELS));
            Problem::new(format!(
                "the cases expect {labels} different labels, and `macro_f1` takes at most {most}"
            ))
            .help("for answers in free text, use `exact_match` or `token_f1`")
        })
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        let merged = self.spellings(cases).into_values().find_map(|spellings| {
            let mut spellings = spellings.into_values();
            let ((first, _), (second, case)) = spellings.next().zip(spellings.next())?;
            let message = format!("`macro_f1` takes `{first}` and `{second}` for one label");
            let help = "spell them alike; or, if they differ, give the metric `normalise: none`";
            Some(Problem::at(&case.place, message).help(help))
        });
        merged.into_iter().collect()
    }
}
