//! The `assert` key, of a suite and of its cases.

mod attach;
mod build;
mod item;
mod schema;

pub(super) use attach::{attach, attach_early, check_coverage, with_columns};
pub(super) use build::Store;
pub(super) use item::AssertList;
pub(super) use schema::definition;

#[cfg(test)]
mod tests;
