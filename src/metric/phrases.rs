//! Checks of the output against given texts: `equals`, `starts_with`, `ends_with`, `contains_any`,
//! `contains_all`, and `contains` with a `value`.

use super::demand::{Demand, Terms};
use super::empty::NeedsOutput;
use super::excerpt::{excerpt, excerpt_of_end};
use super::{Built, Declaration, Kind, Metric, Properties, Reading, ReadingOptions, Score, kinds};
use crate::case::{Case, Reply};
use crate::document::json::quoted;
use crate::error::{Problem, Problems, listed};
use crate::setting::{Located, OneOrMany, Section, choice, section};
use crate::text::{End, Match, Phrase, Searched, is_blank};

pub(super) const KINDS: &[Kind] = kinds! {
    /// Whether the output is `value`.
    metric "equals" => [One::KEYS, Options::KEYS.split_at(1).0, ReadingOptions::KEYS],
        |it| build(Relation::Equals, it);
    /// Whether the output starts with `value`, outer white space aside.
    metric "starts_with" => [One::KEYS, Options::KEYS, ReadingOptions::KEYS],
        |it| build(Relation::StartsWith, it);
    /// Whether the output ends with `value`, outer white space aside.
    metric "ends_with" => [One::KEYS, Options::KEYS, ReadingOptions::KEYS],
        |it| build(Relation::EndsWith, it);
    /// Whether the output holds one of the texts under `value`.
    metric "contains_any" => [Many::KEYS, Options::KEYS, ReadingOptions::KEYS],
        |it| build(Relation::ContainsAny, it);
    /// Whether the output holds each of the texts under `value`.
    metric "contains_all" => [Many::KEYS, Options::KEYS, ReadingOptions::KEYS],
        |it| build(Relation::ContainsAll, it);
};

choice! {
    pub(super) enum Relation {
        Equals = "equals",
        StartsWith = "starts_with",
        EndsWith = "ends_with",
        Contains = "contains",
        ContainsAny = "contains_any",
        ContainsAll = "contains_all",
    }
}

section! {
    struct One {
        /// The text, in any letter case unless `normalise` is `none`.
        value: Located<String>,
    }
}

section! {
    struct Many {
        /// The texts, in any letter case unless `normalise` is `none`.
        value: Located<OneOrMany<Located<String>>>,
    }
}

section! {
    struct Options {
        /// Pass where the check would fail.
        negate: bool = false,
        /// `stem` (the default): a text may not start inside a word or cut a number, and a negated
        /// check finds it anywhere. `word`: it may not end inside a word either. `substring`: anywhere.
        rule as "match": Option<Match>,
    }
}

const IS_INSIDE_A_WORD: &str =
    ", except inside a word or a number, where `match: substring` finds it";
const CUTS_A_WORD: &str =
    ", where the text is only a part of a word or a number; `match: substring` allows that";

struct Phrases {
    relation: Relation,
    /// There is at least one.
    values: Vec<Phrase>,
    negate: bool,
    rule: Match,
    reading: Reading,
    needs_output: NeedsOutput,
}

pub(super) fn build(relation: Relation, declaration: &Declaration<'_>) -> Built {
    let mut problems = Problems::default();
    let texts = problems.keep(texts(relation, declaration));
    let rest = problems.keep(Reading::with_options(declaration));
    let (texts, (Options { negate, rule }, mut reading)) = texts.zip(rest).ok_or(problems)?;
    if relation != Relation::Equals {
        reading = reading.for_a_search(declaration);
    }
    let is_at_an_end = matches!(relation, Relation::StartsWith | Relation::EndsWith);
    let phrase = |text: &String| reading.phrase(if is_at_an_end { text.trim() } else { text });
    let values = texts.iter().map(phrase).collect();
    let rule = rule.unwrap_or(match relation {
        _ if reading.compares_numbers() => Match::Word,
        Relation::Equals => Match::Substring,
        _ => Match::Stem,
    });
    let needs_output = NeedsOutput::of(declaration);
    Ok(Box::new(Phrases { relation, values, negate, rule, reading, needs_output }))
}

fn texts(relation: Relation, declaration: &Declaration<'_>) -> Result<Vec<String>, Problems> {
    let texts = if matches!(relation, Relation::ContainsAny | Relation::ContainsAll) {
        let Located { value: OneOrMany(texts), place } = declaration.options::<Many>()?.value;
        if texts.is_empty() {
            let problem = Problem::at(&place, format!("the list of `{relation}` is empty"));
            return Err(problem.help("give the texts to look for").into());
        }
        texts
    } else {
        vec![declaration.options::<One>()?.value]
    };
    match texts.iter().find(|text| relation != Relation::Equals && is_blank(&text.value)) {
        Some(blank) => {
            Err(Problem::at(&blank.place, "`value` is blank").help("give the text to look for"))?
        }
        None => Ok(texts.into_iter().map(|text| text.value).collect()),
    }
}

impl Phrases {
    /// `is_forbidding` says whether a match is a failure, here or in the assertion around this.
    fn examine(&self, reply: &Reply, is_forbidding: bool) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        let is_at_an_end = matches!(self.relation, Relation::StartsWith | Relation::EndsWith);
        let text = if is_at_an_end { answer.text.trim() } else { &answer.text };
        let output = Searched::new(text, is_forbidding);
        let is_found_by = |value: &Phrase, rule| {
            output.shows(value, |passage, wanted| match self.relation {
                Relation::Equals => passage.like(wanted) == wanted.text,
                Relation::StartsWith => passage.has_at(End::Start, wanted, rule),
                Relation::EndsWith => passage.has_at(End::Finish, wanted, rule),
                _ => passage.holds(wanted, rule),
            })
        };
        let is_found = |value: &Phrase| {
            let is_anywhere = self.rule == Match::Stem && (is_forbidding || !value.has_words());
            is_found_by(value, if is_anywhere { Match::Substring } else { self.rule })
        };
        let holds = match self.relation {
            Relation::ContainsAll => self.values.iter().all(is_found),
            _ => self.values.iter().any(is_found),
        };
        let fault = (holds == self.negate).then(|| {
            let at_fault: Vec<&Phrase> =
                self.values.iter().filter(|it| is_found(it) == holds).collect();
            let is_near = !holds && at_fault.iter().all(|it| is_found_by(it, Match::Substring));
            let (seen, remark) = match self.relation {
                Relation::Equals => (format!("is `{}`", excerpt(text)), ""),
                Relation::StartsWith => (format!("starts with `{}`", excerpt(text)), CUTS_A_WORD),
                Relation::EndsWith => {
                    (format!("ends with `{}`", excerpt_of_end(text)), CUTS_A_WORD)
                }
                _ => {
                    let verb = if holds { "holds" } else { "lacks" };
                    let texts = listed(at_fault.iter().map(|value| excerpt(value.text())));
                    (format!("{verb} {texts}"), IS_INSIDE_A_WORD)
                }
            };
            format!("the output {seen}{}", if is_near { remark } else { "" })
        });
        drop(output);
        let score = answer.explain(Score::new(fault.is_none()));
        Ok(fault.into_iter().fold(score, Score::because))
    }
}

impl Metric for Phrases {
    fn signature(&self) -> String {
        let mut values: Vec<_> = self.values.iter().map(|value| quoted(value.text())).collect();
        values.sort();
        values.dedup();
        let negate = if self.negate { " negate=true" } else { "" };
        let (Self { relation, rule, .. }, reading) = (self, self.reading.signature());
        format!("{relation} v1 value={}{negate} match={rule} {reading}", values.join(","))
    }

    fn properties(&self) -> Properties<'_> {
        Properties { is_negated: self.negate, ..Properties::CHECK }
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.needs_output.score(case, reply, |reply| self.examine(reply, self.negate))
    }

    fn score_as_forbidden(&self, _: &Case, reply: &Reply) -> Result<Score, String> {
        self.examine(reply, !self.negate)
    }

    fn demand(&self, _: bool) -> Option<Demand> {
        let texts = self.values.iter().map(|value| value.text().into()).collect();
        let terms = match self.relation {
            Relation::Contains | Relation::ContainsAll => Terms::AllOf(texts),
            Relation::ContainsAny => Terms::AnyOf(texts),
            Relation::Equals | Relation::StartsWith | Relation::EndsWith => return None,
        };
        Some(Demand { setting: format!("match={} {}", self.rule, self.reading.signature()), terms })
    }
}
