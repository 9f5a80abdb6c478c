//! A matrix's figures as rows of cells, each table with its headings as the first row.

use super::entries::{CaseScores, Cell, Entry, SideBySide, is_clearly_better};
use crate::report::figures::{amount, shown, signed, signed_interval};
use crate::report::paint::Paint;
use crate::report::tables::Rows;
use crate::text::{plain, thousands};

impl SideBySide<'_> {
    /// A row for each metric and entry.
    pub fn score_rows(&self, paint: Paint) -> Rows {
        let headings = ["metric", "entry", "value", "difference", "95% CI", "better", "worse"];
        let mut rows = vec![headings.map(String::from).to_vec()];
        for metric in &self.metrics {
            let mut name = plain(metric.name);
            for (entry, Cell { value, difference }) in self.entries.iter().zip(&metric.cells) {
                let value = value.map_or("none".into(), |value| format!("{value:.3}"));
                let compared = difference.as_ref().map(|difference| {
                    let delta = match is_clearly_better(difference) {
                        Some(true) => paint.good(signed(difference.delta)),
                        Some(false) => paint.bad(signed(difference.delta)),
                        None => signed(difference.delta),
                    };
                    let interval = (difference.changed_clusters > 0)
                        .then(|| signed_interval(difference.interval));
                    let (better, worse) = (difference.cases.better, difference.cases.worse);
                    [delta, interval.unwrap_or_default(), thousands(better), thousands(worse)]
                });
                let start = [std::mem::take(&mut name), plain(entry.name), value];
                rows.push(start.into_iter().chain(compared.unwrap_or_default()).collect());
            }
        }
        rows
    }

    /// The suite's gauges, then latency, tokens and errors, each with a cell for each entry. A figure
    /// that no entry has is left out.
    pub fn call_figures(&self) -> Vec<(String, Vec<String>)> {
        let mut all: Vec<(String, Vec<String>)> = Vec::new();
        let mut add = |name: &str, cell: &dyn Fn(&Entry<'_>) -> Option<String>| {
            let (name, cells) = (plain(name), self.entries.iter().map(cell).collect::<Vec<_>>());
            if cells.iter().any(Option::is_some) && all.iter().all(|it| it.0 != name) {
                all.push((name, cells.into_iter().map(Option::unwrap_or_default).collect()));
            }
        };
        for gauge in self.entries.iter().flat_map(|entry| &entry.results.gauges) {
            add(&gauge.name, &|entry| {
                let own = entry.results.gauges.iter().find(|own| own.name == gauge.name)?;
                Some(own.value.as_ref().map_or("none".into(), |&value| amount(value)))
            });
        }
        add("latency_p95", &|entry| entry.kept.latency_p95.map(|it| format!("{it:.3}")));
        add("input tokens", &|entry| Some(thousands(entry.kept.usage?.input_tokens as usize)));
        add("output tokens", &|entry| Some(thousands(entry.kept.usage?.output_tokens as usize)));
        if self.entries.iter().any(|entry| entry.results.errors() > 0) {
            add("errors", &|entry| Some(thousands(entry.results.errors())));
        }
        all
    }

    /// A row for each entry, if there is a figure.
    pub fn call_rows(&self) -> Option<Rows> {
        let calls = Some(self.call_figures()).filter(|calls| !calls.is_empty())?;
        let headings = ["entry".into()].into_iter().chain(calls.iter().map(|it| it.0.clone()));
        let row = |(at, entry): (usize, &Entry<'_>)| {
            let cells = calls.iter().map(|it| it.1[at].clone());
            [plain(entry.name)].into_iter().chain(cells).collect()
        };
        let rows = self.entries.iter().enumerate().map(row);
        Some([headings.collect()].into_iter().chain(rows).collect())
    }

    /// A row for each of the first `most` cases that differ, and each metric on which it does.
    pub fn case_rows(&self, most: usize) -> Option<Rows> {
        let names = self.entries.iter().map(|entry| plain(entry.name));
        let mut rows: Rows =
            vec![["case".into(), "metric".into()].into_iter().chain(names).collect()];
        for case in self.differing.iter().take(most) {
            let mut id = shown(&case.sides[0].id);
            for CaseScores { metric, each: scores, .. } in &case.scores {
                let cells = case.sides.iter().zip(scores).map(|(side, score)| match score {
                    _ if side.now.error.is_some() => "error".into(),
                    Some(score) => format!("{score:.3}"),
                    None => String::new(),
                });
                rows.push(
                    [std::mem::take(&mut id), plain(metric)].into_iter().chain(cells).collect(),
                );
            }
        }
        (rows.len() > 1).then_some(rows)
    }
}
