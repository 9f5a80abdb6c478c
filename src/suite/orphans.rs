//! Baselines whose suite is gone, which may mean that a typo in its file's name switched it off.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::found::ENDINGS;
use super::{Found, Search};
use crate::baseline::{Store, Stored};
use crate::error::{Place, Problem, portable};

/// A problem for each in `folder` whose suite `search` would have found.
pub(super) fn orphans(search: &Search, folder: &Path, suites: &[Found]) -> Vec<Problem> {
    let beside = suites.iter().filter(|found| found.folder() == folder);
    let in_use: BTreeSet<_> = beside.map(|found| found.store().snapshot).collect();
    let orphan = |stem: String| {
        let store = Store::new(folder, &stem);
        let is_sought = |(path, entry): (PathBuf, _)| search.takes(&path, entry);
        if in_use.contains(&store.snapshot) || !owners(folder, &stem).any(is_sought) {
            return None;
        }
        let help = next_step(folder, &stem)?;
        // insta keeps other tests' snapshots in folders of the same name.
        matches!(store.load(), Stored::Found(_) | Stored::Unmerged(_) | Stored::Newer(_)).then(
            || {
                let message = "this baseline has no suite, so it gates nothing";
                Problem::at(&Place::file(store.snapshot), message).help(help)
            },
        )
    };
    stems_in(folder).into_iter().filter_map(orphan).collect()
}

/// Each file, with the entry of its matrix, whose baseline would be `stem`.
fn owners<'a>(folder: &'a Path, stem: &'a str) -> impl Iterator<Item = (PathBuf, Option<&'a str>)> {
    let of_entry = stem.rsplit_once('@').map(|(file, entry)| (file, Some(entry)));
    of_entry.into_iter().chain([(stem, None)]).flat_map(|(file, entry)| {
        ENDINGS.map(|ending| (folder.join(format!("{file}.{ending}")), entry))
    })
}

fn stems_in(folder: &Path) -> BTreeSet<String> {
    let files = fs::read_dir(Store::folder_for(folder)).into_iter().flatten().flatten();
    (files.map(|file| file.file_name()))
        .filter_map(|name| Some(name.to_str()?.strip_suffix(".snap")?.into()))
        .collect()
}

/// What to do about the baseline `stem`; `None` if a suite has it after all.
fn next_step(folder: &Path, stem: &str) -> Option<String> {
    let mut help =
        "if the suite was renamed, rename its baseline too; if it was removed, delete the baseline"
            .to_owned();
    for (path, entry) in owners(folder, stem).filter(|(path, _)| path.exists()) {
        if !Found::is_gone(&path, entry) {
            return None;
        }
        let path = portable(&path);
        help = match entry {
            Some(entry) => format!(
                "`{path}` has no `matrix` entry `{entry}`; rename the baseline along with its entry, or delete it"
            ),
            None => format!(
                "`{path}` now has a `matrix`; rename the baseline to `{stem}@<entry>.snap` for the entry that it was, or delete it"
            ),
        };
    }
    Some(help)
}
