//! `negation_consistency`: does the system tell a question from its negation?

use super::answer::{Candidate, Measure};
use super::{
    Admission, Kind, Metric, Properties, Reading, ReadingOptions, Role, Score, Unscorable, kinds,
    text_answers,
};
use crate::case::{Case, Expected, Reply};
use crate::error::Problem;
use crate::setting::Section;

pub(super) const KINDS: &[Kind] = kinds! {
    /// Whether each half of a negation pair is answered nearer to its own expected answer than to
    /// the other's.
    metric "negation_consistency" => [ReadingOptions::KEYS],
        |it| Ok(Box::new(Consistency { reading: Reading::of(it)? }));
};

struct Consistency {
    reading: Reading,
}

impl Consistency {
    /// The `guarded_f1` of `text` against each half's answers.
    fn nearness(&self, text: &str, halves: [&Expected; 2]) -> [f64; 2] {
        let candidate = Candidate::new(&self.reading, text);
        halves.map(|expected| candidate.best(Measure::GuardedF1, expected).score)
    }
}

/// The expected answers of this half of the pair, then those of the other half.
fn halves(case: &Case) -> Result<[&Expected; 2], Unscorable> {
    let own = text_answers(case.expected.as_ref())?;
    let other = text_answers(case.pair.as_ref().and_then(|pair| pair.other_expected.as_ref()));
    let blame_other = |Unscorable { fault, help, .. }| {
        Unscorable::new(format!("is paired with a case that {fault}"), help)
    };
    Ok([own, other.map_err(blame_other)?])
}

impl Metric for Consistency {
    fn signature(&self) -> String {
        format!("negation_consistency v1 {}", self.reading.signature())
    }

    fn properties(&self) -> Properties<'_> {
        Properties { role: Role::Pair, ..Properties::CHECK }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        if case.pair.is_none() {
            return Ok(Admission::LeftOut);
        }
        let halves = halves(case)?;
        let passes = |answer: &String| {
            let [own, other] = self.nearness(&self.reading.as_answer(answer), halves);
            own > other
        };
        if halves[0].answers().iter().any(passes) {
            return Ok(Admission::Scored);
        }
        Err(Unscorable::new(
            "expects the same words as the other half of its pair, so no output can pass",
            "give the halves different answers, like `yes` and `no`",
        ))
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        let [own, other] = self.nearness(&answer.text, halves(case)?);
        let score = if own > other {
            Score::new(1)
        } else {
            Score::new(0).note(format!(
                "guarded_f1 is {own:.2} against its own answer and {other:.2} against the other half's"
            ))
        };
        Ok(answer.explain(score))
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        self.reading.warnings(cases)
    }
}

#[cfg(test)]
mod tests;
