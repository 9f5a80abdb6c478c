//! Parses the body of a snapshot. `docs/reference/baselines.md` describes the format.

use std::num::NonZeroU64;

use super::syntax::{Damage, Lines, ReadError, Words, is_possible};
use super::write::FORMAT;
use super::{Column, KeptOutput, Outputs, Row, Scores, format_1};
use crate::case::Tally;
use crate::order::Order;

const CUT_SHORT: &str = "it is cut short, before its `end` line";

/// The largest `repeats`.
const MOST_REPLIES: usize = 10_000;

pub(super) fn parse(body: &str) -> Result<Scores, ReadError> {
    let mut lines = Lines::new(body);
    let number = |words: &mut Words<'_>| u32::try_from(words.keyword("format")?.count()?).ok();
    match lines.next_with("its `format` line", number)? {
        ..=1 => format_1::parse(lines),
        FORMAT if !body.lines().rev().any(|line| line.trim_ascii_end() == "end") => {
            Err(Damage { line: body.lines().count(), what: CUT_SHORT.into() }.into())
        }
        FORMAT => format_2(lines),
        later => Err(ReadError::Newer(later)),
    }
}

fn format_2(mut lines: Lines<'_>) -> Result<Scores, ReadError> {
    let mut columns = Vec::<Column>::new();
    let ends_metrics = |mut words: Words<'_>| words.0 == "end" || words.keyword("case").is_some();
    while !lines.clone().next().is_none_or(ends_metrics) {
        let is_new = |new: &Column| columns.iter().all(|column| column.name != new.name);
        let column = |words: &mut Words<'_>| words.keyword("metric")?.column().filter(is_new);
        columns.push(lines.next_with("a new metric or a case", column)?);
    }
    let mut rows = rows(&mut lines, &columns)?;
    if lines.next().is_some() {
        return Err(lines.damage("it goes on after its `end` line").into());
    } else if rows.is_sorted_by(|a, b| a.id < b.id) {
        return Ok(Scores { columns, rows });
    }
    // A merge that was resolved by hand may have kept both sides, in any order.
    rows.order_by(|a, b| a.id.cmp(&b.id));
    let version = |pick: fn(&[Row]) -> &Row| {
        let rows = rows.chunk_by(|a, b| a.id == b.id).map(pick).cloned().collect();
        Scores { columns: columns.clone(), rows }
    };
    let (first, last) = (version(|alike| &alike[0]), version(|alike| &alike[alike.len() - 1]));
    let Some(twice) = rows.windows(2).find(|pair| pair[0].id == pair[1].id) else {
        return Ok(first);
    };
    let damage = lines.damage(format!("it holds case `{}` twice", twice[0].id));
    Err(ReadError::Inconsistent { damage, versions: vec![first, last], may_be_cut: false })
}

/// Reads the cases, and the `end` line after them.
fn rows(lines: &mut Lines<'_>, columns: &[Column]) -> Result<Vec<Row>, Damage> {
    const ANY_LINE: &str = "a metric, a case or an output";
    let mut rows = Vec::new();
    // The lines of the last case's output so far, under `outputs: full`.
    let mut full = Vec::new();
    loop {
        let mut words = lines.next().ok_or_else(|| lines.damage(CUT_SHORT))?;
        if let Some(rest) = words.0.strip_prefix('|') {
            full.push(match rest.strip_prefix(' ').or(rest.is_empty().then_some("")) {
                Some(text) => text.into(),
                None => lines.whole(Words(rest), ANY_LINE, Words::quoted)?,
            });
            continue;
        } else if let Some(Row { output, .. }) = rows.last_mut().filter(|_| !full.is_empty()) {
            (output.style, output.text) = (Outputs::Full, full.join("\n").into());
            full.clear();
        }
        if words.0 == "end" {
            return Ok(rows);
        } else if words.keyword("case").is_some() {
            let id = lines.whole(words, "a case's id", Words::next)?.into_owned();
            rows.push(lines.next_with("a case's scores", |words| row(id, words, columns))?);
        } else if let Some(Row { output, .. }) = rows.last_mut() {
            let text = lines.whole(words, ANY_LINE, Words::quoted)?;
            (output.style, output.text) = (Outputs::Excerpt, text.into());
        }
    }
}

fn row(id: String, words: &mut Words<'_>, columns: &[Column]) -> Option<Row> {
    let mut row = Row {
        id,
        fingerprint: words.digest()?,
        tallies: vec![None; columns.len()].into(),
        output: KeptOutput { style: Outputs::None, ..KeptOutput::default() },
        ..Row::default()
    };
    let mut repeated: Vec<(usize, Vec<Tally>)> = Vec::new();
    while let Some(word) = words.next() {
        if !words.sign(b'=') {
            match word.as_ref() {
                "cluster" => row.cluster = Some(words.next()?.into_owned()),
                "digest" => row.output.digest = NonZeroU64::new(words.digest()?),
                "error" => row.errored = true,
                _ => return None,
            }
            continue;
        }
        let (tally, replies) = cell(words)?;
        let all = || replies.iter().chain([&tally]);
        // A merge may bring a case from a branch where the metric was not yet removed or redefined.
        let fits = |it: &Column| {
            it.name == word && all().all(|tally| tally.parts().len() == it.pooling.width())
        };
        let Some(column) = columns.iter().position(fits) else { continue };
        all().all(|tally| is_possible(tally, columns[column].pooling)).then_some(())?;
        row.tallies[column] = Some(tally);
        repeated.extend((replies.len() > 1).then_some((column, replies)));
    }
    if let Some(count) = repeated.iter().map(|(_, replies)| replies.len()).max() {
        row.replies = vec![vec![None; columns.len()].into(); count].into();
        row.replies[0].clone_from(&row.tallies);
        for (column, tallies) in repeated {
            row.replies.iter_mut().zip(tallies).for_each(|(reply, it)| reply[column] = Some(it));
        }
    }
    Some(row)
}

/// A case's tally, and those of its replies: `1`, `1*8` or `0.75[1*3 0]`.
fn cell(words: &mut Words<'_>) -> Option<(Tally, Vec<Tally>)> {
    let add_run = |replies: &mut Vec<Tally>, tally: Tally, words: &mut Words<'_>| {
        let count = if words.sign(b'*') { words.count()? } else { 1 };
        (count <= MOST_REPLIES - replies.len())
            .then(|| replies.extend(std::iter::repeat_n(tally, count)))
    };
    let (of_case, mut replies) = (tally(words)?, Vec::new());
    if words.0.starts_with('*') {
        add_run(&mut replies, of_case.clone(), words)?;
    } else if words.sign(b'[') {
        while !words.sign(b']') {
            add_run(&mut replies, tally(words)?, words)?;
        }
    }
    Some((of_case, replies))
}

/// Numbers, and any named parts: `2,1,0` or `0{polite=1 short=0}`.
fn tally(words: &mut Words<'_>) -> Option<Tally> {
    let (numbers, mut named) = (words.numbers()?, Vec::new());
    if words.sign(b'{') {
        while !words.sign(b'}') {
            let name = words.next().filter(|_| words.sign(b'='))?;
            named.push((name, words.numbers()?));
        }
    }
    Some(numbers.with_named(named))
}
