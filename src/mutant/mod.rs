//! Mutants: wrong replies made from a good one, to learn what a suite would let through.
//!
//! A mutant must surely be wrong, and a `harmless` one surely not, so each rule skips a reply when
//! in doubt. All is pure, and seeded by the case's id.

mod calls;
mod harmless;
mod json;
mod kind;
mod negate;
mod number;
mod output;
mod prose;
mod question;
mod spoiler;
mod swap;
#[cfg(test)]
mod tests;
mod truncate;

pub(crate) use kind::{Kind, Skip};
pub(crate) use question::is_open;
pub(crate) use spoiler::Spoiler;
