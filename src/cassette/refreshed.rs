//! The responses that a `refresh` has drawn so far, which `--resume` does not draw again.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Write};

use super::exchange::{Response, Slot};

/// The file has a line for each, with a digest and none of its text.
pub(crate) struct Refreshed {
    file: File,
    earlier: HashSet<String>,
}

impl Refreshed {
    pub fn read(mut file: File) -> io::Result<Self> {
        let mut lines = Vec::new();
        file.read_to_end(&mut lines)?;
        let earlier = String::from_utf8_lossy(&lines).lines().map(String::from).collect();
        Ok(Self { file, earlier })
    }

    pub(super) fn has(&self, slot: Slot, response: &Response) -> bool {
        self.earlier.contains(&response.digest(slot))
    }

    /// A line that is lost costs one call more, and no result.
    pub(super) fn add(&self, slot: Slot, response: &Response) {
        drop((&self.file).write_all(format!("\n{}", response.digest(slot)).as_bytes()));
    }
}
