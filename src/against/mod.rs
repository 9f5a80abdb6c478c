//! `--against`: the baseline and the rules come from a git ref, so a branch cannot approve itself.

mod baseline;
mod files;
mod git;
mod load;
mod rules;

pub(crate) use baseline::RefBaseline;
pub(crate) use git::Reference;
pub(crate) use load::{HOW_TO_OVERRULE, RefGate, load, removed};
