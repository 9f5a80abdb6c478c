//! From YAML to a suite that is known to be sound. Past here, nothing checks a string.

mod admission;
mod assertions;
mod baseline;
mod case_rows;
mod cases;
mod coverage;
mod definition;
mod discover;
mod entry;
mod found;
mod included;
mod keys;
mod literals;
mod load;
mod matrix;
mod metrics;
mod orphans;
mod reasoning;
mod schema;
mod smells;
mod split_cases;
mod tests_of;
mod tool_calls;
mod trials;
mod turns;

pub(crate) use definition::{Limits, SnapshotRule, Suite, SuiteGauge, SuiteMetric, is_tagged};
pub(crate) use discover::{Search, split_glob};
pub(crate) use found::{Container, Found, MatrixEntry, with_entry};
pub(crate) use included::is_no_suite;
pub(crate) use load::{Registry, load, load_earlier, load_in};
pub(crate) use orphans::orphans;
pub(crate) use reasoning::Reasoning;
pub(crate) use schema::json_schema;
pub(crate) use smells::smells;
pub(crate) use tests_of::Test;
pub(crate) use trials::{Labelled, MinimalPair};
