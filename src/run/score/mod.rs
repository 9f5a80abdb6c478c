//! The `score` stage turns each reply into a tally for each metric.

mod agreement;
mod replies;
mod scheduling;
mod scored;
mod trials;
mod versions;

pub(super) use replies::score;
pub(super) use scheduling::score_many;
pub(super) use scored::{CaseReplies, Scored, ScoredReply};
pub(super) use trials::{Trials, try_metrics};
pub(super) use versions::score_by_versions;
