//! `rouge1`, `rouge2` and `rougeL`, as Google's rouge-score computes them.

#[cfg(test)]
mod tests;

use super::overlap::{Numbered, Token, common_subsequence, ngrams, shared_ngrams};
use super::reading::{cases_where, name_cases};
use super::{
    Admission, Built, Declaration, Kind, Metric, Reading, ReadingOptions, Score, Unscorable, kinds,
    text_answers,
};
use crate::case::{Case, Reply};
use crate::error::Problem;
use crate::setting::{Section, choice, section};
use crate::text::{porter, rouge::each_word};

pub(super) const KINDS: &[Kind] = kinds! {
    /// The overlap of words between the output and an expected text.
    metric "rouge1" => [Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| Rouge::build(Unit::Word, it);
    /// The overlap of pairs of words between the output and an expected text.
    metric "rouge2" => [Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| Rouge::build(Unit::Pair, it);
    /// The overlap between the output and an expected text, by their longest common subsequence of words.
    metric "rougeL" => [Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| Rouge::build(Unit::Subsequence, it);
};

section! {
    struct Options {
        /// Which figure is the score.
        measure: Measure = Measure::F,
        /// Cut English words to their Porter stems.
        stem: bool = false,
    }
}

choice! {
    pub(crate) enum Measure {
        F = "f",
        Precision = "precision",
        Recall = "recall",
    }
}

choice! {
    enum Unit {
        Word = "rouge1",
        Pair = "rouge2",
        Subsequence = "rougeL",
    }
}

impl Unit {
    fn words(self) -> usize {
        if self == Self::Pair { 2 } else { 1 }
    }
}

struct Rouge {
    unit: Unit,
    options: Options,
    reading: Reading,
}

impl Rouge {
    fn build(unit: Unit, declaration: &Declaration<'_>) -> Built {
        let (options, reading) = Reading::with_options(declaration)?;
        Ok(Box::new(Self { unit, options, reading }))
    }

    fn split(&self, text: &str, token: &mut dyn FnMut(&str)) {
        each_word(text, |word| {
            let is_stemmed = self.options.stem && word.len() > 3 && word.is_ascii();
            if is_stemmed { token(&porter::stem(word)) } else { token(word) }
        });
    }

    /// Returns F and the measure that the suite chose.
    fn compare(&self, output: &[Token], reference: &Vec<Token>) -> (f64, f64) {
        let n = self.unit.words();
        let shared = match self.unit {
            Unit::Subsequence => common_subsequence(output, reference),
            Unit::Word | Unit::Pair => shared_ngrams(output, std::slice::from_ref(reference), n),
        };
        let (given, wanted) = (ngrams(output, n), ngrams(reference, n));
        let share_of = |all: usize| shared as f64 / all.max(1) as f64;
        let f = 2.0 * share_of(given + wanted);
        match self.options.measure {
            Measure::F => (f, f),
            Measure::Precision => (f, share_of(given)),
            Measure::Recall => (f, share_of(wanted)),
        }
    }

    /// Whether no output can score above 0.
    fn is_too_short(&self, case: &Case) -> bool {
        case.answers().iter().all(|answer| {
            let mut words = 0;
            each_word(answer, |_| words += 1);
            words < self.unit.words()
        })
    }
}

impl Metric for Rouge {
    fn signature(&self) -> String {
        let Options { measure, stem } = self.options;
        let (unit, extract) = (self.unit, self.reading.extract_signature());
        format!("{unit} v1 measure={measure} stem={stem}{extract}")
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        text_answers(case.expected.as_ref()).map(|_| Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        let Numbered { references, output } =
            Numbered::new(case.answers(), &answer.text, |text, token| self.split(text, token));
        // rouge-score takes the reference with the best F, whatever the measure.
        let scores = references.iter().map(|reference| self.compare(&output, reference));
        let (_, score) =
            scores.fold((0.0, 0.0), |best, next| if next > best { next } else { best });
        Ok(answer.explain(Score::new(score)))
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        let too_short = cases_where(cases, |case| self.is_too_short(case));
        let Some(first) = too_short.first() else { return Vec::new() };
        let message = format!(
            "`{}` is 0 for any output on {}, where `expected` has {}",
            self.unit,
            name_cases(&too_short),
            if self.unit == Unit::Pair { "fewer than two words" } else { "no word" }
        );
        let help = "limit it to other cases with its `tags` option, or use `token_f1`";
        vec![Problem::at(&first.place, message).help(help)]
    }
}
