//! A run of some cases cuts its suite down to that subset, which then takes the usual stages.

mod choose;
mod narrow;
mod survey;

pub(super) use choose::{Chosen, choose};
pub(super) use narrow::{keep_agreements, narrow};
pub(super) use survey::survey;
