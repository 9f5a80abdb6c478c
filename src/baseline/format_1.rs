//! Reading format 1, which has a line for each case, a summary of each metric and a count.

use super::syntax::{Lines, ReadError, Words, is_possible};
use super::{Column, KeptOutput, Row, Scores};

/// `lines` starts after the line `format 1`.
pub(super) fn parse(mut lines: Lines<'_>) -> Result<Scores, ReadError> {
    let (mut scores, mut summaries) = (Scores::default(), 0);
    let declared = loop {
        let count = lines.next_with("a `metric`, `summary` or `cases` line", |words| {
            match words.next()?.as_ref() {
                "metric" => words.column().map(|column| scores.columns.push(column)).map(|()| None),
                // These are for people: the gate works from the rows.
                "summary" => {
                    summaries += 1;
                    words.0 = "";
                    Some(None)
                }
                "cases" => words.count().map(Some),
                _ => None,
            }
        })?;
        if let Some(count) = count {
            break count;
        }
    };
    if summaries != scores.columns.len() || !scores.columns.is_sorted_by(|a, b| a.name < b.name) {
        return Err(lines.damage("its `metric` and `summary` lines do not agree").into());
    }
    while let Some(words) = lines.next() {
        let row = lines.whole(words, "a case", |words| row(words, &scores.columns))?;
        if scores.rows.last().is_some_and(|last| last.id >= row.id) {
            let what = format!("case `{}` is repeated or out of order", row.id);
            return Err(lines.damage(what).into());
        }
        scores.rows.push(row);
    }
    // Two branches that each add a case, or each remove one, merge to a wrong count.
    let held = scores.rows.len();
    if held != declared {
        let damage = lines.damage(format!("it should hold {declared} cases and holds {held}"));
        let (versions, may_be_cut) = (vec![scores], held < declared);
        return Err(ReadError::Inconsistent { damage, versions, may_be_cut });
    }
    Ok(scores)
}

fn row(words: &mut Words<'_>, columns: &[Column]) -> Option<Row> {
    let (id, fingerprint) = (words.next()?.into_owned(), words.digest()?);
    let mut tallies: Box<[_]> = vec![None; columns.len()].into();
    for (tally, Column { pooling, .. }) in tallies.iter_mut().zip(columns) {
        if !words.sign(b'-') {
            let fits = |it: &_| is_possible(it, *pooling);
            *tally = Some(
                words.numbers().filter(|it| it.parts().len() == pooling.width()).filter(fits)?,
            );
        }
    }
    let cluster =
        if words.keyword("cluster").is_some() { Some(words.next()?.into_owned()) } else { None };
    let errored = words.keyword("error").is_some();
    let output = KeptOutput { text: words.quoted()?.into(), ..KeptOutput::default() };
    Some(Row { id, fingerprint, cluster, errored, tallies, replies: Box::default(), output })
}
