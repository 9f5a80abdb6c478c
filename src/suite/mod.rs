//! From YAML to a suite that is known to be sound. Past here, nothing checks a string.

mod admission;
mod assertions;
mod baseline;
mod calibration;
mod case_rows;
mod cases;
mod cassette;
mod concealing;
mod coverage;
mod definition;
mod discover;
mod drafts;
mod entry;
mod found;
mod included;
mod keys;
mod known_failures;
mod label_checks;
mod labels;
mod literals;
mod load;
mod matrix;
mod metric;
mod metrics;
mod missing;
mod mutants;
mod orphans;
mod placeholders;
mod preference;
mod reasoning;
#[cfg(feature = "cli")]
mod schema;
#[cfg(feature = "cli")]
mod smells;
mod split_cases;
mod stubs;
mod tags;
mod target_checks;
mod tests_of;
mod trials;
mod turns;
mod unread;

pub(crate) use calibration::Trial;
pub(crate) use definition::{Shortened, SnapshotRule, Suite, SuiteGauge, is_tagged};
pub(crate) use discover::{Search, split_glob};
pub(crate) use found::{Container, Found, MatrixEntry, with_entry};
pub(crate) use included::{files_of_scoring, is_no_suite};
#[cfg(feature = "cli")]
pub(crate) use labels::{EXACT_ENDS, LabelledRow};
pub(crate) use labels::{Labelled, Subject};
pub(crate) use load::{Registry, load, load_earlier, load_in};
pub(crate) use metric::SuiteMetric;
pub(crate) use missing::missing;
pub(crate) use mutants::MutantSettings;
pub(crate) use reasoning::Reasoning;
#[cfg(feature = "cli")]
pub(crate) use schema::json_schema;
#[cfg(feature = "cli")]
pub(crate) use smells::smells;
pub(crate) use tests_of::Test;
pub(crate) use trials::MinimalPair;
