//! The pass over a dataset that draws its samples.

use std::collections::HashSet;
use std::sync::Arc;

use super::sample::{Sample, with_turns};
use super::{File, Files};
use crate::document::Node;
use crate::error::Problem;
use crate::setting::Setting;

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
