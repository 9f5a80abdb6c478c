//! The replies that each case has, which under `auto` are not as many for all.

use crate::baseline::{Row, Scores};
use crate::case::Tally;
use crate::gate::Pairing;

/// How many replies a case has.
pub(crate) fn replies_of(row: &Row) -> usize {
    row.replies.len().max(1)
}

/// How many replies every scored case has. A snapshot keeps no count for a case that no metric
/// scores, such as a turn that expects nothing.
pub(crate) fn fewest_replies(scores: &Scores) -> Option<usize> {
    let scored = scores.rows.iter().filter(|row| row.tallies.iter().any(Option::is_some));
    scored.map(replies_of).min()
}

/// How many replies every case of a column has.
pub(crate) fn whole_passes(scores: &Scores, column: usize) -> usize {
    let counts = scores.rows.iter().map(|row| row.each_reply(column).count());
    counts.filter(|&count| count > 0).min().unwrap_or(1)
}

/// Sets each case's tallies from whole passes alone. Its other replies were asked for because of
/// how it scored, so they are a biased sample.
pub(crate) fn reduce_whole_passes(scores: &mut Scores, reduce: impl Fn(usize, &[Tally]) -> Tally) {
    for column in 0..scores.columns.len() {
        let passes = whole_passes(scores, column);
        for row in scores.rows.iter_mut().filter(|row| !row.replies.is_empty()) {
            let counted: Vec<Tally> = row.each_reply(column).take(passes).cloned().collect();
            row.tallies[column] = (!counted.is_empty()).then(|| reduce(column, &counted));
        }
    }
}

/// The run as a baseline: a case with fewer than `limit` replies keeps its earlier ones. A run asks
/// for all the replies of any case that its proposal would take from it.
pub(crate) fn completed(pairing: &Pairing<'_>, limit: usize) -> Scores {
    let mut scores = pairing.now.clone();
    for (index, row) in scores.rows.iter_mut().enumerate() {
        let is_thin = replies_of(row) < limit && pairing.covers(index);
        let Some(earlier) = pairing.earlier_row(index).filter(|_| is_thin) else { continue };
        let source = |(own, column): (&Option<Tally>, &Option<usize>)| {
            own.as_ref().and(Some((earlier, (*column)?)))
        };
        let sources: Vec<_> = row.tallies.iter().zip(&pairing.columns).map(source).collect();
        let output = earlier.output.restyled(row.output.style);
        *row = Row { errored: false, output, ..row.with_columns(&sources) };
    }
    scores
}
