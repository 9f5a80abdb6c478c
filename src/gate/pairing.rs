//! Which cases two sets of scores can be compared on.

use serde::{Deserialize, Serialize};

use crate::baseline::{Cluster, Row, Scores};
use crate::case::{Tally, negated_id};

/// Two sets of scores with their rows matched by id.
pub(crate) struct Pairing<'a> {
    pub before: &'a Scores,
    pub now: &'a Scores,
    /// For each row of `now`, the row of `before` with its id.
    pub(super) matches: Vec<Option<&'a Row>>,
    /// For each column of `now`, the column of `before` with its definition.
    columns: Vec<Option<usize>>,
    uses_earlier_clusters: bool,
}

/// Why a metric cannot be compared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Unpaired {
    NewMetric,
    Redefined { before: String },
    NoCase,
}

impl<'a> Pairing<'a> {
    pub fn new(before: &'a Scores, now: &'a Scores) -> Self {
        let mut earlier = before.rows.iter().peekable();
        let with_same_id = |row: &Row| {
            while earlier.next_if(|earlier| earlier.id < row.id).is_some() {}
            earlier.next_if(|earlier| earlier.id == row.id)
        };
        Self {
            before,
            now,
            matches: now.rows.iter().map(with_same_id).collect(),
            columns: now
                .columns
                .iter()
                .map(|column| before.columns.iter().position(|it| it == column))
                .collect(),
            uses_earlier_clusters: false,
        }
    }

    /// Clusters are part of the gate: with all its cases in one, nothing could be a regression.
    pub fn with_earlier_clusters(self) -> Self {
        Self { uses_earlier_clusters: true, ..self }
    }

    pub fn cluster(&self, row: usize) -> Cluster<'a> {
        self.matches[row]
            .filter(|_| self.uses_earlier_clusters)
            .unwrap_or(&self.now.rows[row])
            .cluster()
    }

    /// The earlier row for a row of `now`, if it asked the same question and did not error.
    pub fn earlier_row(&self, row: usize) -> Option<&'a Row> {
        self.matches[row].filter(|earlier| {
            earlier.fingerprint == self.now.rows[row].fingerprint && !earlier.errored
        })
    }

    /// The earlier column for a column of `now`, if it has the same definition.
    pub fn earlier_column(&self, column: usize) -> Result<usize, Unpaired> {
        let now = &self.now.columns[column];
        let earlier = self.before.column(&now.name).ok_or(Unpaired::NewMetric)?;
        match &self.before.columns[earlier] {
            same if same == now => Ok(earlier),
            other => Err(Unpaired::Redefined { before: other.signature.clone() }),
        }
    }

    /// The earlier tally that a tally of `now` can be compared with.
    pub fn earlier_tally(&self, row: usize, column: usize) -> Option<&'a Tally> {
        self.earlier_row_for(row, column)?.tallies[self.columns[column]?].as_ref()
    }

    /// Whether each tally of a row of `now` has an earlier one to be compared with.
    pub fn covers(&self, row: usize) -> bool {
        let mut tallies = self.now.rows[row].tallies.iter().enumerate();
        self.earlier_row(row).is_some()
            && tallies
                .all(|(column, tally)| tally.is_none() || self.earlier_tally(row, column).is_some())
    }

    /// As [`Self::earlier_row`], but a negation pair's tally needs both its halves to qualify.
    pub fn earlier_row_for(&self, row: usize, column: usize) -> Option<&'a Row> {
        let earlier = self.earlier_row(row)?;
        if self.now.columns[column].of_pairs {
            self.earlier_row(self.now.position(&negated_id(&earlier.id))?)?;
        }
        Some(earlier)
    }
}
