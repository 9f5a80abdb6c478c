//! Baselines and cassettes whose suite is gone, which may mean that a typo in its file's name switched it off.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::found::{CASSETTES, ENDINGS};
use super::{Found, Search};
use crate::baseline::{Store, Stored};
use crate::cassette::is_cassette;
use crate::error::{Place, Problem, portable};

/// A problem for each in `folder` whose suite `search` would have found.
pub(super) fn orphans(search: &Search, folder: &Path, suites: &[Found]) -> Vec<Problem> {
    let beside = suites.iter().filter(|found| found.folder() == folder);
    let in_use: BTreeSet<_> = beside.map(Found::stem).collect();
    let next_step = |stem: &str, what, ending| {
        let is_sought = |(path, entry): (PathBuf, _)| search.takes(&path, entry);
        let is_unused = !in_use.contains(stem) && owners(folder, stem).any(is_sought);
        is_unused.then(|| next_step(folder, stem, what, ending)).flatten()
    };
    let baseline = |name: String| {
        let stem = name.strip_suffix(".snap")?;
        let (help, store) = (next_step(stem, "baseline", ".snap")?, Store::new(folder, stem));
        // insta keeps other tests' snapshots in folders of the same name.
        matches!(store.load(), Stored::Found(_) | Stored::Unmerged(_) | Stored::Newer(_)).then(
            || {
                let message = "this baseline has no suite, so it gates nothing";
                Problem::at(&Place::file(store.snapshot), message).help(help)
            },
        )
    };
    let cassette = |stem: String| {
        let (help, path) = (next_step(&stem, "cassette", "")?, folder.join(CASSETTES).join(&stem));
        let message = "this cassette has no suite, so nothing replays it";
        is_cassette(&path).then(|| Problem::at(&Place::file(path), message).help(help))
    };
    let baselines = names_in(&Store::folder_for(folder)).into_iter().filter_map(baseline);
    baselines.chain(names_in(&folder.join(CASSETTES)).into_iter().filter_map(cassette)).collect()
}

/// Each file, with the entry of its matrix, whose baseline or cassette would be `stem`.
fn owners<'a>(folder: &'a Path, stem: &'a str) -> impl Iterator<Item = (PathBuf, Option<&'a str>)> {
    let of_entry = stem.rsplit_once('@').map(|(file, entry)| (file, Some(entry)));
    of_entry.into_iter().chain([(stem, None)]).flat_map(|(file, entry)| {
        ENDINGS.map(|ending| (folder.join(format!("{file}.{ending}")), entry))
    })
}

fn names_in(folder: &Path) -> BTreeSet<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter_map(|file| file.file_name().into_string().ok()).collect()
}

/// What to do about the baseline or the cassette `stem`; `None` if a suite has it after all.
fn next_step(folder: &Path, stem: &str, what: &str, ending: &str) -> Option<String> {
    let mut help = format!(
        "if the suite was renamed, rename its {what} too; if it was removed, delete the {what}"
    );
    for (path, entry) in owners(folder, stem).filter(|(path, _)| path.exists()) {
        if !Found::is_gone(&path, entry) {
            return None;
        }
        let path = portable(&path);
        help = match entry {
            Some(entry) => format!(
                "`{path}` has no `matrix` entry `{entry}`; rename the {what} along with its entry, or delete it"
            ),
            None => format!(
                "`{path}` now has a `matrix`; rename the {what} to `{stem}@<entry>{ending}` for the entry that it was, or delete it"
            ),
        };
    }
    Some(help)
}
