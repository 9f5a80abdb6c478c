//! A suite as the branch has it and as the ref has it, both read by the one loader.

use std::sync::Mutex;

use super::{Reference, files, moves};
use crate::dataset::read_yaml;
use crate::disk::SuiteFolder;
use crate::error::Problems;
use crate::suite::{self, Found, Registry, Suite};
use crate::threads::locked;

/// The ref's side of a suite that it has.
pub(super) struct Earlier {
    /// Where the ref keeps it.
    pub found: Found,
    pub version: Version,
    /// The first entry of its matrix there, if it is another one.
    pub first_entry: Option<Found>,
}

pub(super) enum Version {
    /// Neither its file nor any file that it names has changed.
    Same,
    Unreadable,
    Different(Box<Suite>),
}

pub(super) fn load_both(
    reference: &Reference,
    found: &Found,
    registry: Registry<'_>,
) -> Result<(Suite, Option<Earlier>), Problems> {
    let (path, named) = (found.folder(), Mutex::new(Vec::<String>::new()));
    let note = |pattern: &str| {
        locked(&named).push(pattern.into());
        None
    };
    let ours = suite::load_in(SuiteFolder { path, redirect: &note }, found, registry)?;
    let Some(file) = moves::origin(reference, found)? else { return Ok((ours, None)) };
    let earlier = Found { path: file.path.clone(), ..found.clone() };
    // Datasets can be large, and most branches leave them as they are.
    if !file.is_changed && files::are_unchanged(reference, path, &locked(&named))? {
        let first_entry = found.first_entry().filter(|_| !found.is_first_entry());
        return Ok((ours, Some(Earlier { found: earlier, version: Version::Same, first_entry })));
    }
    let faults = Mutex::new(Problems::default());
    let redirect = |pattern: &str| {
        locked(&faults).keep(files::copies(reference, earlier.folder(), pattern))?
    };
    let folder = SuiteFolder { path, redirect: &redirect };
    let root = read_yaml(&reference.copy_of(&file)?);
    let Some(was) = root.as_ref().map_or(Some(found.clone()), |root| found.predecessor_in(root))
    else {
        return Ok((ours, None));
    };
    let entries = root.as_ref().ok().filter(|_| was.entry.is_some() && !was.is_first_entry());
    let first_entry = entries.and_then(|root| earlier.suites_in(root).into_iter().next());
    let theirs = root.and_then(|root| suite::load_earlier(folder, &was, &root, registry));
    let version = theirs.map_or(Version::Unreadable, |suite| Version::Different(Box::new(suite)));
    let faults = std::mem::take(&mut *locked(&faults));
    faults.or((
        ours,
        Some(Earlier { found: Found { path: earlier.path, ..was }, version, first_entry }),
    ))
}
