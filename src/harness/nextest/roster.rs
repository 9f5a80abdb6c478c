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
pub(crate) struct Roster(PathBuf);

impl SharedRun {
    pub fn roster(&self) -> Roster {
        Roster(self.folder.join("roster"))
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    found: Found,
    shards: Vec<PathBuf>,
}

impl Roster {
    pub fn write(&self, suites: &[Found], replies: &ReplySource) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        for found in suites {
            let shards = match replies {
                ReplySource::From(folder) => folder.files_of(&found.name),
                ReplySource::Fresh | ReplySource::Resume => Vec::new(),
            };
            let entry = serde_json::to_vec(&Entry { found: found.clone(), shards })?;
            fs::write(self.0.join(file_name(&[&plain(&found.name)])), entry)?;
        }
        Ok(())
    }

    /// The suite that `test` is of. Tells `replies` where that suite's shards are.
    pub fn look_up(&self, test: &str, replies: &mut ReplySource) -> Option<Found> {
        // A suite's name may hold `::` too.
        let mut names = test.rmatch_indices("::").map(|(end, _)| &test[..end]);
        let Entry { found, shards } =
            names.find_map(|suite| read_json(&self.0.join(file_name(&[suite]))))?;
        if let ReplySource::From(folder) = replies {
            folder.narrow_to(shards);
        }
        Some(found)
    }
}
