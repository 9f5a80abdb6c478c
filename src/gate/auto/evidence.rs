//! A run's replies so far, beside those of its baseline or its rival.

use super::metric::GatedMetric;
use super::series::Series;
use super::wanted::Wanted;
use crate::gate::comparison::compare_rows;
use crate::gate::{
    FEWEST_CHANGES, Finding, Judgement, Pairing, Policy, Require, Unpaired, Verdict, judge,
};
use crate::stats::Fixed;
use crate::threads::map_each;

pub(crate) struct Evidence<'a> {
    /// One for each column of the run.
    series: Vec<Result<Series<'a>, Unpaired>>,
    /// The columns that get a verdict.
    gated: Vec<(usize, Policy)>,
    /// The most replies that a case can be asked for.
    limit: usize,
    /// No case has varied so far, on either side.
    seems_steady: bool,
    /// The rows of each tag.
    tags: Vec<Vec<usize>>,
}

impl<'a> Evidence<'a> {
    /// The tallies of `pairing.now` are from whole passes.
    pub fn new(pairing: &'a Pairing<'a>, gated: Vec<(usize, Policy)>, limit: usize) -> Self {
        let columns = 0..pairing.now.columns.len();
        let series: Vec<_> = columns.map(|column| Series::new(pairing, column)).collect();
        let mut cases = series.iter().flatten().flat_map(|series| &series.cases).peekable();
        let seems_steady =
            cases.peek().is_some() && cases.all(|case| !case.varied_before && !case.varies_now);
        Self { series, gated, limit, seems_steady, tags: Vec::new() }
    }

    /// With the rows of each of the suite's tags, in order.
    pub fn with_tags(self, tags: Vec<Vec<usize>>) -> Self {
        Self { tags, ..self }
    }

    /// Whether chance does not explain the drop of a column on the rows of one tag.
    pub fn is_tag_worse(&self, column: usize, rows: &[usize]) -> bool {
        let metric = self.metrics().into_iter().find(|metric| metric.series.column == column);
        metric.is_some_and(|metric| self.on_tag(metric, rows, |tag| tag.is_worse()))
    }

    /// A metric's tags share as many false alarms again as it has itself.
    fn on_tag(
        &self,
        metric: GatedMetric<'_>,
        rows: &[usize],
        test: fn(GatedMetric<'_>) -> bool,
    ) -> bool {
        let alpha = metric.alpha / self.tags.len().max(1) as f64;
        test(GatedMetric { series: &metric.series.only(rows), alpha, ..metric })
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
        self.seems_steady && self.unconfirmed().next().is_none()
    }

    /// The rows that changed and could be asked again.
    fn unconfirmed(&self) -> impl Iterator<Item = usize> {
        let cases = self.series.iter().flatten().flat_map(|series| &series.cases);
        cases.filter(|case| case.has_changed && case.replies < self.limit).map(|case| case.row)
    }

    /// Steps 2 and 5: asks single cases again.
    pub(super) fn follow_up(&self, wanted: &mut Wanted<'_>) {
        if self.seems_steady {
            self.unconfirmed().for_each(|row| wanted.another_reply(row));
        }
        let cases = self.metrics().into_iter().flat_map(|metric| &metric.series.cases);
        cases.filter(|case| case.side.is_lt()).for_each(|case| wanted.another_reply(case.row));
    }

    /// Step 3: asks the cases of each open metric again.
    pub(super) fn prolong(&self, wanted: &mut Wanted<'_>) {
        for metric in self.metrics().iter().filter(|metric| !metric.is_finished()) {
            // To stop early would fail a metric that has to improve, so it gets every pass.
            if metric.policy.require == Require::Better {
                wanted.every_pass(metric.series.column);
            } else if metric.is_open() || self.has_open_tag(*metric) {
                wanted.another_pass(metric.series.column);
            }
        }
    }

    /// Only under `by_tag` can a tag fail its metric.
    fn has_open_tag(&self, metric: GatedMetric<'_>) -> bool {
        let mut tags = self.tags.iter().filter(|rows| rows.len() >= FEWEST_CHANGES);
        metric.policy.by_tag && tags.any(|rows| self.on_tag(metric, rows, |tag| tag.is_open()))
    }

    /// One for each gated column that can be compared. They share the false alarms.
    fn metrics(&self) -> Vec<GatedMetric<'_>> {
        let compared = || {
            let gated = self.gated.iter();
            gated.filter_map(|&(column, policy)| Some((self.series[column].as_ref().ok()?, policy)))
        };
        let (count, is_steady) = (compared().count(), self.is_steady());
        let metric = |(series, policy): (_, Policy)| GatedMetric {
            series,
            policy,
            alpha: policy.alpha(count),
            limit: self.limit,
            is_steady,
        };
        compared().map(metric).collect()
    }

    /// Whether every verdict is `held`, as far as can be told without a bootstrap.
    pub fn finds_nothing(&self) -> bool {
        self.metrics().iter().all(|metric| metric.finding(|| metric.p_chance()) == Finding::Same)
    }

    /// Step 4: the verdict on each gated column.
    pub fn judge(&self) -> Vec<(usize, Result<Judgement, Unpaired>)> {
        let metrics = self.metrics();
        let (compared, chances): (Vec<_>, Vec<_>) = map_each(&metrics, |metric| {
            let Series { pairing, column, ref cases, .. } = *metric.series;
            let rows = cases.iter().map(|case| case.row);
            let comparison = compare_rows(pairing, column, &metric.policy, rows).ok()?;
            Some(((comparison, metric.policy), (column, metric.chance())))
        })
        .into_iter()
        .flatten()
        .unzip();
        let judged =
            judge(compared).into_iter().zip(chances).map(|(judgement, (column, chance))| {
                let verdict = verdict(chance.finding, &judgement);
                (column, Ok(Judgement { verdict, chance: Some(chance), ..judgement }))
            });
        let unpaired = self.gated.iter().filter_map(|&(column, _)| {
            Some((column, Err(self.series[column].as_ref().err()?.clone())))
        });
        judged.chain(unpaired).collect()
    }
}

/// A change counts only if the replies and the bootstrap both find it. A drop that chance does not
/// explain is a regression of these cases, even where they are too few to speak for others.
fn verdict(finding: Finding, of_bootstrap: &Judgement) -> Verdict {
    match (finding, of_bootstrap.verdict) {
        (Finding::Unfinished, _) => Verdict::Inconclusive,
        // `inconclusive: warn` excuses it.
        (Finding::Worse, Verdict::Inconclusive) if of_bootstrap.passes() => Verdict::Inconclusive,
        (Finding::Worse, Verdict::Regressed | Verdict::Inconclusive) => Verdict::Regressed,
        (Finding::Better, Verdict::Improved) => Verdict::Improved,
        _ => Verdict::Held,
    }
}
