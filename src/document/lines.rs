//! From a slice of a text to the line and column where it stands.

use crate::error::Place;

/// Remembers the last position asked for, as parsers mostly move forward.
pub(super) struct Lines<'a> {
    source: &'a str,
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

    /// Where `part` stands, if it is borrowed from the source.
    pub fn place_of(&mut self, part: &str) -> Option<Place> {
        let offset = part.as_ptr().addr().checked_sub(self.source.as_ptr().addr())?;
        self.source.is_char_boundary(offset).then(|| self.place_at(offset))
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
        self.place(line + 1, column + 1)
    }

    /// A line and column of the source, both from 1, as a place in the file.
    pub fn place(&self, line: usize, column: usize) -> Place {
        let past = |origin: u32| (origin as usize).saturating_sub(1);
        let indent = if line == 1 { past(self.origin.column) } else { 0 };
        self.origin.at(past(self.origin.line) + line, indent + column)
    }
}
