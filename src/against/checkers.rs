//! The files of `command` checks. A branch that edits one changes what passes, in no provable way.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::Reference;
use crate::error::{Problem, portable};
use crate::suite::Suite;

/// The files that the checkers of `theirs`, which the ref keeps in `their_folder`, are run with, and
/// that `our_folder` has otherwise.
pub(super) fn edited(
    reference: &Reference,
    theirs: &Suite,
    [their_folder, our_folder]: [&Path; 2],
) -> Result<Vec<String>, Problem> {
    let mut edited = BTreeSet::new();
    for word in theirs.checker_files() {
        for name in files_meant(reference, their_folder, &word)? {
            let path = their_folder.join(&name);
            if reference.reaches(&path)
                && let Some(file) = reference.file(&path)?
                && fs::read(reference.copy_of(&file)?).ok() != fs::read(our_folder.join(&name)).ok()
            {
                edited.insert(name);
            }
        }
    }
    Ok(edited.into_iter().collect())
}

/// A word may be a file, or a module as Python and Node find it: `python3 -m checks.sql` and `node check`.
fn files_meant(reference: &Reference, folder: &Path, word: &str) -> Result<Vec<String>, Problem> {
    let mut names = vec![word.into(), format!("{word}.js"), format!("{word}/index.js")];
    let module = word.strip_prefix("-m").unwrap_or(word).trim_start_matches("./").replace('.', "/");
    let package = folder.join(&module);
    if module.starts_with(|it: char| it.is_alphanumeric() || it == '_')
        && reference.reaches(&package)
    {
        names.push(format!("{module}.py"));
        if reference.file(&package.join("__main__.py"))?.is_some() {
            let files = reference.list(&package)?;
            let inside = files.iter().filter_map(|file| file.path.strip_prefix(folder).ok());
            names.extend(inside.filter(|it| it.extension() == Some("py".as_ref())).map(portable));
        }
    }
    Ok(names)
}
