//! The hash behind fingerprints, derived ids and file names.

use xxhash_rust::xxh64::Xxh64;

use crate::document::json;

/// How the keys of a nested map enter a digest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum KeyOrder {
    AsTyped,
    Sorted,
}

/// A 48-bit hash of a series of texts that is the same on every machine and in every release.
#[derive(Default)]
pub(crate) struct Digest(Xxh64);

impl Digest {
    pub fn add(&mut self, text: &str) -> &mut Self {
        self.0.update(text.as_bytes());
        // No UTF-8 holds this byte, so one series cannot pass for another.
        self.0.update(&[0xff]);
        self
    }

    pub fn add_number(&mut self, number: u64) -> &mut Self {
        self.add(&number.to_string())
    }

    /// Adds a text that may be the JSON of a list or a map.
    pub fn add_nested(&mut self, text: &str, order: KeyOrder) -> &mut Self {
        let is_sorted = order == KeyOrder::Sorted && text.starts_with(['{', '[']);
        match is_sorted.then(|| json::node_of(text)).flatten() {
            Some(mut node) => {
                node.sort_keys();
                self.add(&json::write(&node))
            }
            _ => self.add(text),
        }
    }

    pub fn finish(&self) -> u64 {
        self.0.digest() >> 16
    }
}
