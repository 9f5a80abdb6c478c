//! Cases that are the turns of one conversation. They follow one another in a suite.

use std::ops::Range;

use super::{Case, Digest};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Turn {
    /// From 1.
    pub number: usize,
    /// A digest of the inputs of the turns before it.
    pub earlier: u64,
}

impl Turn {
    pub fn feed(self, digest: &mut Digest) {
        digest.add("turn").add(&self.earlier.to_string());
    }
}

/// The positions of the turns of the conversation that the case at `position` belongs to. A case that
/// is no turn is alone in it.
pub(crate) fn turns_around(cases: &[Case], position: usize) -> Range<usize> {
    let later = cases[position + 1..].iter().take_while(|case| case.earlier_turns() > 0);
    position - cases[position].earlier_turns()..position + 1 + later.count()
}
