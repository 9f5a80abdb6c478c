//! Merging two baselines.

use std::collections::BTreeMap;

use super::{Row, Scores};

/// A row, and where it has each column of the union.
type Version<'a> = (&'a Row, &'a [Option<usize>]);

impl Scores {
    /// Every metric and case of either. Where both have a case, it is taken from `self` unless
    /// `prefers_other` says otherwise, and the tallies that it lacks are filled from the other side.
    pub fn union(&self, other: &Scores, prefers_other: impl Fn(&Row, &Row) -> bool) -> Scores {
        // Of two entries with one key, the later wins.
        let by_name =
            other.columns.iter().chain(&self.columns).map(|column| (&column.name, column));
        let columns: Vec<_> = by_name.collect::<BTreeMap<_, _>>().into_values().cloned().collect();
        let [own_columns, other_columns] = [self, other]
            .map(|side| columns.iter().map(|it| side.same_column(it)).collect::<Vec<_>>());
        let mut by_id: BTreeMap<&str, Vec<Version<'_>>> = BTreeMap::new();
        for (side, columns) in [(self, &own_columns), (other, &other_columns)] {
            side.rows.iter().for_each(|row| by_id.entry(&row.id).or_default().push((row, columns)));
        }
        let unite = |mut versions: Vec<Version<'_>>| {
            if matches!(versions[..], [(own, _), (other, _)] if prefers_other(own, other)) {
                versions.reverse();
            }
            let chosen = versions[0].0;
            versions.retain(|(row, _)| {
                (row.fingerprint, row.errored) == (chosen.fingerprint, chosen.errored)
            });
            let source = |column: usize| {
                let mut sources = versions.iter().filter_map(|(row, at)| Some((*row, at[column]?)));
                sources.find(|(row, column)| row.tallies[*column].is_some())
            };
            chosen.with_columns(&(0..columns.len()).map(source).collect::<Vec<_>>())
        };
        Scores { rows: by_id.into_values().map(unite).collect(), columns }
    }
}
