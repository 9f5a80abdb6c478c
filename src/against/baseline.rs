//! The ref's baseline, beside the one that the branch has committed.

use std::borrow::Cow;

use super::ways::Ways;
use crate::baseline::{Column, Row, Scores};
use crate::gate::{Changes, Pairing};
use crate::metric::Linear;
use crate::stats::{Fixed, normal_quantile};
use crate::suite::SnapshotRule;

pub(crate) struct RefBaseline {
    /// The ref's name.
    pub name: String,
    /// With the branch's ids.
    scores: Scores,
    /// The ids of the cases that expect something else on the branch.
    edited: Vec<String>,
    /// `scores` with what the branch has added, if it has added anything.
    completed: Option<Scores>,
    differs_from_own: bool,
}

/// What is known of how edited cases do by the ref's version of them.
#[derive(Clone, Copy)]
pub(crate) struct Rescored<'a> {
    /// The run, if there is one.
    pub now: Option<&'a Scores>,
    pub on_ref: &'a Scores,
}

/// How a committed baseline would gate less than the ref's does.
#[derive(Default)]
pub(crate) struct Weakened {
    /// What it no longer measures.
    gaps: Vec<String>,
    lowered: Vec<String>,
}

impl Weakened {
    /// Added to the ways in which the suite itself is looser, which explain any gaps.
    pub fn after(self, of_suite: Vec<String>) -> Vec<String> {
        [if of_suite.is_empty() { self.gaps } else { of_suite }, self.lowered].concat()
    }
}

impl RefBaseline {
    pub(super) fn new(name: &str, scores: Scores, edited: Vec<String>) -> Self {
        Self { name: name.into(), scores, edited, completed: None, differs_from_own: false }
    }

    /// Takes the metrics, cases and single tallies that the ref lacks from the branch's baseline.
    pub fn completed_from(self, ours: Option<&Scores>) -> Self {
        let Some(ours) = ours.filter(|ours| **ours != self.scores) else { return self };
        let has_recovered = |theirs: &Row, ours: &Row| {
            theirs.errored && !ours.errored && theirs.fingerprint == ours.fingerprint
        };
        let completed =
            Some(self.scores.union(ours, has_recovered)).filter(|it| *it != self.scores);
        Self { completed, differs_from_own: true, ..self }
    }

    pub fn differs_from_own(&self) -> bool {
        self.differs_from_own
    }

    pub fn pair_with<'a>(&'a self, now: &'a Scores) -> Pairing<'a> {
        Pairing::new(self.completed.as_ref().unwrap_or(&self.scores), now).with_earlier_clusters()
    }

    /// With the ref's cases alone, if the branch has added to them.
    pub fn pair_alone_with<'a>(&'a self, now: &'a Scores) -> Option<Pairing<'a>> {
        self.completed.as_ref().map(|_| Pairing::new(&self.scores, now).with_earlier_clusters())
    }

    /// Merging a weaker baseline would let the next branch drop as far, unseen. `min_drops` names the
    /// metrics to look at.
    pub fn weakened_by(
        &self,
        committed: &Scores,
        rescored: Rescored<'_>,
        min_drops: &[(&str, Fixed)],
        rule: SnapshotRule,
    ) -> Weakened {
        let ours = self.as_on_ref(committed, rescored);
        let pairing = Pairing::new(&self.scores, &ours);
        let changes = Changes::between(&pairing);
        let (mut gaps, mut lowered) = (Ways::default(), Ways::default());
        gaps.list("case", "removed from the baseline", &changes.removed_cases);
        gaps.list("case", "edited in the baseline", &changes.edited_cases);
        gaps.list("metric", "removed from the baseline", &changes.removed_metrics);
        gaps.list("metric", "redefined", &changes.redefined_metrics);
        for (metric, ids) in &changes.left {
            gaps.list("case", &format!("left {metric}"), ids);
        }
        // A case that errored in a baseline is compared no more.
        let has_errored =
            |&row: &usize| ours.rows[row].errored && pairing.earlier_row(row).is_some();
        gaps.list(
            "case",
            "errored in the committed baseline",
            (0..ours.rows.len()).filter(has_errored).map(|row| &ours.rows[row].id),
        );
        let is_not_of_run = |id: &&String| {
            let cluster = |scores: &Scores| scores.row(id).map(|row| row.cluster.clone());
            rescored
                .now
                .is_some_and(|now| cluster(now).is_some() && cluster(now) != cluster(committed))
        };
        gaps.list(
            "case",
            "regrouped in the baseline alone",
            changes.regrouped_cases.iter().filter(is_not_of_run),
        );
        if rule == SnapshotRule::Exact {
            lowered.list("case", "scored lower, under `snapshot: exact`", &changes.worse_cases);
        }
        for &(metric, min_drop) in min_drops {
            let Some(column) = ours.column(metric) else { continue };
            let Some([before, now]) = pairing.values(0..ours.rows.len(), column) else { continue };
            let drop = -ours.columns[column].pooling.gain(before, now);
            let is_lowered = drop > min_drop && drop.get() > sampling_error(&pairing, column);
            lowered.note(
                is_lowered,
                format!("{metric}: its committed baseline went from {before:.3} to {now:.3}"),
            );
        }
        Weakened { gaps: gaps.0, lowered: lowered.0 }
    }

    /// For each metric whose value differs in `committed`, both values.
    pub(super) fn moves_to(&self, committed: &Scores, rescored: Rescored<'_>) -> Vec<String> {
        let committed = &*self.as_on_ref(committed, rescored);
        let pairing = Pairing::new(&self.scores, committed);
        let describe = |(index, Column { name, pooling, .. }): (usize, &Column)| {
            let [before, now] =
                pairing.values(0..committed.rows.len(), index).filter(|[a, b]| a != b)?;
            let gain = pooling.gain(before, now);
            Some(format!(
                "{name} went from {before:.3} to {now:.3} ({gain:+.3}) on the cases that both baselines have"
            ))
        };
        committed.columns.iter().enumerate().filter_map(describe).collect()
    }

    /// `committed` with its edited cases scored as the ref has them. Where that is not known, an edit
    /// is credited with no gain and excuses no loss.
    fn as_on_ref<'a>(&self, committed: &'a Scores, rescored: Rescored<'_>) -> Cow<'a, Scores> {
        let mut ours = Cow::Borrowed(committed);
        for id in &self.edited {
            let Some((position, theirs)) = committed.position(id).zip(self.scores.row(id)) else {
                continue;
            };
            let row = &committed.rows[position];
            let source = |(index, column): (usize, &Column)| {
                let score = column.score(&row.tallies[index])?;
                let is_above = |&(row, index): &(&Row, usize)| {
                    column
                        .score(&row.tallies[index])
                        .is_some_and(|it| column.pooling.gain(it, score) < Fixed::ZERO)
                };
                // A committed score that is below the run's is not explained by the edit.
                let is_lowered = rescored
                    .now
                    .and_then(|now| cell(now, id, column))
                    .is_some_and(|it| is_above(&it));
                let as_before = || cell(&self.scores, id, column).filter(|it| !is_above(it));
                let known = cell(rescored.on_ref, id, column).or_else(as_before);
                known.filter(|_| !is_lowered).or(Some((row, index)))
            };
            let sources: Vec<_> = committed.columns.iter().enumerate().map(source).collect();
            ours.to_mut().rows[position] =
                Row { fingerprint: theirs.fingerprint, ..row.with_columns(&sources) };
        }
        ours
    }
}

/// Where `scores` has a tally for a case on a metric.
fn cell<'a>(scores: &'a Scores, id: &str, column: &Column) -> Option<(&'a Row, usize)> {
    scores
        .row(id)
        .zip(scores.same_column(column))
        .filter(|(row, index)| row.tallies[*index].is_some())
}

/// The drop that two samples of one system exceed once in a hundred, from how far each case's replies
/// differ among themselves. It is 0 without repeats.
fn sampling_error(pairing: &Pairing<'_>, column: usize) -> f64 {
    let (mut variance, mut cases) = (0.0, 0.0);
    let Ok(earlier_column) = pairing.earlier_column(column) else { return 0.0 };
    let pooling = pairing.now.columns[column].pooling;
    let replies = [(pairing.before, earlier_column), (pairing.now, column)].into_iter().flat_map(
        |(scores, column)| scores.rows.iter().flat_map(move |row| row.each_reply(column)),
    );
    let linear = Linear::around(pooling, replies);
    let spread = |row: &Row, column: usize| {
        let scores: Vec<f64> =
            row.each_reply(column).map(|it| Fixed(linear.worth(it)).get()).collect();
        let (count, sum) = (scores.len() as f64, scores.iter().sum::<f64>());
        (count, scores.iter().map(|score| (score - sum / count).powi(2)).sum::<f64>())
    };
    for (index, row) in pairing.now.rows.iter().enumerate() {
        let Some(earlier) = pairing.earlier_row_for(index, column) else { continue };
        let ((before, squares_before), (now, squares_now)) =
            (spread(earlier, earlier_column), spread(row, column));
        if before > 0.0 && now > 0.0 {
            variance += (squares_before + squares_now) / (before + now - 2.0).max(1.0)
                * (1.0 / before + 1.0 / now);
            cases += 1.0;
        }
    }
    normal_quantile(0.99) * variance.sqrt() / cases
}
