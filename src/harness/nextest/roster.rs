//! Where each suite's files are, so that one process lists the folders for all.

use std::fs;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{SharedRun, file_name, read_json};
use crate::run::ReplySource;
use crate::suite::Found;
use crate::text::plain;

/// A folder with a file for each suite, named after the suite.
const ROSTER: &str = "roster";

#[derive(Serialize, Deserialize)]
struct Entry {
    found: Found,
    shards: Vec<PathBuf>,
}

impl SharedRun {
    pub fn write_roster(&self, suites: &[Found], replies: &ReplySource) -> io::Result<()> {
        fs::create_dir_all(self.folder.join(ROSTER))?;
        for found in suites {
            let shards = match replies {
                ReplySource::From(folder) => folder.files_of(&found.name),
                ReplySource::Fresh | ReplySource::Resume => Vec::new(),
            };
            let entry = serde_json::to_vec(&Entry { found: found.clone(), shards })?;
            fs::write(self.folder.join(ROSTER).join(file_name(&[&plain(&found.name)])), entry)?;
        }
        Ok(())
    }

    /// The suite that `test` is of. Tells `replies` where that suite's shards are.
    pub fn look_up(&self, replies: &mut ReplySource) -> Option<Found> {
        // A suite's name may hold `::` too.
        let mut names = self.test.rmatch_indices("::").map(|(end, _)| &self.test[..end]);
        let entry = |suite| read_json(&self.folder.join(ROSTER).join(file_name(&[suite])));
        let Entry { found, shards } = names.find_map(entry)?;
        if let ReplySource::From(folder) = replies {
            folder.narrow_to(shards);
        }
        Some(found)
    }
}
