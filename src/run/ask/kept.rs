//! The replies of a whole run, kept for `--replay`: a header line, then one line a call.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::call::{Call, CallResult};
use super::record::{decode, encode};
use crate::case::{Case, Digest, KeyOrder};
use crate::suite::Suite;

#[derive(Serialize, Deserialize)]
struct Header {
    /// A digest of the target's identity.
    target: u64,
    /// By id, a digest of what each case asked.
    questions: BTreeMap<String, u64>,
}

fn question(case: &Case) -> u64 {
    case.input_digest(KeyOrder::Sorted)
}

fn target(suite: &Suite) -> u64 {
    let identity = suite.target.as_ref().map(|target| target.identity());
    Digest::default().add(&identity.unwrap_or_default()).finish()
}

/// Writes replies as they come, to a file without a name, which a killed run does not leave behind.
/// The first failure is kept for the end, as a run is as valid without them.
pub(crate) struct ReplyWriter(io::Result<BufWriter<File>>);

impl ReplyWriter {
    pub fn create(suite: &Suite, folder: &Path) -> Self {
        let questions = suite.cases.iter().map(|case| (case.id.clone(), question(case))).collect();
        let create = || {
            fs::create_dir_all(folder)?;
            let mut file = BufWriter::new(tempfile::tempfile_in(folder)?);
            serde_json::to_writer(&mut file, &Header { target: target(suite), questions })?;
            file.write_all(b"\n")?;
            Ok(file)
        };
        Self(create())
    }

    pub(super) fn add(&mut self, suite: &Suite, result: &CallResult) {
        let id = &suite.cases[result.call.case].id;
        if let Ok(file) = &mut self.0
            && let Err(error) = file.write_all(&encode(id, result, &suite.secrets))
        {
            self.0 = Err(error);
        }
    }

    pub fn copy_to(self, kept: &mut impl Write) -> io::Result<()> {
        let mut file = self.0?.into_inner()?;
        file.rewind()?;
        io::copy(&mut file, kept).map(drop)
    }
}

/// Those that answer what a suite asks today.
pub(crate) struct KeptReplies {
    /// For each case, its first repeats without a gap.
    pub by_case: Vec<Vec<CallResult>>,
    pub is_of_another_target: bool,
}

impl KeptReplies {
    /// Of the cases that are `wanted`. A reply follows a case to a new id, but never to another input.
    pub fn read(suite: &Suite, wanted: &[bool], path: &Path) -> io::Result<Self> {
        let mut lines = BufReader::new(File::open(path)?).split(b'\n');
        let header: Header = serde_json::from_slice(&lines.next().unwrap_or(Ok(Vec::new()))?)?;
        let positions = positions_now(&header.questions, &suite.cases);
        let mut unanswered: HashSet<&str> = header.questions.keys().map(String::as_str).collect();
        let mut results = BTreeMap::new();
        for line in lines {
            let call_of = |id: &str, repeat| {
                unanswered.remove(id);
                let case = *positions.get(id)?;
                (wanted[case] && repeat < suite.repeats()).then_some(Call { case, repeat })
            };
            results.extend(decode(&line?, &suite.secrets, call_of)?.map(|it| (it.call, it)));
        }
        if !unanswered.is_empty() {
            return Err(io::Error::other("some of its replies are missing"));
        }
        let mut by_case = vec![Vec::new(); suite.cases.len()];
        for (Call { case, repeat }, result) in results {
            if by_case[case].len() == repeat {
                by_case[case].push(result);
            }
        }
        Ok(Self { by_case, is_of_another_target: header.target != target(suite) })
    }
}

/// By its id in the last run, the position of each case that still asks the same.
fn positions_now<'a>(asked: &'a BTreeMap<String, u64>, cases: &[Case]) -> HashMap<&'a str, usize> {
    let ids: HashSet<&str> = cases.iter().map(|case| case.id.as_str()).collect();
    let mut gone: HashMap<u64, Vec<&str>> = HashMap::new();
    for (id, &question) in asked.iter().rev().filter(|(id, _)| !ids.contains(id.as_str())) {
        gone.entry(question).or_default().push(id);
    }
    let earlier_id = |(position, case): (usize, &Case)| {
        let question = question(case);
        let same = asked.get_key_value(&case.id).filter(|(_, earlier)| **earlier == question);
        let id = same.map(|(id, _)| id.as_str()).or_else(|| gone.get_mut(&question)?.pop())?;
        Some((id, position))
    };
    cases.iter().enumerate().filter_map(earlier_id).collect()
}
