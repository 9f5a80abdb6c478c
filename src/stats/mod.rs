//! Numbers in, numbers out.

mod agreement;
mod fixed;

pub(crate) use agreement::{kappa, spearman};
pub(crate) use fixed::Fixed;
