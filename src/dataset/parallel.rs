//! The blocks of large JSONL files, parsed on every core.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::jsonl::{BLOCK_BYTES, Block, blocks};
use super::sink::{Findings, Sink};
use super::text::is_larger;
use super::{File, Files, tree};
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::threads::{cores, map_in_order};

impl Files {
    /// Gives the rows of [`Files::read`] a block at a time, on every core. For each block, `start` makes
    /// a value from the block's number, `add` adds each row to it, and `finish` makes the result that
    /// `gather` gets in order. Files that are not large JSONL make one block together.
    pub fn read_in_blocks<B, R: Send>(
        &self,
        start: impl Fn(usize) -> B + Sync,
        add: impl Fn(&mut B, Node) + Sync,
        finish: impl Fn(B) -> R + Sync,
        mut gather: impl FnMut(R) + Send,
    ) -> Result<Vec<Problem>, Problems> {
        // A few blocks would not keep the cores evenly busy when they are scored.
        let is_large = self.files.iter().any(|file| is_larger(&file.path, 4 * BLOCK_BYTES));
        let has_a_row_on_each_line = |file: &File| {
            let is_lines = || file.format().and_then(|format| tree::is_lines(&file.path, format));
            let is_plain =
                file.group.is_none() && file.no_header.is_none() && file.rows_at.is_none();
            is_plain && is_lines().unwrap_or(false)
        };
        if !is_large || !self.files.iter().all(has_a_row_on_each_line) {
            let mut all = start(0);
            let read = self.read(&mut |row| add(&mut all, row));
            gather(finish(all));
            return read;
        }
        let (mut problems, mut warnings, mut numbers) = (Problems::default(), Vec::new(), 0..);
        let mut matched = Vec::new();
        for file in &self.files {
            let Some(blocks) = problems.keep(blocks(&file.path)) else { continue };
            let (mut found, is_full) = (Findings::new(&file.columns), AtomicBool::new(false));
            let read = |(block, number): (Block, usize)| {
                let mut value = start(number);
                let mut each = |row| _ = file.is_in_sample(&row).then(|| add(&mut value, row));
                let mut sink = Sink::new(self.rows, &file.columns, &mut each);
                block.read(&mut sink);
                let found = sink.found;
                (finish(value), found)
            };
            let blocks = blocks.take_while(|_| !is_full.load(Relaxed)).zip(&mut numbers);
            map_in_order(cores(), blocks, read, |(result, later)| {
                if !found.is_full() {
                    found.append(later);
                    is_full.store(found.is_full(), Relaxed);
                    gather(result);
                }
            });
            warnings.extend(found.finish(&file.place(), &mut problems, &mut matched));
        }
        problems.or(())?;
        self.check_filters(&matched).map(|()| warnings)
    }
}
