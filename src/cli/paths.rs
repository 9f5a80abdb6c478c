//! The suites that a command works on.

use std::path::{Path, PathBuf};

use super::workspace::Workspace;
use crate::against::Reference;
use crate::commands::{as_meant, cargo_test};
use crate::error::{Problem, listed, portable};
use crate::suite::{self, Found, Registry, Search};

#[derive(clap::Args, Default)]
pub(super) struct Paths {
    /// Suite files, folders of them, or FILE@ENTRY for one entry of a matrix [default: evals/, and *.eval.yaml under src/ and tests/, here and in each member of a workspace]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

impl Paths {
    pub fn search(&self) -> Result<Search, Problem> {
        if !self.paths.is_empty() {
            return Search::paths(&self.paths.iter().map(|it| as_meant(it)).collect::<Vec<_>>());
        }
        let Workspace { members, is_virtual } = Workspace::here()?;
        Search::workspace(&members, members.first().filter(|_| is_virtual))
    }

    /// `search`, knowing the members that the ref's workspace has and this one lacks.
    pub fn beside(&self, search: Search, against: Option<&Reference>) -> Result<Search, Problem> {
        let Some(reference) = against.filter(|_| self.paths.is_empty()) else { return Ok(search) };
        let (mut former, now) = (Workspace::on(reference)?.members, Workspace::here()?.members);
        former.retain(|member| !now.contains(member));
        search.with_former_members(&former)
    }

    /// A root's own suites can be run beside members whose suites the binary cannot run. This takes
    /// those out of `suites`, and gives the warning.
    pub fn leave_to_cargo(&self, suites: &mut Vec<Found>) -> Option<Problem> {
        let own = Search::usual(Path::new("")).ok().filter(|_| self.paths.is_empty())?;
        let is_own = |found: &Found| own.suite_at(&found.path).is_some();
        suites.iter().find(|found| is_own(found))?;
        let is_left = |it: &mut Found| !is_own(it) && it.removed_with.is_none() && needs_cargo(it);
        let left: Vec<Found> = suites.extract_if(.., is_left).collect();
        let help = format!("run them with `{}`", cargo_test(&left.first()?.path));
        let files = listed(left.iter().map(|found| portable(&found.path)));
        Some(Problem::new(format!("not run, as they call Rust functions: {files}")).help(help))
    }
}

/// Whether it names a target, cases or a metric that only a harness has.
pub(super) fn needs_cargo(found: &Found) -> bool {
    suite::load(found, Registry::Binary).is_err() && suite::load(found, Registry::Unknown).is_ok()
}
