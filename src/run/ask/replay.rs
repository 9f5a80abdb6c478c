//! Under `--replay`, replies come from the log of the last whole run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::Path;

use super::call::{Call, CallResult, Deliver, Job};
use super::log::{self, Header, Record};
use super::source::Source;
use super::turns::Conversations;
use crate::case::{Case, KeyOrder};
use crate::error::Problems;

/// These are the replies of the last run that answer what a suite asks today.
pub(crate) struct Replay {
    /// Each case has its first repeats, without a gap.
    pub by_case: Vec<Vec<CallResult>>,
    pub is_of_another_target: bool,
}

impl Replay {
    /// Reads the cases that are `wanted`. A reply follows a case to a new id, but never to another input.
    pub fn read(job: &Job<'_>, wanted: &[bool], path: &Path) -> io::Result<Self> {
        let (header, lines) = log::read(path)?;
        let positions = positions_now(&header.inputs, &job.suite.cases);
        let mut unanswered: HashSet<&str> = header.inputs.keys().map(String::as_str).collect();
        let mut records = BTreeMap::new();
        for line in lines {
            let record = Record::parse(&line?).ok_or(io::Error::other("a line is damaged"))?;
            unanswered.remove(&*record.id);
            let case = positions.get(&*record.id).filter(|&&case| wanted[case]);
            if let Some(&case) = case.filter(|_| record.repeat < job.repeats()) {
                records.insert(Call { case, repeat: record.repeat }, record);
            }
        }
        if !unanswered.is_empty() {
            return Err(io::Error::other("some of its replies are missing"));
        }
        let mut by_case = vec![Vec::new(); wanted.len()];
        let mut conversations = Conversations::new(job.suite);
        for (Call { case, repeat }, record) in records {
            let is_scored = !record.is_lead_up && by_case[case].len() == repeat;
            let result = record.into_result(case, &job.suite.secrets);
            conversations.receive(result, &mut |it| by_case[case].extend(is_scored.then_some(it)));
        }
        Ok(Self { by_case, is_of_another_target: header.target != Header::of_target(job).target })
    }
}

/// Replies that were read before their suite was cut down to a subset are a source for that subset.
impl Source for &[CallResult] {
    fn deliver(&mut self, _: &[Call], deliver: Deliver<'_>) -> Result<(), Problems> {
        self.iter().cloned().for_each(deliver);
        Ok(())
    }
}

/// Gives the position of each case that still asks the same, by its id in the last run.
fn positions_now<'a>(asked: &'a BTreeMap<String, u64>, cases: &[Case]) -> HashMap<&'a str, usize> {
    let ids: HashSet<&str> = cases.iter().map(|case| case.id.as_str()).collect();
    let mut gone: HashMap<u64, Vec<&str>> = HashMap::new();
    for (id, &input) in asked.iter().rev().filter(|(id, _)| !ids.contains(id.as_str())) {
        gone.entry(input).or_default().push(id);
    }
    let earlier_id = |(position, case): (usize, &Case)| {
        let input = case.input_digest(KeyOrder::Sorted);
        let same = asked.get_key_value(&case.id).filter(|(_, earlier)| **earlier == input);
        let id = same.map(|(id, _)| id.as_str()).or_else(|| gone.get_mut(&input)?.pop())?;
        Some((id, position))
    };
    cases.iter().enumerate().filter_map(earlier_id).collect()
}
