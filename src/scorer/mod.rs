//! Metrics that call out.

mod command;
mod nli;

use crate::metric::Kind;

/// The registry: one line a family.
pub(crate) const FAMILIES: &[&[Kind]] = &[command::KINDS];
