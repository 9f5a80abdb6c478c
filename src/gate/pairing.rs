//! Which cases two sets of scores can be compared on.

use std::collections::{HashMap, HashSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::baseline::{Cluster, Row, Scores};
use crate::case::{Tally, negated_id};
use crate::stats::Fixed;

/// Two sets of scores with their rows matched, by id or else by fingerprint.
pub(crate) struct Pairing<'a> {
    pub before: &'a Scores,
    pub now: &'a Scores,
    /// For each row of `now`, the row of `before` for the same case.
    pub(super) matches: Vec<Option<&'a Row>>,
    /// For each column of `now`, the column of `before` with its definition.
    pub(super) columns: Vec<Option<usize>>,
    uses_earlier_clusters: bool,
    /// The earlier side always gives the same reply, so its single reply is not treated as a sample.
    pub(super) is_single_reply_sure: bool,
    /// Both sides come from one cassette, so a case has the same draws unless its requests changed.
    pub(super) shares_draws: bool,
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
            matches: follow_renames(before, now, now.rows.iter().map(with_same_id).collect()),
            columns: now.columns.iter().map(|column| before.same_column(column)).collect(),
            uses_earlier_clusters: false,
            is_single_reply_sure: false,
            shares_draws: false,
        }
    }

    /// A rival that can vary is asked several times, so one with a single reply is known not to vary.
    pub fn with_rival(rival: &'a Scores, now: &'a Scores) -> Self {
        Self { is_single_reply_sure: true, ..Self::new(rival, now) }
    }

    /// Uses the baseline's clusters. A branch that put all cases in one cluster could never regress.
    pub fn with_earlier_clusters(self) -> Self {
        Self { uses_earlier_clusters: true, ..self }
    }

    pub fn with_shared_draws(self, shares_draws: bool) -> Self {
        Self { shares_draws, ..self }
    }

    /// Whether a row repeats its earlier tallies on `column` draw for draw, because a cassette replayed them.
    pub(super) fn is_replayed(&self, row: usize, column: usize) -> bool {
        self.shares_draws
            && self.now.rows[row].each_reply(column).eq(self.earlier_replies(row, column))
    }

    /// Whether a cassette gave a row other tallies than before in some draw.
    pub(super) fn is_redrawn(&self, row: usize) -> bool {
        let differs =
            |column| self.both_tallies(row, column).is_some() && !self.is_replayed(row, column);
        self.shares_draws && !self.now.rows[row].errored && (0..self.columns.len()).any(differs)
    }

    /// The tallies before and now of a row, if both sides score it on `column`.
    pub fn both_tallies(&self, row: usize, column: usize) -> Option<[&'a Tally; 2]> {
        Some([self.earlier_tally(row, column)?, self.now.rows[row].tallies[column].as_ref()?])
    }

    /// As [`Self::both_tallies`], but a tally without a score cannot be compared.
    pub fn comparable(&self, row: usize, column: usize) -> Option<[&'a Tally; 2]> {
        let pooling = self.now.columns[column].pooling;
        self.both_tallies(row, column).filter(|[a, b]| pooling.has_score(a) && pooling.has_score(b))
    }

    pub fn tallies(
        &self,
        rows: impl IntoIterator<Item = usize>,
        column: usize,
    ) -> Vec<[&'a Tally; 2]> {
        rows.into_iter().filter_map(|row| self.comparable(row, column)).collect()
    }

    /// The value of `column` before and now, on those of `rows` that can be compared.
    pub fn values(
        &self,
        rows: impl IntoIterator<Item = usize>,
        column: usize,
    ) -> Option<[Fixed; 2]> {
        let (pairs, pooling) = (self.tallies(rows, column), self.now.columns[column].pooling);
        let value = |side: usize| pooling.pool(pairs.iter().map(|pair| pair[side]));
        Some([value(0)?, value(1)?])
    }

    pub fn cluster(&self, row: usize) -> Cluster<'a> {
        let earlier = self.matches[row].filter(|_| self.uses_earlier_clusters);
        earlier.unwrap_or(&self.now.rows[row]).cluster()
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
            other => Err(Unpaired::Redefined { before: other.signature.text.clone() }),
        }
    }

    /// The earlier tally that a tally of `now` can be compared with.
    pub fn earlier_tally(&self, row: usize, column: usize) -> Option<&'a Tally> {
        self.earlier_row_for(row, column)?.tallies[self.columns[column]?].as_ref()
    }

    /// The earlier tallies, reply by reply. There are none if the row cannot be compared.
    pub fn earlier_replies(
        &self,
        row: usize,
        column: usize,
    ) -> impl Iterator<Item = &'a Tally> + Clone + use<'a> {
        let earlier = self.earlier_row_for(row, column).zip(self.columns[column]);
        earlier.into_iter().flat_map(|(row, column)| row.each_reply(column))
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
            self.earlier_row(self.now.position(&negated_id(&self.now.rows[row].id))?)?;
        }
        Some(earlier)
    }
}

/// A case whose id is new, or now that of another question, is matched with an earlier row that has
/// its fingerprint and is not taken. Only then does an id match in spite of its fingerprint.
fn follow_renames<'a>(
    before: &'a Scores,
    now: &Scores,
    by_id: Vec<Option<&'a Row>>,
) -> Vec<Option<&'a Row>> {
    let same = |(row, earlier): (&Row, &Option<&'a Row>)| {
        earlier.filter(|it| it.fingerprint == row.fingerprint)
    };
    let mut matches: Vec<_> = now.rows.iter().zip(&by_id).map(same).collect();
    if matches.iter().flatten().count() == before.rows.len().min(now.rows.len()) {
        return matches;
    }
    let mut taken: HashSet<&str> = matches.iter().flatten().map(|row| row.id.as_str()).collect();
    let mut free: HashMap<u64, VecDeque<&Row>> = HashMap::new();
    for row in before.rows.iter().filter(|row| !taken.contains(row.id.as_str())) {
        free.entry(row.fingerprint).or_default().push_back(row);
    }
    for (row, slot) in now.rows.iter().zip(&mut matches).filter(|(_, slot)| slot.is_none()) {
        *slot = free.get_mut(&row.fingerprint).and_then(VecDeque::pop_front);
        taken.extend(slot.map(|row| row.id.as_str()));
    }
    let or_edited = |(found, by_id): (Option<_>, Option<&'a Row>)| {
        found.or(by_id.filter(|row| !taken.contains(row.id.as_str())))
    };
    matches.into_iter().zip(by_id).map(or_edited).collect()
}
