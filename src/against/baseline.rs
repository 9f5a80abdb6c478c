//! The ref's baseline, beside the one that the branch has committed.

use std::collections::BTreeMap;

use crate::baseline::{Row, Scores};
use crate::gate::{Judgement, Pairing, Policy, Require, compare, judge};
use crate::outcome::MetricOutcome;

pub(crate) struct RefBaseline {
    /// The ref's name.
    pub name: String,
    scores: Scores,
    /// The same with what the branch has added, if it has added anything.
    completed: Option<Scores>,
}

impl RefBaseline {
    pub(super) fn new(name: &str, scores: Scores) -> Self {
        Self { name: name.into(), scores, completed: None }
    }

    /// Takes the metrics, cases and single tallies that the ref lacks from the branch's baseline.
    pub fn completed_from(self, ours: Option<&Scores>) -> Self {
        let completed =
            ours.map(|ours| complete(&self.scores, ours)).filter(|it| *it != self.scores);
        Self { completed, ..self }
    }

    pub fn pair_with<'a>(&'a self, now: &'a Scores) -> Pairing<'a> {
        Pairing::new(self.completed.as_ref().unwrap_or(&self.scores), now).with_earlier_clusters()
    }

    /// With the ref's cases alone, if the branch has added to them.
    pub fn pair_alone_with<'a>(&'a self, now: &'a Scores) -> Option<Pairing<'a>> {
        self.completed.as_ref().map(|_| Pairing::new(&self.scores, now).with_earlier_clusters())
    }

    /// The metrics that the run holds and the branch's committed baseline does not. Merging that file
    /// would let the next branch drop as far, unseen.
    pub fn lowered_in(&self, ours: &Scores, metrics: &[MetricOutcome]) -> Vec<String> {
        let pairing = Pairing::new(&self.scores, ours).with_earlier_clusters();
        let lowered = |metric: &MetricOutcome| {
            let run = metric.judgement().filter(|run| self.scores != *ours && run.passes())?;
            let policy = Policy { require: Require::Held, ..run.policy };
            let comparison = compare(&pairing, ours.column(&metric.name)?, &policy).ok()?;
            let Judgement { comparison, .. } =
                judge(vec![(comparison, policy)]).pop().filter(|stored| !stored.passes())?;
            Some(format!(
                "{}: its committed baseline went from {:.3} to {:.3}; record this run instead",
                metric.name, comparison.before, comparison.now
            ))
        };
        metrics.iter().filter_map(lowered).collect()
    }
}

fn complete(theirs: &Scores, other: &Scores) -> Scores {
    // Of two entries with one key, the later wins.
    let by_name = other.columns.iter().chain(&theirs.columns).map(|column| (&column.name, column));
    let columns: Vec<_> = by_name.collect::<BTreeMap<_, _>>().into_values().cloned().collect();
    let sources = [theirs, other].map(|source| {
        let positions =
            columns.iter().map(|column| source.columns.iter().position(|own| own == column));
        (source, positions.collect::<Vec<_>>())
    });
    let complete = |row: &Row| {
        let tally = |column: usize| {
            sources.iter().find_map(|(source, positions)| {
                let same = source.row(&row.id).filter(|same| {
                    (same.fingerprint, same.errored) == (row.fingerprint, row.errored)
                })?;
                same.tallies[positions[column]?].clone()
            })
        };
        Row {
            tallies: (0..columns.len()).map(tally).collect(),
            replies: Box::default(),
            ..row.clone()
        }
    };
    let has_recovered = |row: &Row| {
        row.errored
            && other
                .row(&row.id)
                .is_some_and(|same| same.fingerprint == row.fingerprint && !same.errored)
    };
    let by_id = other
        .rows
        .iter()
        .chain(theirs.rows.iter().filter(|row| !has_recovered(row)))
        .map(|row| (&row.id, row));
    let rows = by_id.collect::<BTreeMap<_, _>>().into_values().map(complete).collect();
    Scores { columns, rows }
}
