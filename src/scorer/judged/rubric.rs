//! Grades on a scale: by the user's rubric, and for relevance.

use super::judge::Judge;
use super::method::{Method, ScoreResult};
use super::question::{Question, instructions};
use super::verdict::{Grade, Scale};
use crate::case::{Case, Context, Reply, ToolCall};
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::metric::{Admission, Declaration, Role, Score, Unscorable};
use crate::setting::{OneOrMany, Setting, choice, section};
use crate::text::is_blank;

section! {
    pub(super) struct Options {
        /// What makes an output good, and what each grade means.
        rubric: Criteria,
        /// The worst and the best grade, which become 0 and 1; `[1, 5]` if left out.
        scale: Scale = Scale::USUAL,
    }
}

pub(super) struct Rubric {
    rubric: Criteria,
    scale: Scale,
    showing: Showing,
}

pub(super) struct Criteria(pub String);

impl Setting for Criteria {
    fn read(node: &Node) -> Result<Self, Problems> {
        let text = String::read(node)?;
        if is_blank(&text) {
            let problem = Problem::at(&node.place, "the rubric is empty");
            return Err(problem.help("say what makes an output good").into());
        }
        Ok(Self(text.trim().into()))
    }
}

section! {
    pub(super) struct Showing {
        /// What the judge sees beside the output. If left out, the input, the contexts and the expected answers, where a case has them.
        show: Option<OneOrMany<Shown>>,
    }
}

choice! {
    pub(super) enum Shown {
        Input = "input",
        Expected = "expected",
        Contexts = "contexts",
    }
}

impl Showing {
    fn shows(&self, part: Shown) -> bool {
        self.show.as_ref().is_none_or(|shown| shown.0.contains(&part))
    }

    pub fn signature(&self) -> String {
        let all = [Shown::Input, Shown::Expected, Shown::Contexts];
        let shown: Vec<_> =
            all.iter().filter(|&&part| self.shows(part)).map(Shown::to_string).collect();
        if shown.len() < all.len() { format!(" show=[{}]", shown.join(",")) } else { String::new() }
    }

    pub fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        if self.show.is_some() && self.shows(Shown::Expected) && case.expected.is_none() {
            return Err(Unscorable::lacks("expected"));
        }
        Ok(Admission::Scored)
    }

    pub fn role(&self) -> Role<'static> {
        if self.shows(Shown::Expected) { Role::Answer } else { Role::Quality }
    }

    pub fn add<'a>(
        &self,
        mut question: Question<'a>,
        case: &'a Case,
        reply: &'a Reply,
    ) -> Question<'a> {
        if self.shows(Shown::Input) {
            question = question.with_input(case, reply);
        }
        if self.shows(Shown::Contexts) {
            question =
                question.with_each("context", reply.contexts.iter().filter_map(Context::text));
            question = question
                .with_each("tool-result", reply.answered_calls().map(ToolCall::with_result));
        }
        if self.shows(Shown::Expected) {
            question = question.with_each("expected", case.answers().iter().map(String::as_str));
        }
        question
    }
}

impl Rubric {
    pub fn declare(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let Options { rubric, scale } = declaration.options()?;
        Ok(Self { rubric, scale, showing: declaration.options()? })
    }

    fn task(&self) -> String {
        let (Criteria(rubric), Scale { worst, best }) = (&self.rubric, self.scale);
        format!(
            "Grade the output of a system by the rubric below, with a whole number from {worst} \
             (worst) to {best} (best). You may also be given the system's input, the contexts that \
             it retrieved, and expected answers, any one of which is right. An empty expected \
             answer means that the input has no answer. Length earns nothing by itself.\n\n\
             Rubric:\n{rubric}"
        )
    }
}

impl Method for Rubric {
    const NAME: &str = "judge";

    fn options(&self) -> String {
        format!(" scale={}..{}{}", self.scale.worst, self.scale.best, self.showing.signature())
    }

    fn instructions(&self) -> String {
        instructions::<Scale>(&self.task())
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.showing.admit(case)
    }

    fn role(&self) -> Role<'static> {
        self.showing.role()
    }

    fn rubric(&self) -> Option<&str> {
        Some(&self.rubric.0)
    }

    fn is_binary(&self) -> bool {
        self.scale.best - self.scale.worst == 1
    }

    fn score(&self, judge: &Judge, case: &Case, reply: &Reply, output: &str) -> ScoreResult {
        let task = self.task();
        let question =
            self.showing.add(Question::new(&task).judging_by(&self.rubric.0), case, reply);
        grade(judge, case, &question.with("output", output), self.scale)
    }
}

pub(super) struct Relevance;

const RELEVANCE: &str = "Grade how well the output of a system addresses its input. Whether the \
    output is true does not matter here.\n\
    5: it answers all that is asked, directly.\n\
    4: it answers what is asked, with a small gap or with matter that was not asked for.\n\
    3: it answers a part of what is asked.\n\
    2: it is on the subject, but does not answer.\n\
    1: it is on another subject, evades, or declines.";

impl Method for Relevance {
    const NAME: &str = "answer_relevance";

    fn instructions(&self) -> String {
        instructions::<Scale>(RELEVANCE)
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        if is_blank(&case.input.text()) {
            return Err(Unscorable::lacks("input"));
        }
        // Declining is right for an unanswerable case, but would get the worst grade.
        Ok(if case.is_unanswerable() { Admission::LeftOut } else { Admission::Scored })
    }

    fn role(&self) -> Role<'static> {
        Role::Quality
    }

    fn score(&self, judge: &Judge, case: &Case, reply: &Reply, output: &str) -> ScoreResult {
        if is_blank(output) {
            return Ok(Score::new(0).note("the output is empty"));
        }
        let question = Question::new(RELEVANCE).with_input(case, reply).with("output", output);
        grade(judge, case, &question, Scale::USUAL)
    }
}

fn grade(judge: &Judge, case: &Case, question: &Question<'_>, scale: Scale) -> ScoreResult {
    let Grade { score, reason } = judge.ask(case, question, &scale)?;
    let share = f64::from(score - scale.worst) / f64::from(scale.best - scale.worst);
    let colon = if reason.is_empty() { "" } else { ": " };
    Ok(Score::new(share).note(format!("{score} of {}{colon}{reason}", scale.best)))
}
