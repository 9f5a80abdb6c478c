//! A run that missed its cassette is kept for `explain`, and leaves the last whole run as it is.
//!
//! Its outcome goes in the file that marks a run as begun, which the next run empties or removes.

use super::{BEGUN, LastRuns, stem};
use crate::disk::write_private;
use crate::outcome::Outcome;
use crate::suite::Found;

impl LastRuns {
    /// A failure here loses nothing that the run has not printed.
    pub(in crate::run) fn keep_miss(&self, found: &Found, outcome: &Outcome) {
        let file = stem(&self.own, found).with_extension(BEGUN);
        // A look and a shard do not begin a run.
        if outcome.misses().is_some() && file.exists() {
            drop(write_private(&file, |file| Ok(serde_json::to_writer(file, outcome)?)));
        }
    }

    /// The most recent run, if it missed.
    #[cfg(feature = "cli")]
    pub fn miss(&self, found: &Found) -> Option<Outcome> {
        use super::{OUTCOME, modified};

        let stems = self.stems(found);
        let files = stems.iter().flat_map(|it| [OUTCOME, BEGUN].map(|end| it.with_extension(end)));
        let latest = files.max_by_key(|file| modified(file))?;
        let json =
            std::fs::read(&latest).ok().filter(|_| latest.extension() == Some(BEGUN.as_ref()))?;
        serde_json::from_slice(&json).ok()
    }
}
