//! A run of some of a suite's cases. The suite is cut down to them, and then takes the usual stages.

mod choose;
mod narrow;
mod survey;

pub(super) use choose::{Chosen, choose};
pub(super) use narrow::narrow;
pub(super) use survey::Survey;
