//! A shard is a share of a suite's calls. One machine makes them, and another scores all the shards.

mod folder;

use folder::EXTENSION;
pub(crate) use folder::ShardFolder;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::call::{Call, CallResult, Deliver, Job, Round, Shard, Side};
use super::code::Code;
use super::finished::Finished;
use super::journal::Journal;
use super::log::{self, Header, Record, Writer, file_stem};
use super::source::{Source, Sources};
use super::turns::Conversations;
use crate::case::turns_around;
use crate::disk::replace_file;
use crate::error::{Place, Problem, Problems, portable};
use crate::order::Order;
use crate::suite::Suite;
use crate::targets::CallKind;

/// This is what came of a job's share of the calls.
#[derive(Default)]
pub(crate) struct Collected {
    pub count: usize,
    /// Each case that errored has one of its errors, by its position.
    pub errored: BTreeMap<usize, Problem>,
}

/// Writes the job's share of replies to a log in `folder`.
pub(crate) fn collect(
    job: &Job<'_>,
    sources: &mut Sources<'_>,
    (shard, folder): &(Shard, PathBuf),
    finished: &Finished,
) -> Result<Collected, Problems> {
    let name = &job.suite.found.name;
    let stem = file_stem(name, job.side, name);
    let path = folder.join(format!("{stem}.{}-of-{}{EXTENSION}", shard.number, shard.count));
    let unwritable = |error: &dyn ToString| {
        Problem::at(&Place::file(&path), format!("cannot write the shard: {}", error.to_string()))
            .help("give `--out` a folder that can be written to")
    };
    // An earlier run's shard must not pass for this one's, should this one fail.
    if path.exists() {
        fs::remove_file(&path).map_err(|error| unwritable(&error))?;
    }
    let log = Writer::draft(folder, &Header::of_calls(job, Some(*shard)), &job.suite.secrets);
    log.failure().map_or(Ok(()), |error| Err(unwritable(&error)))?;
    let collected = ask_share(job, sources, *shard, Some(&log))?;
    // With the journal, a resumed shard pays for its failed calls alone.
    if !collected.errored.is_empty() {
        finished.keep();
    }
    replace_file(&path, |file| log.copy_to(file)).map_err(|error| unwritable(&error))?;
    finished.add(Journal::path(job, Some(*shard)));
    Ok(collected)
}

pub(crate) fn ask_share(
    job: &Job<'_>,
    sources: &mut Sources<'_>,
    shard: Shard,
    log: Option<&Writer>,
) -> Result<Collected, Problems> {
    let mut collected = Collected::default();
    sources.ask(Round { side: job.side, calls: share(job, shard) }, log).each(&mut |result| {
        collected.count += 1;
        if let Err(error) = result.reply {
            let case = &job.suite.cases[result.call.case];
            let problem = Problem::at(&case.place, format!("case `{}`: {error}", case.id));
            collected.errored.insert(result.call.case, problem);
        }
    })?;
    Ok(collected)
}

/// A shard keeps what it records in this folder, beside its replies in `out`.
pub(crate) fn cassette_of_shard(suite: &Suite, shard: Shard, out: &Path) -> PathBuf {
    let stem = file_stem(&suite.found.name, Side::Own, &suite.found.name);
    out.join(format!("{stem}.{}-of-{}.recorded", shard.number, shard.count))
}

/// Returns the sorted calls of one shard. They are dealt out in the order of the ids, so shares do not depend
/// on the order of the cases, and the turns of a conversation stay together in each repeat. With a cassette
/// all the repeats of a case stay together, as they share its file.
fn share(job: &Job<'_>, shard: Shard) -> Vec<Call> {
    let mut firsts = Round::passes(job.suite, job.side, job.repeats()).calls;
    firsts.retain(|call| job.suite.cases[call.case].earlier_turns() == 0);
    firsts.order_by_key(|call| &job.suite.cases[call.case].id);
    let turns = |call: Call| {
        turns_around(&job.suite.cases, call.case).map(move |case| Call { case, ..call })
    };
    let hands = firsts.chunk_by(|a, b| job.suite.cassette.is_some() && a.case == b.case);
    let dealt = hands.skip(shard.number - 1).step_by(shard.count).flatten().copied();
    let mut calls: Vec<Call> = dealt.flat_map(turns).collect();
    calls.sort();
    calls
}

/// Under `--from`, replies come from the shards that other machines collected.
pub(crate) struct Shards<'a> {
    job: Job<'a>,
    files: Vec<PathBuf>,
}

impl<'a> Shards<'a> {
    pub fn open(job: Job<'a>, folder: &ShardFolder) -> Result<Self, Problems> {
        Ok(Self { job, files: find(&job, folder)? })
    }

    /// Returns the folder of each shard's cassette.
    pub fn cassettes(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().zip(1..).map(|(file, number)| {
            let shard = Shard { number, count: self.files.len() };
            cassette_of_shard(self.job.suite, shard, file.parent().unwrap_or(file))
        })
    }
}

impl Source for Shards<'_> {
    fn deliver(&mut self, calls: &[Call], deliver: Deliver<'_>) -> Result<(), Problems> {
        let Job { suite, target, .. } = self.job;
        let (call_of, mut seen) = (self.job.calls_by_id(), BTreeSet::new());
        let mut conversations = Conversations::new(suite);
        for path in &self.files {
            for (line, number) in read(path)?.1.zip(2..) {
                let line = line.map_err(|error| unreadable(path, 0, &error.to_string()))?;
                let (call, record) = Record::parse(&line)
                    .and_then(|record| Some((call_of(&record.id, record.repeat)?, record)))
                    .filter(|(call, _)| seen.insert(*call))
                    .ok_or_else(|| unreadable(path, number, "this line is damaged"))?;
                if calls.binary_search(&call).is_ok() {
                    let result = record.into_result(call.case, &suite.secrets);
                    let is_paid = result.was_asked() && target.call_kind() != CallKind::Recorded;
                    conversations.receive(CallResult { is_paid, ..result }, deliver);
                }
            }
        }
        Ok(())
    }
}

/// Checks that each of the job's shards is there once and has all its lines, before scoring costs money.
fn find(job: &Job<'_>, folder: &ShardFolder) -> Result<Vec<PathBuf>, Problems> {
    let (wanted, mut first) = (Header::of_calls(job, None), None);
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
        let message = format!("shard {first}/{count} of {} is missing{more}", job.label());
        let help = format!(
            "collect it with `--shard {first}/{count} --out DIR` (EVALGATE_SHARD and EVALGATE_OUT)"
        );
        return Err(in_folder(message).help(help).into());
    }
    Ok(shards.into_values().collect())
}

/// Says which shard a file is, if it is a whole one of this job. All must have the code of the `first`.
/// The machine that scores them needs none of their edits, as it calls no target.
fn inspect(
    path: &Path,
    job: &Job<'_>,
    wanted: &Header,
    first: &mut Option<Code>,
) -> Result<Shard, Problem> {
    let (header, lines) = read(path)?;
    let numbers = header.shard.filter(|&(number, count)| (1..=count).contains(&number));
    let (number, count) =
        numbers.ok_or_else(|| unreadable(path, 1, "its first line is damaged"))?;
    let first = first.get_or_insert_with(|| header.code.clone());
    let other_code =
        header.code.lack(&wanted.code, job).or(header.code.change_in_checkout(first, job));
    if let Some(how) = header.mismatch(wanted).or(other_code) {
        return Err(Problem::at(&Place::file(path), format!("this shard was made {how}"))
            .help("collect and judge all shards from the same commit, with no edit between"));
    }
    let due = share(job, Shard { number, count }).len();
    match lines.map_while(Result::ok).count() {
        held if held == due => Ok(Shard { number, count }),
        held => Err(unreadable(path, 0, &format!("it holds {held} replies, not {due}"))),
    }
}

fn read(path: &Path) -> Result<(Header, impl Iterator<Item = io::Result<Vec<u8>>>), Problem> {
    log::read(path).map_err(|error| unreadable(path, 1, &error.to_string()))
}

fn unreadable(path: &Path, line: usize, why: &str) -> Problem {
    Problem::at(&Place::file(path).at(line, 0), format!("cannot use the shard: {why}"))
        .help("copy it again if it was cut short, or collect it again")
}
