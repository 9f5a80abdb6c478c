//! A run's replies so far, beside those of its baseline or its rival.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::metric::GatedMetric;
use super::replies::{replies_of, steady_replies};
use super::series::Series;
use super::wanted::Wanted;
use crate::baseline::Row;
use crate::gate::comparison::compare_rows;
use crate::gate::slicing::{SliceScores, Slices};
use crate::gate::{
    Decision, Finding, Pairing, Policy, RegressedSlice, Require, Slice, Slicing, Unpaired, Verdict,
    decide,
};
use crate::stats::Fixed;
use crate::threads::map_each;

pub(crate) struct Evidence<'a> {
    pub(super) pairing: &'a Pairing<'a>,
    /// One for each column of the run.
    series: Vec<Result<Series<'a>, Unpaired>>,
    /// The columns that get a verdict.
    gated: Vec<(usize, Policy)>,
    /// The most replies that a case is asked for. A system that seems steady may need fewer than another.
    limit: usize,
    /// If no case has varied so far on either side, the rows whose score has changed.
    steady_changes: Option<Vec<usize>>,
    /// The slices of each gated column.
    slices: BTreeMap<usize, Slices>,
}

impl<'a> Evidence<'a> {
    /// The tallies of `pairing.now` are from whole passes.
    pub fn new(
        pairing: &'a Pairing<'a>,
        gated: Vec<(usize, Policy)>,
        limit: usize,
        slicing: Option<&Slicing<'_>>,
    ) -> Self {
        let columns = 0..pairing.now.columns.len();
        let series: Vec<_> = columns.map(|column| Series::new(pairing, column)).collect();
        let cases = || series.iter().flatten().flat_map(|series| &series.cases);
        let seems_steady =
            cases().next().is_some() && cases().all(|case| !case.varied_before && !case.varies_now);
        let steady_changes = seems_steady.then(|| {
            let mut rows: Vec<_> = cases().filter(|it| it.has_changed).map(|it| it.row).collect();
            rows.sort_unstable();
            rows.dedup();
            rows
        });
        let limit = steady_changes.as_ref().map_or(limit, |rows| steady_replies(rows.len(), limit));
        let sliced = |&(column, _): &(usize, Policy)| {
            Some((column, Slices::of(pairing, column, slicing?, 1)))
        };
        let slices = gated.iter().filter_map(sliced).collect();
        Self { pairing, series, gated, limit, steady_changes, slices }
    }

    /// The slices of a column that regress by themselves, where chance does not explain it.
    pub(in crate::gate) fn regressed_slices(&self, column: usize) -> Vec<RegressedSlice> {
        let metric = self.metrics().into_iter().find(|metric| metric.series.column == column);
        let Some((metric, slices)) = metric.zip(self.slices.get(&column)) else {
            return Vec::new();
        };
        slices.regressed(&metric.policy, |slice| self.on_slice(metric, slice, |it| it.is_worse()))
    }

    /// The slices that can fail a metric.
    fn slices_of(&self, metric: GatedMetric<'_>) -> impl Iterator<Item = &SliceScores> {
        let slices = self.slices.get(&metric.series.column).into_iter();
        let policy = metric.policy;
        slices.flat_map(|it| &it.changed).filter(move |it| it.slice.can_fail(&policy))
    }

    /// Applies the rule to a slice of `metric`, as to a metric of its own.
    fn on_slice<T: Default>(
        &self,
        metric: GatedMetric<'_>,
        scores: &SliceScores,
        rule: impl FnOnce(GatedMetric<'_>) -> T,
    ) -> T {
        let alpha = metric.alpha * self.slices[&metric.series.column].share_of(&scores.slice);
        let pairing = scores.pairing();
        let Ok(series) = Series::new(&pairing, 0) else { return T::default() };
        rule(GatedMetric { series: &series, alpha, ..metric })
    }

    /// Whether the system is steady, and some metric is higher and none lower.
    pub fn has_steady_gains(&self) -> bool {
        let gains = || self.series.iter().flatten().map(Series::gain);
        self.is_steady()
            && gains().any(|gain| gain > Fixed::ZERO)
            && gains().all(|gain| gain >= Fixed::ZERO)
    }

    /// Step 5: no case varied, and the changed ones repeated themselves to the end.
    pub fn is_steady(&self) -> bool {
        self.steady_changes.is_some() && self.unconfirmed().next().is_none()
    }

    /// Whether the system is steady and every case is in the baseline.
    pub fn is_steady_throughout(&self) -> bool {
        let is_known = |(index, row): (usize, &Row)| {
            self.pairing.covers(index) || row.tallies.iter().all(Option::is_none)
        };
        self.is_steady() && self.pairing.now.rows.iter().enumerate().all(is_known)
    }

    /// The rows that changed and could be asked again.
    fn unconfirmed(&self) -> impl Iterator<Item = usize> {
        let rows = self.steady_changes.iter().flatten().copied();
        rows.filter(|&row| replies_of(&self.pairing.now.rows[row]) < self.limit)
    }

    /// Steps 2 and 5: asks single cases again.
    pub(super) fn follow_up(&self, wanted: &mut Wanted<'_>) {
        self.unconfirmed().for_each(|row| wanted.another_reply(row));
        for metric in self.metrics() {
            metric.undecided(Ordering::Less).for_each(|row| wanted.another_reply(row));
            for scores in self.slices_of(metric).filter(|it| it.slice == Slice::HeldAssertions) {
                self.on_slice(metric, scores, |slice| {
                    let rows = slice.undecided(Ordering::Less);
                    rows.for_each(|row| wanted.another_reply(scores.rows[row]));
                });
            }
        }
    }

    /// Asks again the cases that may be mended.
    pub fn follow_up_gains(&self, wanted: &mut Wanted<'_>) {
        for metric in self.metrics() {
            metric.undecided(Ordering::Greater).for_each(|row| wanted.another_reply(row));
        }
    }

    /// The rows, in order, that are mended on some metric and broken on none.
    pub fn mended(&self) -> Vec<usize> {
        let metrics = self.metrics();
        let rows = |metric: &GatedMetric<'_>, side| {
            metric.all_on(side).map(|it| it.row).collect::<Vec<_>>()
        };
        let sure = metrics.iter().filter(|metric| metric.are_beyond_chance(Ordering::Greater));
        let mended: BTreeSet<_> = sure.flat_map(|it| rows(it, Ordering::Greater)).collect();
        let broken: BTreeSet<_> = metrics.iter().flat_map(|it| rows(it, Ordering::Less)).collect();
        mended.difference(&broken).copied().collect()
    }

    /// Step 3: asks the cases of each open metric or slice again.
    pub(super) fn ask_more_passes(&self, wanted: &mut Wanted<'_>) {
        for metric in self.metrics().into_iter().filter(|metric| !metric.is_finished()) {
            let column = metric.series.column;
            // To stop early would fail a metric that has to improve, so it gets every pass.
            if metric.policy.require == Require::Better {
                wanted.passes(column, wanted.limit);
            } else if metric.is_open() {
                wanted.passes(column, wanted.now.whole_passes(column) + 1);
            } else {
                for scores in self.slices_of(metric) {
                    self.on_slice(metric, scores, |slice| {
                        let rows = if slice.is_open() { &scores.rows[..] } else { &[] };
                        rows.iter().for_each(|&row| wanted.raise(row, slice.series.passes + 1));
                    });
                }
            }
        }
    }

    /// The gated columns that can be compared. They share `false_alarms` between them.
    fn metrics(&self) -> Vec<GatedMetric<'_>> {
        let compared = || {
            let gated = self.gated.iter();
            gated.filter_map(|&(column, policy)| Some((self.series[column].as_ref().ok()?, policy)))
        };
        let (count, is_steady) = (compared().count(), self.is_steady());
        let metric = |(series, policy): (_, Policy)| GatedMetric {
            series,
            policy: if is_steady { policy } else { policy.sampling() },
            alpha: policy.alpha(count),
            limit: self.limit,
            is_steady,
        };
        compared().map(metric).collect()
    }

    /// Whether every verdict is `held`, as far as can be told without a bootstrap.
    pub fn finds_nothing(&self) -> bool {
        self.metrics().into_iter().all(|metric| {
            metric.finding(|| metric.p_chance()) == Finding::Same
                && !self.slices_of(metric).any(|it| self.on_slice(metric, it, |it| it.is_worse()))
        })
    }

    /// Step 4: the verdict on each gated column.
    pub(in crate::gate) fn decide(&self) -> Vec<(usize, Result<Decision, Unpaired>)> {
        let compare = |metric: &GatedMetric<'_>| {
            let Series { pairing, column, ref cases, .. } = *metric.series;
            let rows = cases.iter().map(|case| case.row);
            let comparison = compare_rows(pairing, column, &metric.policy, rows).ok()?;
            Some(((comparison, metric.policy), (column, metric.chance())))
        };
        let (compared, chances): (_, Vec<_>) =
            map_each(&self.metrics(), compare).into_iter().flatten().unzip();
        let decided = decide(compared).into_iter().zip(chances).map(|(it, (column, chance))| {
            let verdict = verdict(chance.finding, &it);
            (column, Ok(Decision { verdict, chance: Some(chance), ..it }))
        });
        let unpaired =
            |column: usize| Some((column, Err(self.series[column].as_ref().err()?.clone())));
        decided.chain(self.gated.iter().filter_map(|it| unpaired(it.0))).collect()
    }
}

/// A change counts only if the replies and the bootstrap both find it. A drop that chance does not
/// explain is a regression of these cases, even where they are too few to speak for others.
fn verdict(finding: Finding, of_bootstrap: &Decision) -> Verdict {
    match (finding, of_bootstrap.verdict) {
        (Finding::Unfinished, _) => Verdict::Inconclusive,
        // `inconclusive: warn` lets this drop pass.
        (Finding::Worse, Verdict::Inconclusive) if of_bootstrap.passes() => Verdict::Inconclusive,
        (Finding::Worse, Verdict::Regressed | Verdict::Inconclusive) => Verdict::Regressed,
        (Finding::Better, Verdict::Improved) => Verdict::Improved,
        _ => Verdict::Held,
    }
}
