//! Large JSONL files, read a block of lines at a time on every core.
//!
//! This is only a faster way to get the rows of [`Files::read`]. It gives up at the first fault,
//! and [`Files::read`] then reports what is wrong.

use std::io::{BufRead, Read};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::mixed::OutputShapes;
use super::sink::{Sink, add_warning};
use super::text::{MAX_LINE, decoded, is_larger, without_byte_order_mark};
use super::{File, Files, Rows, tree};
use crate::document::scan::find_any;
use crate::document::{Node, json};
use crate::error::{Place, Problem};
use crate::threads::{cores, map_in_order};

/// Small enough to stay in a core's cache, and large enough that threads seldom wait.
const BLOCK_BYTES: usize = 1 << 18;

/// For smaller files one thread reads as fast, and scoring is better split case by case.
const FEWEST_BYTES: usize = 4 * BLOCK_BYTES;

impl Files {
    /// For each block, `start` makes a value from the block's number, `add` adds each row to it, and
    /// `finish` makes the result that `gather` gets in order. Returns the warnings, or `None` if the
    /// files are not large JSONL, hold a fault, or have a row that `add` refuses. The fields
    /// in `unwanted` may be null in the rows.
    pub fn read_in_blocks<P, R: Send>(
        &self,
        unwanted: &[&str],
        start: impl Fn(usize) -> P + Sync,
        add: impl Fn(&mut P, Node) -> Option<()> + Sync,
        finish: impl Fn(P) -> R + Sync,
        mut gather: impl FnMut(R) + Send,
    ) -> Option<Vec<Problem>> {
        let is_large = self.files.iter().any(|file| is_larger(&file.path, FEWEST_BYTES));
        if !is_large || !self.files.iter().all(|file| !file.is_grouped && file.is_lines()) {
            return None;
        }
        let (mut warnings, mut numbers) = (Vec::new(), 0..);
        for file in &self.files {
            let (mut bytes, mut lines) = (decoded(&Place::file(&file.path)).ok()?, 0);
            // A column that the suite names may fill any field.
            let unwanted = if file.columns.named().next().is_none() { unwanted } else { &[] };
            let is_sound = AtomicBool::new(true);
            let blocks = std::iter::from_fn(|| Some(Block::next(&mut bytes, &mut lines)))
                .take_while(|block| block.as_ref().is_none_or(|it| !it.lines.is_empty()))
                .take_while(|_| is_sound.load(Relaxed))
                .zip(&mut numbers);
            let (mut of_file, mut outputs, mut has_rows) =
                (Vec::new(), OutputShapes::default(), false);
            let read = |(block, number): (Option<Block>, _)| {
                let mut part = start(number);
                let noticed = block?.read(file, self.rows, unwanted, |row| add(&mut part, row))?;
                Some((finish(part), noticed))
            };
            map_in_order(cores(), blocks, read, |read| match read {
                Some((part, (warnings, of_block))) => {
                    has_rows = true;
                    outputs.append(of_block);
                    warnings.into_iter().for_each(|warning| add_warning(&mut of_file, warning));
                    gather(part);
                }
                None => is_sound.store(false, Relaxed),
            });
            if !has_rows || !is_sound.into_inner() {
                return None;
            }
            warnings.extend(outputs.warning().into_iter().chain(of_file));
        }
        Some(warnings)
    }
}

impl File {
    fn is_lines(&self) -> bool {
        self.no_header.is_none()
            && self.format().and_then(|format| tree::is_lines(&self.path, format)).unwrap_or(false)
    }
}

/// Whole lines. There are none at the end of the file.
struct Block {
    bytes: Vec<u8>,
    /// For each line, its number in the file and where it stands, without its end.
    lines: Vec<(usize, Range<usize>)>,
}

impl Block {
    /// `counted` is the number of lines so far. `None` if the file cannot be read, or has a NUL, a line
    /// that is too long or one that ends in a carriage return alone.
    fn next(from: &mut dyn BufRead, counted: &mut usize) -> Option<Self> {
        let mut bytes = Vec::with_capacity(BLOCK_BYTES + BLOCK_BYTES / 8);
        from.take(BLOCK_BYTES as u64).read_to_end(&mut bytes).ok()?;
        from.take(MAX_LINE as u64).read_until(b'\n', &mut bytes).ok()?;
        let (mut lines, mut start) = (Vec::new(), 0);
        while start < bytes.len() {
            let rest = &bytes[start..];
            let length = find_any(rest, [b'\n', b'\r', 0]).unwrap_or(rest.len());
            *counted += 1;
            lines.push((*counted, start..start + length));
            start += match rest[length..] {
                _ if length >= MAX_LINE => return None,
                [] | [b'\n', ..] => length + 1,
                [b'\r', b'\n', ..] => length + 2,
                _ => return None,
            };
        }
        Some(Self { bytes, lines })
    }

    /// Passes each row to `add`. Returns the warnings and the outputs' shapes, or `None` at any fault.
    fn read(
        &self,
        file: &File,
        rows: Rows,
        unwanted: &[&str],
        mut add: impl FnMut(Node) -> Option<()>,
    ) -> Option<(Vec<Problem>, OutputShapes)> {
        let place = Place::file(&file.path);
        let mut is_taken = true;
        let mut each = |row| is_taken = is_taken && add(row).is_some();
        let mut sink = Sink::new(rows, &file.columns, &mut each);
        for (number, span) in &self.lines {
            let line = str::from_utf8(&self.bytes[span.clone()]).ok()?;
            let line = without_byte_order_mark(line);
            if !line.trim_start().is_empty() {
                sink.row(json::parse_without(unwanted, line, &place.at(*number, 0)).ok()?);
            }
        }
        let outputs = std::mem::take(&mut sink.outputs);
        Some((sink.finish(&place).ok().filter(|_| is_taken)?, outputs))
    }
}
