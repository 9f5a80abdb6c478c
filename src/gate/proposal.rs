//! The baseline that a run would leave. It rewrites as few cases as it can, so that branches merge.

use super::Pairing;
use crate::baseline::{Row, Scores};

/// The run's scores. A case that scored as before keeps its row, whatever its output is now, and so do
/// those with the ids in `held`.
pub(crate) fn take_over(pairing: &Pairing<'_>, held: &[&str]) -> Scores {
    each_row(pairing, |index, row| match pairing.earlier_row(index) {
        Some(earlier) if scores_alike(pairing, index, earlier) || held.contains(&&*row.id) => {
            carried(pairing, index, earlier)
        }
        _ => row.clone(),
    })
}

/// The run's cases and metrics, with the baseline's tallies wherever it has them. Accepting this
/// does not forgive the small drops that have been adding up.
pub(crate) fn carry_over(pairing: &Pairing<'_>) -> Scores {
    each_row(pairing, |index, row| {
        pairing
            .earlier_row(index)
            .map_or_else(|| row.clone(), |earlier| carried(pairing, index, earlier))
    })
}

fn each_row(pairing: &Pairing<'_>, row: impl Fn(usize, &Row) -> Row) -> Scores {
    let rows = pairing.now.rows.iter().enumerate().map(|(index, now)| row(index, now));
    Scores { columns: pairing.now.columns.clone(), rows: rows.collect() }
}

/// On the metrics that both have for it, and over as many replies.
fn scores_alike(pairing: &Pairing<'_>, index: usize, earlier: &Row) -> bool {
    let row = &pairing.now.rows[index];
    let is_alike = |(column, tally): (usize, &Option<_>)| {
        tally
            .as_ref()
            .zip(pairing.earlier_tally(index, column))
            .is_none_or(|(now, before)| now == before)
    };
    row.replies.len() == earlier.replies.len() && row.tallies.iter().enumerate().all(is_alike)
}

fn carried(pairing: &Pairing<'_>, index: usize, earlier: &Row) -> Row {
    let row = &pairing.now.rows[index];
    let source = |column: usize| {
        row.tallies[column].as_ref()?;
        let kept = pairing.earlier_tally(index, column).and(pairing.columns[column]);
        Some(kept.map_or((row, column), |column| (earlier, column)))
    };
    let sources: Vec<_> = (0..row.tallies.len()).map(source).collect();
    let (before, now) = (&earlier.output, &row.output);
    // Format 1 kept no digest, and another `outputs` needs the whole text.
    let lacks_text =
        before.style != now.style || (before.digest.is_none() && before.text == now.text);
    let takes_output = lacks_text && scores_alike(pairing, index, earlier);
    Row {
        errored: row.errored && !pairing.covers(index),
        output: if takes_output { now.clone() } else { before.restyled(now.style) },
        ..row.with_columns(&sources)
    }
}
