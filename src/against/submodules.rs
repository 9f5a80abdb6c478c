//! Submodules whose suites cannot be compared, as git lacks the commit that the ref pins.

use super::Reference;
use crate::commands::argument;
use crate::error::{Problem, portable};
use crate::suite::{Container, Found, Search};

/// One suite for each such submodule that is gone and may have held some. One that is still there
/// is a problem, as the commit can be fetched.
pub(super) fn removed(
    reference: &Reference,
    search: &Search,
    present: &[Found],
) -> Result<Vec<Found>, Problem> {
    let mut removed = Vec::new();
    for (folder, commit) in reference.unread_submodules()? {
        let (name, located) = (portable(&folder), reference.located(&folder));
        let would_find = |file: &str| {
            search.starts().iter().any(|start| {
                let path = located.join(file);
                let rest = path.strip_prefix(reference.located(start));
                rest.is_ok_and(|rest| search.suite_at(&start.join(rest)).is_some())
            })
        };
        let has_suites = present.iter().any(|it| reference.located(&it.path).starts_with(&located));
        let is_for_suites = has_suites || would_find("any.yaml");
        if !folder.join(".git").exists() {
            let found =
                Found { removed_with: Some(Container::Submodule), ..Found::new(name, folder) };
            removed.extend((is_for_suites || would_find("evals/any.yaml")).then_some(found));
        } else if is_for_suites {
            let message = format!(
                "the submodule `{name}` lacks the commit that {} has it at, so its suites cannot be compared",
                reference.name
            );
            let fetch = format!("run `git -C {} fetch origin {commit}`", argument(&name));
            return Err(Problem::new(message).help(fetch));
        }
    }
    Ok(removed)
}
