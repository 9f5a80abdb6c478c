//! `rubric`: a yes or a no on one sentence.

use super::judge::Judge;
use super::method::{Method, ScoreResult};
use super::question::{Question, instructions};
use super::rubric::{Criteria, Showing};
use super::verdict::{Grade, Scale};
use crate::case::{Case, Digest, Reply};
use crate::error::Problems;
use crate::metric::{Admission, Declaration, Role, Score, Unscorable};
use crate::setting::section;

section! {
    pub(super) struct Options {
        /// What must be true of the output, as a sentence.
        value: Criteria,
    }
}

pub(super) struct Criterion {
    sentence: String,
    showing: Showing,
}

/// The sentence is fenced like the other texts, since a placeholder may have put a case's input in it.
const TASK: &str = "Decide whether the output of a system meets the criterion. The score is 1 if \
    it does, and 0 if it does not, or does so only in part. Judge by the criterion alone. You may \
    also be given the system's input, the contexts that it retrieved, and expected answers, any \
    one of which is right.";

impl Criterion {
    pub fn declare(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let Options { value: Criteria(sentence) } = declaration.options()?;
        Ok(Self { sentence, showing: declaration.options()? })
    }
}

impl Method for Criterion {
    const NAME: &str = "rubric";

    fn options(&self) -> String {
        let sentence = Digest::default().add(&self.sentence).finish();
        format!(" value={sentence:012x}{}", self.showing.signature())
    }

    fn instructions(&self) -> String {
        instructions::<Scale>(TASK)
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.showing.admit(case)
    }

    fn role(&self) -> Role<'static> {
        self.showing.role()
    }

    fn rubric(&self) -> Option<&str> {
        Some(&self.sentence)
    }

    fn is_binary(&self) -> bool {
        true
    }

    fn score(&self, judge: &Judge, case: &Case, reply: &Reply, output: &str) -> ScoreResult {
        let calls: Vec<String> = reply.tool_calls.iter().map(ToString::to_string).collect();
        let question =
            Question::new(TASK).judging_by(&self.sentence).with("criterion", &self.sentence);
        let question = self.showing.add(question, case, reply).with("output", output);
        let question =
            question.with_each("tool-call-of-the-output", calls.iter().map(String::as_str));
        let Grade { score, reason } = judge.ask(case, &question, &Scale { worst: 0, best: 1 })?;
        let (word, colon) =
            (["no", "yes"][score as usize], if reason.is_empty() { "" } else { ": " });
        Ok(Score::new(score).note(format!("the judge says {word}{colon}{reason}")))
    }
}
