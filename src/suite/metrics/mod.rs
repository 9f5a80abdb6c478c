//! The `metrics` key.

mod build;
mod filled;
mod keys;
mod list;
mod names;
mod schema;

pub(super) use build::{Builder, Declared};
pub(super) use keys::Range;
pub(super) use list::{MetricList, main_key};
#[cfg(feature = "cli")]
pub(super) use names::kinds;
pub(super) use names::{Named, Resolved, UnknownMetrics};
