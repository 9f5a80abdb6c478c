//! The `ask` stage: calls in, replies out.

mod call;
mod finished;
mod journal;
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
pub(crate) use shard::ShardFolder;
pub(super) use targets::{Batching, Replies, Targets, collect_shard};
pub(super) use turns::is_for_an_earlier_turn;
