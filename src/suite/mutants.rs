//! The `mutants` key.

use crate::mutant::Kind;
use crate::setting::{OneOrMany, Share, section};
use crate::stats::Fixed;

section! {
    #[derive(Default)]
    pub(crate) struct MutantSettings {
        /// The share of the mutants that must be caught; 1 if left out.
        min: Option<Share>,
        /// The kinds of mutant that are not made.
        skip: Option<OneOrMany<Kind>>,
    }
}

impl MutantSettings {
    pub fn least_caught(&self) -> Fixed {
        self.min.as_ref().map_or(Fixed::ONE, |share| share.0.into())
    }

    pub fn skips(&self, kind: Kind) -> bool {
        self.skip.as_ref().is_some_and(|kinds| kinds.0.contains(&kind))
    }
}
