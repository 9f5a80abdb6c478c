//! The files that a suite names, as the ref has them.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::git::{RefFile, Reference};
use crate::disk::files_matching;
use crate::error::Problem;
use crate::order::Order;
use crate::suite::split_glob;

/// Where to read the files of a path or a glob. `None` if the ref has none: a file that is not
/// committed is the same for both sides.
pub(super) fn copies(
    reference: &Reference,
    folder: &Path,
    pattern: &str,
) -> Result<Option<Vec<PathBuf>>, Problem> {
    let files = matches(reference, folder, pattern)?;
    (!files.is_empty()).then(|| reference.check_out(&files)).transpose()
}

pub(super) fn are_unchanged(
    reference: &Reference,
    folder: &Path,
    patterns: &[String],
) -> Result<bool, Problem> {
    patterns.iter().try_fold(true, |so_far, pattern| {
        let files = matches(reference, folder, pattern)?;
        let has_more = !files.is_empty() && files_matching(folder, pattern).len() > files.len();
        Ok(so_far && !has_more && files.iter().all(|file| !file.is_changed))
    })
}

fn matches<'a>(
    reference: &'a Reference,
    folder: &Path,
    pattern: &str,
) -> Result<Vec<RefFile<'a>>, Problem> {
    const MATCHING: MatchOptions = MatchOptions {
        case_sensitive: true,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let under = |start: &Path| {
        if reference.reaches(start) { reference.list(start) } else { Ok(Vec::new()) }
    };
    let literal = under(&folder.join(pattern))?;
    let (fixed, rest) = split_glob(pattern);
    let Some(glob) = Pattern::new(rest).ok().filter(|_| literal.is_empty()) else {
        return Ok(literal);
    };
    let start = folder.join(fixed);
    let mut files = under(&start)?;
    files.retain(|file| {
        file.path.strip_prefix(&start).is_ok_and(|rest| glob.matches_path_with(rest, MATCHING))
    });
    files.order_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}
