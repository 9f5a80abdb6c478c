//! Under `repeats: auto`, some cases have more replies than others.

use crate::baseline::{Row, Scores};
use crate::case::Tally;
use crate::gate::Pairing;

pub(crate) fn replies_of(row: &Row) -> usize {
    row.replies.len().max(1)
}

/// The most replies that a baseline's output was picked from. A row without scores does not say.
pub(crate) fn replies_behind_output(row: &Row) -> usize {
    if row.tallies.iter().all(Option::is_none) { usize::MAX } else { replies_of(row) }
}

/// How many replies to each of `cases` show a system to be steady, if none differs from another. After
/// 200 repeated calls that is 95% sure for all but 1.5% of its answers.
pub(crate) fn steady_replies(cases: usize, limit: usize) -> usize {
    const REPEATED_CALLS: usize = 200;
    limit.min(1 + REPEATED_CALLS.div_ceil(cases.max(1)))
}

/// The fewest replies that a baseline has to some case, if they are too few for a run that may ask for
/// `limit`. Two are enough if they are alike, as they are then taken to repeat.
pub(crate) fn lacking_replies(scores: &Scores, limit: usize) -> Option<usize> {
    let lacking = |row: &Row, column: usize| {
        let count = row.each_reply(column).count();
        ((1..limit).contains(&count) && (count == 1 || row.varies(column))).then_some(count)
    };
    let columns = || 0..scores.columns.len();
    scores.rows.iter().flat_map(|row| columns().filter_map(move |it| lacking(row, it))).min()
}

/// Sets each case's tallies from whole passes alone. Its other replies were asked for because of
/// how it scored, so they are a biased sample.
pub(crate) fn reduce_whole_passes(scores: &mut Scores, reduce: impl Fn(usize, &[Tally]) -> Tally) {
    for column in 0..scores.columns.len() {
        let passes = scores.whole_passes(column);
        for row in scores.rows.iter_mut().filter(|row| !row.replies.is_empty()) {
            let counted: Vec<Tally> = row.each_reply(column).take(passes).cloned().collect();
            row.tallies[column] = (!counted.is_empty()).then(|| reduce(column, &counted));
        }
    }
}

/// The run as a baseline: a case with fewer than `limit` replies keeps its earlier ones, unless a steady
/// system has changed its score. A run asks for all the replies of any other case that its proposal takes.
/// With `takes_outputs`, a case that scores as before has the run's output all the same.
pub(crate) fn completed(
    pairing: &Pairing<'_>,
    limit: usize,
    is_steady: bool,
    takes_outputs: bool,
) -> Scores {
    let mut scores = pairing.now.clone();
    for (index, row) in scores.rows.iter_mut().enumerate() {
        let has_changed = |(column, tally): (usize, &Option<Tally>)| {
            tally.as_ref() != pairing.earlier_tally(index, column)
        };
        let is_rescored = row.tallies.iter().enumerate().any(has_changed);
        let is_confirmed = is_steady && !row.errored && is_rescored;
        let is_thin = replies_of(row) < limit && pairing.covers(index) && !is_confirmed;
        let Some(earlier) = pairing.earlier_row(index).filter(|_| is_thin) else { continue };
        let source = |(own, column): (&Option<Tally>, &Option<usize>)| {
            own.as_ref().and(Some((earlier, (*column)?)))
        };
        let sources: Vec<_> = row.tallies.iter().zip(&pairing.columns).map(source).collect();
        let output = match takes_outputs && !row.errored && !is_rescored {
            true => row.output.clone(),
            false => earlier.output.restyled(row.output.style),
        };
        *row = Row { errored: false, output, ..row.with_columns(&sources) };
    }
    scores
}
