//! Running git.

use std::path::Path;
use std::process::{Command, Stdio};

pub(crate) fn git(root: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(root).stdin(Stdio::null());
    git
}

pub(crate) fn run(git: &mut Command) -> Result<String, String> {
    match git.output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => Err(format!("git says: {}", String::from_utf8_lossy(&output.stderr).trim())),
        Err(error) => Err(format!("cannot run git: {error}")),
    }
}

/// Git in the submodule of `root` that is at `repository`, or in `root` if that is empty.
pub(crate) fn git_in(root: &Path, repository: &str) -> Command {
    let mut git = git(&root.join(repository));
    if !repository.is_empty() {
        // A hook has these set for the outer repository.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    }
    git
}
