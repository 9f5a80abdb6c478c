//! Signs of suites that a search did not find, and that would be passed over without a word.

use std::path::{Path, PathBuf};

use super::orphans::orphans;
use super::{Found, Search};
use crate::commands::argument;
use crate::disk::{absolute, repository_root};
use crate::error::{Problem, portable};
use crate::git::{git, run};

/// A warning for each sign. `suites` are those that `search` found.
pub(crate) fn missing(search: &Search, suites: &[Found]) -> Vec<Problem> {
    let submodules = search.starts().into_iter().flat_map(|start| submodules_in(&start));
    let may_hide_suites = |folder: &PathBuf| {
        folder.is_dir()
            && !folder.join(".git").exists()
            && search.suite_at(&folder.join("any.yaml")).is_some()
    };
    orphans(suites)
        .into_iter()
        .chain(submodules.filter(may_hide_suites).map(not_checked_out))
        .collect()
}

fn not_checked_out(folder: PathBuf) -> Problem {
    let name = portable(&folder);
    // Cargo starts a test in its crate's folder, wherever its user stands.
    let path = argument(&portable(&absolute(&folder).unwrap_or(folder)));
    Problem::new(format!("the submodule `{name}` is not checked out, so no suite in it runs")).help(format!(
        "run `git submodule update --init {path}`; in GitHub Actions, give the checkout `submodules: true`"
    ))
}

fn submodules_in(folder: &Path) -> Vec<PathBuf> {
    const SUBMODULE_MODE: &str = "160000 ";
    if !repository_root(folder).is_some_and(|root| root.join(".gitmodules").exists()) {
        return Vec::new();
    }
    let listing = run(git(folder).args(["ls-files", "--stage", "-z"])).unwrap_or_default();
    let entries = listing.split_terminator('\0').filter(|it| it.starts_with(SUBMODULE_MODE));
    entries.filter_map(|it| Some(folder.join(it.split_once('\t')?.1))).collect()
}
