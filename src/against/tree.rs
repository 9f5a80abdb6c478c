//! The list of a commit's files, with those of its submodules at the commits that it pins.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::git::{git_in, run};

/// Every path is from the top of the outermost repository.
#[derive(Default)]
pub(super) struct Tree {
    /// Links are left out.
    pub files: BTreeMap<String, Entry>,
    /// The files that may differ in the working tree.
    pub changed: BTreeSet<String>,
    /// The changed submodules that cannot be read, each with the pinned commit that git lacks.
    pub unread: BTreeMap<String, String>,
}

pub(super) struct Entry {
    /// The file's line from `git ls-tree` in its own repository.
    pub line: String,
    /// That repository's folder and a slash; empty for the outermost.
    pub repository: String,
}

impl Tree {
    pub fn read(root: &Path, commit: &str) -> Result<Self, String> {
        let mut tree = Self::default();
        tree.add(root, "", commit)?;
        Ok(tree)
    }

    fn add(&mut self, root: &Path, repository: &str, commit: &str) -> Result<(), String> {
        let ask = |arguments: &[&str]| {
            run(git_in(root, repository).args(arguments).args(["-z", commit, "--"]))
        };
        let lines = ask(&["ls-tree", "-r"])?;
        // The flag overrides an `ignore` in `.gitmodules`, which would hide another commit.
        let changed = ask(&["diff-index", "--name-only", "--ignore-submodules=dirty"])?;
        self.changed.extend(changed.split_terminator('\0').map(|it| format!("{repository}{it}")));
        for line in lines.split_terminator('\0') {
            let Some((object, name)) = line.split_once('\t') else { continue };
            let name = format!("{repository}{name}");
            if object.starts_with("100") {
                self.files.insert(name, Entry { line: line.into(), repository: repository.into() });
            } else if let Some(pinned) = object.strip_prefix("160000 commit ") {
                let is_read = root.join(&name).join(".git").exists()
                    && self.add(root, &format!("{name}/"), pinned).is_ok();
                if !is_read && self.changed.contains(&name) {
                    self.unread.insert(name, pinned.into());
                }
            }
        }
        Ok(())
    }
}
