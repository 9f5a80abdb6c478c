//! The `assert` key, of a suite and of its cases.

mod attach;
mod build;
mod item;
#[cfg(feature = "cli")]
mod schema;

pub(super) use attach::{attach, attach_early, check_coverage, with_columns};
pub(super) use build::Store;
pub(super) use item::AssertList;
#[cfg(feature = "cli")]
pub(super) use schema::definition;

#[cfg(test)]
mod tests;
