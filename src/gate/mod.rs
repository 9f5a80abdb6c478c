//! Turns tallies and a policy into verdicts. Nothing here reads or writes files.

pub(crate) mod auto;
mod chance;
mod changes;
mod clusters;
mod comparison;
mod deciding;
mod diagnosis;
mod estimate;
mod limits;
mod moves;
mod pairing;
mod plan;
mod policy;
mod preference;
mod proposal;
mod slice;
mod slicing;
#[cfg(test)]
mod tests;
mod verdict;

pub(crate) use chance::{Chance, Finding};
pub(crate) use changes::Changes;
pub(crate) use comparison::{Comparison, compare, compare_samples};
pub(crate) use deciding::{Gate, Verdicts, name_regressed_assertions};
pub(crate) use diagnosis::Diagnosis;
pub(crate) use estimate::Estimate;
pub(crate) use limits::{Limits, holds_in_most_replies, misses_too_often};
pub(crate) use pairing::{Pairing, Unpaired};
pub(crate) use plan::PowerModel;
pub(crate) use policy::{Policy, Regression, Require};
pub(crate) use preference::{Preferences, Preferred};
pub(crate) use proposal::{carry_over, record, take_over};
pub(crate) use slice::{RegressedSlice, Slice};
pub(crate) use slicing::Slicing;
pub(crate) use verdict::{Decision, Verdict, decide};

/// Fewer changes than this cannot be significant by an exact test, whatever a bootstrap says.
pub(crate) const FEWEST_CHANGES: usize = 5;

/// With fewer clusters than this, a bootstrap is too sure of itself.
pub(crate) const FEWEST_CLUSTERS: usize = 20;
