//! The body of a snapshot back to scores.

use std::borrow::Cow;

use super::write::FORMAT;
use super::{Column, Row, Scores};
use crate::case::Tally;
use crate::document::Node;
use crate::error::Place;
use crate::metric::Pooling;
use crate::setting::Setting;
use crate::stats::Fixed;

pub(super) const CONFLICT: &str = "it holds merge-conflict markers";

pub(super) fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker))
}

/// Why a body cannot be read.
#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    Newer(u32),
    /// With the line of the body, from 1.
    Damaged(usize, String),
}

pub(super) fn parse(body: &str) -> Result<Scores, Fault> {
    let mut lines = Lines { rest: body.lines(), number: 0 };
    let format: u32 =
        lines.next_with("its `format` line", |words| words.keyword("format")?.number())?;
    if format > FORMAT {
        return Err(Fault::Newer(format));
    }
    let mut scores = Scores::default();
    let mut summaries = 0;
    let declared = loop {
        let count = lines.next_with("a `metric`, `summary` or `cases` line", |words| {
            match words.next()?.as_ref() {
                "metric" => column(words).map(|column| scores.columns.push(column)).map(|()| None),
                // For people: the gate works from the rows.
                "summary" => {
                    summaries += 1;
                    words.0 = "";
                    Some(None)
                }
                "cases" => words.number::<usize>().map(Some),
                _ => None,
            }
        })?;
        if let Some(count) = count {
            break count;
        }
    };
    if summaries != scores.columns.len() || !scores.columns.is_sorted_by(|a, b| a.name < b.name) {
        return Err(lines.fault("its `metric` and `summary` lines do not agree"));
    }
    while lines.has_more() {
        let row = lines.next_with("a case", |words| row(words, &scores.columns))?;
        if scores.rows.last().is_some_and(|last| last.id >= row.id) {
            return Err(lines.fault(format!("case `{}` is repeated or out of order", row.id)));
        }
        scores.rows.push(row);
    }
    if scores.rows.len() != declared {
        return Err(
            lines.fault(format!("it should hold {declared} cases and holds {}", scores.rows.len()))
        );
    }
    Ok(scores)
}

fn column(words: &mut Words<'_>) -> Option<Column> {
    let name = words.next()?.into_owned();
    let pooling = Pooling::read(&Node::text(words.next()?, Place::file(""))).ok()?;
    let of_pairs = match words.next()?.as_ref() {
        "cases" => false,
        "pairs" => true,
        _ => return None,
    };
    Some(Column { name, pooling, of_pairs, signature: words.quoted()?.into_owned() })
}

fn row(words: &mut Words<'_>, columns: &[Column]) -> Option<Row> {
    let id = words.next()?.into_owned();
    let fingerprint = u64::from_str_radix(&words.next()?, 16).ok()?;
    let mut cell = |column: &Column| match words.next()?.as_ref() {
        "-" => Some(None),
        text => tally(text, column.pooling).map(Some),
    };
    let mut tallies: Box<[_]> = vec![None; columns.len()].into();
    for (tally, column) in tallies.iter_mut().zip(columns) {
        *tally = cell(column)?;
    }
    let cluster =
        if words.keyword("cluster").is_some() { Some(words.next()?.into_owned()) } else { None };
    let errored = words.keyword("error").is_some();
    let excerpt = words.quoted()?.into_owned();
    Some(Row { id, fingerprint, cluster, errored, tallies, replies: Box::default(), excerpt })
}

fn tally(text: &str, pooling: Pooling) -> Option<Tally> {
    const LARGEST_COUNT: f64 = 1e8;
    let largest = if pooling == Pooling::Mean { 1.0 } else { LARGEST_COUNT };
    let part = |text: &str| {
        text.parse().ok().filter(|part| (0.0..=largest).contains(part)).map(Fixed::from)
    };
    text.split(',')
        .map(part)
        .collect::<Option<Tally>>()
        .filter(|tally| tally.parts().len() == pooling.width())
        // No tokens have no likelihood either.
        .filter(|tally| pooling.has_score(tally) || tally.parts()[0] == Fixed::ZERO)
}

struct Lines<'a> {
    rest: std::str::Lines<'a>,
    number: usize,
}

impl<'a> Lines<'a> {
    fn has_more(&self) -> bool {
        self.rest.clone().any(|line| !line.trim().is_empty())
    }

    fn fault(&self, what: impl Into<String>) -> Fault {
        Fault::Damaged(self.number.max(1), what.into())
    }

    /// Reads the next line that is not blank, all of it, as `wanted`.
    fn next_with<T>(
        &mut self,
        wanted: &str,
        read: impl FnOnce(&mut Words<'a>) -> Option<T>,
    ) -> Result<T, Fault> {
        let line =
            self.rest.by_ref().inspect(|_| self.number += 1).find(|line| !line.trim().is_empty());
        let line = line.ok_or_else(|| self.fault(format!("it ends before {wanted}")))?;
        if is_conflict_marker(line) {
            return Err(self.fault(CONFLICT));
        }
        let mut words = Words(line.trim_ascii());
        read(&mut words)
            .filter(|_| words.0.is_empty())
            .ok_or_else(|| self.fault(format!("this line is not {wanted}")))
    }
}

/// What is left of a line: bare words and JSON strings, with no space in front.
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    fn next(&mut self) -> Option<Cow<'a, str>> {
        if self.0.starts_with('"') {
            return self.quoted();
        }
        let end = self.0.bytes().position(|byte| byte == b' ').unwrap_or(self.0.len());
        (end > 0).then(|| self.take(end).into())
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(bytes);
        self.0 = rest.trim_ascii_start();
        taken
    }

    fn quoted(&mut self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix('"')?.bytes();
        let end = 1 + inside.take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count();
        if self.0.as_bytes().get(end) == Some(&b'"') {
            return Some(self.take(end + 1)[1..end].into());
        }
        let mut strings = serde_json::Deserializer::from_str(self.0).into_iter::<String>();
        let text = strings.next()?.ok()?;
        self.take(strings.byte_offset());
        Some(text.into())
    }

    fn keyword(&mut self, word: &str) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(word)?.strip_prefix(' ')?.trim_ascii_start();
        Some(self)
    }

    fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        self.next()?.parse().ok()
    }
}
