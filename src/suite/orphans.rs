//! Baselines whose suite is gone, which may mean that a typo in its file's name switched it off.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::Found;
use super::found::ENDINGS;
use crate::baseline::{Store, Stored};
use crate::error::{Place, Problem, portable};

/// A warning for each that lies beside the baselines of `suites`.
pub(super) fn orphans(suites: &[Found]) -> Vec<Problem> {
    let folders: BTreeSet<&Path> = suites.iter().map(Found::folder).collect();
    let in_use: BTreeSet<_> = suites.iter().map(|found| found.store().snapshot).collect();
    let unused = folders.into_iter().flat_map(|folder| {
        let stems = stems_in(folder).into_iter();
        stems.map(move |stem| (Store::new(folder, &stem), folder, stem))
    });
    let orphan = |(store, folder, stem): (Store, &Path, String)| {
        let help = next_step(folder, &stem)?;
        // insta keeps other tests' snapshots in folders of the same name.
        matches!(store.load(), Stored::Found(_)).then(|| {
            let message = "this baseline has no suite, so it gates nothing";
            Problem::at(&Place::file(store.snapshot), message).help(help)
        })
    };
    unused.filter(|(store, ..)| !in_use.contains(&store.snapshot)).filter_map(orphan).collect()
}

fn stems_in(folder: &Path) -> BTreeSet<String> {
    let files = fs::read_dir(Store::folder_for(folder)).into_iter().flatten().flatten();
    (files.map(|file| file.file_name()))
        .filter_map(|name| Some(name.to_str()?.strip_suffix(".snap")?.into()))
        .collect()
}

/// What to do about the baseline `stem`; `None` if a suite has it after all.
fn next_step(folder: &Path, stem: &str) -> Option<String> {
    let of_entry = stem.rsplit_once('@').map(|(file, entry)| (file, Some(entry)));
    let mut help = "correct the name of the suite's file, or delete the baseline".to_owned();
    for (file, entry) in of_entry.into_iter().chain([(stem, None)]) {
        let paths = ENDINGS.iter().map(|ending| folder.join(format!("{file}.{ending}")));
        for path in paths.filter(|path| path.exists()) {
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
    }
    Some(help)
}
