//! A cassette on disk: a file for each case, and the long texts that those refer to.

mod body;
mod folder;
mod format;
mod name;
mod texts;

pub(super) use folder::{Folder, Loaded};
pub(super) use name::FileName;
