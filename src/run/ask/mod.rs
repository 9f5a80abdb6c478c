//! The `ask` stage takes a round of calls to a [`Source`], which delivers their replies.

mod call;
mod code;
mod dataset;
mod finished;
mod journal;
mod live;
mod log;
mod outage;
mod pool;
mod replay;
mod shard;
mod source;
#[cfg(test)]
mod tests;
mod turns;

pub(crate) use call::Call;
pub(crate) use call::Shard;
pub(super) use call::{CallResult, Job, Round, Side};
pub(super) use dataset::Dataset;
pub(crate) use finished::Finished;
pub(super) use journal::Journal;
pub(super) use live::Live;
pub(super) use log::{Header, Writer, file_stem};
pub(super) use replay::Replay;
pub(crate) use shard::ShardFolder;
pub(super) use shard::{Collected, Shards, ask_share, cassette_of_shard, collect};
pub(super) use source::{Batching, Replies, Source, Sources};
