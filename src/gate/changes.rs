//! How the cases and metrics of a run differ from its baseline's.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Pairing, Unpaired};
use crate::baseline::{Column, Row, Scores};
use crate::case::Tally;
use crate::stats::Fixed;

/// Ids of cases and names of metrics, sorted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Changes {
    pub added_cases: Vec<String>,
    pub removed_cases: Vec<String>,
    pub edited_cases: Vec<String>,
    pub added_metrics: Vec<String>,
    pub removed_metrics: Vec<String>,
    pub redefined_metrics: Vec<String>,
    /// By metric, the cases that it no longer scores.
    pub left: Vec<(String, Vec<String>)>,
    /// By metric, the cases that it did not score before.
    pub joined: Vec<(String, Vec<String>)>,
    /// Cases with another tally than before, which matters only under `snapshot: exact`.
    pub rescored_cases: Vec<String>,
    /// Cases that errored in the baseline, and so are not compared.
    pub errored_before: Vec<String>,
    /// Cases that errored in the baseline, and no longer do.
    pub recovered_cases: Vec<String>,
    /// Cases with a higher score on any metric.
    pub better_cases: Vec<String>,
    /// Cases with a lower score on some metric.
    pub worse_cases: Vec<String>,
    /// Cases that the baseline has under another id. They are compared all the same.
    pub renamed_cases: Vec<String>,
    /// Cases with another `cluster`.
    pub regrouped_cases: Vec<String>,
    /// Cases to which a cassette gives other scores than before, in some draw.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub redrawn_cases: Vec<String>,
    /// The baseline keeps more or less of some outputs than `outputs` says.
    pub has_other_outputs: bool,
}

impl Changes {
    pub fn between(pairing: &Pairing<'_>) -> Self {
        let Pairing { before, now, .. } = *pairing;
        let mut changes = Self::default();
        let mut shared_columns = Vec::new();
        for (index, column) in now.columns.iter().enumerate() {
            match pairing.earlier_column(index) {
                Ok(earlier) => shared_columns.push((earlier, index)),
                Err(Unpaired::NewMetric) => changes.added_metrics.push(column.name.clone()),
                Err(_) => changes.redefined_metrics.push(column.name.clone()),
            }
        }
        let removed_columns =
            before.columns.iter().filter(|column| now.column(&column.name).is_none());
        changes.removed_metrics = removed_columns.map(|column| column.name.clone()).collect();
        if pairing.matches.iter().flatten().count() < before.rows.len() {
            let kept: HashSet<_> = pairing.matches.iter().flatten().map(|row| &row.id).collect();
            let removed_rows = before.rows.iter().filter(|row| !kept.contains(&row.id));
            changes.removed_cases = removed_rows.map(|row| row.id.clone()).collect();
        }
        for (row, earlier) in now.rows.iter().zip(&pairing.matches) {
            match earlier {
                None => changes.added_cases.push(row.id.clone()),
                Some(earlier) if earlier.fingerprint != row.fingerprint => {
                    changes.edited_cases.push(row.id.clone())
                }
                Some(earlier) => changes.note_tallies(earlier, row, now, &shared_columns),
            }
        }
        let redrawn = (0..now.rows.len()).filter(|&row| pairing.is_redrawn(row));
        changes.redrawn_cases = redrawn.map(|row| now.rows[row].id.clone()).collect();
        changes
    }

    /// `shared` holds the earlier and the present index of each column that both sides have.
    fn note_tallies(&mut self, earlier: &Row, row: &Row, now: &Scores, shared: &[(usize, usize)]) {
        let (mut is_rescored, mut is_better, mut is_worse) = (false, false, false);
        for &(earlier_column, column) in shared {
            let by_metric = match (&earlier.tallies[earlier_column], &row.tallies[column]) {
                (Some(_), None) => &mut self.left,
                (None, Some(_)) => &mut self.joined,
                (before, tally) if before == tally => continue,
                (before, tally) => {
                    let metric = &now.columns[column];
                    let scores = metric.score(before).zip(metric.score(tally));
                    let gain =
                        scores.map(|(was, is)| metric.pooling.gain(was, is)).unwrap_or_default();
                    is_rescored = true;
                    is_better |= gain > Fixed::ZERO;
                    is_worse |= gain < Fixed::ZERO || loses_an_assertion(metric, before, tally);
                    continue;
                }
            };
            let name = &now.columns[column].name;
            match by_metric.binary_search_by(|(metric, _)| metric.cmp(name)) {
                Ok(found) => by_metric[found].1.push(row.id.clone()),
                Err(free) => by_metric.insert(free, (name.clone(), vec![row.id.clone()])),
            }
        }
        for (ids, applies) in [
            (&mut self.rescored_cases, is_rescored),
            (&mut self.better_cases, is_better && !earlier.errored),
            (&mut self.worse_cases, is_worse && !earlier.errored),
            (&mut self.errored_before, earlier.errored),
            (&mut self.recovered_cases, earlier.errored && !row.errored),
            (&mut self.renamed_cases, earlier.id != row.id),
            (&mut self.regrouped_cases, earlier.cluster != row.cluster),
        ] {
            if applies {
                ids.push(row.id.clone());
            }
        }
        self.has_other_outputs |= earlier.output.style != row.output.style;
    }

    /// Whether the run measures other things than its baseline did.
    pub fn alter_the_suite(&self) -> bool {
        let cases = [&self.added_cases, &self.removed_cases, &self.edited_cases];
        let metrics = [&self.added_metrics, &self.removed_metrics, &self.redefined_metrics];
        cases.iter().chain(&metrics).any(|names| !names.is_empty())
            || !self.left.is_empty()
            || !self.joined.is_empty()
    }

    pub fn are_all_gains(&self) -> bool {
        !self.better_cases.is_empty() && self.worse_cases.is_empty()
    }

    /// Whether the baseline is out of date in a way that fails no test.
    pub fn make_it_outdated(&self) -> bool {
        let cases = [&self.recovered_cases, &self.renamed_cases, &self.regrouped_cases];
        self.has_other_outputs || cases.iter().any(|ids| !ids.is_empty())
    }
}

/// A case that already fails can get worse without a change of its score.
fn loses_an_assertion(metric: &Column, before: &Option<Tally>, now: &Option<Tally>) -> bool {
    let (Some(before), Some(now)) = (before, now) else { return false };
    let has_fallen = |(name, now): (&str, &Tally)| {
        before.part(name).is_some_and(|before| now.parts()[0] < before.parts()[0])
    };
    metric.signature.is_of_assertions && now.named().any(has_fallen)
}
