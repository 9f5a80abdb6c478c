//! Short answers against expected ones: `exact_match`, `token_f1` and `guarded_f1`.

use std::cell::OnceCell;

use super::{
    Admission, Built, Declaration, Kind, Metric, Properties, Reading, ReadingOptions, Score,
    Unscorable, kinds, text_answers,
};
use crate::case::{Case, Expected, Reply};
use crate::error::Problem;
use crate::setting::{Section, choice};
use crate::text::{Passage, Polarity, token_f1};

pub(super) const KINDS: &[Kind] = kinds! {
    /// Whether the output equals an expected answer, once both are normalised.
    metric "exact_match" => [ReadingOptions::KEYS], |it| build(Measure::ExactMatch, it);
    /// F1 over the tokens of the output and of the nearest expected answer.
    metric "token_f1" => [ReadingOptions::KEYS], |it| build(Measure::TokenF1, it);
    /// Token F1, but 0 when the output and the answer disagree in English negation.
    metric "guarded_f1" => [ReadingOptions::KEYS], |it| build(Measure::GuardedF1, it);
};

choice! {
    pub(super) enum Measure {
        ExactMatch = "exact_match",
        TokenF1 = "token_f1",
        GuardedF1 = "guarded_f1",
    }
}

/// An output, normalised once for all the answers that it is compared with.
pub(super) struct Candidate<'a> {
    reading: &'a Reading,
    text: &'a str,
    passage: Passage<'a>,
    polarity: OnceCell<Polarity>,
}

/// A candidate's score against the expected answer that it matches best.
#[derive(Debug, Default)]
pub(super) struct Best {
    pub score: f64,
    /// Some answer shared tokens with the output, but disagreed with it in negation.
    was_guarded: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(reading: &'a Reading, text: &'a str) -> Self {
        Self { reading, text, passage: Passage::new(text), polarity: OnceCell::new() }
    }

    pub fn best(&self, measure: Measure, expected: &Expected) -> Best {
        let mut best = Best::default();
        for answer in expected.answers() {
            let wanted = self.reading.wanted(answer);
            let output = self.passage.like(&wanted);
            if output == wanted.text {
                return Best { score: 1.0, ..best };
            }
            if measure == Measure::ExactMatch {
                continue;
            }
            let score = token_f1(output, &wanted.text);
            if score <= best.score {
                continue;
            }
            if measure == Measure::GuardedF1 && self.disagrees_with(answer) {
                best.was_guarded = true;
            } else {
                best.score = score;
            }
        }
        best
    }

    fn disagrees_with(&self, answer: &str) -> bool {
        self.polarity.get_or_init(|| Polarity::of(self.text)).disagrees_with(Polarity::of(answer))
    }
}

struct Overlap {
    measure: Measure,
    reading: Reading,
}

fn build(measure: Measure, declaration: &Declaration<'_>) -> Built {
    Ok(Box::new(Overlap { measure, reading: Reading::of(declaration)? }))
}

impl Metric for Overlap {
    fn signature(&self) -> String {
        format!("{} v1 {}", self.measure, self.reading.signature())
    }

    fn properties(&self) -> Properties<'_> {
        Properties { is_binary: self.measure == Measure::ExactMatch, ..Properties::ANSWER }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        text_answers(case.expected.as_ref()).map(|_| Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let expected = text_answers(case.expected.as_ref())?;
        let answer = self.reading.answer(reply)?;
        let candidate = Candidate::new(&self.reading, &answer.text);
        let best = candidate.best(self.measure, expected);
        let mut score = Score::new(best.score);
        if best.score == 0.0 && best.was_guarded {
            score = score.note("the output and the expected answer disagree in negation");
        }
        Ok(answer.explain(score))
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        self.reading.warnings(cases)
    }
}

#[cfg(test)]
mod tests;
