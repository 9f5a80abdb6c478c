//! `--against`: the baseline and the rules come from a git ref, so a branch cannot approve itself.

mod baseline;
mod cases;
mod checkers;
mod earlier;
mod files;
mod git;
mod load;
mod moves;
mod rules;
mod submodules;
mod tree;
mod unasked;
mod ways;

pub(crate) use baseline::{RefBaseline, Rescored};
pub(crate) use cases::{EditedCases, RefCases};
pub(crate) use git::Reference;
#[cfg(feature = "cli")]
pub(crate) use load::unknown_approvals;
pub(crate) use load::{Permits, RefGate, approval_of_removal, how_to_approve, load};
pub(crate) use moves::removed;
