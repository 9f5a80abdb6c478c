//! This module takes one suite from its file to its outcome. `pipeline.rs` shows the stages.

pub(crate) mod ask;
mod capped;
mod cassette;
mod decide;
mod drift;
mod file;
#[cfg(feature = "cli")]
mod last_replies;
mod last_run;
mod loading;
mod look;
mod mutants;
mod opponents;
mod options;
mod pipeline;
mod plan;
mod prefer;
mod prepared;
mod score;
mod store;
mod subset;
mod unpaid;

#[cfg(feature = "cli")]
pub(crate) use decide::{Snapshot, compare_snapshots};
pub(crate) use file::Ended;
#[cfg(feature = "cli")]
pub(crate) use last_replies::last_replies;
#[cfg(feature = "cli")]
pub(crate) use last_run::is_free;
pub(crate) use loading::{check_look, suites_to_run};
#[cfg(feature = "cli")]
pub(crate) use look::Look;
pub(crate) use options::{
    Flags, Options, ReplySource, or_variable, report_dir, switch, user_cache,
};
#[cfg(feature = "cli")]
pub(crate) use options::{cache_folder, last_runs};
pub(crate) use prepared::Prepared;
#[cfg(feature = "cli")]
pub(crate) use unpaid::UnpaidRun;
