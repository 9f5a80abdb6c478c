//! The scores of a run, case by case.

use serde::{Deserialize, Serialize};

use super::KeptOutput;
use crate::case::{Tally, first_half_id, negated_id};
use crate::metric::{Pooling, Signature, lasting_signature};
use crate::stats::Fixed;

/// A baseline, or a run that could become one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Scores {
    /// The columns may be in any order. A run has them in the order of its suite.
    pub columns: Vec<Column>,
    /// Sorted by id.
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Column {
    pub name: String,
    pub pooling: Pooling,
    /// A tally belongs to a negation pair, so it depends on the row's negated half too.
    pub of_pairs: bool,
    pub signature: Signature,
}

/// Columns are equal if their scores can be compared.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.pooling, self.of_pairs) == (&other.name, other.pooling, other.of_pairs)
            && (self.signature == other.signature
                || lasting_signature(&self.signature.text)
                    == lasting_signature(&other.signature.text))
    }
}

impl Column {
    /// The score of one case or reply by itself, if it has one.
    pub fn score(&self, tally: &Option<Tally>) -> Option<Fixed> {
        Some(self.pooling.case_score(tally.as_ref().filter(|tally| self.pooling.has_score(tally))?))
    }
}

/// One for each column; `None` where the metric does not score the case.
pub(crate) type Tallies = Box<[Option<Tally>]>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row {
    pub id: String,
    pub fingerprint: u64,
    pub cluster: Option<String>,
    pub errored: bool,
    /// The tallies over all of the case's replies.
    pub tallies: Tallies,
    /// The tallies of each reply, in the order of the repeats. Empty if there is only one.
    pub replies: Box<[Tallies]>,
    /// The output of the worst reply.
    pub output: KeptOutput,
}

/// A group of cases that the bootstrap draws together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cluster<'a> {
    Named(&'a str),
    /// The case with this id, and its negated half if it has one.
    Case(&'a str),
    /// The negated half of the case with this id. It joins that case's cluster.
    NegatedHalfOf(&'a str),
}

impl<'a> Cluster<'a> {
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

    /// The tallies on one column, reply by reply.
    pub fn each_reply(&self, column: usize) -> impl Iterator<Item = &Tally> + Clone {
        let only = std::slice::from_ref(&self.tallies);
        let replies = if self.replies.is_empty() { only } else { &self.replies };
        replies.iter().map_while(move |reply| reply[column].as_ref())
    }

    /// Whether its replies differ on a column.
    pub fn varies(&self, column: usize) -> bool {
        let mut replies = self.replies.iter().map_while(|reply| reply[column].as_ref());
        replies.next().is_some_and(|first| replies.any(|tally| tally != first))
    }

    /// This case with other tallies: each column is copied from a column of some row.
    pub fn with_columns(&self, sources: &[Option<(&Row, usize)>]) -> Row {
        let mut replies: Vec<_> = sources
            .iter()
            .map(|it| {
                it.filter(|(row, at)| row.tallies[*at].is_some())
                    .map(|(row, at)| row.each_reply(at))
            })
            .collect();
        let count = replies.iter().flatten().map(|it| it.clone().count()).max();
        let tally = |it: &Option<(&Row, usize)>| it.and_then(|(row, at)| row.tallies[at].clone());
        let reply = |_| replies.iter_mut().map(|it| it.as_mut()?.next().cloned()).collect();
        Row {
            id: self.id.clone(),
            fingerprint: self.fingerprint,
            cluster: self.cluster.clone(),
            errored: self.errored,
            tallies: sources.iter().map(tally).collect(),
            replies: (0..count.filter(|&count| count > 1).unwrap_or(0)).map(reply).collect(),
            output: self.output.clone(),
        }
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

    /// The column with the same name and definition.
    pub fn same_column(&self, column: &Column) -> Option<usize> {
        self.columns.iter().position(|own| own == column)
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

    /// Whether a row's tally stands for an error. For a negation pair, either half may have errored.
    pub fn has_errored(&self, row: usize, column: usize) -> bool {
        let other_half = self.columns[column].of_pairs.then(|| self.other_half(row));
        [row].into_iter().chain(other_half.flatten()).any(|row| self.rows[row].errored)
    }

    /// Whether the replies to some case differ in their scores.
    pub fn varies(&self) -> bool {
        self.rows.iter().any(|row| (0..self.columns.len()).any(|column| row.varies(column)))
    }

    /// Whether its cases were asked again, and always scored the same.
    pub fn is_steady(&self) -> bool {
        !self.has_one_reply_a_case() && !self.varies()
    }

    pub fn has_one_reply_a_case(&self) -> bool {
        self.rows.iter().all(|row| row.replies.is_empty())
    }

    /// How many replies every case of a column has.
    pub fn whole_passes(&self, column: usize) -> usize {
        let counts = self.rows.iter().map(|row| row.each_reply(column).count());
        counts.filter(|&count| count > 0).min().unwrap_or(1)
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
        let position = |column| other.same_column(column);
        let Some(columns) = self.columns.iter().map(position).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let is_same = |(row, other): (&Row, &Row)| {
            (&row.id, row.fingerprint, &row.cluster, row.errored, &row.output)
                == (&other.id, other.fingerprint, &other.cluster, other.errored, &other.output)
                && columns.iter().enumerate().all(|(own, &column)| {
                    row.tallies[own] == other.tallies[column]
                        && row.each_reply(own).eq(other.each_reply(column))
                })
        };
        (columns.len(), self.rows.len()) == (other.columns.len(), other.rows.len())
            && self.rows.iter().zip(&other.rows).all(is_same)
    }
}
