//! Results that cost time or money, kept on disk under a hash of their inputs.
//!
//! An entry is a file: a checksum of its key and content, then the content. If it is missing,
//! damaged or cannot be written, the work is simply done again, so nothing here returns an error.
//! A folder that cannot be written gets a warning, as that work may cost money on every run.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fmt, fs};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use crate::error::portable;
use crate::progress::say;
use crate::threads::locked;

/// The folders that have had their warning. Every metric of every suite may share one.
static UNWRITABLE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A hash of every input to a result. The inputs may be private, so they are not stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(u128);

impl Key {
    pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = Xxh3Default::new();
        for part in parts {
            // Hashing the lengths keeps `["ab", "c"]` apart from `["a", "bc"]`.
            hasher.update(&(part.as_ref().len() as u64).to_le_bytes());
            hasher.update(part.as_ref());
        }
        Self(hasher.digest128())
    }

    fn checksum(self, content: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(content, self.0 as u64).to_le_bytes()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// A folder of results, which any number of threads and processes may share.
#[derive(Debug, Clone)]
pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// `kind` names a folder, so that a user can empty one kind of result alone.
    pub fn new(scratch: &Path, kind: &str) -> Self {
        Self { folder: scratch.join("cache").join(kind) }
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        serde_json::from_slice(&self.get_bytes(key)?).ok()
    }

    pub fn put(&self, key: Key, value: &impl Serialize) {
        if let Ok(json) = serde_json::to_vec(value) {
            self.put_bytes(key, &json);
        }
    }

    pub fn get_bytes(&self, key: Key) -> Option<Vec<u8>> {
        let entry = fs::read(self.file_of(key)).ok()?;
        let (checksum, content) = entry.split_first_chunk()?;
        (*checksum == key.checksum(content)).then(|| content.to_vec())
    }

    pub fn put_bytes(&self, key: Key, content: &[u8]) {
        let path = self.file_of(key);
        let folder = path.parent().unwrap_or(&self.folder);
        let write = || {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&[&key.checksum(content), content].concat())?;
            file.persist(&path).map_err(|failed| failed.error)
        };
        if let Err(error) = write()
            && locked(&UNWRITABLE).insert(self.folder.clone())
        {
            say(&format!(
                "warning: cannot write to the cache {}: {error}; the next run will ask the model \
                 again, unless `EVALGATE_CACHE_DIR` names a folder that can be written to",
                portable(&self.folder)
            ));
        }
    }

    /// Entries are spread over 256 folders, so that no folder grows too large.
    fn file_of(&self, key: Key) -> PathBuf {
        let name = key.to_string();
        self.folder.join(&name[..2]).join(&name[2..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_found_under_its_own_key_and_kind_alone() {
        let scratch = tempfile::tempdir().unwrap();
        let cache = Cache::new(scratch.path(), "judge");
        cache.put(Key::of(["ab", "c"]), &(4, "close"));
        assert_eq!(cache.get(Key::of(["ab", "c"])), Some((4, "close".to_owned())));
        assert_eq!(cache.get_bytes(Key::of(["a", "bc"])), None);
        assert_eq!(Cache::new(scratch.path(), "models").get_bytes(Key::of(["ab", "c"])), None);
    }

    #[test]
    fn an_entry_that_is_cut_short_altered_or_misplaced_is_a_miss() {
        let scratch = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::new(scratch.path(), "judge"), Key::of(["a"]));
        cache.put(Key::of(["b"]), &125);
        cache.put(key, &125);
        let (path, whole) = (cache.file_of(key), fs::read(cache.file_of(key)).unwrap());
        let mut damaged = vec![fs::read(cache.file_of(Key::of(["b"]))).unwrap()];
        for at in 0..whole.len() {
            let mut altered = whole.clone();
            altered[at] ^= 1;
            damaged.extend([altered, whole[..at].to_vec()]);
        }
        for entry in damaged {
            fs::write(&path, entry).unwrap();
            assert_eq!(cache.get::<u32>(key), None);
        }
        cache.put(key, &7);
        assert_eq!(cache.get(key), Some(7));
    }

    #[test]
    fn a_folder_that_cannot_be_written_only_misses() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache::new(file.path(), "judge");
        cache.put(Key::of(["a"]), &1);
        assert_eq!(cache.get::<u32>(Key::of(["a"])), None);
    }
}
