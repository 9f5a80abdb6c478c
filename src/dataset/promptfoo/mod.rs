//! promptfoo's assertions as ours, for a dataset's `__expected` columns and for `evalgate import`.

mod cell;
mod checks;
mod meaning;
pub(crate) mod yaml;

pub(super) use cell::{answer_in, assertions_in, is_of_assertions};
#[cfg(feature = "cli")]
pub(crate) use {
    cell::assertion_in,
    checks::Check,
    meaning::{checks, printed, texts},
};

/// Why something has no counterpart in a suite, and if possible what to write instead.
pub(crate) type Why = String;
