//! What a check asks, in a form that shows whether another asks no more.

use std::collections::BTreeSet;

pub(crate) struct Demand {
    /// The check's other settings. Two demands are compared only if these are equal.
    pub setting: String,
    pub terms: Terms,
}

pub(crate) enum Terms {
    AllOf(BTreeSet<String>),
    AnyOf(BTreeSet<String>),
    AtMost(usize),
    AtLeast(usize),
}

impl Demand {
    /// Whether every reply that meets this meets `other`.
    pub fn implies(&self, other: &Self) -> bool {
        self.setting == other.setting && self.terms.imply(&other.terms)
    }
}

impl Terms {
    fn imply(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::AllOf(these), Self::AllOf(those)) => these.is_superset(those),
            (Self::AnyOf(these), Self::AnyOf(those)) => these.is_subset(those),
            (Self::AllOf(these), Self::AnyOf(those)) => !these.is_disjoint(those),
            (Self::AnyOf(these), Self::AllOf(those)) => these.len() == 1 && these == those,
            (Self::AtMost(this), Self::AtMost(that)) => this <= that,
            (Self::AtLeast(this), Self::AtLeast(that)) => this >= that,
            _ => false,
        }
    }
}
