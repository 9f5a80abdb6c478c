//! Numbers in, numbers out.

mod fixed;

pub(crate) use fixed::Fixed;
