//! Converts between byte offsets and lines and columns.

use crate::error::Place;

/// Remembers the last position asked for, as parsers mostly move forward.
pub(super) struct Lines<'a> {
    pub source: &'a str,
    /// Where `source` starts in its file.
    origin: Place,
    starts: Vec<usize>,
    last: Cursor,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Lines<'a> {
    pub fn new(source: &'a str, origin: &Place) -> Self {
        let starts =
            std::iter::once(0).chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { source, origin: origin.clone(), starts, last: Cursor::default() }
    }

    /// Where `part` starts, if it is borrowed from the source.
    pub fn offset_of(&self, part: &str) -> Option<usize> {
        let offset = part.as_ptr().addr().checked_sub(self.source.as_ptr().addr())?;
        self.source.is_char_boundary(offset).then_some(offset)
    }

    /// The offset of a line and column of the source, both from 1.
    pub fn offset_at(&self, line: usize, column: usize) -> usize {
        let start = self.starts.get(line.saturating_sub(1)).map_or(self.source.len(), |&at| at);
        let mut offsets = self.source[start..].char_indices().map(|(at, _)| start + at);
        offsets.nth(column.saturating_sub(1)).unwrap_or(self.source.len())
    }

    /// The line that `offset` is on, split there.
    pub fn around(&self, offset: usize) -> (&'a str, &'a str) {
        let (before, after) = self.source.split_at(offset);
        (before.rsplit('\n').next().unwrap_or(before), after.split('\n').next().unwrap_or(after))
    }

    pub fn place_at(&mut self, offset: usize) -> Place {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let count = |from: usize, to: usize| self.source[from..to].chars().count();
        let column = match self.last {
            last if last.line != line => count(self.starts[line], offset),
            last if last.offset <= offset => last.column + count(last.offset, offset),
            last => last.column - count(offset, last.offset),
        };
        self.last = Cursor { offset, line, column };
        let past = |origin: u32| (origin as usize).saturating_sub(1);
        let indent = if line == 0 { past(self.origin.column) } else { 0 };
        self.origin.at(past(self.origin.line) + line + 1, indent + column + 1)
    }
}
