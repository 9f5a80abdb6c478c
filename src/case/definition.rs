//! A case as its suite defines it.

use super::{Digest, Expected, Input, Relevant};
use crate::error::Place;

/// Snapshots record a negation pair by its two ids alone, so this must never change.
const NEGATED_SUFFIX: &str = "/negated";

/// The id of the negated half of the case `id`.
pub(crate) fn negated_id(id: &str) -> String {
    format!("{id}{NEGATED_SUFFIX}")
}

/// The id of the case that `id` is the negated half of, if it is one.
pub(crate) fn first_half_id(id: &str) -> Option<&str> {
    id.strip_suffix(NEGATED_SUFFIX)
}

/// One question and what is known about its answer. A recorded reply travels apart from it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Case {
    pub id: String,
    pub input: Input,
    pub expected: Option<Expected>,
    pub relevant: Option<Relevant>,
    pub tags: Vec<String>,
    pub cluster: Option<String>,
    pub must_pass: bool,
    /// Set on both halves of a negation pair. The negated half follows the other in a suite.
    pub pair: Option<Box<Pair>>,
    pub place: Place,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Pair {
    pub is_negated_half: bool,
    pub other_expected: Option<Expected>,
}

impl Case {
    /// A case that has nothing but its input yet.
    pub fn new(id: impl Into<String>, input: Input, place: Place) -> Self {
        let id = id.into();
        Self {
            id,
            input,
            expected: None,
            relevant: None,
            tags: Vec::new(),
            cluster: None,
            must_pass: false,
            pair: None,
            place,
        }
    }

    /// The acceptable answers; none if it has no `expected`.
    pub fn answers(&self) -> &[String] {
        self.expected.as_ref().map_or(&[], Expected::answers)
    }

    pub fn is_unanswerable(&self) -> bool {
        self.expected.as_ref().is_some_and(Expected::is_unanswerable)
    }

    pub fn is_negated_half(&self) -> bool {
        self.pair.as_ref().is_some_and(|pair| pair.is_negated_half)
    }

    /// Changes when the question or what is expected of it does, whatever their order in the file.
    /// Baselines store it, so its value for a case must never change.
    pub fn fingerprint(&self) -> u64 {
        let mut digest = Digest::default();
        self.input.feed(&mut digest);
        self.expected.iter().for_each(|expected| expected.feed(&mut digest));
        self.relevant.iter().for_each(|relevant| relevant.feed(&mut digest));
        digest.finish()
    }
}
