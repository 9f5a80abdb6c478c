//! This module works out how each of a case's assertions fared.

use crate::baseline::Scores;
use crate::case::{Assertion, Case, Tally};
use crate::gate::Pairing;
use crate::metric::Note;
use crate::outcome::{AssertionOutcome, CaseResult};
use crate::stats::{Fixed, fisher_test};

/// The case is in `row` of `scores`, which is the later side of `pairing`.
pub(super) fn assertions(
    case: &Case,
    (scores, row): (&Scores, usize),
    pairing: Option<&Pairing<'_>>,
    now: &CaseResult,
) -> Box<[AssertionOutcome]> {
    let mut scored = scores.columns.iter().zip(&scores.rows[row].tallies).enumerate();
    let checked = scored.find_map(|(column, (it, tally))| {
        Some((column, tally.as_ref().filter(|_| it.signature.is_of_assertions)?))
    });
    let assertions = checked.map(|(column, tally)| {
        let before = pairing.and_then(|pairing| pairing.earlier_tally(row, column));
        // A note in words is about the whole reply, as when it ran out of steps.
        let (missed, of_all) = match now.note_of(column) {
            Some(Note::Assertions(missed)) => (&missed[..], None),
            Some(Note::Text(why)) => (&[][..], Some(why.as_str())),
            _ => (&[][..], None),
        };
        let outcome = |(position, assertion): (usize, &Assertion)| {
            let held = share(tally, assertion)?;
            let miss = missed.binary_search_by_key(&position, |it| it.position).ok();
            let reason = miss.and_then(|at| missed[at].reason.as_deref()).or(of_all);
            let held_before = before.and_then(|before| share(before, assertion));
            let replies = || {
                let before = pairing.map_or(0, |it| it.earlier_replies(row, column).count());
                [before, scores.rows[row].each_reply(column).count()]
            };
            Some(AssertionOutcome {
                text: assertion.condition.text().clone(),
                place: assertion.place.clone(),
                held,
                held_before,
                has_broken: held_before.is_some_and(|before| {
                    held < before && is_beyond_chance([before, held], replies())
                }),
                reason: reason.filter(|reason| !reason.is_empty()).map(Into::into),
            })
        };
        case.assertions().iter().enumerate().filter_map(outcome).collect()
    });
    assertions.unwrap_or_default()
}

/// Returns the share of a case's replies for which the assertion holds.
fn share(tally: &Tally, assertion: &Assertion) -> Option<Fixed> {
    Some(tally.part(assertion.condition.name())?.parts()[0])
}

/// Tells whether an assertion that holds in a smaller share of its replies than before is surely worse.
fn is_beyond_chance(shares: [Fixed; 2], replies: [usize; 2]) -> bool {
    let held = [0, 1].map(|side| (shares[side].get() * replies[side] as f64).round() as usize);
    shares == [Fixed::ONE, Fixed::ZERO] || fisher_test(held, replies) <= 0.05
}
