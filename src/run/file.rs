//! The `file` stage keeps an outcome as the last run, and adds it to the report folder if there is one.

use super::Options;
use super::last_run::CurrentRun;
use crate::baseline::Proposal;
use crate::error::Problem;
use crate::outcome::{Outcome, State, Written};
use crate::report::folder::Folder;

pub(crate) struct Ended {
    pub outcome: Outcome,
    /// If the report folder lacks the outcome, this says why. It fails the run once the scores are shown.
    pub unfiled: Option<Problem>,
}

/// This is what a run leaves to be filed.
pub(super) struct Ran {
    pub outcome: Outcome,
    pub proposal: Option<Proposal>,
    pub this_run: Option<CurrentRun>,
}

impl From<Outcome> for Ran {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, proposal: None, this_run: None }
    }
}

pub(super) fn file(ran: impl Into<Ran>, options: &Options) -> Ended {
    let Ran { mut outcome, proposal, this_run } = ran.into();
    outcome.commands.is_live = options.live && !options.mutants;
    outcome.commands.test = options.cargo_test.map(|of| of(&outcome.name, outcome.file.path()));
    if let Some(run) = this_run {
        run.keep(&mut outcome);
    }
    let folder = options.report_dir.as_deref().map(Folder);
    let unfiled = folder.and_then(|folder| folder.add(&outcome, proposal.as_ref()).err());
    let is_unfinished = match &outcome.state {
        State::NotLoaded(_) | State::NotMeasured(_) => true,
        State::Measured(results) => !results.is_within_max_errors(),
        State::Ignored | State::Collected { .. } | State::Removed | State::Mutated(_) => false,
    };
    if is_unfinished || unfiled.is_some() || matches!(outcome.written, Written::Failed(_)) {
        options.finished.keep();
    }
    Ended { outcome, unfiled }
}
