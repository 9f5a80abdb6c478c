//! Metrics that call out.

mod command;
pub(crate) mod judged;
mod nli;

use crate::metric::Kind;

/// The registry: one line a family.
pub(crate) const FAMILIES: &[&[Kind]] = &[command::KINDS, judged::KINDS];
