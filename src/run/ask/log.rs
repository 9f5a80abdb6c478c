//! A log holds replies on disk: a line with its [`Header`], and then a line of JSON for each call.
//!
//! The journal, a shard and the replies of the last run are all logs. A turn's line holds no earlier turn.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::{Call, CallResult, Job, Shard, Side};
use super::code::Code;
use crate::case::{Case, Digest, KeyOrder, Reply, Step, StoredReply, Usage};
use crate::client::{Hidden, Secrets};
use crate::threads::locked;

const FORMAT: u64 = 2;

/// The header says what a log's replies are replies to.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Header {
    format: u64,
    suite: String,
    rival: bool,
    /// This is a digest of the ids, inputs and stubs, in any order. What is expected is no part of a call.
    questions: u64,
    repeats: usize,
    /// This is a digest of the target's identity.
    pub(super) target: u64,
    #[serde(flatten)]
    pub(super) code: Code,
    /// A shard has its number and the count of shards.
    pub(super) shard: Option<(usize, usize)>,
    /// The last run has a digest of each case's input, by its id, as a replay may take only some cases.
    pub(super) inputs: BTreeMap<String, u64>,
}

impl Header {
    pub(super) fn of_target(job: &Job<'_>) -> Self {
        let target = Digest::default().add(&job.target.identity()).finish();
        let (suite, rival) = (job.suite.found.name.clone(), job.side == Side::Rival);
        Self { format: FORMAT, suite, rival, repeats: job.repeats(), target, ..Self::default() }
    }

    /// A journal or a shard is used only for the same cases and the same code.
    pub(super) fn of_calls(job: &Job<'_>, shard: Option<Shard>) -> Self {
        let questions = job.suite.cases.iter().fold(0, |all, case| {
            let mut digest = Digest::default();
            case.turn().iter().for_each(|turn| turn.feed(&mut digest));
            case.input.feed(digest.add(&case.id), KeyOrder::AsTyped);
            case.stubs().iter().for_each(|stubs| stubs.feed(&mut digest));
            all ^ digest.finish()
        });
        let shard = shard.map(|shard| (shard.number, shard.count));
        Self { questions, code: Code::of(job), shard, ..Self::of_target(job) }
    }

    pub fn of_last_run(job: &Job<'_>) -> Self {
        let input = |case: &Case| (case.id.clone(), case.input_digest(KeyOrder::Sorted));
        Self { inputs: job.suite.cases.iter().map(input).collect(), ..Self::of_target(job) }
    }

    /// This is the one migration. In format 1 the last run had a header of its own, without a number.
    /// Its other headers and its records are read as they are.
    pub(super) fn parse(line: &[u8]) -> io::Result<Self> {
        let damaged = |_| io::Error::new(io::ErrorKind::InvalidData, "its first line is damaged");
        let header: Value = serde_json::from_slice(line).map_err(damaged)?;
        let header = match header["format"].as_u64() {
            None => json!({"target": header["target"], "inputs": header["questions"]}),
            Some(1..=FORMAT) => header,
            Some(_) => return Err(io::Error::other("it was made by another version of evalgate")),
        };
        serde_json::from_value(header).map_err(damaged)
    }

    /// Says why these replies will not do for `wanted`, in words that follow "was made".
    pub(super) fn mismatch(&self, wanted: &Self) -> Option<String> {
        Some(if self.suite != wanted.suite {
            format!("for another suite, `{}`", self.suite.escape_debug())
        } else if self.questions != wanted.questions {
            "for other cases: ids, inputs or stubs differ".into()
        } else if self.repeats != wanted.repeats {
            format!("with `repeats: {0}` or `max_repeats: {0}`", self.repeats)
        } else if (self.target, self.rival) != (wanted.target, wanted.rival) {
            "with another target, or other settings for it".into()
        } else {
            return None;
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record<'a> {
    pub id: Cow<'a, str>,
    pub repeat: usize,
    nanoseconds: Option<u64>,
    reply: Result<Stored, Cow<'a, str>>,
    /// Only an error has its tokens here, as a reply holds its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hidden: Vec<Hidden>,
    /// The turn was asked only for the sake of a later one, and was not scored.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_lead_up: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_replayed: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored(#[serde(with = "StoredReply")] Reply);

impl Record<'_> {
    /// Returns `None` if the line is damaged.
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok()
    }

    /// Makes it the result for the case at this position, with its secrets put back.
    pub fn into_result(self, case: usize, secrets: &Secrets) -> CallResult {
        let reply = self.reply.map_err(Cow::into_owned).and_then(|Stored(mut reply)| {
            let Some(name) = secrets.restore(&mut reply, &self.hidden) else { return Ok(reply) };
            // With `${NAME}` in its place, a check that looks for the key would hold.
            let name = name.escape_debug();
            Err(format!("the stored reply held the value of `{name}`; set that variable here too"))
        });
        let latency = self.nanoseconds.map(Duration::from_nanos);
        let result = CallResult::unpaid(Call { case, repeat: self.repeat }, reply);
        let usage = result.usage.or(self.usage);
        CallResult { latency, usage, is_replayed: self.is_replayed, ..result }
    }
}

/// A journal has this line for a call that failed after some of its steps were paid for.
#[derive(Serialize, Deserialize)]
pub(super) struct Unfinished {
    pub id: String,
    pub repeat: usize,
    pub steps: Vec<Step>,
}

/// Reads a log from where `file` stands, a line at a time. A line that was cut short has no line break.
pub(super) fn lines(file: impl io::Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut file = BufReader::new(file);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        file.read_until(b'\n', &mut line).map(|read| (read > 0).then_some(line)).transpose()
    })
}

/// Returns the header of the log at `path`, and its other lines.
pub(super) fn read(
    path: &Path,
) -> io::Result<(Header, impl Iterator<Item = io::Result<Vec<u8>>> + use<>)> {
    let mut lines = lines(File::open(path)?);
    Ok((Header::parse(&lines.next().transpose()?.unwrap_or_default())?, lines))
}

/// Each line is one unbuffered write, which the system keeps whatever becomes of the process.
pub(crate) struct Writer {
    /// After a failure nothing more is written.
    pub(super) file: Mutex<io::Result<File>>,
    pub(super) secrets: Secrets,
}

impl Writer {
    /// Adds to `file`, and starts with `header` if the file is empty.
    pub(super) fn new(file: io::Result<File>, header: &Header, secrets: &Secrets) -> Self {
        let file = file.and_then(|mut file| match file.metadata()?.len() {
            0 => append(&mut file, header).map(|()| file),
            _ => Ok(file),
        });
        Self { file: Mutex::new(file), secrets: secrets.clone() }
    }

    /// Writes to a file without a name, which a killed run does not leave behind.
    pub fn draft(folder: &Path, header: &Header, secrets: &Secrets) -> Self {
        let file = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        Self::new(file, header, secrets)
    }

    /// Only the first write that fails returns its error.
    pub(super) fn add(&self, id: &str, result: &CallResult, is_lead_up: bool) -> io::Result<()> {
        let own_turn = |reply: &Reply| Stored(Reply { history: None, ..reply.clone() });
        let mut reply = result.reply.as_ref().map(own_turn).map_err(Into::into);
        let hidden = reply.as_mut().map(|it| self.secrets.hide_in(&mut it.0)).unwrap_or_default();
        let nanoseconds = result.latency.map(|latency| latency.as_nanos() as u64);
        let (id, repeat) = (id.into(), result.call.repeat);
        let (usage, is_replayed) = (result.usage.filter(|_| reply.is_err()), result.is_replayed);
        let record =
            Record { id, repeat, nanoseconds, reply, usage, hidden, is_lead_up, is_replayed };
        self.write(&record)
    }

    /// Steps that hold a secret are left out, and so are asked again.
    pub(super) fn add_unfinished(&self, unfinished: &Unfinished) -> io::Result<()> {
        let is_clean = self.secrets.hide_in(&mut serde_json::to_string(unfinished)?).is_empty();
        if is_clean { self.write(unfinished) } else { Ok(()) }
    }

    fn write(&self, line: &impl Serialize) -> io::Result<()> {
        let mut file = locked(&self.file);
        let written = file.as_mut().map_or(Ok(()), |file| append(file, line));
        written.inspect_err(|error| *file = Err(io::Error::other(error.to_string())))
    }

    /// Returns the failure that stopped it, if there was one.
    pub(super) fn failure(&self) -> Option<String> {
        locked(&self.file).as_ref().err().map(ToString::to_string)
    }

    /// Copies the whole log, and fails if any part of it could not be written.
    pub fn copy_to(&self, copy: &mut dyn Write) -> io::Result<()> {
        let mut file = locked(&self.file);
        let file = file.as_mut().map_err(|error| io::Error::other(error.to_string()))?;
        file.rewind().and_then(|()| io::copy(file, copy)).map(drop)
    }
}

fn append(file: &mut File, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(&line))
}

/// Starts a file name that any system takes. `key` tells apart names that look alike in it.
pub(crate) fn file_stem(suite: &str, side: Side, key: &str) -> String {
    const LONGEST: usize = 60;
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
    let name: String = suite.chars().map(plain).take(LONGEST).collect();
    let side = if side == Side::Rival { "-rival" } else { "" };
    format!("{name}{side}-{:012x}", Digest::default().add(key).finish())
}
