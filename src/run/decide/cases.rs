//! Each case is put beside its results from this run, the baseline and the rival.

use super::details::assertions;
use super::rows::worst;
use crate::baseline::{Row, Scores};
use crate::case::{Case, CompactReply, Expected, Reply, Tally, first_half_id};
use crate::gate::Pairing;
use crate::metric::Pooling;
use crate::outcome::{CaseDetails, CaseOutcome, CaseResult, Half, ReplyCounts};
use crate::run::score::{CaseReplies, ScoredReply};
use crate::stats::Fixed;

/// Makes the outcome of the case in `row` of `scores`, which is the later side of `pairing`.
pub(super) fn case_outcome(
    case: Case,
    (scores, row): (&Scores, usize),
    pairing: Option<&Pairing<'_>>,
    now: CaseResult,
) -> CaseOutcome {
    let graded = case.relevant.iter().flat_map(|relevant| relevant.grades());
    let has_pairs = case.pair.is_some() || scores.columns.iter().any(|column| column.of_pairs);
    let is_negated = first_half_id(&case.id).is_some();
    let half = || Some(Half { is_negated, other: scores.other_half(row)? as u32 });
    let earlier = pairing.and_then(|pairing| pairing.earlier_row(row));
    let details = case.details.as_ref().map(|it| {
        let assertions = assertions(&case, (scores, row), pairing, &now);
        Box::new(CaseDetails {
            description: it.description.clone(),
            assertions,
            ..CaseDetails::default()
        })
    });
    let mut outcome = CaseOutcome {
        details,
        half: has_pairs.then(half).flatten(),
        relevant: graded.filter(|(_, grade)| *grade > 0).map(|(id, _)| id.clone()).collect(),
        input: case.input.into_text(),
        expected: case.expected.map(Expected::into_answers).unwrap_or_default(),
        id: case.id,
        place: case.place,
        tags: case.tags.into(),
        before: None,
        is_as_now: false,
        now,
        rival: None,
        on_ref: None,
        has_unseen_change: earlier
            .is_some_and(|it| it.output.differs_unseen(&scores.rows[row].output)),
        is_before_cut: earlier.is_some_and(|it| it.output.is_cut()),
        has_same_digest: earlier.is_some_and(|it| {
            it.output.digest.is_some() && it.output.digest == scores.rows[row].output.digest
        }),
    };
    outcome.set_before(pairing.and_then(|pairing| earlier_result(pairing, row)));
    outcome
}

/// Makes one result of a case's replies. `row` is its row in `scores`.
pub(super) fn result(scores: &Scores, row: &Row, mut replies: CaseReplies) -> CaseResult {
    let is_cut_short = replies.iter().any(|scored| scored.reply.is_cut_short());
    let unknown_finish = replies.iter().find_map(|scored| scored.reply.unknown_finish().cloned());
    let ScoredReply { reply, error, notes, .. } =
        replies.swap_remove(worst(&scores.columns, &replies));
    let differ = |pair: &[_]| scores.case_scores(&pair[0]) != scores.case_scores(&pair[1]);
    CaseResult {
        reply: match is_cut_short || unknown_finish.is_some() {
            true => Reply { is_cut_short, unknown_finish, ..reply.into_reply() }.into(),
            false => reply,
        },
        error: error.map(Into::into),
        scores: scores.case_scores(&row.tallies),
        notes,
        is_unstable: row.replies.windows(2).any(differ),
        replies: count_replies(row, (0..scores.columns.len()).map(Some), scores),
    }
}

/// Counts how often a row of `scores` is right on each of `columns`, if it has several replies.
pub(super) fn count_replies(
    row: &Row,
    columns: impl Iterator<Item = Option<usize>> + Clone,
    scores: &Scores,
) -> Option<Box<ReplyCounts>> {
    let right = |column: Option<usize>| {
        let column = column.filter(|&column| scores.columns[column].pooling == Pooling::Mean)?;
        let is_right = |tally: &Tally| match tally.parts() {
            [Fixed::ONE] => Some(1),
            [Fixed::ZERO] => Some(0),
            _ => None,
        };
        row.replies.iter().map(|reply| is_right(reply[column].as_ref()?)).sum()
    };
    let misses = |column: Option<usize>| {
        let scores = column.into_iter().flat_map(|column| {
            row.each_reply(column).map(move |it| scores.columns[column].pooling.case_score(it))
        });
        scores.filter(|&score| score < Fixed::ONE).count()
    };
    let count = row.replies.len();
    (count > 1).then(|| {
        let (right, misses) = (columns.clone().map(right).collect(), columns.map(misses).collect());
        Box::new(ReplyCounts { count, right, misses })
    })
}

fn earlier_result(pairing: &Pairing<'_>, row: usize) -> Option<CaseResult> {
    let earlier = pairing.earlier_row(row)?;
    let columns = (0..pairing.now.columns.len()).map(|column| pairing.earlier_column(column).ok());
    let (reply, replies) = (
        CompactReply::Plain(earlier.output.shown().map(Into::into)),
        count_replies(earlier, columns, pairing.before),
    );
    let score = |column: usize| {
        Some(pairing.now.columns[column].pooling.case_score(pairing.earlier_tally(row, column)?))
    };
    let scores = (0..pairing.now.columns.len()).map(score).collect();
    Some(CaseResult { reply, scores, replies, ..CaseResult::default() })
}
