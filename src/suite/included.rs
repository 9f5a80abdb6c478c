//! YAML files that lie among the suites, and are only a part of one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::Found;
use crate::dataset::{FILE_KEY, files_named, read_yaml, read_yaml_if_it_holds};
use crate::disk::absolute;
use crate::document::{Node, Value, yaml};
use crate::error::{Place, Problem};

const DATASET_KEY: &str = "dataset";

/// Whether the file is YAML without a key that a suite cannot do without.
pub(crate) fn is_no_suite(file: &Path) -> bool {
    read_yaml(file).is_ok_and(|root| lacks_suite_keys(&root))
}

fn lacks_suite_keys(root: &Node) -> bool {
    ["metrics", "cases", DATASET_KEY].iter().all(|key| root.get(key).is_none())
}

/// Gives a hint if a file that did not load as a suite looks like data.
pub(super) fn misplaced_data(file: &Path) -> Option<Problem> {
    let is_data = match read_yaml(file) {
        Ok(root) => {
            let has_checks =
                |cases: &Node| cases.items().iter().any(|it| it.get("assert").is_some());
            let is_bare_list = root.entries().len() == 1
                && root.get("cases").is_some_and(|cases| !has_checks(cases));
            root.value != Value::Null && (lacks_suite_keys(&root) || is_bare_list)
        }
        Err(problems) => problems.kept.iter().any(|it| it.message == yaml::SEVERAL_DOCUMENTS),
    };
    is_data.then(|| {
        Problem::at(&Place::file(file), "this file is taken for a suite").help(
            "if it is data that a suite reads, move it to a `data/` folder, which is not searched",
        )
    })
}

/// Takes out those that another names under `$file` or `dataset`, unless they could be suites as well.
pub(super) fn drop_included(all: &mut Vec<Found>) {
    if all.len() < 2 {
        return;
    }
    let included: HashSet<PathBuf> = all.iter().flat_map(included_by).collect();
    let datasets: Vec<Pattern> = all.iter().filter_map(datasets_of).flatten().collect();
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let is_included = |path: &Path| {
        absolute(path).is_some_and(|path| {
            included.contains(&path)
                || datasets.iter().any(|it| it.matches_path_with(&path, options))
        })
    };
    all.retain(|found| !is_included(&found.path) || !is_no_suite(&found.path));
}

/// The suite's own file, and those that it names for its cases and their scoring, without loading it.
pub(crate) fn files_of_scoring(suite: &Found) -> Vec<Pattern> {
    let root = read_yaml_if_it_holds(&suite.path, FILE_KEY).ok().flatten();
    let entries = root.iter().flat_map(Node::entries);
    let of_scoring = entries.filter(|it| !["target", "beat", "matrix"].contains(&it.key.as_str()));
    let named = of_scoring.flat_map(|it| files_named(&it.node)).map(|it| suite.folder().join(it));
    let exactly = |path: PathBuf| Pattern::new(&Pattern::escape(absolute(&path)?.to_str()?)).ok();
    let files = named.chain([suite.path.clone()]).filter_map(exactly);
    files.chain(datasets_of(suite).unwrap_or_default()).collect()
}

/// The paths and globs under `dataset`. The files are not opened, as they can be large.
fn datasets_of(suite: &Found) -> Option<Vec<Pattern>> {
    let root = read_yaml_if_it_holds(&suite.path, DATASET_KEY).ok()??;
    let dataset = root.get(DATASET_KEY)?;
    let folder = PathBuf::from(Pattern::escape(absolute(suite.folder())?.to_str()?));
    let pattern = |source: &Node| {
        let path = source.get("path").unwrap_or(source).as_str()?;
        Pattern::new(absolute(&folder.join(path))?.to_str()?).ok()
    };
    Some(dataset.items().iter().chain([dataset]).filter_map(pattern).collect())
}

/// The files that it includes, at any depth. Every name is relative to the suite's folder.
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
