//! One baseline completed from another.

use std::collections::BTreeMap;

use super::{Row, Scores};

impl Scores {
    /// These scores, with the metrics, cases and single tallies that they lack taken from `other`.
    pub fn completed_from(&self, other: &Scores) -> Scores {
        // Of two entries with one key, the later wins.
        let by_name =
            other.columns.iter().chain(&self.columns).map(|column| (&column.name, column));
        let columns: Vec<_> = by_name.collect::<BTreeMap<_, _>>().into_values().cloned().collect();
        let sources = [self, other].map(|source| {
            let positions =
                columns.iter().map(|column| source.columns.iter().position(|own| own == column));
            (source, positions.collect::<Vec<_>>())
        });
        let complete = |row: &Row| {
            let tally = |column: usize| {
                sources.iter().find_map(|(source, positions)| {
                    let same = source.row(&row.id).filter(|same| {
                        (same.fingerprint, same.errored) == (row.fingerprint, row.errored)
                    })?;
                    same.tallies[positions[column]?].clone()
                })
            };
            Row { tallies: (0..columns.len()).map(tally).collect(), ..row.clone() }
        };
        let has_recovered = |row: &Row| {
            row.errored
                && other
                    .row(&row.id)
                    .is_some_and(|same| same.fingerprint == row.fingerprint && !same.errored)
        };
        let by_id = other
            .rows
            .iter()
            .chain(self.rows.iter().filter(|row| !has_recovered(row)))
            .map(|row| (&row.id, row));
        let rows = by_id.collect::<BTreeMap<_, _>>().into_values().map(complete).collect();
        Scores { columns, rows }
    }
}
