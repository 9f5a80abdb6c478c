//! The lines of a snapshot, and the words and numbers in them, as every format has them.

use std::borrow::Cow;

use super::{Column, Scores};
use crate::case::Tally;
use crate::document::Node;
use crate::error::Place;
use crate::metric::Pooling;
use crate::setting::Setting;
use crate::stats::Fixed;

pub(super) enum ReadError {
    Newer(u32),
    Damaged(Damage),
    /// Every line parses, but a merge has made them inconsistent. It holds each version of the cases.
    Inconsistent {
        damage: Damage,
        versions: Vec<Scores>,
        may_be_cut: bool,
    },
}

pub(super) struct Damage {
    /// The line within the body, counted from 1.
    pub line: usize,
    pub what: String,
}

impl From<Damage> for ReadError {
    fn from(damage: Damage) -> Self {
        Self::Damaged(damage)
    }
}

/// The lines that are not blank.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    rest: std::str::Lines<'a>,
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(body: &'a str) -> Self {
        Self { rest: body.lines(), number: 0 }
    }

    pub fn next(&mut self) -> Option<Words<'a>> {
        for line in self.rest.by_ref().map(str::trim_ascii) {
            self.number += 1;
            if !line.is_empty() {
                return Some(Words(line));
            }
        }
        None
    }

    /// Reports damage at the line that was read last.
    pub fn damage(&self, what: impl Into<String>) -> Damage {
        Damage { line: self.number.max(1), what: what.into() }
    }

    /// Reads the next line, all of it, as `wanted`.
    pub fn next_with<T>(
        &mut self,
        wanted: &str,
        read: impl FnOnce(&mut Words<'a>) -> Option<T>,
    ) -> Result<T, Damage> {
        let words = self.next().ok_or_else(|| self.damage(format!("it ends before {wanted}")))?;
        self.whole(words, wanted, read)
    }

    /// Reads all of `words`, the line that was read last, as `wanted`.
    pub fn whole<T>(
        &self,
        mut words: Words<'a>,
        wanted: &str,
        read: impl FnOnce(&mut Words<'a>) -> Option<T>,
    ) -> Result<T, Damage> {
        read(&mut words)
            .filter(|_| words.0.is_empty())
            .ok_or_else(|| self.damage(format!("this line is not {wanted}")))
    }
}

/// What is left of a line: bare words and JSON strings, with no space in front.
pub(super) struct Words<'a>(pub &'a str);

impl<'a> Words<'a> {
    pub fn next(&mut self) -> Option<Cow<'a, str>> {
        if self.0.starts_with('"') {
            return self.quoted();
        }
        let end =
            self.0.bytes().position(|byte| matches!(byte, b' ' | b'=')).unwrap_or(self.0.len());
        (end > 0).then(|| self.take(end).into())
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(bytes);
        self.0 = rest.trim_ascii_start();
        taken
    }

    /// Takes `sign`, if it comes next.
    pub fn sign(&mut self, sign: u8) -> bool {
        let is_next = self.0.as_bytes().first() == Some(&sign);
        self.take(usize::from(is_next));
        is_next
    }

    pub fn quoted(&mut self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix('"')?.as_bytes();
        let end = 1 + memchr::memchr2(b'"', b'\\', inside)?;
        if self.0.as_bytes()[end] == b'"' {
            return Some(self.take(end + 1)[1..end].into());
        }
        let mut strings = serde_json::Deserializer::from_str(self.0).into_iter::<String>();
        let text = strings.next()?.ok()?;
        self.take(strings.byte_offset());
        Some(text.into())
    }

    pub fn keyword(&mut self, word: &str) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(word)?.strip_prefix(' ')?.trim_ascii_start();
        Some(self)
    }

    pub fn count(&mut self) -> Option<usize> {
        self.take(self.0.bytes().take_while(u8::is_ascii_digit).count()).parse().ok()
    }

    pub fn digest(&mut self) -> Option<u64> {
        u64::from_str_radix(&self.next()?, 16).ok()
    }

    /// Reads the rest of a `metric` line.
    pub fn column(&mut self) -> Option<Column> {
        let name = self.next()?.into_owned();
        let pooling = Pooling::read(&Node::text(self.next()?, Place::file(""))).ok()?;
        let of_pairs = match self.next()?.as_ref() {
            "cases" => false,
            "pairs" => true,
            _ => return None,
        };
        Some(Column { name, pooling, of_pairs, signature: self.quoted()?.into_owned().into() })
    }

    /// Reads numbers with commas between them.
    pub fn numbers(&mut self) -> Option<Tally> {
        const LARGEST: f64 = 1e8;
        let text = self.take(
            self.0.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',')).count(),
        );
        let number =
            |text: &str| text.parse().ok().filter(|&it: &f64| it <= LARGEST).map(Fixed::from);
        match text {
            "0" => Some(Tally::score(0)),
            "1" => Some(Tally::score(1)),
            _ => text.split(',').map(number).collect(),
        }
    }
}

/// Whether a metric with this pooling could have given `tally`, which has the right width.
pub(super) fn is_possible(tally: &Tally, pooling: Pooling) -> bool {
    let first = tally.parts()[0];
    // A case without tokens has no likelihood either.
    (pooling != Pooling::Mean || first <= Fixed::ONE)
        && (pooling.has_score(tally) || first == Fixed::ZERO)
}
