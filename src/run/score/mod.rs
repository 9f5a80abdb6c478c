//! The `score` stage: replies in, and each case's tallies out, reply by reply.

mod replies;
mod scheduling;
mod scored;
mod trials;

pub(super) use replies::score;
pub(super) use scored::{CaseReplies, Scored, ScoredReply};
pub(super) use trials::{Trials, try_metrics};
