//! The `decide` stage: tallies in, and more calls or the verdicts out. It reads and writes nothing.

mod alike;
mod baseline;
mod breakdown;
mod cases;
mod details;
mod extras;
mod labels;
mod results;
mod rounds;
mod rows;
#[cfg(feature = "cli")]
mod snapshots;
mod verdicts;
mod warnings;

pub(super) use results::{Decided, decide};
pub(super) use rounds::next_round;
#[cfg(feature = "cli")]
pub(crate) use snapshots::{Snapshot, compare_snapshots};
