//! The `decide` stage turns tallies into more calls or into verdicts. It reads and writes nothing.

mod alike;
mod baseline;
mod breakdown;
mod cases;
mod details;
mod extras;
mod known_failures;
mod labels;
mod results;
mod rounds;
pub(super) mod rows;
#[cfg(feature = "cli")]
mod snapshots;
mod stubs;
mod verdicts;
mod warnings;

pub(super) use results::{Decided, decide};
pub(super) use rounds::next_round;
#[cfg(feature = "cli")]
pub(crate) use snapshots::{Snapshot, compare_snapshots};
