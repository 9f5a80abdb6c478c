//! The scores of a run, case by case.

use serde::{Deserialize, Serialize};

use crate::case::{Tally, first_half_id, negated_id};
use crate::metric::Pooling;
use crate::stats::Fixed;

/// How many characters of an output a row keeps.
pub(crate) const EXCERPT_LENGTH: usize = 80;

/// A baseline, or a run that could become one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Scores {
    /// In any order; a run has those of its suite.
    pub columns: Vec<Column>,
    /// Sorted by id.
    pub rows: Vec<Row>,
}

/// One metric.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub name: String,
    pub pooling: Pooling,
    /// A tally belongs to a negation pair, so it depends on the row's negated half too.
    pub of_pairs: bool,
    pub signature: String,
}

impl Column {
    /// The score of one case or reply by itself, if it has one.
    pub fn score(&self, tally: &Option<Tally>) -> Option<Fixed> {
        Some(self.pooling.case_score(tally.as_ref().filter(|tally| self.pooling.has_score(tally))?))
    }
}

/// One for each column; `None` where the metric does not score the case.
pub(crate) type Tallies = Box<[Option<Tally>]>;

/// One case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row {
    pub id: String,
    pub fingerprint: u64,
    pub cluster: Option<String>,
    pub errored: bool,
    /// Over all of the case's replies.
    pub tallies: Tallies,
    /// The same for each reply, in the order of the repeats. Empty if there is only one.
    pub replies: Box<[Tallies]>,
    pub excerpt: String,
}

/// What the bootstrap draws whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cluster<'a> {
    Named(&'a str),
    /// The case with this id, and its negated half if it has one.
    Case(&'a str),
    /// The same cluster, as the negated half names it.
    NegatedHalfOf(&'a str),
}

impl<'a> Cluster<'a> {
    /// The cluster of the case that has this `id` and `cluster`.
    pub fn of(id: &'a str, cluster: Option<&'a str>) -> Self {
        match (cluster, first_half_id(id)) {
            (Some(name), _) => Self::Named(name),
            (None, Some(first_half)) => Self::NegatedHalfOf(first_half),
            (None, None) => Self::Case(id),
        }
    }
}

impl Row {
    pub fn cluster(&self) -> Cluster<'_> {
        Cluster::of(&self.id, self.cluster.as_deref())
    }
}

impl Scores {
    /// The score on each column, for the tallies of a row or of one of its replies.
    pub fn case_scores(&self, tallies: &Tallies) -> Box<[Option<Fixed>]> {
        self.columns.iter().zip(tallies).map(|(column, tally)| column.score(tally)).collect()
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.rows.binary_search_by(|row| row.id.as_str().cmp(id)).ok()
    }

    /// The position of the other half, if this row is half of a negation pair.
    pub fn other_half(&self, row: usize) -> Option<usize> {
        let id = &self.rows[row].id;
        first_half_id(id)
            .map_or_else(|| self.position(&negated_id(id)), |first| self.position(first))
    }

    pub fn row(&self, id: &str) -> Option<&Row> {
        self.position(id).map(|position| &self.rows[position])
    }

    /// The rows that a column scores, with their tallies.
    pub fn scored(&self, column: usize) -> impl DoubleEndedIterator<Item = (&Row, &Tally)> {
        self.rows.iter().filter_map(move |row| Some((row, row.tallies[column].as_ref()?)))
    }

    pub fn value(&self, column: usize) -> Option<Fixed> {
        self.columns[column].pooling.pool(self.scored(column).map(|(_, tally)| tally))
    }
}

/// Scores are equal if their snapshots are.
impl PartialEq for Scores {
    fn eq(&self, other: &Self) -> bool {
        let position = |column| other.columns.iter().position(|other| other == column);
        let Some(columns) = self.columns.iter().map(position).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let is_same = |(row, other): (&Row, &Row)| {
            (&row.id, row.fingerprint, &row.cluster, row.errored, &row.excerpt)
                == (&other.id, other.fingerprint, &other.cluster, other.errored, &other.excerpt)
                && row.tallies.iter().eq(columns.iter().map(|&column| &other.tallies[column]))
        };
        (columns.len(), self.rows.len()) == (other.columns.len(), other.rows.len())
            && self.rows.iter().zip(&other.rows).all(is_same)
    }
}
