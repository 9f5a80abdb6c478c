//! One suite from its file to its outcome. `pipeline.rs` shows the stages, which have a module each.

pub(crate) mod ask;
mod decide;
mod file;
mod last;
mod latest;
mod look;
mod options;
mod part;
mod pipeline;
mod plan;
mod prepared;
mod score;
mod store;

#[cfg(feature = "cli")]
pub(crate) use decide::{Snapshot, compare_snapshots};
pub(crate) use file::Ended;
#[cfg(feature = "cli")]
pub(crate) use last::is_free;
#[cfg(feature = "cli")]
pub(crate) use latest::Latest;
#[cfg(feature = "cli")]
pub(crate) use look::Look;
pub(crate) use options::{
    Flags, Options, ReplySource, or_variable, report_dir, switch, user_cache,
};
#[cfg(feature = "cli")]
pub(crate) use options::{cache_folder, last_runs};
pub(crate) use prepared::{Prepared, check_look, suites_to_run};
