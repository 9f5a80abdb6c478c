//! Large JSONL files, read a block of lines at a time on every core.
//!
//! This is only a faster way to get the rows of [`Files::read`]. It gives up at the first fault,
//! and [`Files::read`] then reports what is wrong.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::mixed::OutputShapes;
use super::sink::{Sink, add_warning};
use super::text::{Lines, is_larger};
use super::{File, Files, Rows, tree};
use crate::document::{Node, json};
use crate::error::{Place, Problem};
use crate::threads::{cores, map_in_order};

/// Small enough to stay in a core's cache, and large enough that threads seldom wait.
const BLOCK_BYTES: usize = 1 << 17;

/// For smaller files one thread reads as fast, and scoring is better split case by case.
const FEWEST_BYTES: usize = 8 * BLOCK_BYTES;

impl Files {
    /// For each block, `start` makes a value from the block's number, `add` adds each row to it, and
    /// `finish` makes the result that `gather` gets in order. Returns the warnings, or `None` if the
    /// files are not large JSONL, hold a fault, or have a row that `add` refuses.
    pub fn read_in_blocks<P, R: Send>(
        &self,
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
            let mut lines = Lines::open(&file.path).ok()?;
            let is_sound = AtomicBool::new(true);
            let blocks = std::iter::from_fn(|| Block::next(&mut lines).transpose())
                .take_while(|_| is_sound.load(Relaxed))
                .zip(&mut numbers);
            let (mut of_file, mut outputs, mut has_rows) =
                (Vec::new(), OutputShapes::default(), false);
            let read = |(block, number): (Result<Block, _>, _)| {
                let mut part = start(number);
                let noticed = block.ok()?.read(file, self.rows, |row| add(&mut part, row))?;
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

/// Lines that are not blank.
struct Block {
    text: String,
    /// For each line, its number in the file and its length.
    lines: Vec<(u32, usize)>,
}

impl Block {
    fn next(from: &mut Lines) -> Result<Option<Self>, Problem> {
        let mut block = Self { text: String::with_capacity(2 * BLOCK_BYTES), lines: Vec::new() };
        while block.text.len() < BLOCK_BYTES
            && let Some((line, place)) = from.next()?
        {
            if !line.trim_start().is_empty() {
                block.text.push_str(line);
                block.lines.push((place.line, line.len()));
            }
        }
        Ok((!block.lines.is_empty()).then_some(block))
    }

    /// Passes each row to `add`. Returns the warnings and the outputs' shapes, or `None` at any fault.
    fn read(
        &self,
        file: &File,
        rows: Rows,
        mut add: impl FnMut(Node) -> Option<()>,
    ) -> Option<(Vec<Problem>, OutputShapes)> {
        // A new `Place`, since threads that shared one would contend for its reference count.
        let place = Place::file(&file.path);
        let mut is_taken = true;
        let mut each = |row| is_taken = is_taken && add(row).is_some();
        let mut sink = Sink::new(rows, &file.columns, &mut each);
        let mut rest = self.text.as_str();
        for &(number, length) in &self.lines {
            let (line, later) = rest.split_at(length);
            sink.row(json::parse(line, &place.at(number as usize, 0)).ok()?);
            rest = later;
        }
        let outputs = std::mem::take(&mut sink.outputs);
        Some((sink.finish(&place).ok().filter(|_| is_taken)?, outputs))
    }
}
