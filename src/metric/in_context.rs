//! `answer_in_context@k`: did retrieval bring back a passage that holds the answer?

use super::reading::{cases_where, name_cases};
use super::{
    Admission, Built, Declaration, Kind, Metric, Properties, Reading, ReadingOptions, Role, Score,
    Unscorable, kinds, text_answers,
};
use crate::case::{Case, Part, Reply};
use crate::error::Problem;
use crate::setting::{Section, section};
use crate::text::{Match, Passage, is_han_or_kana, is_yes_or_no, tokens};

pub(super) const KINDS: &[Kind] = kinds! {
    /// Whether one of the first k contexts holds an expected answer.
    metric "answer_in_context", Required => [Options::KEYS, ReadingOptions::STYLE_KEYS],
        InContext::build;
};

section! {
    struct Options {
        /// `word` (the default): the answer may not start or end inside a word or a number.
        /// `substring`: it may.
        rule as "match": Match = Match::Word,
    }
}

struct InContext {
    depth: usize,
    rule: Match,
    reading: Reading,
}

impl InContext {
    fn build(declaration: &Declaration<'_>) -> Built {
        let (Options { rule }, reading) = Reading::with_options(declaration)?;
        Ok(Box::new(Self { depth: declaration.depth(), rule, reading: reading.without_extract() }))
    }

    /// Whether a passage on any subject may well hold `answer`.
    fn is_everywhere(&self, answer: &str) -> bool {
        const COMMON: [&str; 24] = [
            "all", "and", "are", "both", "but", "can", "false", "first", "for", "from", "many",
            "more", "new", "none", "not", "one", "some", "that", "the", "this", "three", "true",
            "two", "with",
        ];
        let most_letters = if self.rule == Match::Word { 2 } else { 3 };
        // A Han character says about as much as a short word.
        let weights =
            tokens(answer).flat_map(str::chars).map(|c| 1 + usize::from(is_han_or_kana(c)));
        (1..=most_letters).contains(&weights.take(most_letters + 1).sum())
            || COMMON.iter().any(|word| word.eq_ignore_ascii_case(answer))
    }

    fn too_easy(&self, cases: &[&Case]) -> Option<Problem> {
        let is_easy = |answer: &String| self.is_everywhere(&self.reading.wanted(answer).text);
        let easy = cases_where(cases, |case| case.answers().iter().any(is_easy));
        let first = easy.first()?;
        (easy.len() * 5 >= cases.len()).then(|| {
            let message = format!(
                "`answer_in_context` may flatter retrieval: {} of {} cases have an answer so short \
                 or common that any passage may hold it: {}",
                easy.len(),
                cases.len(),
                name_cases(&easy),
            );
            Problem::at(&first.place, message)
                .help("give the cases `relevant` documents, and measure `recall@k`")
        })
    }
}

impl Metric for InContext {
    fn signature(&self) -> String {
        let Self { depth, rule, reading } = self;
        format!("answer_in_context@{depth} v1 match={rule} {}", reading.signature())
    }

    fn properties(&self) -> Properties<'_> {
        Properties { role: Role::Reads(Part::ContextTexts), ..Properties::CHECK }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        let expected = text_answers(case.expected.as_ref())?;
        let has_nothing_to_find = expected.is_unanswerable()
            || expected.answers().iter().any(|answer| is_yes_or_no(answer));
        Ok(if has_nothing_to_find { Admission::LeftOut } else { Admission::Scored })
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let contexts = &reply.contexts[..self.depth.min(reply.contexts.len())];
        if contexts.is_empty() {
            return Ok(Score::new(0).note("no context was retrieved"));
        }
        if let Some(index) = contexts.iter().position(|context| context.text.is_none()) {
            return Err(format!(
                "context {} has an id but no text to search; give each context its `text`, or \
                 measure ids with `recall@k`",
                index + 1,
            ));
        }
        let answers: Vec<_> = case.answers().iter().map(|it| self.reading.wanted(it)).collect();
        let holds = |text| {
            let passage = Passage::new(text);
            answers.iter().any(|answer| passage.holds(answer, self.rule))
        };
        Ok(match reply.contexts.iter().position(|context| context.text().is_some_and(holds)) {
            Some(index) if index < self.depth => Score::new(1),
            Some(index) => Score::new(0).note(format!(
                "the answer is in context {}, past the first {}",
                index + 1,
                self.depth
            )),
            None => Score::new(0).note("no context holds the answer"),
        })
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        self.reading.warnings(cases).into_iter().chain(self.too_easy(cases)).collect()
    }
}

#[cfg(test)]
mod tests;
