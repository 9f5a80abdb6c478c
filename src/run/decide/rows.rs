//! The replies to each case become its one row of scores.

use std::borrow::Borrow;

use crate::against::EditedCases;
use crate::baseline::{Column, KeptOutput, Row, Scores, Tallies};
use crate::case::{Case, CompactReply, Tally};
use crate::gate::auto::reduce_whole_passes;
use crate::order::Order;
use crate::run::score::{CaseReplies, ScoredReply};
use crate::suite::{Suite, SuiteMetric};
use crate::threads::map_many;

/// Returns one target's scores, with a column for each of the suite's metrics.
pub(crate) fn scores(suite: &Suite, replies: &[CaseReplies]) -> Scores {
    let columns: Vec<_> = suite.metrics.iter().map(SuiteMetric::column).collect();
    let row = |(case, replies): (&Case, &CaseReplies)| row(suite, &columns, case, replies);
    let mut rows: Vec<Row> = map_many(suite.cases.iter().zip(replies), row);
    rows.order_by(|a, b| a.id.cmp(&b.id));
    Scores { columns, rows }
}

/// Returns `scores` with each edited case as the ref has and scores it, or `None` if none was edited.
pub(crate) fn on_ref(
    suite: &Suite,
    edited: &EditedCases,
    replies: &[CaseReplies],
    scores: &Scores,
) -> Option<Scores> {
    let mut on_ref = (!edited.is_empty()).then(|| scores.clone())?;
    for (&case, earlier) in edited {
        let replies: Vec<_> = replies[case].iter().filter_map(|it| it.on_ref.as_deref()).collect();
        let position = scores.position(&suite.cases[case].id)?;
        let id = suite.cases[case].id.clone();
        on_ref.rows[position] = Row { id, ..row(suite, &scores.columns, &earlier.case, &replies) };
    }
    Some(on_ref)
}

pub(super) fn row(
    suite: &Suite,
    columns: &[Column],
    case: &Case,
    replies: &[impl Borrow<ScoredReply>],
) -> Row {
    let each = replies.iter().filter(|_| replies.len() > 1);
    Row {
        id: case.id.clone(),
        fingerprint: case.fingerprint(),
        cluster: case.cluster.clone(),
        errored: replies.iter().any(|reply| reply.borrow().error.is_some()),
        tallies: reduced(suite, replies),
        replies: each.map(|reply| reply.borrow().tallies.clone()).collect(),
        output: kept_output(suite, to_keep(suite, columns, replies, &|_| true)),
    }
}

/// Picks the reply whose output a baseline keeps, by the columns that `counts` takes in.
pub(crate) fn to_keep<'a>(
    suite: &Suite,
    columns: &[Column],
    replies: &'a [impl Borrow<ScoredReply>],
    counts: &dyn Fn(usize) -> bool,
) -> &'a CompactReply {
    // Of eight replies the worst is often a slip, and would pass for what the system used to say.
    let rank = if suite.run.is_auto() { replies.len() / 2 } else { 0 };
    &replies[nth_worst(columns, replies, rank, counts)].borrow().reply
}

pub(crate) fn kept_output(suite: &Suite, reply: &CompactReply) -> KeptOutput {
    match reply.shown() {
        Some(output) => KeptOutput::new(&output, suite.outputs),
        None => KeptOutput::new(&reply.retrieved().join(", "), suite.outputs),
    }
}

/// Returns `scores` with each case's tallies from the passes that every case of its metric got.
pub(super) fn of_whole_passes(suite: &Suite, mut scores: Scores) -> Scores {
    reduce_whole_passes(&mut scores, |column, tallies| {
        suite.metrics[column].metric.reduce(tallies)
    });
    scores
}

fn reduced(suite: &Suite, replies: &[impl Borrow<ScoredReply>]) -> Tallies {
    if let [only] = replies {
        return only.borrow().tallies.clone();
    }
    let reduced = |(index, declared): (usize, &SuiteMetric)| {
        let repeats: Option<Vec<Tally>> =
            replies.iter().map(|it| it.borrow().tallies[index].clone()).collect();
        Some(declared.metric.reduce(&repeats?))
    };
    suite.metrics.iter().enumerate().map(reduced).collect()
}

/// Finds the repeat that is most worth reading: one that errored, or else the one that scored lowest.
pub(super) fn worst(columns: &[Column], replies: &[impl Borrow<ScoredReply>]) -> usize {
    nth_worst(columns, replies, 0, &|_| true)
}

fn nth_worst(
    columns: &[Column],
    replies: &[impl Borrow<ScoredReply>],
    nth: usize,
    counts: &dyn Fn(usize) -> bool,
) -> usize {
    if replies.len() == 1 {
        return 0;
    }
    let merit = |reply: &ScoredReply| {
        let scores = columns.iter().zip(&reply.tallies).enumerate().filter(|it| counts(it.0));
        scores
            .filter_map(|(_, (it, tally))| Some(it.pooling.merit(it.score(tally)?).0))
            .sum::<i64>()
    };
    let rank = |&repeat: &usize| {
        let reply = replies[repeat].borrow();
        (reply.error.is_none(), merit(reply))
    };
    let mut repeats: Vec<usize> = (0..replies.len()).collect();
    repeats.sort_by_cached_key(rank);
    repeats[nth]
}
