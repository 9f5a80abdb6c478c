//! Where a run finds its cassette, and where it writes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use regex::Regex;

use super::exchange::{Response, Slot};
use super::files::{Folder, Loaded};
use super::matching;
use super::refreshed::Refreshed;
use crate::error::Problems;

#[derive(Default)]
pub(crate) struct Places {
    /// The folder beside the suite.
    pub own: PathBuf,
    /// `own`, or an export. It is `None` for a run that writes nothing.
    pub out: Option<PathBuf>,
    /// The exports of shards, which this run is to bring to `out`.
    pub shards: Vec<PathBuf>,
    /// The files of the ref's cassette.
    pub of_ref: Vec<PathBuf>,
    pub refreshed: Option<Refreshed>,
}

/// What all the passes of one run read.
pub(super) struct Shelf {
    pub own: Folder,
    /// It is `own` for a run that writes nothing.
    pub out: Folder,
    pub of_ref: HashMap<Slot, Arc<Response>>,
    pub refreshed: Option<Refreshed>,
}

impl Shelf {
    pub fn new(places: Places, ignore: &[Regex]) -> Self {
        // What is damaged on the ref is not the branch's doing. At worst it is a miss.
        let (loaded, _) = Loaded::read(&places.of_ref);
        let mut of_ref = HashMap::new();
        for exchange in loaded.recordings.values().flat_map(|it| it.exchanges.values()) {
            let again = (!ignore.is_empty()).then(|| matching::again(&exchange.request, ignore));
            let key = again.as_ref().unwrap_or(&exchange.request).key;
            for (&draw, response) in &exchange.responses {
                of_ref.entry((key, draw)).or_insert_with(|| Arc::clone(response));
            }
        }
        let out = Folder(places.out.unwrap_or_else(|| places.own.clone()));
        Self { own: Folder(places.own), out, of_ref, refreshed: places.refreshed }
    }

    pub fn export(&self) -> Option<&Folder> {
        Some(&self.out).filter(|out| out.0 != self.own.0)
    }

    /// The cassette, with all that has been written so far.
    pub fn load(&self) -> Result<Loaded, Problems> {
        let mut loaded = self.own.load()?;
        if let Some(export) = self.export() {
            loaded.add(export.load()?);
        }
        Ok(loaded)
    }
}
