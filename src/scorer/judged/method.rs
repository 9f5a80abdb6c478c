//! What all judged metrics share: their trait, and how one becomes a metric.

use std::sync::Arc;

use super::judge::Judge;
use crate::case::{Case, Reply, Resources};
use crate::error::Problems;
use crate::metric::{
    Admission, Built, Declaration, Metric, Properties, Reading, Role, Scheduling, Score, Unscorable,
};

pub(super) type ScoreResult = Result<Score, String>;

pub(super) fn judged(
    method: Result<impl Method, Problems>,
    declaration: &Declaration<'_>,
) -> Built {
    let mut problems = Problems::default();
    let method = problems.keep(method);
    let reading = problems.keep(Reading::of(declaration));
    let judge = problems.keep(Judge::declare(declaration));
    let ((method, reading), judge) = method.zip(reading).zip(judge).ok_or(problems)?;
    Ok(Box::new(Judged { method, reading, judge }))
}

/// What one metric asks the judge, and how it turns the verdicts into a score.
pub(super) trait Method: Send + Sync + 'static {
    const NAME: &str;
    /// The most calls that one reply takes.
    const CALLS: usize = 1;

    /// Its options for the signature, each after a space.
    fn options(&self) -> String {
        String::new()
    }

    /// All the instructions that it sends, which are hashed into the signature.
    fn instructions(&self) -> String;

    fn admit(&self, _: &Case) -> Result<Admission, Unscorable> {
        Ok(Admission::Scored)
    }

    fn role(&self) -> Role<'static>;

    fn is_binary(&self) -> bool {
        false
    }

    fn rubric(&self) -> Option<&str> {
        None
    }

    /// `output` has been through `extract`.
    fn score(&self, judge: &Judge, case: &Case, reply: &Reply, output: &str) -> ScoreResult;
}

struct Judged<M> {
    method: M,
    reading: Reading,
    judge: Arc<Judge>,
}

impl<M: Method> Metric for Judged<M> {
    fn signature(&self) -> String {
        let judge = self.judge.settings.signature(&self.method.instructions());
        let (options, extract) = (self.method.options(), self.reading.extract_signature());
        format!("{} v1 by=judge {judge}{options}{extract}", M::NAME)
    }

    fn properties(&self) -> Properties<'_> {
        let (role, is_binary) = (self.method.role(), self.method.is_binary());
        let scheduling = Scheduling::Calls { at_once: self.judge.at_once() };
        Properties {
            role,
            scheduling,
            is_binary,
            judge_url: Some(self.judge.settings.url()),
            rubric: self.method.rubric(),
            ..Properties::ANSWER
        }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.method.admit(case)
    }

    fn score(&self, case: &Case, reply: &Reply) -> ScoreResult {
        let answer = self.reading.answer(reply)?;
        let score = self.method.score(&self.judge, case, reply, &answer.text)?;
        Ok(answer.explain(score))
    }

    fn start(&self, resources: &Resources) -> Result<(), Problems> {
        self.judge.start(resources)
    }

    fn judge_calls(&self, _: &Case) -> usize {
        M::CALLS
    }
}
