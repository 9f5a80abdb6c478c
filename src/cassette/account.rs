//! What a run has asked of its cassette. A shard hands it to the run that joins the shards.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Counts, Mode, Served};
use crate::disk::replace_file;
use crate::error::{Place, Problem};

const FILE: &str = "account.json";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Account {
    pub mode: Mode,
    pub counts: Counts,
    pub served: Vec<Served>,
    /// A request has come from the system under test.
    pub is_reached: bool,
    /// For a digest of each sampled response, the cases that got it.
    pub(super) draws: BTreeMap<String, BTreeSet<String>>,
}

impl Account {
    pub fn add(&mut self, other: &Self) {
        self.counts.replayed += other.counts.replayed;
        self.counts.sent += other.counts.sent;
        self.is_reached |= other.is_reached;
        other.served.iter().for_each(|it| it.clone().add_to(&mut self.served));
        for (draw, cases) in &other.draws {
            self.draws.entry(draw.clone()).or_default().extend(cases.iter().cloned());
        }
    }

    /// Groups of cases that got the same sampled response, and so are not independent.
    pub fn cases_sharing_a_draw(&self) -> Vec<Vec<&str>> {
        let shared = self.draws.values().filter(|cases| cases.len() > 1);
        shared.map(|cases| cases.iter().map(String::as_str).collect()).collect()
    }

    pub fn read(folder: &Path) -> Result<Self, Problem> {
        let path = folder.join(FILE);
        fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(|error| {
            Problem::at(&Place::file(path), format!("cannot use the shard's cassette: {error}"))
                .help("copy all that the shard wrote to `--out`; if it failed, collect it again")
        })
    }

    pub fn write(&self, folder: &Path) -> Result<(), Problem> {
        let path = folder.join(FILE);
        replace_file(&path, |file| Ok(serde_json::to_writer(file, self)?)).map_err(|error| {
            Problem::at(&Place::file(path), format!("cannot write the shard: {error}"))
                .help("give `--out` a folder that can be written to")
        })
    }

    /// An earlier shard's account must not pass for that of one that fails.
    pub fn withdraw(folder: &Path) {
        drop(fs::remove_file(folder.join(FILE)));
    }
}
