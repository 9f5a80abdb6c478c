//! How the cases and metrics of a run differ from its baseline's.

use serde::{Deserialize, Serialize};

use super::{Pairing, Unpaired};
use crate::baseline::{Row, Scores};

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
    /// Cases with another tally than before, which only `snapshot: exact` minds.
    pub rescored_cases: Vec<String>,
    /// Cases that errored in the baseline, and so are not compared.
    pub errored_before: Vec<String>,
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
            let removed_rows = before.rows.iter().filter(|row| now.position(&row.id).is_none());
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
        changes
    }

    fn note_tallies(
        &mut self,
        earlier: &Row,
        row: &Row,
        now: &Scores,
        shared_columns: &[(usize, usize)],
    ) {
        let mut is_rescored = false;
        for &(earlier_column, column) in shared_columns {
            let by_metric = match (&earlier.tallies[earlier_column], &row.tallies[column]) {
                (Some(_), None) => &mut self.left,
                (None, Some(_)) => &mut self.joined,
                (before, now) => {
                    is_rescored |= before != now;
                    continue;
                }
            };
            let name = &now.columns[column].name;
            match by_metric.binary_search_by(|(metric, _)| metric.cmp(name)) {
                Ok(found) => by_metric[found].1.push(row.id.clone()),
                Err(free) => by_metric.insert(free, (name.clone(), vec![row.id.clone()])),
            }
        }
        self.rescored_cases.extend(is_rescored.then(|| row.id.clone()));
        self.errored_before.extend(earlier.errored.then(|| row.id.clone()));
    }

    /// Whether the run measures other things than its baseline did.
    pub fn alter_the_suite(&self) -> bool {
        let only_adds = !self.added_cases.is_empty()
            || !self.added_metrics.is_empty()
            || !self.joined.is_empty();
        only_adds || self.take_something_away()
    }

    /// Whether something that the baseline measured is no longer compared.
    pub fn take_something_away(&self) -> bool {
        let gone = [
            &self.removed_cases,
            &self.edited_cases,
            &self.removed_metrics,
            &self.redefined_metrics,
        ];
        gone.iter().any(|names| !names.is_empty()) || !self.left.is_empty()
    }
}

/// The run's cases and metrics, with the baseline's tallies wherever it has them. Accepting this
/// does not forgive the small drops that have been adding up.
pub(crate) fn carry_over(pairing: &Pairing<'_>) -> Scores {
    let mut carried = pairing.now.clone();
    for (index, row) in carried.rows.iter_mut().enumerate() {
        let Some(earlier) = pairing.earlier_row(index) else { continue };
        let mut is_all_earlier = true;
        for (column, tally) in
            row.tallies.iter_mut().enumerate().filter(|(_, tally)| tally.is_some())
        {
            match pairing.earlier_tally(index, column) {
                Some(kept) => *tally = Some(kept.clone()),
                None => is_all_earlier = false,
            }
        }
        row.errored &= !is_all_earlier;
        row.excerpt.clone_from(&earlier.excerpt);
    }
    carried
}
