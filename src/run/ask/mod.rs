//! The `ask` stage: calls in, replies out.

mod call;
mod code;
mod finished;
mod journal;
mod kept;
mod open;
mod outage;
mod pool;
mod record;
mod shard;
mod targets;
#[cfg(test)]
mod tests;
mod turns;

pub(crate) use call::Shard;
pub(super) use call::{Call, CallResult, Round, Side};
pub(crate) use finished::Finished;
pub(crate) use journal::Journaling;
pub(super) use kept::{KeptReplies, ReplyWriter};
pub(super) use record::file_stem;
pub(crate) use shard::ShardFolder;
pub(super) use targets::{Batching, Extent, Replies, Targets, collect_shard, recorded};
pub(super) use turns::is_for_an_earlier_turn;
