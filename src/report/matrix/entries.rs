//! The outcomes of a matrix's entries, each compared with the first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::error::{Place, listed};
use crate::gate::{Comparison, FEWEST_CLUSTERS, Pairing, compare_samples};
use crate::order::Order;
use crate::outcome::{CaseOutcome, EntryResults, MetricOutcome, Outcome, Results};
use crate::stats::Fixed;
use crate::text::{counted, plain, thousands};
use crate::threads::map_each;

/// The measured entries of one matrix.
pub(crate) struct SideBySide<'a> {
    /// The suites' name before the `@`.
    pub name: &'a str,
    pub file: &'a Place,
    /// There are two or more, in the order of the file. The others are compared with the first.
    pub entries: Vec<Entry<'a>>,
    pub metrics: Vec<MetricRow<'a>>,
    /// The cases on which the entries differ, the widest gap first.
    pub differing: Vec<DifferingCase<'a>>,
    /// No test of any entry failed.
    pub passed: bool,
    /// The entries that the report has no scores for.
    unmeasured: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub name: &'a str,
    pub results: &'a Results,
    pub kept: &'a EntryResults,
}

pub(crate) struct MetricRow<'a> {
    pub name: &'a str,
    /// One for each entry.
    pub cells: Vec<Cell>,
}

pub(crate) struct Cell {
    pub value: Option<Fixed>,
    /// The comparison with the first entry. Positive is better.
    pub difference: Option<Comparison>,
}

pub(crate) struct DifferingCase<'a> {
    /// The case as each entry has it.
    pub sides: Vec<&'a CaseOutcome>,
    /// The scores on each metric on which the entries differ.
    pub scores: Vec<CaseScores<'a>>,
}

pub(crate) struct CaseScores<'a> {
    pub metric: &'a str,
    /// One for each entry.
    pub each: Vec<Option<Fixed>>,
    pub best: Fixed,
}

/// Each matrix of which two entries or more were measured.
pub(crate) fn side_by_side(outcomes: &[Outcome]) -> Vec<SideBySide<'_>> {
    let mut matrices = BTreeMap::<_, Vec<_>>::new();
    for outcome in outcomes {
        let Some(entry) = &outcome.entry else { continue };
        let name = entry.stem_of(&outcome.name);
        matrices.entry((&outcome.project, name, &outcome.file)).or_default().push((entry, outcome));
    }
    let mut tables = Vec::new();
    for ((_, name, file), mut all) in matrices {
        all.order_by_key(|(entry, _)| entry.position);
        let passed = all.iter().all(|(_, outcome)| outcome.passed());
        let (mut entries, mut unmeasured) = (Vec::new(), Vec::new());
        for (entry, outcome) in all {
            let name = entry.name.as_str();
            let results = outcome.results().filter(|results| !results.cases.is_empty());
            match results.and_then(|results| Some((results, results.entry.as_deref()?))) {
                Some((results, kept)) => entries.push(Entry { name, results, kept }),
                None => unmeasured.push(name),
            }
        }
        if entries.len() > 1 {
            let (metrics, differing) = (metric_rows(&entries), differing(&entries));
            tables.push(SideBySide { name, file, entries, metrics, differing, passed, unmeasured });
        }
    }
    tables
}

impl Entry<'_> {
    /// Finds `metric` in this entry. The signatures must agree, since a report folder may mix runs.
    fn index_of(&self, metric: &MetricOutcome) -> Option<usize> {
        let index = self.results.metric(&metric.name)?;
        (self.results.metrics[index].signature == metric.signature).then_some(index)
    }
}

fn metric_rows<'a>(entries: &[Entry<'a>]) -> Vec<MetricRow<'a>> {
    let first = entries[0];
    let row = |metric: &'a MetricOutcome| {
        let cell = |entry: &Entry<'_>| {
            let index = entry.index_of(metric);
            let estimate = index.and_then(|index| entry.results.metrics[index].estimate.as_ref());
            let compared = |index: usize| {
                let pairing = Pairing::new(&first.kept.scores, &entry.kept.scores);
                compare_samples(&pairing, index, &entry.kept.policies[index]).ok()
            };
            Cell {
                value: estimate.map(|estimate| estimate.value),
                difference: index.filter(|_| entry.name != first.name).and_then(compared),
            }
        };
        MetricRow { name: &metric.name, cells: map_each(entries, cell) }
    };
    first.results.metrics.iter().filter(|metric| metric.estimate.is_some()).map(row).collect()
}

fn differing<'a>(entries: &[Entry<'a>]) -> Vec<DifferingCase<'a>> {
    let metrics = &entries[0].results.metrics;
    let indices: Vec<Vec<_>> = (metrics.iter())
        .map(|metric| entries.iter().map(|entry| entry.index_of(metric)).collect())
        .collect();
    let with_gap = |case: &'a CaseOutcome| {
        let sides = entries.iter().map(|entry| entry.results.case(&case.id));
        let sides: Vec<_> = sides.collect::<Option<_>>()?;
        let (mut scores, mut widest) = (Vec::new(), Fixed::ZERO);
        for (metric, indices) in metrics.iter().zip(&indices) {
            let score = |(side, index): (&&CaseOutcome, &Option<usize>)| side.now.scores[(*index)?];
            let each: Vec<_> = sides.iter().zip(indices).map(score).collect();
            let known = || each.iter().flatten().copied();
            if let Some((low, high)) = known().min().zip(known().max()).filter(|(a, b)| a != b) {
                let best = if metric.pooling.is_lower_better() { low } else { high };
                let [low, high] = [low, high].map(|score| metric.pooling.merit(score));
                widest = widest.max(high - low).max(low - high);
                scores.push(CaseScores { metric: &metric.name, each, best });
            }
        }
        (!scores.is_empty()).then_some((widest, DifferingCase { sides, scores }))
    };
    let mut cases: Vec<_> = entries[0].results.cases.iter().filter_map(with_gap).collect();
    cases.order_by_key(|(gap, _)| Reverse(*gap));
    cases.into_iter().map(|(_, case)| case).collect()
}

impl SideBySide<'_> {
    pub fn subtitle(&self) -> String {
        let first = plain(self.entries[0].name);
        format!("{} entries side by side, each against `{first}`", self.entries.len())
    }

    pub fn disagreement(&self) -> String {
        match self.differing.len() {
            0 => "the entries score alike on every case".into(),
            some => {
                let all = counted(self.entries[0].results.cases.len(), "case");
                format!("the entries differ on {} of {all}", thousands(some))
            }
        }
    }

    /// Caveats without which the figures could mislead.
    pub fn remarks(&self) -> Vec<String> {
        let cells = self.metrics.iter().flat_map(|metric| &metric.cells);
        let mut differences = cells.filter_map(|cell| cell.difference.as_ref());
        let are_few =
            |it: &Comparison| it.changed_clusters > 0 && it.clusters.total < FEWEST_CLUSTERS;
        let is_relative = differences.clone().any(|difference| difference.is_relative);
        let has_errors = self.entries.iter().any(|entry| entry.results.errors() > 0);
        let unmeasured = listed(self.unmeasured.iter().map(|name| plain(name)));
        let remarks = [
            (!unmeasured.is_empty(), format!("not measured, and so left out: {unmeasured}")),
            (has_errors, "a case that errored counts with the worst score".into()),
            (is_relative, "a difference in perplexity is a share of the first entry's, and positive is better".into()),
            (
                differences.any(are_few),
                format!("with fewer than {FEWEST_CLUSTERS} independent cases, the intervals are too narrow"),
            ),
        ];
        remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect()
    }
}

/// Whether an entry is better than the first, where its interval and the sign test both say so.
pub(crate) fn is_clearly_better(difference: &Comparison) -> Option<bool> {
    let [low, high] = difference.interval;
    let is_clear = (low > Fixed::ZERO || high < Fixed::ZERO) && difference.sign_test <= 0.05.into();
    is_clear.then_some(low > Fixed::ZERO)
}
