//! The files of `command` checks. A branch that edits one changes what passes, in no provable way.

use std::fs;
use std::path::Path;

use super::Reference;
use crate::error::Problem;
use crate::suite::Suite;

/// The files that the checkers of `theirs`, which the ref keeps in `their_folder`, are run with, and
/// that `our_folder` has otherwise.
pub(super) fn edited(
    reference: &Reference,
    theirs: &Suite,
    [their_folder, our_folder]: [&Path; 2],
) -> Result<Vec<String>, Problem> {
    let mut edited = Vec::new();
    for word in theirs.checker_files() {
        let path = their_folder.join(&word);
        if reference.reaches(&path)
            && let Some(file) = reference.file(&path)?
            && fs::read(reference.copy_of(&file)?).ok() != fs::read(our_folder.join(&word)).ok()
        {
            edited.push(word);
        }
    }
    Ok(edited)
}
