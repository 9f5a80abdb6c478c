//! The `file` stage: an outcome goes into the report folder, if the run has one.

use super::Options;
use crate::baseline::Scores;
use crate::error::Problem;
use crate::outcome::Outcome;
use crate::report::folder::Folder;

pub(super) fn file(
    outcome: Outcome,
    proposal: Option<&Scores>,
    options: &Options,
) -> Result<Outcome, Problem> {
    if let Some(folder) = &options.report_dir {
        Folder(folder).add(&outcome, proposal)?;
    }
    Ok(outcome)
}
