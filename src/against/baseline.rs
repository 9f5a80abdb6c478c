//! The ref's baseline, beside the one that the branch has committed.

use std::borrow::Cow;

use super::ways::Ways;
use crate::baseline::{Column, Row, Scores};
use crate::case::Tally;
use crate::gate::{Changes, Pairing, Policy, Require, name_regressed_assertions};
use crate::metric::{Linear, Pooling};
use crate::stats::{Fixed, normal_quantile};
use crate::suite::{SnapshotRule, Suite};

pub(crate) struct RefBaseline {
    /// The ref's name.
    pub name: String,
    /// The ref's scores, under the ids that the branch gives the cases.
    scores: Scores,
    /// The ids of the cases that expect something else on the branch.
    edited: Vec<String>,
    /// `scores` with what the branch has added, if it has added anything.
    completed: Option<Scores>,
    pub differs_from_own: bool,
}

/// The scores of edited cases, as the ref's version of each case gives them.
#[derive(Clone, Copy)]
pub(crate) struct Rescored<'a> {
    /// The run, if there is one.
    pub now: Option<&'a Scores>,
    pub on_ref: &'a Scores,
}

/// How a committed baseline would gate less than the ref's does.
#[derive(Default)]
pub(crate) struct Weakened {
    /// What the committed baseline no longer measures.
    gaps: Vec<String>,
    lowered: Vec<String>,
}

impl Weakened {
    /// Appends these to the ways in which the suite is looser. If there are any, they explain the gaps.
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

    pub fn pair_with<'a>(&'a self, now: &'a Scores) -> Pairing<'a> {
        Pairing::new(self.completed.as_ref().unwrap_or(&self.scores), now).with_earlier_clusters()
    }

    /// Pairs `now` with the ref's cases alone. `None` if the branch has added nothing.
    pub fn pair_alone_with<'a>(&'a self, now: &'a Scores) -> Option<Pairing<'a>> {
        self.completed.as_ref().map(|_| Pairing::new(&self.scores, now).with_earlier_clusters())
    }

    /// Merging a weaker baseline would let the next branch drop as far, unseen. `policies` names the
    /// metrics to look at.
    pub fn weakened_by(
        &self,
        committed: &Scores,
        rescored: Rescored<'_>,
        policies: &[(&str, Policy)],
        rule: SnapshotRule,
    ) -> Weakened {
        let ours = self.as_on_ref(committed, rescored);
        let pairing = Pairing::new(&self.scores, &ours);
        let changes = Changes::between(&pairing);
        let (mut gaps, mut lowered) = (Ways::default(), Ways::default());
        gaps.list("case", "removed from the baseline", &changes.removed_cases);
        // A known failure has no score to lose.
        let is_scored = |id: &&String| {
            self.scores.row(id).is_none_or(|row| row.tallies.iter().any(Option::is_some))
        };
        gaps.list("case", "edited in the baseline", changes.edited_cases.iter().filter(is_scored));
        gaps.list("metric", "removed from the baseline", &changes.removed_metrics);
        gaps.list("metric", "redefined", &changes.redefined_metrics);
        for (metric, ids) in &changes.left {
            gaps.list("case", &format!("left {metric}"), ids);
        }
        // A case that errored in a baseline is compared no more.
        let has_errored =
            |&row: &usize| ours.rows[row].errored && pairing.earlier_row(row).is_some();
        let errored = (0..ours.rows.len()).filter(has_errored).map(|row| &ours.rows[row].id);
        gaps.list("case", "errored in the committed baseline", errored);
        let is_not_of_run = |id: &&String| {
            let cluster = |scores: &Scores| scores.row(id).map(|row| row.cluster.clone());
            rescored.now.and_then(cluster).is_some_and(|now| Some(now) != cluster(committed))
        };
        let regrouped = changes.regrouped_cases.iter().filter(is_not_of_run);
        gaps.list("case", "regrouped in the baseline alone", regrouped);
        let lost_replies = committed.has_one_reply_a_case() && !self.scores.has_one_reply_a_case();
        gaps.note(lost_replies, "its baseline went from several replies a case to one");
        if rule == SnapshotRule::Exact {
            lowered.list("case", "scored lower, under `snapshot: exact`", &changes.worse_cases);
        }
        let is_sampled = self.scores.varies() || ours.varies();
        for &(metric, policy) in policies {
            let min_drop = if is_sampled { policy.sampling() } else { policy }.min_drop;
            let Some(column) = ours.column(metric) else { continue };
            let Some([before, now]) = pairing.values(0..ours.rows.len(), column) else { continue };
            let drop = -ours.columns[column].pooling.gain(before, now);
            let is_lowered = drop > min_drop && drop.get() > sampling_error(&pairing, column);
            let way = format!("{metric}: its committed baseline went from {before:.3} to {now:.3}");
            lowered.note(is_lowered, way);
        }
        Weakened { gaps: gaps.0, lowered: lowered.0 }
    }

    /// Adds the tags and assertions that regress in `committed`, for a suite that no run will compare.
    pub(super) fn with_regressed_slices(
        &self,
        mut weakened: Weakened,
        suite: &Suite,
        committed: &Scores,
        rescored: Rescored<'_>,
    ) -> Weakened {
        let ours = self.as_on_ref(committed, rescored);
        let (pairing, slicing) = (Pairing::new(&self.scores, &ours), suite.slicing(&ours));
        let mut gate = suite.gate(&slicing);
        let column = |&(metric, policy): &(usize, Policy)| {
            let policy = Policy { require: Require::Held, ..policy };
            Some((ours.column(&suite.metrics[metric].name)?, policy))
        };
        gate.metrics = gate.metrics.iter().filter_map(column).collect();
        let passes = gate.metrics.iter().map(|&(column, _)| ours.whole_passes(column)).min();
        gate.auto_repeats = gate.auto_repeats.and(passes);
        let mut verdicts = gate.decide(&pairing);
        name_regressed_assertions(&suite.cases, &mut verdicts);
        for (column, decision) in verdicts {
            let failed = decision.iter().filter(|it| it.fails_by_a_slice());
            for slice in failed.flat_map(|it| &it.regressed_slices) {
                let slice = slice.describe(&ours.columns[column].name);
                weakened.lowered.push(format!("in its committed baseline, {slice}"));
            }
        }
        weakened
    }

    /// Describes each metric whose value differs in `committed`.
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
            let by_parts: Vec<_> = (committed.columns.iter().enumerate())
                .map(|(index, it)| {
                    by_earlier_assertions(it, (row, index), cell(&self.scores, id, it)?)
                })
                .collect();
            let source = |(index, column): (usize, &Column)| {
                let own =
                    Some((row, index)).filter(|_| column.score(&row.tallies[index]).is_some())?;
                let now = rescored.now.and_then(|now| cell(now, id, column));
                let instead = match cell(rescored.on_ref, id, column) {
                    // A committed score that is below the run's is not explained by the edit. Where
                    // the edit changes no score, a single reply would only stand in for several.
                    Some(on_ref) => Some(on_ref).filter(|&on_ref| {
                        !now.is_some_and(|now| is_below(column, own, now) || are_alike(now, on_ref))
                    }),
                    None => cell(&self.scores, id, column).filter(|&it| is_below(column, it, own)),
                };
                Some(by_parts[index].as_ref().map(|row| (row, 0)).or(instead).unwrap_or(own))
            };
            let sources: Vec<_> = committed.columns.iter().enumerate().map(source).collect();
            ours.to_mut().rows[position] =
                Row { fingerprint: theirs.fingerprint, ..row.with_columns(&sources) };
        }
        ours
    }
}

/// A row, and one of its columns.
type Cell<'a> = (&'a Row, usize);

/// Whether every reply of one scores under every reply of the other. To take the lower mean of two
/// samples, case by case, would show a drop where there is none.
fn is_below(column: &Column, low: Cell<'_>, high: Cell<'_>) -> bool {
    let pooling = column.pooling;
    let merits = |(row, index): Cell<'_>| -> Vec<Fixed> {
        row.each_reply(index).map(|it| pooling.merit(pooling.case_score(it))).collect()
    };
    merits(low).into_iter().max() < merits(high).into_iter().min()
}

fn are_alike((first, index): Cell<'_>, (second, other): Cell<'_>) -> bool {
    first.each_reply(index).map(Tally::parts).eq(second.each_reply(other).map(Tally::parts))
}

/// A case of the metric `assertions` as it scores on those of `earlier` alone, in a row of one column.
/// `None` if it no longer has them all.
fn by_earlier_assertions(
    column: &Column,
    (row, index): Cell<'_>,
    earlier: Cell<'_>,
) -> Option<Row> {
    let is_of_assertions = column.signature.is_of_assertions;
    let earlier = earlier.0.tallies[earlier.1].as_ref().filter(|_| is_of_assertions)?;
    let rescored = |tally: &Tally| {
        let parts =
            earlier.named().map(|(name, _)| Some((name.to_owned(), tally.part(name)?.clone())));
        let parts: Vec<_> = parts.collect::<Option<_>>()?;
        let held = parts.iter().filter(|(_, part)| part.parts() == [Fixed::ONE]).count();
        let tally = match column.pooling {
            Pooling::Share => Tally::counts([held as f64, parts.len() as f64]),
            _ => Tally::score(held == parts.len()),
        };
        Some(tally.with_named(parts))
    };
    let replies: Vec<Tally> = row.each_reply(index).map(rescored).collect::<Option<_>>()?;
    let tallies = [Some((!replies.is_empty()).then(|| Tally::mean(&replies))?)].into();
    let replies = replies.into_iter().map(|tally| [Some(tally)].into()).collect();
    Some(Row { tallies, replies, ..Row::default() })
}

/// Where `scores` has a tally for a case on a metric.
fn cell<'a>(scores: &'a Scores, id: &str, column: &Column) -> Option<Cell<'a>> {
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
