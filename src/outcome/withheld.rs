//! An outcome without the text of its cases, for the report folder of a suite with `outputs: none`.
//!
//! The structs that hold such text are taken apart in full, so that a new field must be considered here.

use super::{
    Agreement, AssertionOutcome, CaseDetails, CaseOutcome, CaseResult, Disagreement, FooledBy,
    KnownFailureOutcome, MetricOutcome, MutantOutcome, MutatedCase, OnRef, Outcome, State,
};
use crate::case::CompactReply;
use crate::error::Problem;
use crate::metric::Labels;
use crate::text::counted;

const WITHHELD: &str = "(withheld)";
const WHY: &str = "withheld under `outputs: none`";
const HELP: &str = "see the log of the run";

impl Outcome {
    /// Scores, ids, tags and places stay. Errors and warnings go, since any may quote a case.
    pub fn without_text(&self) -> Self {
        let mut outcome = self.clone();
        if !outcome.warnings.is_empty() {
            let message = format!("{} {WHY}", counted(outcome.warnings.len(), "warning"));
            outcome.warnings = vec![Problem::new(message).help(HELP)];
        }
        match &mut outcome.state {
            State::NotLoaded(problems) | State::NotMeasured(problems) => {
                problems.kept.iter_mut().for_each(error);
                problems.hints.clear();
            }
            State::Measured(results) => {
                results.cases.iter_mut().for_each(case);
                results.metrics.iter_mut().for_each(metric);
            }
            State::Mutated(mutation) => {
                mutation.cases.iter_mut().for_each(mutated_case);
                texts(mutation.without_good_reply.iter_mut().map(|(_, why)| why));
            }
            State::Ignored | State::Collected { .. } | State::Removed => {}
        }
        outcome
    }
}

fn error(problem: &mut Problem) {
    let withheld = Problem::new(format!("this error is {WHY}")).help(HELP);
    *problem = Problem { place: problem.place.take(), ..withheld };
}

fn texts<'a>(texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().for_each(|text| *text = WITHHELD.into());
}

fn case(case: &mut CaseOutcome) {
    let mut earlier = case.before().cloned();
    #[rustfmt::skip]
    let CaseOutcome {
        input, expected, relevant, now, rival, details, on_ref,
        before: _, is_as_now: _, id: _, place: _, tags: _, half: _,
        has_unseen_change: _, is_before_cut: _, has_same_digest: _,
    } = case;
    *input = WITHHELD.into();
    (*expected, *relevant) = Default::default();
    earlier.iter_mut().chain(rival.as_deref_mut()).chain([&mut *now]).for_each(result);

    if let Some(CaseDetails { description, assertions, extras, known_failure }) =
        details.as_deref_mut()
    {
        (*description, *extras) = (None, None);
        assertions.iter_mut().for_each(assertion);
        if let Some(KnownFailureOutcome {
            reason,
            result: scored,
            assertions,
            place: _,
            is_mended: _,
        }) = known_failure.as_deref_mut()
        {
            *reason = WITHHELD.into();
            result(scored);
            assertions.iter_mut().for_each(assertion);
        }
    }
    if let Some(OnRef { expected, result: on_ref, assertions }) = on_ref.as_deref_mut() {
        *expected = Box::default();
        result(on_ref);
        assertions.iter_mut().for_each(assertion);
    }
    case.set_before(earlier);
}

fn mutated_case(MutatedCase { reply, mutants, id: _, place: _ }: &mut MutatedCase) {
    let withheld = || CompactReply::Plain(Some(WITHHELD.into()));
    *reply = withheld();
    for MutantOutcome { reply, error, suggestion, rubric, kind: _, fate: _, caught_by: _ } in
        mutants
    {
        (*reply, *suggestion, *rubric) = (withheld(), None, None);
        texts(error);
    }
}

fn result(result: &mut CaseResult) {
    let CaseResult { reply, error, notes, scores: _, is_unstable: _, replies: _ } = result;
    (*reply, *notes) = (CompactReply::default(), Box::default());
    error.iter_mut().for_each(|error| *error = format!("{WHY}; {HELP}"));
}

/// Only the assertion's kind and its place are kept.
fn assertion(assertion: &mut AssertionOutcome) {
    let AssertionOutcome { text, reason, .. } = assertion;
    (*text, *reason) = (text.split([':', ' ']).next().unwrap_or_default().into(), None);
}

fn metric(metric: &mut MetricOutcome) {
    metric.by_type.iter_mut().for_each(|it| it.name = Labels::hidden(&it.name));
    if let Some(pairs) = &mut metric.minimal_pairs {
        pairs.errors.iter_mut().for_each(error);
        for FooledBy { reference, paraphrase, flipped, place: _ } in &mut pairs.fooled {
            texts([reference, &mut paraphrase.0, &mut flipped.0]);
        }
    }
    if let Some(Agreement { disagreements, errors, .. }) = &mut metric.agreement {
        errors.iter_mut().for_each(error);
        for row in disagreements {
            let Disagreement {
                rubric,
                input,
                expected,
                output,
                other,
                reason,
                place: _,
                score: _,
                label: _,
            } = row;
            texts(
                expected.iter_mut().chain([input, output]).chain(rubric).chain(other).chain(reason),
            );
        }
    }
}
