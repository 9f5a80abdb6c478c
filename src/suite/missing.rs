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
    let may_hide_suites = |folder: &PathBuf| {
        folder.is_dir()
            && !folder.join(".git").exists()
            && search.suite_at(&folder.join("any.yaml")).is_some()
    };
    let mut warnings = orphans(suites);
    match search.starts().iter().map(|start| submodules_in(start)).collect::<Result<Vec<_>, _>>() {
        Ok(all) => {
            warnings.extend(all.concat().into_iter().filter(may_hide_suites).map(not_checked_out))
        }
        Err(why) => {
            let message = format!("cannot tell whether the submodules are checked out: {why}");
            warnings.push(Problem::new(message).help("make git work in this checkout"));
        }
    }
    warnings
}

fn not_checked_out(folder: PathBuf) -> Problem {
    let name = portable(&folder);
    // Cargo starts a test in its crate's folder, wherever its user stands.
    let path = argument(&portable(&absolute(&folder).unwrap_or(folder)));
    Problem::new(format!("the submodule `{name}` is not checked out, so no suite in it runs")).help(format!(
        "run `git submodule update --init {path}`; in GitHub Actions, give the checkout `submodules: recursive`"
    ))
}

fn submodules_in(folder: &Path) -> Result<Vec<PathBuf>, String> {
    const SUBMODULE_MODE: &str = "160000 ";
    let has_some = repository_root(folder).is_some_and(|root| root.join(".gitmodules").exists());
    if !has_some || !Path::new(".").join(folder).is_dir() {
        return Ok(Vec::new());
    }
    let listing = run(git(folder).args(["ls-files", "--stage", "-z"]))?;
    let entries = listing.split_terminator('\0').filter(|it| it.starts_with(SUBMODULE_MODE));
    Ok(entries.filter_map(|it| Some(folder.join(it.split_once('\t')?.1))).collect())
}
