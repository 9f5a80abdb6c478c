//! Journals are removed at the end of a whole run, and only if nothing in it is left to resume.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::progress::say;
use crate::threads::locked;

/// A file with this extension stands beside a journal, and holds the path of [`Finished::marker`].
const DONE: &str = "done";

/// This holds the journals of finished suites until it is dropped, so that a kill or a fault in a later
/// suite does not lose the replies of an earlier one.
#[derive(Debug, Default)]
pub(crate) struct Finished {
    journals: Mutex<Vec<PathBuf>>,
    must_stay: AtomicBool,
    /// When a run is spread over processes, any of them may create this file to keep the journals of all.
    pub marker: Option<PathBuf>,
}

impl Finished {
    pub(in crate::run) fn add(&self, journal: PathBuf) {
        locked(&self.journals).push(journal);
    }

    /// The run has failed for a reason that is no verdict, and may be resumed.
    pub fn keep(&self) {
        self.must_stay.store(true, Relaxed);
        self.marker.iter().for_each(|marker| drop(File::create(marker)));
    }
}

impl Drop for Finished {
    fn drop(&mut self) {
        let journals = locked(&self.journals);
        let mut journals = journals.iter().filter(|journal| journal.exists());
        if self.must_stay.load(Relaxed) || std::thread::panicking() {
            if journals.next().is_some() {
                say(
                    "note: the replies are kept, so `--resume` (EVALGATE_RESUME=1) will not ask for them again",
                );
            }
            return;
        }
        for journal in journals {
            let marker = self.marker.as_ref().and_then(|marker| marker.to_str());
            if marker.is_none_or(|marker| fs::write(journal.with_extension(DONE), marker).is_err())
            {
                remove(journal);
            }
        }
    }
}

/// Tells whether `journal` is of a run over several processes that ended well, and removes that mark.
pub(super) fn take_if_spent(journal: &Path) -> bool {
    let done = journal.with_extension(DONE);
    let Ok(marker) = fs::read_to_string(&done) else { return false };
    drop(fs::remove_file(done));
    !Path::new(&marker).exists()
}

/// Leaves alone a journal that another run is writing.
fn remove(path: &Path) {
    if let Ok(file) = File::open(path)
        && !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
    {
        let _ = fs::remove_file(path);
    }
}
