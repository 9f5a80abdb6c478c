//! Mutants: wrong replies made from a good one, to learn what a suite would let through.
//!
//! A mutant must surely be wrong, and a `harmless` one surely not, so each rule skips a reply when
//! in doubt. All is pure, and seeded by the case's id.

mod kind;
mod spoiler;

pub(crate) use kind::{Kind, Mutant, Skip};
pub(crate) use spoiler::Spoiler;
