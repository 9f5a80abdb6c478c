//! The replies of a run so far, kept so that a kill loses none that were paid for.
//!
//! Each is one unbuffered write, which the system keeps whatever becomes of the process. A lock on
//! the file, which ends with the process too, keeps a second run out.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::call::{Call, CallResult, Job, Shard};
use super::finished::take_if_spent;
use super::record::{Decoder, Header, decode, encode, file_stem};
use crate::client::Secrets;
use crate::error::{Place, Problem, portable};
use crate::progress::say;

/// Where the file has the reply to each call of the run that is being resumed: an offset and a length.
type Kept = BTreeMap<Call, (usize, usize)>;

/// What a run does about its target's journal.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Journaling {
    Start,
    Resume,
    /// A run of some cases leaves that of a whole one as it is.
    Off,
}

pub(super) struct Journal {
    path: PathBuf,
    /// `None` after a failed write.
    file: Mutex<Option<File>>,
    kept: Kept,
    secrets: Secrets,
}

impl Journal {
    /// An empty journal. A run is as valid without one, so a failure is only a warning.
    pub fn start(job: &Job<'_>, shard: Option<Shard>) -> Option<Self> {
        let path = path(job, shard);
        let file = open(&path).and_then(|file| restart(file, &Header::new(job, shard)));
        let file = file.inspect_err(|error| warn(&path, error)).ok()?;
        Some(Self {
            path,
            file: Mutex::new(Some(file)),
            kept: Kept::new(),
            secrets: job.secrets.clone(),
        })
    }

    /// Goes on with the journal of an earlier run, if there is one.
    pub fn resume(job: &Job<'_>, shard: Option<Shard>) -> Result<Self, Problem> {
        let path = path(job, shard);
        let file = open(&path).and_then(|file| reopen(file, job, shard));
        let (file, kept) = file.map_err(|error| {
            Problem::at(&Place::file(&path), format!("cannot resume {}: {error}", job.label()))
                .help("put that right, or run without `--resume` to start again")
        })?;
        Ok(Self { path, file: Mutex::new(Some(file)), kept, secrets: job.secrets.clone() })
    }

    /// The reply that the resumed run got to `call`. It is read only now, as replies can be large.
    pub fn kept(&self, call: Call) -> Option<CallResult> {
        let &(offset, length) = self.kept.get(&call)?;
        let mut line = vec![0; length];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = file.as_mut()?;
        let read =
            file.seek(SeekFrom::Start(offset as u64)).and_then(|_| file.read_exact(&mut line));
        file.seek(SeekFrom::End(0)).and(read).ok()?;
        decode(&line, &self.secrets, |_, _| Some(call)).ok()?
    }

    /// Errors are left out, so that a resumed run asks again.
    pub fn add(&self, id: &str, result: &CallResult) {
        if result.reply.is_err() {
            return;
        }
        let line = encode(id, result, &self.secrets);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(Err(error)) = file.as_mut().map(|file| file.write_all(&line)) {
            warn(&self.path, &error);
            *file = None;
        }
    }

    /// Lets go of the file, which an abandoned call's thread would otherwise keep locked.
    pub fn close(&self) {
        if let Some(file) = self.file.lock().unwrap_or_else(PoisonError::into_inner).take() {
            // A child that is just being started shares the file, and closing would leave it the lock.
            let _ = file.unlock();
        }
    }
}

/// Suites of one name in different folders may share `scratch`.
pub(super) fn path(job: &Job<'_>, shard: Option<Shard>) -> PathBuf {
    let suite_file = job.path.canonicalize().unwrap_or_else(|_| job.path.into());
    // The entries of a matrix share a file.
    let stem = file_stem(job.suite, job.side, &format!("{}\n{}", suite_file.display(), job.suite));
    let part = shard.map(|shard| format!(".{}-of-{}", shard.number, shard.count));
    job.scratch.join(format!("{stem}{}.journal", part.unwrap_or_default()))
}

fn open(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = File::options();
    // It holds whole outputs, as the last run does.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.read(true).write(true).create(true).truncate(false).open(path)?;
    // Any other error is that of a network file system without locks.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Err(io::Error::other("another run is using the journal"));
    }
    if take_if_spent(path) {
        file.set_len(0)?;
    }
    Ok(file)
}

fn restart(mut file: File, header: &Header) -> io::Result<File> {
    cut(&mut file, 0)?;
    file.write_all(&header.line())?;
    Ok(file)
}

fn cut(file: &mut File, length: u64) -> io::Result<()> {
    file.set_len(length)?;
    file.seek(SeekFrom::Start(length)).map(drop)
}

fn reopen(mut file: File, job: &Job<'_>, shard: Option<Shard>) -> io::Result<(File, Kept)> {
    let wanted = Header::new(job, shard);
    let mut reader = BufReader::new(&file);
    let mut line = Vec::new();
    let mut whole_bytes = reader.read_until(b'\n', &mut line)?;
    if !line.ends_with(b"\n") {
        say(&format!("{}: nothing to resume, so every call is made", job.label()));
        return Ok((restart(file, &wanted)?, Kept::new()));
    }
    let header: Header =
        serde_json::from_slice(&line).map_err(|_| io::Error::other("the journal is damaged"))?;
    if let Some(how) = header.mismatch(&wanted).or_else(|| header.code.change_to(&wanted.code, job))
    {
        return Err(io::Error::other(format!("the journal was made {how}")));
    }
    let decoder = Decoder::new(job);
    let mut kept = Kept::new();
    loop {
        line.clear();
        reader.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            break;
        }
        // The call of a damaged line is simply made again.
        if let Some(CallResult { call, .. }) = decoder.decode(&line)
            // So is a turn that followed on such a call.
            && (job.cases[call.case].earlier_turns() == 0
                || kept.contains_key(&Call { case: call.case - 1, ..call }))
        {
            kept.entry(call).or_insert((whole_bytes, line.len()));
        }
        whole_bytes += line.len();
    }
    say(&format!("{}: resuming; replies kept from the last run: {}", job.label(), kept.len()));
    cut(&mut file, whole_bytes as u64)?;
    Ok((file, kept))
}

fn warn(path: &Path, error: &io::Error) {
    say(&format!("warning: {}: {error}; this run cannot be resumed", portable(path)));
}
