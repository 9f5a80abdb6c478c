//! Metrics that call out.

use crate::metric::Kind;

/// The registry: one line a family.
pub(crate) const FAMILIES: &[&[Kind]] = &[];
