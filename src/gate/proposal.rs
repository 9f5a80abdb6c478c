//! The baseline that a run would leave. It rewrites as few cases as it can, so that branches merge.

use super::Pairing;
use crate::baseline::{Row, Scores};

/// The rows in which a baseline differs from the run that it is made from, by their positions. A large
/// run has no room for a copy of the others.
#[derive(Default)]
pub(crate) struct KeptRows(Vec<(usize, Row)>);

impl KeptRows {
    pub fn laid_over(self, mut run: Scores) -> Scores {
        self.0.into_iter().for_each(|(index, row)| run.rows[index] = row);
        run
    }
}

/// Makes a baseline with the run's scores. A case that scored as before keeps its row, whatever its
/// output is now, and so do those with the ids in `held`.
pub(crate) fn take_over(pairing: &Pairing<'_>, held: &[&str]) -> KeptRows {
    kept_rows(pairing, |index, earlier| {
        scores_alike(pairing, index, earlier) || held.contains(&&*pairing.now.rows[index].id)
    })
}

/// As [`take_over`], but with the run's outputs too. A row that is held keeps the output that earned its
/// scores, and an error has none to give.
pub(crate) fn record(pairing: &Pairing<'_>, held: &[&str]) -> KeptRows {
    let mut kept = take_over(pairing, held);
    for (index, row) in &mut kept.0 {
        let now = &pairing.now.rows[*index];
        if !now.errored && !held.contains(&&*now.id) {
            row.output = now.output.clone();
        }
    }
    kept
}

/// Makes a baseline with the run's cases and metrics, and the earlier tallies wherever there are any.
/// Accepting this does not forgive the small drops that have been adding up. Only the cases with the
/// sorted ids in `mended` take their scores from the run.
pub(crate) fn carry_over(pairing: &Pairing<'_>, mended: &[String]) -> KeptRows {
    kept_rows(pairing, |index, _| mended.binary_search(&pairing.now.rows[index].id).is_err())
}

fn kept_rows(pairing: &Pairing<'_>, keeps: impl Fn(usize, &Row) -> bool) -> KeptRows {
    let kept = |(index, row): (usize, &Row)| {
        let earlier = pairing.earlier_row(index)?;
        let is_same = row.replies.is_empty()
            && !row.errored
            && row.output == earlier.output
            && scores_alike(pairing, index, earlier);
        (!is_same && keeps(index, earlier)).then(|| (index, carried(pairing, index, earlier)))
    };
    KeptRows(pairing.now.rows.iter().enumerate().filter_map(kept).collect())
}

/// Whether a case scores as before on the shared metrics, and over as many replies. A steady case may
/// have had more, since their number depends on the size of the suite.
fn scores_alike(pairing: &Pairing<'_>, index: usize, earlier: &Row) -> bool {
    let row = &pairing.now.rows[index];
    let is_alike =
        |column| pairing.both_tallies(index, column).is_none_or(|[before, now]| now == before);
    let (count, before) = (row.replies.len(), earlier.replies.len());
    let is_steady = || (0..earlier.tallies.len()).all(|column| !earlier.varies(column));
    (count == before || ((2..before).contains(&count) && is_steady()))
        && (0..row.tallies.len()).all(is_alike)
        && !pairing.is_redrawn(index)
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
