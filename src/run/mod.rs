//! One suite from its file to its outcome. `pipeline.rs` shows the stages, which have a module each.

pub(crate) mod ask;
mod file;
mod judge;
mod options;
mod pipeline;
mod plan;
mod prepared;
mod score;
mod store;

pub(crate) use file::Ended;
#[cfg(feature = "cli")]
pub(crate) use judge::{Snapshot, compare_snapshots};
pub(crate) use options::{
    Flags, Options, ReplySource, or_variable, report_dir, switch, user_cache,
};
pub(crate) use prepared::{Prepared, suites_to_run};
