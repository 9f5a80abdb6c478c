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
        let is_implied = match (&self.terms, &other.terms) {
            (Terms::AllOf(these), Terms::AllOf(those)) => these.is_superset(those),
            (Terms::AnyOf(these), Terms::AnyOf(those)) => these.is_subset(those),
            (Terms::AllOf(these), Terms::AnyOf(those)) => !these.is_disjoint(those),
            (Terms::AnyOf(these), Terms::AllOf(those)) => these.len() == 1 && these == those,
            (Terms::AtMost(this), Terms::AtMost(that)) => this <= that,
            (Terms::AtLeast(this), Terms::AtLeast(that)) => this >= that,
            _ => false,
        };
        is_implied && self.setting == other.setting
    }
}
