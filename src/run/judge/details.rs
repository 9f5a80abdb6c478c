//! A case's description, and how each of its assertions fared.

use crate::baseline::Scores;
use crate::case::{Assertion, Case, Tally};
use crate::gate::Pairing;
use crate::metric::{StoredSignature, reason_in};
use crate::outcome::{AssertionOutcome, CaseDetails, CaseResult};
use crate::stats::Fixed;

/// For the case in `row` of `scores`, which is the later side of `pairing`.
pub(super) fn details(
    case: &Case,
    (scores, row): (&Scores, usize),
    pairing: Option<&Pairing<'_>>,
    now: &CaseResult,
) -> Option<Box<CaseDetails>> {
    let description = case.details.as_ref()?.description.clone();
    let assertions = assertions(case, (scores, row), pairing, now);
    Some(Box::new(CaseDetails { description, assertions, extras: None }))
}

pub(super) fn assertions(
    case: &Case,
    (scores, row): (&Scores, usize),
    pairing: Option<&Pairing<'_>>,
    now: &CaseResult,
) -> Box<[AssertionOutcome]> {
    let mut scored = scores.columns.iter().zip(&scores.rows[row].tallies).enumerate();
    let checked = scored.find_map(|(column, (it, tally))| {
        Some((column, tally.as_ref().filter(|_| StoredSignature::is_of_assertions(&it.signature))?))
    });
    let assertions = checked.map(|(column, tally)| {
        let before = pairing.and_then(|pairing| pairing.earlier_tally(row, column));
        let note = now.notes.iter().find(|(of, _)| *of == column).map_or("", |(_, note)| note);
        let mut lines = note.lines().peekable();
        let outcome = |assertion: &Assertion| {
            let held = share(tally, assertion)?;
            let line = lines.peek().filter(|_| held < Fixed::ONE);
            let reason = line.and_then(|line| reason_in(line, assertion));
            lines.next_if(|_| reason.is_some());
            Some(AssertionOutcome {
                text: assertion.condition.text().clone(),
                place: assertion.place.clone(),
                held,
                held_before: before.and_then(|before| share(before, assertion)),
                reason: reason.filter(|reason| !reason.is_empty()).map(Into::into),
            })
        };
        case.assertions().iter().filter_map(outcome).collect()
    });
    assertions.unwrap_or_default()
}

/// The share of a case's replies for which the assertion holds.
fn share(tally: &Tally, assertion: &Assertion) -> Option<Fixed> {
    Some(tally.part(assertion.condition.name())?.parts()[0])
}
