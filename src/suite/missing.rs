//! Signs of suites that a search did not find, and that would be passed over without a word.

use std::fs;
use std::path::{Path, PathBuf};

use super::orphans::orphans;
use super::{Found, Search};
use crate::commands::argument;
use crate::disk::{absolute, repository_root};
use crate::error::{Problem, Problems, portable};

/// A problem for each sign. `suites` are those that `search` found.
pub(crate) fn missing(search: &Search, suites: &[Found]) -> Problems {
    let mut problems = Problems::default();
    for folder in search.folders(suites) {
        orphans(search, &folder, suites).into_iter().for_each(|it| problems.push(it));
        if search.suite_at(&folder.join("any.yaml")).is_some() && is_absent_submodule(&folder) {
            problems.push(not_checked_out(folder));
        }
    }
    problems
}

/// Git leaves an empty folder for a submodule that is not checked out.
fn is_absent_submodule(folder: &Path) -> bool {
    let folder = Path::new(".").join(folder);
    let is_listed = || {
        let (real, root) = (folder.canonicalize().ok()?, repository_root(&folder)?);
        let modules = fs::read_to_string(root.join(".gitmodules")).ok()?;
        let mut settings = modules.lines().filter_map(|line| line.split_once('='));
        Some(settings.any(|(key, path)| {
            key.trim() == "path" && root.join(path.trim().trim_matches('"')) == real
        }))
    };
    fs::read_dir(&folder).is_ok_and(|mut files| files.next().is_none()) && is_listed() == Some(true)
}

fn not_checked_out(folder: PathBuf) -> Problem {
    let name = portable(&folder);
    // Cargo starts a test in its crate's folder, wherever its user stands, and the submodule may
    // lie inside another.
    let path = absolute(&folder).unwrap_or(folder);
    let [root, path] =
        [repository_root(&path).unwrap_or_default(), path].map(|it| argument(&portable(&it)));
    Problem::new(format!("the submodule `{name}` is not checked out, so no suite in it runs")).help(format!(
        "run `git -C {root} submodule update --init {path}`; in GitHub Actions, give the checkout `submodules: recursive`. If it holds no suite, move it under `data/`"
    ))
}
