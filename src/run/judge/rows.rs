//! From the replies to each case to its one row of scores.

use crate::baseline::{Column, EXCERPT_LENGTH, Row, Scores, Tallies};
use crate::case::{Case, Tally};
use crate::gate::auto::reduce_whole_passes;
use crate::metric::Role;
use crate::run::score::{CaseReplies, ScoredReply};
use crate::suite::{Suite, SuiteMetric};
use crate::text::excerpt;

/// One target's scores, with a column for each of the suite's metrics.
pub(super) fn scores(suite: &Suite, replies: &[CaseReplies]) -> Scores {
    let column = |SuiteMetric { name, metric, .. }: &SuiteMetric| Column {
        name: name.clone(),
        pooling: metric.pooling(),
        of_pairs: metric.role() == Role::Pair,
        signature: metric.signature(),
    };
    let columns: Vec<_> = suite.metrics.iter().map(column).collect();
    let row = |(case, replies): (&Case, &CaseReplies)| {
        let ScoredReply { reply, error, .. } = &replies[worst(&columns, replies)];
        let each = replies.iter().filter(|_| replies.len() > 1);
        Row {
            id: case.id.clone(),
            fingerprint: case.fingerprint(),
            cluster: case.cluster.clone(),
            errored: error.is_some(),
            tallies: reduced(suite, replies),
            replies: each.map(|reply| reply.tallies.clone()).collect(),
            excerpt: match &reply.output {
                Some(output) => excerpt(output, EXCERPT_LENGTH),
                None => excerpt(&reply.retrieved().join(", "), EXCERPT_LENGTH),
            },
        }
    };
    let mut rows: Vec<Row> = suite.cases.iter().zip(replies).map(row).collect();
    rows.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    Scores { columns, rows }
}

/// `scores` with each case's tallies from the passes that every case of its metric got.
pub(super) fn of_whole_passes(suite: &Suite, mut scores: Scores) -> Scores {
    reduce_whole_passes(&mut scores, |column, tallies| {
        suite.metrics[column].metric.reduce(tallies)
    });
    scores
}

fn reduced(suite: &Suite, replies: &[ScoredReply]) -> Tallies {
    if let [only] = replies {
        return only.tallies.clone();
    }
    let reduced = |(index, declared): (usize, &SuiteMetric)| {
        let repeats: Option<Vec<Tally>> =
            replies.iter().map(|it| it.tallies[index].clone()).collect();
        Some(declared.metric.reduce(&repeats?))
    };
    suite.metrics.iter().enumerate().map(reduced).collect()
}

/// The repeat that is most worth reading: one that errored, or else the one that scored lowest.
pub(super) fn worst(columns: &[Column], replies: &[ScoredReply]) -> usize {
    let merit = |reply: &ScoredReply| {
        let scores = columns.iter().zip(&reply.tallies);
        scores.filter_map(|(it, tally)| Some(it.pooling.merit(it.score(tally)?).0)).sum::<i64>()
    };
    let rank = |&repeat: &usize| (replies[repeat].error.is_none(), merit(&replies[repeat]));
    if replies.len() == 1 { 0 } else { (0..replies.len()).min_by_key(rank).unwrap_or(0) }
}
