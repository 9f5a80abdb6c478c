//! What the judge said of a reply in the last run. Labelling calls nothing, so this is all that it knows.

use crate::case::{Assertion, Case, Reply};
use crate::metric::{JudgedPart, Note};
use crate::outcome::{CaseOutcome, CaseResult, Results};
use crate::suite::SuiteMetric;
use crate::text::is_blank;

pub(super) struct Verdict {
    pub is_yes: bool,
    pub reason: Option<String>,
}

/// The position of a metric in a run, unless it has been edited since.
pub(super) fn position(results: &Results, declared: &SuiteMetric) -> Option<usize> {
    let is_same = |&at: &usize| results.metrics[at].signature.text == declared.metric.signature();
    results.metric(&declared.name).filter(is_same)
}

/// One reply as a metric scored it.
#[derive(Clone, Copy)]
pub(super) struct Scored<'a> {
    case: &'a CaseOutcome,
    result: &'a CaseResult,
    metric: usize,
}

impl<'a> Scored<'a> {
    pub fn find(
        results: &'a Results,
        declared: &SuiteMetric,
        case: &Case,
        reply: &Reply,
    ) -> Option<Self> {
        let metric = position(results, declared)?;
        let case = results.case(&case.id).filter(|it| *it.expected == *case.answers())?;
        // The scores of a case with several replies are their mean.
        let only = case.now.replies.is_none().then_some(&case.now);
        let distinct = case.extras().into_iter().flat_map(|it| &it.replies).map(|it| &it.result);
        let mut alike = distinct.chain(only).filter(|it| it.output() == reply.output.as_deref());
        let result = alike.next().filter(|it| it.error.is_none())?;
        // Replies with one output may differ in their passages or calls.
        let is_sure = alike.all(|it| it.scores == result.scores);
        is_sure.then_some(Self { case, result, metric })
    }

    pub fn of_metric(self) -> Option<Verdict> {
        let is_yes = self.result.scores[self.metric]?.get() >= 0.5;
        Some(Verdict { is_yes, reason: self.result.note_of(self.metric).map(ToString::to_string) })
    }

    /// A run keeps the reason only of an assertion that was missed. No judge is asked of an empty output.
    pub fn of_assertion(
        self,
        position: usize,
        assertion: &Assertion,
        part: &JudgedPart<'_>,
    ) -> Option<Verdict> {
        self.case.assertions().get(position).filter(|it| it.text == *assertion.condition.text())?;
        self.result.reply.shown().filter(|it| !is_blank(it))?;
        let missed = match self.result.note_of(self.metric) {
            Some(Note::Assertions(missed)) => missed.iter().find(|it| it.position == position),
            _ => None,
        };
        let is_yes = missed.is_none() == part.holds_on_yes?;
        Some(Verdict { is_yes, reason: missed.and_then(|it| it.reason.clone()) })
    }
}
