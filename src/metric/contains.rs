//! `contains`: does the output hold a given text, or an expected answer?

use std::slice;

use super::{
    Admission, Built, Declaration, Kind, Metric, Reading, ReadingOptions, Role, Score, Unscorable,
    kinds, text_answers,
};
use crate::case::{Case, Part, Reply};
use crate::document::json;
use crate::error::Problem;
use crate::setting::{Located, Section, section};
use crate::text::{Match, Normalised, NormalisedAnswer, Passage, tokens};

pub(super) const KINDS: &[Kind] = kinds! {
    /// Whether the output holds `value`, or without one an expected answer.
    metric "contains" => [Options::KEYS, ReadingOptions::KEYS], Contains::build;
};

section! {
    struct Options {
        /// The text to look for, punctuation included, and in any letter case unless `normalise`
        /// is `none`. Without it, an expected answer is looked for.
        value: Option<Located<String>>,
        /// Pass when the text is absent.
        negate: bool = false,
        /// `word`: the text may not start or end inside a word or a number. `substring`: it may.
        /// The default is `substring` with `value`, and `word` without.
        rule as "match": Option<Match>,
    }
}

struct Contains {
    value: Option<NormalisedAnswer>,
    negate: bool,
    rule: Match,
    reading: Reading,
}

impl Contains {
    fn build(declaration: &Declaration<'_>) -> Built {
        let (Options { value, negate, rule }, reading) = Reading::with_options(declaration)?;
        let reading = if value.is_some() { reading.for_a_search(declaration) } else { reading };
        let value = match value {
            Some(Located { value, place }) if tokens(&value).next().is_none() => {
                let help = "give the text to look for, or leave `value` out to look for `expected`";
                return Err(Problem::at(&place, "`value` is blank").help(help).into());
            }
            value => value.map(|value| reading.literal(&value.value)),
        };
        let is_literal = value.is_some() && !reading.compares_numbers();
        let rule = rule.unwrap_or(if is_literal { Match::Substring } else { Match::Word });
        Ok(Box::new(Self { value, negate, rule, reading }))
    }

    fn holds_expected(&self, output: &str, case: &Case) -> Result<bool, Unscorable> {
        let (passage, normalised) = (Passage::new(output), Normalised::new(output));
        Ok(text_answers(case.expected.as_ref())?.answers().iter().any(|answer| {
            let wanted = self.reading.wanted(answer);
            if answer.trim().is_empty() {
                // Every text contains "", so an unanswerable case needs an empty output instead.
                return tokens(normalised.like(&wanted)).next().is_none();
            }
            passage.holds(&wanted, self.rule)
        }))
    }
}

impl Metric for Contains {
    fn signature(&self) -> String {
        let value =
            self.value.as_ref().map(|value| format!(" value={}", json::quoted(&value.text)));
        let negate = if self.negate { " negate=true" } else { "" };
        let (value, reading) = (value.unwrap_or_default(), self.reading.signature());
        format!("contains v1{value}{negate} match={} {reading}", self.rule)
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        if self.value.is_none() {
            text_answers(case.expected.as_ref()).map_err(|unscorable| Unscorable {
                help: format!("{}; or give `contains` a `value` to look for", unscorable.help),
                ..unscorable
            })?;
        }
        Ok(Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        let found = match &self.value {
            Some(value) => Passage::new(&answer.text).holds(value, self.rule),
            None => self.holds_expected(&answer.text, case)?,
        };
        let mut score = Score::new(found != self.negate);
        if !found && !self.negate {
            let passage = Passage::new(&answer.text);
            let sought = self.value.as_ref().map_or(case.answers(), |it| slice::from_ref(&it.text));
            let is_held = |wanted: &NormalisedAnswer| passage.holds(wanted, self.rule);
            score.note = self.reading.note_on_spelling(&answer.text, sought, is_held);
        }
        if let Some(value) = self.value.as_ref().filter(|_| found == self.negate) {
            let verb = if found { "holds" } else { "lacks" };
            score = score.because(format!("the output {verb} `{}`", value.text));
        }
        Ok(answer.explain(score))
    }

    fn role(&self) -> Role<'_> {
        if self.value.is_none() && !self.negate { Role::Answer } else { Role::Reads(Part::Output) }
    }

    fn is_binary(&self) -> bool {
        true
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        if self.value.is_none() { self.reading.warnings_of_a_search(cases) } else { Vec::new() }
    }
}

#[cfg(test)]
mod tests;
