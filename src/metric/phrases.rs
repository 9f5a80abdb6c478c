//! Checks of the output against given texts: `equals`, `starts_with`, `ends_with`, `contains_any`
//! and `contains_all`.

use std::slice;

use super::excerpt::{excerpt, excerpt_of_end};
use super::{Built, Declaration, Kind, Metric, Reading, ReadingOptions, Role, Score, kinds};
use crate::case::{Case, Part, Reply};
use crate::document::json::quoted;
use crate::error::{Problem, Problems, listed};
use crate::setting::{Located, OneOrMany, Section, choice, section};
use crate::text::{End, Match, Normalised, NormalisedAnswer, Passage, is_blank};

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
    enum Relation {
        Equals = "equals",
        StartsWith = "starts_with",
        EndsWith = "ends_with",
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
        /// `word`: a text may not start or end inside a word or a number. `substring` (the
        /// default): it may.
        rule as "match": Option<Match>,
    }
}

struct Phrases {
    relation: Relation,
    /// Never none.
    values: Vec<NormalisedAnswer>,
    negate: bool,
    rule: Match,
    reading: Reading,
}

fn build(relation: Relation, declaration: &Declaration<'_>) -> Built {
    let mut problems = Problems::default();
    let texts = problems.keep(texts(relation, declaration));
    let rest = problems.keep(Reading::with_options(declaration));
    let (texts, (Options { negate, rule }, mut reading)) = texts.zip(rest).ok_or(problems)?;
    if relation != Relation::Equals {
        reading = reading.for_a_search(declaration);
    }
    let is_at_an_end = matches!(relation, Relation::StartsWith | Relation::EndsWith);
    let literal = |text: &String| reading.literal(if is_at_an_end { text.trim() } else { text });
    let values = texts.iter().map(literal).collect();
    let rule =
        rule.unwrap_or(if reading.compares_numbers() { Match::Word } else { Match::Substring });
    Ok(Box::new(Phrases { relation, values, negate, rule, reading }))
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
    /// For an output that does not hold.
    fn note_on_spelling(&self, output: &str) -> Option<String> {
        let notes =
            self.values.iter().filter(|it| !self.holds(output, slice::from_ref(it))).map(|it| {
                let fits = |wanted: &NormalisedAnswer| self.holds(output, slice::from_ref(wanted));
                self.reading.note_on_spelling(output, slice::from_ref(&it.text), fits)
            });
        match self.relation {
            Relation::ContainsAll => notes.reduce(Option::and).flatten(),
            _ => notes.flatten().next(),
        }
    }

    fn holds(&self, output: &str, values: &[NormalisedAnswer]) -> bool {
        let first = &values[0];
        let passage = Passage::new(output);
        let is_held = |value| passage.holds(value, self.rule);
        match self.relation {
            Relation::Equals => Normalised::new(output).like(first) == first.text,
            Relation::StartsWith => {
                Passage::new(output.trim()).has_at(End::Start, first, self.rule)
            }
            Relation::EndsWith => Passage::new(output.trim()).has_at(End::Finish, first, self.rule),
            Relation::ContainsAny => values.iter().any(is_held),
            Relation::ContainsAll => values.iter().all(is_held),
        }
    }

    /// Completes "the output …", for an output that failed.
    fn fault(&self, output: &str) -> String {
        match self.relation {
            Relation::Equals => format!("is `{}`", excerpt(output)),
            Relation::StartsWith => format!("starts with `{}`", excerpt(output.trim())),
            Relation::EndsWith => format!("ends with `{}`", excerpt_of_end(output.trim())),
            Relation::ContainsAny | Relation::ContainsAll => {
                let passage = Passage::new(output);
                let at_fault =
                    self.values.iter().filter(|it| passage.holds(it, self.rule) == self.negate);
                let verb = if self.negate { "holds" } else { "lacks" };
                format!("{verb} {}", listed(at_fault.map(|value| excerpt(&value.text))))
            }
        }
    }
}

impl Metric for Phrases {
    fn signature(&self) -> String {
        let mut values: Vec<_> = self.values.iter().map(|value| quoted(&value.text)).collect();
        values.sort();
        values.dedup();
        let negate = if self.negate { " negate=true" } else { "" };
        let (Self { relation, rule, .. }, reading) = (self, self.reading.signature());
        [
            relation.word(),
            " v1 value=",
            &values.join(","),
            negate,
            " match=",
            rule.word(),
            " ",
            &reading,
        ]
        .concat()
    }

    fn score(&self, _: &Case, reply: &Reply) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        let passes = self.holds(&answer.text, &self.values) != self.negate;
        let fault = (!passes).then(|| format!("the output {}", self.fault(&answer.text)));
        let note = (!passes && !self.negate).then(|| self.note_on_spelling(&answer.text)).flatten();
        let score = answer.explain(Score { note, ..Score::new(passes) });
        Ok(fault.into_iter().fold(score, Score::because))
    }

    fn role(&self) -> Role<'_> {
        Role::Reads(Part::Output)
    }

    fn is_binary(&self) -> bool {
        true
    }
}
