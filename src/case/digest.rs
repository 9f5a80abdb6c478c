//! The hash behind fingerprints, derived ids and file names.

use xxhash_rust::xxh64::Xxh64;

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

    pub fn finish(&self) -> u64 {
        self.0.digest() >> 16
    }
}
