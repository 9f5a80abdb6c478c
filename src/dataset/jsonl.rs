//! JSONL, which is read in blocks of whole lines so that every core can parse some.

use std::path::Path;

use super::sink::Sink;
use super::text::Lines;
use crate::document::json;
use crate::error::{Place, Problem};

/// A block this large stays in a core's cache, and threads seldom wait for one.
pub(super) const BLOCK_BYTES: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Block {
    /// The lines that are not blank.
    lines: Vec<(String, Place)>,
    /// Why the file cannot be read past these lines.
    fault: Option<Problem>,
}

pub(super) fn blocks(path: &Path) -> Result<impl Iterator<Item = Block> + Send, Problem> {
    let (mut lines, mut is_over) = (Lines::open(path)?, false);
    Ok(std::iter::from_fn(move || {
        let (mut block, mut bytes) = (Block::default(), 0);
        while !is_over && bytes < BLOCK_BYTES {
            match lines.next() {
                Ok(Some((line, _))) if line.trim_start().is_empty() => {}
                Ok(Some((line, place))) => {
                    bytes += line.len();
                    block.lines.push((line.into(), place));
                }
                end => (block.fault, is_over) = (end.err(), true),
            }
        }
        (bytes > 0 || block.fault.is_some()).then_some(block)
    }))
}

impl Block {
    /// Returns whether later blocks are worth reading.
    pub fn read(self, sink: &mut Sink) -> bool {
        for (line, place) in self.lines {
            if let Some(row) = sink.found.problems.keep(json::parse(&line, &place)) {
                sink.row(row);
            }
            if sink.found.is_full() {
                return false;
            }
        }
        self.fault.into_iter().for_each(|fault| sink.found.problems.push(fault));
        true
    }
}
