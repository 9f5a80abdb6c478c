//! `entity_f1` and `slot_f1`: micro F1 over what a JSON output extracts.

mod items;
mod matching;
pub(super) mod parse;
#[cfg(test)]
mod tests;

use self::items::Items;
use self::matching::Matching;
use super::{
    Admission, Built, Declaration, Kind, Metric, Pooling, Properties, Reading, ReadingOptions,
    Score, Unscorable, kinds,
};
use crate::case::{Case, Reply, Tally};
use crate::document::Node;
use crate::setting::Section;

pub(super) const KINDS: &[Kind] = kinds! {
    /// Micro F1 over the entities of a JSON output, whose span and type must both match.
    metric ENTITIES.name => [ReadingOptions::KEYS], |it| MicroF1::build(&ENTITIES, it);
    /// Micro F1 over the slot and value pairs of a JSON output.
    metric SLOTS.name => [ReadingOptions::KEYS], |it| MicroF1::build(&SLOTS, it);
};

struct Task {
    name: &'static str,
    items: fn(&Node) -> Items<'_>,
    noun: &'static str,
    example: &'static str,
}

const ENTITIES: Task = Task {
    name: "entity_f1",
    items: |root| Items::entities(root),
    noun: "an entity with a type and a span",
    example: r#"[{"text": "Oslo", "type": "LOC"}]"#,
};

const SLOTS: Task = Task {
    name: "slot_f1",
    items: |root| Items::slots(root),
    noun: "a slot with a value",
    example: r#"{"city": "Oslo"}"#,
};

struct MicroF1 {
    task: &'static Task,
    reading: Reading,
}

impl MicroF1 {
    fn build(task: &'static Task, declaration: &Declaration<'_>) -> Built {
        Ok(Box::new(Self { task, reading: Reading::of(declaration)? }))
    }

    /// Applies `use_items` to each acceptable answer.
    fn each_expected<T>(
        &self,
        case: &Case,
        use_items: impl Fn(&Items<'_>) -> T,
    ) -> Result<Vec<T>, Unscorable> {
        let malformed = |fault: String| {
            Unscorable::new(
                format!("has an `expected` that {fault}"),
                format!(
                    "write it like `{}`, or `[]` if there is nothing to find",
                    self.task.example
                ),
            )
        };
        let read = |answer: &String| {
            if answer.trim().is_empty() {
                return Ok(use_items(&Items::default()));
            }
            let root = parse::parse(answer).map_err(malformed)?;
            match (self.task.items)(&root) {
                items if items.unreadable == 0 => Ok(use_items(&items)),
                _ => Err(malformed(format!("holds something other than {}", self.task.noun))),
            }
        };
        let expected = case.expected.as_ref().ok_or_else(|| Unscorable::lacks("expected"))?;
        expected.answers().iter().map(read).collect()
    }

    /// The score against the answer that suits `output` best. `None` stands for no JSON at all.
    fn best(&self, case: &Case, output: Option<&Items<'_>>) -> Result<Score, Unscorable> {
        // Punctuation and articles count: `2.5` is not `25`, and `Hague` is not `The Hague`.
        let style = self.reading.style().for_values();
        let scores = self.each_expected(case, |expected| match output {
            Some(output) => Matching::of(output, expected, style).score(self.task.noun),
            None => Matching::all_missed(expected).score(self.task.noun),
        })?;
        // Ties are broken by the counts, so that the order of the answers does not matter.
        let rank = |score: &Score| {
            let counts: Vec<i64> = score.tally.parts().iter().map(|count| -count.0).collect();
            (Pooling::MicroF1.case_score(&score.tally), counts)
        };
        scores.into_iter().max_by_key(rank).ok_or_else(|| Unscorable::lacks("expected"))
    }
}

impl Metric for MicroF1 {
    fn signature(&self) -> String {
        format!("{} v1 {}", self.task.name, self.reading.signature())
    }

    fn properties(&self) -> Properties<'_> {
        Properties { pooling: Pooling::MicroF1, is_binary: false, ..Properties::CHECK }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.each_expected(case, |_| ()).map(|_| Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        Ok(match parse::parse(&answer.text) {
            Ok(root) => self.best(case, Some(&(self.task.items)(&root)))?,
            Err(fault) => {
                let score = answer.explain(Score { note: None, ..self.best(case, None)? });
                score.because(format!("the output {fault}"))
            }
        })
    }

    fn worst(&self, case: &Case) -> Tally {
        self.best(case, None).map_or_else(|_| Tally::counts([0.0, 1.0, 0.0]), |score| score.tally)
    }
}
