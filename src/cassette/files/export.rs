//! A run that must leave the checkout alone records to another folder, called an export.
//!
//! It is a cassette with only the files that changed, and a list of the responses that were not used.
//! Installing it adds the one and drops the other, so it loses nothing that was recorded since.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::folder::{Folder, read, unwritable};
use super::name::FileName;
use crate::cassette::exchange::{Recording, Slot};
use crate::disk::replace_file;
use crate::error::{Place, Problem, Problems};

const UNUSED: &str = "unused.json";

/// By the name of a case's file, the names of its slots. A file with conflict markers has none.
type Unused = BTreeMap<String, BTreeSet<String>>;

fn name_of((request, draw): Slot) -> String {
    format!("{request} {}.{}", draw.repeat + 1, draw.resend + 1)
}

impl Folder {
    /// Lists here what `own` has and `kept` lacks.
    pub fn list_unused(
        &self,
        own: &Folder,
        kept: &BTreeMap<FileName, Recording>,
    ) -> Result<(), Problems> {
        let own = own.load()?;
        let conflicted = own.conflicted.iter().map(|name| (name.0.to_string(), BTreeSet::new()));
        let mut unused: Unused = conflicted.collect();
        for (name, recording) in &own.recordings {
            let is_kept = |slot| kept.get(name).is_some_and(|it| it.has(slot));
            for slot in recording.slots().filter(|&slot| !is_kept(slot)) {
                unused.entry(name.0.to_string()).or_default().insert(name_of(slot));
            }
        }
        let path = self.0.join(UNUSED);
        if !unused.is_empty() {
            replace_file(&path, |file| Ok(serde_json::to_writer(file, &unused)?))
                .map_err(|error| unwritable(&path, &error))?;
        }
        Ok(())
    }

    /// An earlier run's list may name what this one uses.
    pub fn forget_unused(&self) -> Result<(), Problem> {
        let path = self.0.join(UNUSED);
        match fs::remove_file(&path) {
            Err(error) if path.exists() => Err(unwritable(&path, &error)),
            _ => Ok(()),
        }
    }

    pub fn has_changes(&self) -> bool {
        self.0.join(UNUSED).exists() || self.has_cases()
    }
}

/// Brings the export in `from` into the cassette `to`, and returns how many cases' files that changed.
///
/// An export comes from elsewhere. It is parsed and never copied, and no name in it becomes a path.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) fn install(from: &Path, to: &Path) -> Result<usize, Problems> {
    let (export, own) = (Folder(from.into()), Folder(to.into()));
    if !export.has_changes() {
        return Ok(0);
    }
    let list = from.join(UNUSED);
    let unused = read(&list)?.map(|it| serde_json::from_str(&it)).transpose().map_err(|error| {
        Problem::at(&Place::file(&list), format!("this list is damaged: {error}"))
            .help("download the whole folder again")
    })?;
    let (unused, added): (Unused, _) = (unused.unwrap_or_default(), export.load()?);
    let _lock = own.lock()?;
    let mut loaded = own.load()?;
    let before = loaded.recordings.clone();
    loaded.add(added);
    for (name, recording) in &mut loaded.recordings {
        let unused = unused.get(&*name.0);
        recording.retain(|slot| unused.is_none_or(|it| !it.contains(&name_of(slot))));
    }
    let mut kept = loaded.recordings;
    kept.retain(|_, recording| !recording.exchanges.is_empty());
    let mut changed = before.keys().filter(|name| !kept.contains_key(name)).count();
    for (name, recording) in kept.iter().filter(|(name, it)| before.get(name) != Some(it)) {
        own.write(name, recording)?;
        changed += 1;
    }
    if !unused.is_empty() {
        own.keep_only(&kept)?;
        changed += loaded.conflicted.len();
    }
    Ok(changed)
}
