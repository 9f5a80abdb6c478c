//! `preference`: which of two outputs is better, asked in both orders.

use super::judge::Judge;
use super::method::{Method, ScoreResult};
use super::question::{Question, instructions};
use super::rubric::Criteria;
use super::verdict::TwoOutputs;
use crate::case::{Case, Reply};
use crate::error::Problems;
use crate::metric::{Choice, Declaration, PREFERENCE, Reading, Role};
use crate::setting::section;

section! {
    pub(super) struct Options {
        /// What makes one output better than another.
        rubric: Criteria,
    }
}

pub(super) struct Preference {
    rubric: String,
    reading: Reading,
}

impl Preference {
    pub fn declare(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let Options { rubric: Criteria(rubric) } = declaration.options()?;
        Ok(Self { rubric, reading: Reading::of(declaration)? })
    }

    fn task(&self) -> String {
        format!(
            "Decide which of two outputs for the same input is better by the rubric below: the \
             first or the second. It is a tie if neither is better. You may also be given expected \
             answers, any one of which is right. An empty expected answer means that the input has \
             no answer. Neither the order of the outputs nor their length earns anything by \
             itself.\n\nRubric:\n{}",
            self.rubric
        )
    }
}

impl Method for Preference {
    const NAME: &str = PREFERENCE;
    const CALLS: usize = 2;

    fn instructions(&self) -> String {
        instructions::<TwoOutputs>(&self.task())
    }

    fn role(&self) -> Role<'static> {
        Role::Preference
    }

    fn rubric(&self) -> Option<&str> {
        Some(&self.rubric)
    }

    /// The note is the reason that the judge gave with the other output shown first.
    fn score(&self, judge: &Judge, case: &Case, reply: &Reply, output: &str) -> ScoreResult {
        let other = Reply::new(case.other_output().ok_or("there is no output to compare with")?);
        let other = self.reading.answer(&other)?.text;
        if other == output {
            return Ok(Choice::Same.score().note("the outputs are equal"));
        }
        let task = self.task();
        let ask = |[first, second]: [&str; 2]| {
            let question = (Question::new(&task).judging_by(&self.rubric).with_input(case, reply))
                .with_each("expected", case.answers().iter().map(String::as_str));
            judge.ask(case, &question.with("first", first).with("second", second), &TwoOutputs)
        };
        // Both are asked whatever comes of the first, so that a cassette counts every miss.
        let [as_first, as_second] = [[output, &other], [&other, output]].map(ask);
        let ((as_first, _), (as_second, reason)) = (as_first?, as_second?);
        Ok(match Choice::of_orders([as_first, as_second]) {
            Choice::Split => Choice::Split.score().note("the answer changes with the order"),
            choice => choice.score().note(reason),
        })
    }
}
