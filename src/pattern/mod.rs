//! What a text or a JSON value must look like: regular expressions, and JSON with tests in it.

mod compare;
mod decimal;
mod expression;
mod index;
mod mismatch;
mod read;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use compare::Leniency;
pub(crate) use expression::{Expression, is_verbose};
pub(crate) use index::Index;
pub(crate) use mismatch::Mismatch;
pub(crate) use tree::Pattern;
