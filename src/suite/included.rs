//! YAML files that lie among the suites, and are only a part of one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Found;
use crate::dataset::{FILE_KEY, files_named, read_yaml, read_yaml_if_it_holds};
use crate::disk::absolute;

/// Whether the file is YAML without a key that a suite cannot do without.
pub(crate) fn is_no_suite(file: &Path) -> bool {
    let keys = ["metrics", "cases", "dataset"];
    read_yaml(file).is_ok_and(|root| keys.iter().all(|key| root.get(key).is_none()))
}

/// Takes out those that another includes with `$file`, unless they could be suites as well.
pub(super) fn drop_included(all: &mut Vec<Found>) {
    if all.len() < 2 {
        return;
    }
    let included: HashSet<PathBuf> = all.iter().flat_map(included_by).collect();
    let is_included = |path: &Path| absolute(path).is_some_and(|path| included.contains(&path));
    all.retain(|found| !is_included(&found.path) || !is_no_suite(&found.path));
}

/// At any depth. Every name is relative to the suite's folder.
fn included_by(suite: &Found) -> HashSet<PathBuf> {
    let (mut included, mut waiting) = (HashSet::new(), vec![suite.path.clone()]);
    while let Some(file) = waiting.pop() {
        let Ok(Some(root)) = read_yaml_if_it_holds(&file, FILE_KEY) else { continue };
        let paths =
            files_named(&root).into_iter().filter_map(|it| absolute(&suite.folder().join(it)));
        waiting.extend(paths.filter(|path| path.is_file() && included.insert(path.clone())));
    }
    // Files that only include each other are parts of no suite, and must be reported.
    if !included.is_empty() && is_no_suite(&suite.path) {
        included.clear();
    }
    included
}
