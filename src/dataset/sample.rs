//! `sample`, which keeps the cases that have the lowest tickets.
//!
//! A ticket is a hash of the seed and the case alone, so no other row can change it. Baselines hold
//! the cases that it chose, so it must never change.

use std::collections::HashSet;
use std::sync::Arc;

use super::group::{GroupBy, spelling_of_input};
use super::{File, Files};
use crate::case::Digest;
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{Count, Located, Schema, Setting, Share, schema};

/// How many values a [`Digest`] can have.
const TICKETS: f64 = (1u64 << 48) as f64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Size {
    Count(usize),
    Share(f64),
}

impl Setting for Size {
    fn read(node: &Node) -> Result<Self, Problems> {
        if node.as_str().is_some_and(|typed| typed.contains(['.', '%'])) {
            Share::read(node).map(|Share(share)| Self::Share(share))
        } else {
            <Count>::read(node).map(|Count(count)| Self::Count(count))
        }
    }

    fn schema() -> Schema {
        schema!({"anyOf": [<Count>::schema(), Share::schema()]})
    }
}

#[derive(Debug, Clone)]
pub(super) struct Sample {
    pub size: Located<Size>,
    pub seed: u64,
    /// The tickets of the cases to keep, once [`Files::draw_samples`] has chosen them.
    pub drawn: Option<Arc<HashSet<u64>>>,
}

impl Sample {
    fn ticket(&self, row: &Node, group: Option<GroupBy>) -> u64 {
        let mut digest = Digest::default();
        digest.add_number(self.seed);
        // The rows of a group have one input, and may each have an id.
        match row.text_at("id").filter(|_| group.is_none()) {
            Some(id) => _ = digest.add(id),
            None => with_turns(row).for_each(|case| {
                let input = case.get("input").or(case.as_str().and(Some(case)));
                digest.add(&input.map(spelling_of_input).unwrap_or_default());
            }),
        }
        digest.finish()
    }

    fn choose(&self, mut tickets: Vec<u64>) -> Vec<u64> {
        tickets.sort_unstable();
        tickets.dedup();
        tickets.truncate(match self.size.value {
            Size::Count(count) => count,
            Size::Share(share) => tickets.partition_point(|&it| (it as f64) < share * TICKETS),
        });
        tickets
    }
}

fn with_turns(row: &Node) -> impl Iterator<Item = &Node> {
    [row].into_iter().chain(row.get("turns").into_iter().flat_map(Node::items))
}

impl File {
    pub(super) fn is_in_sample(&self, row: &Node) -> bool {
        let Some(sample @ Sample { drawn: Some(drawn), .. }) = &self.sample else { return true };
        drawn.contains(&sample.ticket(row, self.group))
    }
}

impl Files {
    /// Reads the files of each `sample` to choose its cases. Those that `must_pass` are always kept.
    pub fn draw_samples(&mut self) -> Result<(), Problem> {
        let place = |file: &File| file.sample.as_ref().map(|sample| sample.size.place.clone());
        let must_pass =
            |case: &Node| case.get("must_pass").is_some_and(|it| bool::read(it) != Ok(false));
        for files in self.files.chunk_by_mut(|a, b| place(a) == place(b)) {
            let (Some(sample), group) = (files[0].sample.clone(), files[0].group) else { continue };
            let (mut tickets, mut drawn) = (Vec::new(), HashSet::new());
            let read = Files { files: files.to_vec(), rows: self.rows }.read_in_blocks(
                |_| Vec::new(),
                |block, row| {
                    block.push((sample.ticket(&row, group), with_turns(&row).any(must_pass)))
                },
                |block| block,
                |block| {
                    tickets.extend(block.iter().map(|(ticket, _)| ticket));
                    drawn.extend(block.iter().filter(|it| it.1).map(|(ticket, _)| ticket));
                },
            );
            let (rows, chosen) = (tickets.len(), sample.choose(tickets));
            // The faults of the files are reported when they are read again for their cases.
            if chosen.is_empty() && read.is_ok() {
                let message = format!("`sample` draws none of the {rows} rows");
                return Err(Problem::at(&sample.size.place, message)
                    .help("give a larger share, or a count such as 100"));
            }
            drawn.extend(chosen);
            let sample = Sample { drawn: Some(Arc::new(drawn)), ..sample };
            files.iter_mut().for_each(|file| file.sample = Some(sample.clone()));
        }
        Ok(())
    }
}
