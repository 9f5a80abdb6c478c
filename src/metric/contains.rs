//! `contains`: does the output hold a given text, or an expected answer?

use super::empty::NeedsOutput;
use super::phrases::{self, Relation};
use super::{
    Admission, Built, Declaration, Kind, Metric, Properties, Reading, ReadingOptions, Role, Score,
    Unscorable, kinds, text_answers,
};
use crate::case::{Case, Part, Reply};
use crate::document::Value;
use crate::error::Problem;
use crate::setting::{Located, Section, Setting, section};
use crate::text::{Match, Passage, tokens};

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
        /// `word` (the default without `value`): the text may not start or end inside a word or a
        /// number. `stem` (the default with it): it may end inside a word, and a negated check finds
        /// it anywhere. `substring`: anywhere.
        rule as "match": Option<Match>,
    }
}

/// Looks for an expected answer.
struct Contains {
    negate: bool,
    rule: Match,
    reading: Reading,
    needs_output: NeedsOutput,
}

impl Contains {
    fn build(declaration: &Declaration<'_>) -> Built {
        let option = |key| declaration.node.get(key);
        if let Some(list) = option("value").filter(|it| matches!(it.value, Value::List(_))) {
            // A negated `contains_all` would hold on an output that has some of them.
            let help = match option("negate").map(bool::read) {
                Some(Ok(true)) if declaration.is_assertion() => {
                    "to forbid each of several texts, use `not_contains_any`, with no `negate`"
                }
                Some(Ok(true)) => {
                    "to forbid each of several texts, use `contains_any`, and keep `negate`"
                }
                _ => "for several texts, use `contains_any` or `contains_all`",
            };
            return Err(list.mismatch("text").help(help).into());
        }
        let (Options { value, negate, rule }, reading) = Reading::with_options(declaration)?;
        match value {
            Some(Located { value, place }) if tokens(&value).next().is_none() => {
                let help = "give the text to look for, or leave `value` out to look for `expected`";
                Err(Problem::at(&place, "`value` is blank").help(help).into())
            }
            Some(_) => phrases::build(Relation::Contains, declaration),
            None => {
                let (rule, needs_output) =
                    (rule.unwrap_or(Match::Word), NeedsOutput::of(declaration));
                Ok(Box::new(Self { negate, rule, reading, needs_output }))
            }
        }
    }

    /// If a match is a failure, one by the SQuAD script's looser rule counts too.
    fn examine(&self, case: &Case, reply: &Reply, is_forbidding: bool) -> Result<Score, String> {
        let output = self.reading.answer(reply)?;
        let answers = text_answers(case.expected.as_ref())?.answers();
        let rule =
            if is_forbidding && self.rule == Match::Stem { Match::Substring } else { self.rule };
        let style = self.reading.style();
        let mut styles = std::iter::once(style).chain(style.as_squad().filter(|_| is_forbidding));
        let found = styles.any(|style| {
            let passage = Passage::new(&*output.text);
            answers.iter().any(|answer| {
                let wanted = style.wanted(&self.reading.as_answer(answer));
                if answer.trim().is_empty() {
                    // Every text contains "", so an unanswerable case needs an empty output instead.
                    return tokens(passage.like(&wanted)).next().is_none();
                }
                passage.holds(&wanted, rule)
            })
        });
        Ok(output.explain(Score::new(found != self.negate)))
    }
}

impl Metric for Contains {
    fn signature(&self) -> String {
        let negate = if self.negate { " negate=true" } else { "" };
        format!("contains v1{negate} match={} {}", self.rule, self.reading.signature())
    }

    fn properties(&self) -> Properties<'_> {
        let role = if self.negate { Role::Reads(Part::Output) } else { Role::Answer };
        Properties { role, is_negated: self.negate, ..Properties::CHECK }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        text_answers(case.expected.as_ref()).map_err(|unscorable| Unscorable {
            help: format!("{}; or give `contains` a `value` to look for", unscorable.help),
            ..unscorable
        })?;
        Ok(Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.needs_output.score(case, reply, |reply| self.examine(case, reply, self.negate))
    }

    fn score_as_forbidden(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.examine(case, reply, !self.negate)
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        self.reading.warnings(cases)
    }
}

#[cfg(test)]
mod tests;
