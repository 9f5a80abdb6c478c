//! Whether a proposal was made from the baseline and the suite that are here now.

use std::collections::BTreeSet;

use crate::baseline::{Basis, Scores};
use crate::case::Case;
use crate::dataset::read_yaml;
use crate::disk::{path_within, repository_root};
use crate::error::Problems;
use crate::git::{git, run};
use crate::suite::{self, Found, Registry, Suite};

/// What a proposal says about where it comes from.
pub(super) struct Source {
    pub basis: Option<Basis>,
    /// See [`Origin::merged`](crate::report::folder::Origin::merged).
    pub merged: Option<String>,
}

/// Why the proposal is stale, if it is.
pub(super) fn why_stale(
    found: &Found,
    proposal: &Scores,
    source: &Source,
) -> Result<Option<&'static str>, Problems> {
    let Some(basis) = source.basis else {
        return Ok(Some("it does not record which baseline and suite it was made from"));
    };
    // A run elsewhere may have had a feature, a metric or a file that is not here.
    let (suite, is_whole) = match suite::load(found, Registry::Unknown) {
        Ok(suite) => (suite, true),
        Err(_) => {
            let (folder, root) = (found.folder().into(), read_yaml(&found.path)?);
            (suite::load_earlier(folder, found, &root, Registry::Unknown)?, false)
        }
    };
    let why = if found.store().digest() != basis.baseline {
        Some("the baseline has changed since it was made")
    } else if suite.digest != basis.suite {
        Some("the suite has changed since it was made")
    } else {
        let has_other_cases = is_whole && !has_cases_of(&suite, proposal, basis.has_own_metrics);
        has_other_cases.then_some("the suite's cases have changed since it was made")
    };
    Ok(why.filter(|_| !source.merged.as_ref().is_some_and(|commit| is_as_at(commit, &suite))))
}

fn has_cases_of(suite: &Suite, proposal: &Scores, has_own_metrics: bool) -> bool {
    let has_row = |case: &Case| {
        proposal.row(&case.id).is_some_and(|row| {
            (has_own_metrics && !case.assertions().is_empty())
                || row.fingerprint == case.fingerprint()
        })
    };
    suite.unseen_cases.is_some()
        || (suite.cases.len() == proposal.rows.len() && suite.cases.iter().all(has_row))
}

/// Whether the suite's file, its cases and its baseline are those of `commit`. A run on a merge of that
/// commit has then seen all that is here, and more.
fn is_as_at(commit: &str, suite: &Suite) -> bool {
    let is_id = !commit.is_empty() && commit.bytes().all(|it| it.is_ascii_hexdigit());
    let Some(root) = repository_root(&suite.found.path).filter(|_| is_id) else { return false };
    let snapshot = suite.found.store().snapshot;
    let files: BTreeSet<_> = (suite.cases.iter().map(|case| case.place.path()))
        .chain([&*suite.found.path, &snapshot])
        .collect();
    let ask = |arguments: &[&str], files: BTreeSet<_>| {
        let files = files.into_iter().filter_map(|file| path_within(&root, file));
        run(git(&root).arg("--literal-pathspecs").args(arguments).arg("--").args(files))
    };
    ask(&["diff", "--quiet", commit], files).is_ok()
        && ask(&["ls-files", "--others"], [&*snapshot].into()).is_ok_and(|it| it.is_empty())
}
