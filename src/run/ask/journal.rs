//! The journal is a log of a run so far, so that a kill loses no reply that was paid for.
//!
//! A lock on the file, which ends with the process, keeps a second run out.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::call::{Call, CallResult, Job, Shard, Side};
use super::finished::take_if_spent;
use super::log::{Header, Record, Unfinished, Writer, file_stem, lines};
use crate::case::Step;
use crate::error::{Place, Problem, portable};
use crate::progress::say;
use crate::suite::Suite;
use crate::threads::locked;

pub(crate) struct Journal {
    path: PathBuf,
    log: Writer,
    kept: Kept,
}

/// What the run that is being resumed has paid for.
#[derive(Default)]
struct Kept {
    /// Its replies are at these offsets, as they may be large.
    offsets: BTreeMap<Call, u64>,
    /// The first steps of the calls that failed.
    steps: BTreeMap<Call, Vec<Step>>,
}

impl Journal {
    /// Starts an empty journal. A run is as valid without one, so a failure is only a warning.
    pub fn start(job: &Job<'_>, shard: Option<Shard>) -> Self {
        let path = Self::path(job, shard);
        let file = Self::open_file(&path, false);
        let log = Writer::new(file, &Header::of_calls(job, shard), &job.suite.secrets);
        log.failure().iter().for_each(|error| warn(&path, error));
        Self { path, log, kept: Kept::default() }
    }

    /// Goes on with the journal of an earlier run, if there is one.
    pub fn resume(job: &Job<'_>, shard: Option<Shard>) -> Result<Self, Problem> {
        let (path, header) = (Self::path(job, shard), Header::of_calls(job, shard));
        let mut kept = Kept::default();
        let file = open(&path)
            .and_then(|file| file.set_len(index(&file, job, &header, &mut kept)?).map(|()| file));
        let log = Writer::new(file, &header, &job.suite.secrets);
        let Some(error) = log.failure() else { return Ok(Self { path, log, kept }) };
        Err(Problem::at(&Place::file(&path), format!("cannot resume {}: {error}", job.label()))
            .help("fix that error, or run without `--resume` to start again"))
    }

    pub fn path(job: &Job<'_>, shard: Option<Shard>) -> PathBuf {
        job.scratch.join(stem(job.suite, job.side, shard) + ".journal")
    }

    /// Under `--cassette refresh` the cassette has the responses, and this file says which are new.
    pub fn path_of_refresh(suite: &Suite, scratch: &Path, shard: Option<Shard>) -> PathBuf {
        scratch.join(stem(suite, Side::Own, shard) + ".refresh.journal")
    }

    /// The file is empty unless the run `resumes`.
    pub fn open_file(path: &Path, resumes: bool) -> io::Result<File> {
        open(path).and_then(|file| if resumes { Ok(file) } else { file.set_len(0).map(|()| file) })
    }

    /// Returns the reply that the resumed run got to `call`.
    pub(super) fn reply_to(&self, call: Call) -> Option<CallResult> {
        let offset = SeekFrom::Start(*self.kept.offsets.get(&call)?);
        let mut file = locked(&self.log.file);
        let file = file.as_mut().ok()?;
        file.seek(offset).ok()?;
        let record = Record::parse(&lines(file).next()?.ok()?)?;
        Some(record.into_result(call.case, &self.log.secrets))
    }

    pub(super) fn steps_of(&self, call: Call) -> &[Step] {
        self.kept.steps.get(&call).map_or(&[], Vec::as_slice)
    }

    /// Of a call that failed it keeps only the `steps` that succeeded, so that a resumed run goes on from there.
    pub(super) fn add(&self, id: &str, result: &CallResult, steps: Vec<Step>) {
        let added = match result.reply {
            Ok(_) => self.log.add(id, result, false),
            Err(_) if steps.len() <= self.steps_of(result.call).len() => Ok(()),
            Err(_) => self.log.add_unfinished(&Unfinished {
                id: id.into(),
                repeat: result.call.repeat,
                steps,
            }),
        };
        if let Err(error) = added {
            warn(&self.path, &error.to_string());
        }
    }

    /// Lets go of the file, which an abandoned call's thread would otherwise keep locked.
    pub(super) fn close(&self) {
        let file = std::mem::replace(&mut *locked(&self.log.file), Err(ErrorKind::Other.into()));
        // A child that is just being started shares the file, and closing would leave it the lock.
        drop(file.and_then(|file| file.unlock()));
    }
}

/// Suites of one name in different folders may share a cache folder, and a matrix shares a file.
fn stem(suite: &Suite, side: Side, shard: Option<Shard>) -> String {
    let (name, file) = (&suite.found.name, &suite.found.path);
    let file = file.canonicalize().unwrap_or_else(|_| file.clone());
    let shard = shard.map(|shard| format!(".{}-of-{}", shard.number, shard.count));
    file_stem(name, side, &format!("{}\n{name}", file.display())) + &shard.unwrap_or_default()
}

fn open(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = File::options();
    // It holds whole outputs, so only its owner may read it.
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

/// Finds the replies that can be used again, and returns the length of the file's whole lines.
fn index(
    file: &File,
    job: &Job<'_>,
    wanted: &Header,
    Kept { offsets, steps }: &mut Kept,
) -> io::Result<u64> {
    let mut lines = lines(file).filter(|line| !matches!(line, Ok(it) if !it.ends_with(b"\n")));
    let Some(first) = lines.next().transpose()? else {
        say(&format!("{}: nothing to resume, so every call is made", job.label()));
        return Ok(0);
    };
    let header = Header::parse(&first)?;
    if let Some(how) = header.mismatch(wanted).or_else(|| header.code.change_to(&wanted.code, job))
    {
        return Err(io::Error::other(format!("the journal was made {how}")));
    }
    let (call_of, mut length) = (job.calls_by_id(), first.len() as u64);
    for line in lines {
        let line = line?;
        // The call of a damaged line is made again, and so are the turns that followed on it.
        let usable = |id: &str, repeat| {
            call_of(id, repeat).filter(|&call| {
                job.suite.cases[call.case].earlier_turns() == 0
                    || offsets.contains_key(&Call { case: call.case - 1, ..call })
            })
        };
        if let Some(call) = Record::parse(&line).and_then(|it| usable(&it.id, it.repeat)) {
            offsets.entry(call).or_insert(length);
        } else if let Ok(it) = serde_json::from_slice::<Unfinished>(&line) {
            steps.extend(usable(&it.id, it.repeat).zip(Some(it.steps)));
        }
        length += line.len() as u64;
    }
    say(&format!("{}: resuming; replies kept from the last run: {}", job.label(), offsets.len()));
    Ok(length)
}

fn warn(path: &Path, error: &str) {
    say(&format!("warning: {}: {error}; this run cannot be resumed", portable(path)));
}
