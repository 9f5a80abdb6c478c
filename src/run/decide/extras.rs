//! A small run keeps these extras of each case, beyond its results.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::rows::worst;
use crate::baseline::Scores;
use crate::case::Case;
use crate::order::Order;
use crate::outcome::{CaseResult, DistinctReply, Extras, Sources};
use crate::run::ask::Call;
use crate::run::score::ScoredReply;

/// The case is at `position` in its suite. This takes the entry of its worst reply out of `sources`.
pub(super) fn extras(
    (position, case): (usize, &Case),
    (scores, replies): (&Scores, &[ScoredReply]),
    sources: &mut BTreeMap<Call, Sources>,
) -> Box<Extras> {
    let shown = Call { case: position, repeat: worst(&scores.columns, replies) };
    let expected_calls = case.expected_calls().map(|calls| calls.0.iter().map(ToString::to_string));
    Box::new(Extras {
        turn: case.turn().map(|turn| turn.number),
        expected_calls: expected_calls.map(Iterator::collect),
        sources: sources.remove(&shown).unwrap_or_default(),
        replies: if replies.len() > 1 { distinct(scores, replies) } else { Box::default() },
    })
}

fn distinct(scores: &Scores, replies: &[ScoredReply]) -> Box<[DistinctReply]> {
    let mut distinct: Vec<DistinctReply> = Vec::new();
    for ScoredReply { reply, error, tallies, notes, .. } in replies {
        let result = CaseResult {
            reply: reply.clone(),
            error: error.as_deref().map(Into::into),
            scores: scores.case_scores(tallies),
            notes: notes.clone(),
            ..CaseResult::default()
        };
        match distinct.iter_mut().find(|it| are_alike(&it.result, &result)) {
            Some(earlier) => earlier.count += 1,
            None => distinct.push(DistinctReply { count: 1, result }),
        }
    }
    distinct.order_by_key(|it| Reverse(it.count));
    distinct.into()
}

/// The ids of tool calls and the tokens used differ from call to call, and do not count.
fn are_alike(a: &CaseResult, b: &CaseResult) -> bool {
    (&a.scores, &a.error, a.reply.retrieved()) == (&b.scores, &b.error, b.reply.retrieved())
        && a.reply.shown() == b.reply.shown()
}
