//! One suite from start to outcome.

pub(crate) mod calls;
