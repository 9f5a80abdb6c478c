//! Metrics that ask a local natural-language-inference model whether one text follows from another.

use regex::regex;

use super::local::{self, Answers, Method, Pair};
use super::statements::{admit_with_facts, evidence};
use crate::case::{Case, Reply, ToolCall};
use crate::metric::{
    Admission, Built, Declaration, Kind, ReadingOptions, Role, Score, Unscorable, kinds,
};
pub(super) use crate::models::ModelKeys as Options;
use crate::models::{Entailer, defaults};
use crate::setting::{Section, section};
use crate::text::{excerpt, is_blank, sentences};

pub(super) const KINDS: &[Kind] = kinds! {
    /// The probability that the output entails an expected answer, from a local model.
    metric "entailment" => [Options::KEYS, Entailment::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| build(it.options::<Entailment>()?, it);
};

/// It reads [`Options`] and passes over other keys.
pub(super) fn build(method: impl Method<Task = Entailer>, declaration: &Declaration<'_>) -> Built {
    local::build(method, declaration, defaults::NLI, ())
}

section! {
    struct Entailment {
        /// Put the case's input before both texts, so that short answers become statements.
        question: bool = false,
        /// Weigh entailment against contradiction alone, so that an output passes which points to
        /// the answer without proving it. An unrelated output may then pass too.
        ignore_neutral: bool = false,
    }
}

fn chances(model: &Entailer, pairs: &[(&str, &str)], ignore_neutral: bool) -> Answers {
    let chosen = |[of_all, of_two]: [f32; 2]| if ignore_neutral { of_two } else { of_all };
    Ok(model.probabilities(pairs)?.into_iter().map(|both| both.map(chosen)).collect())
}

impl Method for Entailment {
    type Task = Entailer;

    fn definition(&self) -> String {
        format!("entailment v1 question={} ignore_neutral={}", self.question, self.ignore_neutral)
    }

    fn pairs(&self, case: &Case, _: &Reply, output: &str) -> Result<Vec<Pair>, String> {
        let input = case.input.text();
        let question = if self.question { input.trim() } else { "" };
        let stated = |text: &str| match question.chars().last() {
            None => text.into(),
            Some(last) if last.is_alphanumeric() => format!("{question}? {}", text.trim()),
            Some(_) => format!("{question} {}", text.trim()),
        };
        Ok(local::comparable(case, output).map(|answer| (stated(output), stated(answer))).collect())
    }

    fn ask(&self, model: &Entailer, pairs: &[(&str, &str)]) -> Answers {
        chances(model, pairs, self.ignore_neutral)
    }
}

/// Each sentence of the output is a claim, which one context by itself must entail.
pub(super) struct Faithfulness;

impl Method for Faithfulness {
    type Task = Entailer;

    fn definition(&self) -> String {
        "faithfulness v1 by=nli".into()
    }

    fn admit(&self, _: &Case) -> Result<Admission, Unscorable> {
        Ok(Admission::Scored)
    }

    fn role(&self) -> Role<'static> {
        Role::Grounding
    }

    fn pairs(&self, _: &Case, reply: &Reply, output: &str) -> Result<Vec<Pair>, String> {
        let texts = evidence(reply, without_prose)?;
        let mut claims = sentences(output);
        claims.dedup();
        let against_each = |claim: &String| {
            let texts = texts.iter().filter(|text| !is_blank(text));
            texts.map(|text| (text.to_string(), claim.clone())).collect::<Vec<Pair>>()
        };
        Ok(claims.iter().flat_map(against_each).collect())
    }

    fn ask(&self, model: &Entailer, pairs: &[(&str, &str)]) -> Answers {
        chances(model, pairs, false)
    }

    fn score(&self, _: &Case, output: &str, pairs: &[Pair], chances: &[f32]) -> Score {
        match pairs {
            [] if sentences(output).is_empty() => Score::new(0).note("the output makes no claim"),
            [] => Score::new(0).note("there are no contexts"),
            _ => share_entailed(pairs, chances, "not supported"),
        }
    }
}

/// A call and its result, without the arguments that are long enough to state a claim. The system wrote
/// those itself, which a local model cannot be told.
fn without_prose(call: &ToolCall) -> String {
    let shorten = |text: &regex::Captures<'_>| {
        if text[0].split_whitespace().count() < 3 { &text[0] } else { r#""…""# }.to_owned()
    };
    let arguments = regex!(r#""(?:[^"\\]|\\.)*""#).replace_all(&call.arguments, shorten).into();
    ToolCall { arguments, ..call.clone() }.with_result()
}

/// Each expected answer is a fact, which the output must entail.
pub(super) struct NuggetRecall;

impl Method for NuggetRecall {
    type Task = Entailer;

    fn definition(&self) -> String {
        "nugget_recall v1 by=nli".into()
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        admit_with_facts(case)
    }

    fn ask(&self, model: &Entailer, pairs: &[(&str, &str)]) -> Answers {
        chances(model, pairs, false)
    }

    fn score(&self, _: &Case, _: &str, pairs: &[Pair], chances: &[f32]) -> Score {
        share_entailed(pairs, chances, "not covered")
    }
}

/// The share of hypotheses that some premise entails with a probability of 0.5 or more. Pairs with
/// the same hypothesis must be adjacent.
fn share_entailed(pairs: &[Pair], chances: &[f32], otherwise: &str) -> Score {
    const MOST_NAMED: usize = 3;
    let judged: Vec<_> = pairs.iter().map(|(_, hypothesis)| hypothesis).zip(chances).collect();
    let hypotheses: Vec<_> = judged.chunk_by(|a, b| a.0 == b.0).collect();
    let missed = hypotheses.iter().filter(|tries| tries.iter().all(|(_, chance)| **chance < 0.5));
    let missed: Vec<_> = missed.map(|tries| format!("`{}`", excerpt(tries[0].0, 80))).collect();
    let all = hypotheses.len();
    let score = Score::new((all - missed.len()) as f64 / all.max(1) as f64);
    if missed.is_empty() {
        return score;
    }
    let named = missed[..missed.len().min(MOST_NAMED)].join(", ");
    score.note(format!("{} of {all} {otherwise}: {named}", missed.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_in_the_arguments_is_no_evidence() {
        let arguments = r#"{"id":7,"to":"Ann Lee","body":"It \"arrives\" on Friday"}"#;
        let written = without_prose(&ToolCall::new("mail".into(), arguments.into()));
        assert_eq!(written, r#"mail({"id":7,"to":"Ann Lee","body":"…"})"#);
    }
}
