//! A share of a suite's calls, made on one machine and judged with the others on another.

mod folder;

use folder::EXTENSION;
pub(crate) use folder::ShardFolder;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::call::{Call, CallResult, Job, Shard, every_call};
use super::code::Code;
use super::finished::Finished;
use super::journal::{self, Journaling};
use super::open::OpenTarget;
use super::record::{Decoder, Header, encode, file_stem};
use crate::case::turns_around;
use crate::error::{Place, Problem, Problems, portable};

/// Writes the replies of one shard to `folder`, and returns how many there are.
pub(super) fn collect(
    job: Job<'_>,
    journaling: Journaling,
    shard: Shard,
    folder: &Path,
    finished: &Finished,
) -> Result<usize, Problems> {
    let calls = share(&job, shard);
    let (mut writer, mut has_errors) = (Writer::create(&job, shard, folder)?, false);
    OpenTarget::start(job, journaling, Some(shard))?.ask(&calls, &mut |result| {
        has_errors |= result.reply.is_err();
        writer.add(&encode(&job.cases[result.call.case].id, &result, job.secrets));
    })?;
    writer.finish()?;
    // With the journal, a resumed shard pays for its failed calls alone.
    if has_errors {
        finished.keep();
    }
    finished.add(journal::path(&job, Some(shard)));
    Ok(calls.len())
}

/// The calls of one shard, sorted. They are dealt out in the order of the ids, so shares do not depend
/// on the order of the cases, and the turns of a conversation stay together in each repeat.
fn share(job: &Job<'_>, shard: Shard) -> Vec<Call> {
    let mut firsts = every_call(job.cases.len(), job.repeats());
    firsts.retain(|call| job.cases[call.case].earlier_turns() == 0);
    firsts.sort_by_key(|call| &job.cases[call.case].id);
    let turns =
        |call: Call| turns_around(job.cases, call.case).map(move |case| Call { case, ..call });
    let dealt = firsts.into_iter().skip(shard.number - 1).step_by(shard.count);
    let mut calls: Vec<Call> = dealt.flat_map(turns).collect();
    calls.sort();
    calls
}

/// Writes under another name until the shard is whole.
struct Writer {
    path: PathBuf,
    /// The first failure is kept for `finish`, since the calls still reach the journal.
    file: io::Result<BufWriter<tempfile::NamedTempFile<File>>>,
}

impl Writer {
    pub fn create(job: &Job<'_>, shard: Shard, folder: &Path) -> Result<Self, Problem> {
        let Shard { number, count } = shard;
        let stem = file_stem(job.suite, job.side, job.suite);
        let path = folder.join(format!("{stem}.{number}-of-{count}{EXTENSION}"));
        let create = || {
            fs::create_dir_all(folder)?;
            // An earlier run's shard must not pass for this one's, should this one fail.
            if path.exists() {
                fs::remove_file(&path)?;
            }
            // Unlike a private temporary file, this one can be read by whoever uploads it.
            let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
            let mut file = BufWriter::new(file);
            file.write_all(&Header::new(job, Some(shard)).line())?;
            Ok(file)
        };
        let file = create().map_err(|error| unwritable(&path, &error))?;
        Ok(Self { path, file: Ok(file) })
    }

    pub fn add(&mut self, line: &[u8]) {
        if let Ok(file) = &mut self.file
            && let Err(error) = file.write_all(line)
        {
            self.file = Err(error);
        }
    }

    pub fn finish(self) -> Result<(), Problem> {
        let persisted = self.file.and_then(|file| Ok(file.into_inner()?.persist(&self.path)?));
        persisted.map(drop).map_err(|error| unwritable(&self.path, &error))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Problem {
    Problem::at(&Place::file(path), format!("cannot write the shard: {error}"))
        .help("give `--out` a folder that can be written to")
}

/// Delivers the results of `calls` from the shards under `folder`.
pub(super) fn read(
    job: &Job<'_>,
    folder: &ShardFolder,
    calls: &[Call],
    deliver: &mut dyn FnMut(CallResult),
) -> Result<(), Problems> {
    let shards = find(job, folder)?;
    let decoder = Decoder::new(job);
    let mut seen = BTreeSet::new();
    for path in &shards {
        for (index, line) in lines(path)?.enumerate().skip(1) {
            let line = line.map_err(|error| unreadable(path, 0, &error.to_string()))?;
            let result = decoder.decode(&line).filter(|result| seen.insert(result.call));
            let result =
                result.ok_or_else(|| unreadable(path, index + 1, "this line is damaged"))?;
            if calls.binary_search(&result.call).is_ok() {
                deliver(result);
            }
        }
    }
    Ok(())
}

/// The job's shards, once it is known that each is there, once, and has all its lines. Scoring may
/// cost money, so that is settled first.
fn find(job: &Job<'_>, folder: &ShardFolder) -> Result<Vec<PathBuf>, Problems> {
    let (wanted, mut first) = (Header::new(job, None), None);
    let mut problems = Problems::default();
    let mut shards = BTreeMap::new();
    for path in folder.files_for(job)? {
        let Some(shard) = problems.keep(inspect(path, job, &wanted, &mut first)) else { continue };
        if let Some(twin) = shards.insert((shard.count, shard.number), path.clone()) {
            let message = format!("this shard is also at {}", portable(&twin));
            problems.push(Problem::at(&Place::file(path), message).help("keep one of the two"));
        }
    }
    problems.or(())?;
    let in_folder = |message: String| Problem::at(&Place::file(&folder.path), message);
    let counts = || shards.keys().map(|&(count, _)| count);
    let (least, count) = (counts().min().unwrap_or(1), counts().max().unwrap_or(1));
    if least != count {
        let message = format!("holds shards of {} out of {least} and out of {count}", job.label());
        return Err(in_folder(message).help("keep those of one run").into());
    }
    if let Some(first) = (1..=count).find(|&number| !shards.contains_key(&(count, number))) {
        let more = match count - shards.len() - 1 {
            0 => String::new(),
            more => format!(", and {more} more"),
        };
        return Err(in_folder(format!(
            "shard {first}/{count} of {} is missing{more}",
            job.label()
        ))
        .help(format!(
            "collect it with `--shard {first}/{count} --out DIR` (EVALGATE_SHARD and EVALGATE_OUT)"
        ))
        .into());
    }
    Ok(shards.into_values().collect())
}

/// Which shard a file is, if it is a whole one of this job. All must have the code of the `first`.
/// The machine that judges needs none of their edits, as it calls no target.
fn inspect(
    path: &Path,
    job: &Job<'_>,
    wanted: &Header,
    first: &mut Option<Code>,
) -> Result<Shard, Problem> {
    let mut lines = lines(path)?.map_while(Result::ok);
    let header = lines.next().and_then(|line| serde_json::from_slice::<Header>(&line).ok());
    let numbers = header.as_ref().and_then(|header| header.shard);
    let numbers = numbers.filter(|&(number, count)| (1..=count).contains(&number));
    let (Some(header), Some((number, count))) = (header, numbers) else {
        return Err(unreadable(path, 1, "its first line is damaged"));
    };
    let first = first.get_or_insert_with(|| header.code.clone());
    let other_code =
        header.code.lack(&wanted.code, job).or(header.code.change_in_checkout(first, job));
    if let Some(how) = header.mismatch(wanted).or(other_code) {
        return Err(Problem::at(&Place::file(path), format!("this shard was made {how}"))
            .help("collect and judge all shards from the same commit, with no edit between"));
    }
    let due = share(job, Shard { number, count }).len();
    match lines.count() {
        held if held == due => Ok(Shard { number, count }),
        held => Err(unreadable(path, 0, &format!("it holds {held} replies, not {due}"))),
    }
}

fn lines(path: &Path) -> Result<io::Split<BufReader<File>>, Problem> {
    let file = File::open(path).map_err(|error| unreadable(path, 0, &error.to_string()))?;
    Ok(BufReader::new(file).split(b'\n'))
}

fn unreadable(path: &Path, line: usize, why: &str) -> Problem {
    Problem::at(&Place::file(path).at(line, 0), format!("cannot use the shard: {why}"))
        .help("copy it again if it was cut short, or collect it again")
}
