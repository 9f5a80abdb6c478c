//! A cassette on disk: a file for each case, and the long texts that those refer to.

mod body;
mod export;
mod folder;
mod format;
mod name;
mod texts;

#[cfg(feature = "cli")]
pub(crate) use export::install;
pub(super) use folder::{Folder, Loaded};
pub(crate) use folder::{is_cassette, is_of_a_cassette};
pub(super) use name::FileName;
