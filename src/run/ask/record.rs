//! Replies on disk. A journal and a shard are both a header line, then one JSON line a call.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::call::{Call, CallResult, Job, Shard, Side};
use crate::case::{Digest, KeyOrder, Reply, StoredReply};

const FORMAT: u32 = 1;

/// What the replies in a file are replies to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Header {
    format: u32,
    suite: String,
    rival: bool,
    /// A digest of the ids and inputs, in any order. What is expected is no part of a call.
    questions: u64,
    repeats: usize,
    /// A digest of the target's identity.
    target: u64,
    /// The number and the count.
    pub shard: Option<(usize, usize)>,
}

impl Header {
    pub fn new(job: &Job<'_>, shard: Option<Shard>) -> Self {
        let questions = job.cases.iter().fold(0, |all, case| {
            let mut digest = Digest::default();
            case.turn().iter().for_each(|turn| turn.feed(&mut digest));
            case.input.feed(digest.add(&case.id), KeyOrder::AsTyped);
            all ^ digest.finish()
        });
        Self {
            format: FORMAT,
            suite: job.suite.into(),
            rival: job.side == Side::Rival,
            questions,
            repeats: job.repeats(),
            target: Digest::default().add(&job.target.identity()).finish(),
            shard: shard.map(|shard| (shard.number, shard.count)),
        }
    }

    /// Why these replies will not do for the run that `wanted` describes. Follows "was made".
    pub fn mismatch(&self, wanted: &Self) -> Option<String> {
        Some(if self.format != wanted.format {
            "by another version of evalgate".into()
        } else if self.suite != wanted.suite {
            format!("for another suite, `{}`", self.suite.escape_debug())
        } else if self.questions != wanted.questions {
            "for other cases: ids or inputs differ".into()
        } else if self.repeats != wanted.repeats {
            format!("with `repeats: {0}` or `max_repeats: {0}`", self.repeats)
        } else if (self.target, self.rival) != (wanted.target, wanted.rival) {
            "with another target, or other settings for it".into()
        } else {
            return None;
        })
    }

    pub fn line(&self) -> Vec<u8> {
        line(self)
    }
}

#[derive(Serialize, Deserialize)]
struct Record<'a> {
    id: Cow<'a, str>,
    repeat: usize,
    nanoseconds: Option<u64>,
    reply: Result<Stored, Cow<'a, str>>,
}

#[derive(Serialize, Deserialize)]
struct Stored(#[serde(with = "StoredReply")] Reply);

pub(super) fn encode(id: &str, result: &CallResult) -> Vec<u8> {
    let reply = result.reply.as_ref().map(|reply| Stored(reply.clone())).map_err(Into::into);
    let nanoseconds = result.latency.map(|latency| latency.as_nanos() as u64);
    line(&Record { id: id.into(), repeat: result.call.repeat, nanoseconds, reply })
}

/// `None` if the line is damaged, or `call_of` knows no call with its id and repeat.
pub(super) fn decode(
    line: &[u8],
    call_of: impl Fn(&str, usize) -> Option<Call>,
) -> Option<CallResult> {
    let Record { id, repeat, nanoseconds, reply } = serde_json::from_slice(line).ok()?;
    let reply = reply.map(|stored| stored.0).map_err(Cow::into_owned);
    Some(CallResult {
        call: call_of(&id, repeat)?,
        reply,
        latency: nanoseconds.map(Duration::from_nanos),
    })
}

fn line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("texts and whole numbers are valid JSON");
    line.push(b'\n');
    line
}

/// Turns lines back into the results of one job.
pub(super) struct Decoder<'a> {
    cases: HashMap<&'a str, usize>,
    repeats: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(job: &Job<'a>) -> Self {
        let cases = job.cases.iter().enumerate().map(|(index, case)| (case.id.as_str(), index));
        Self { cases: cases.collect(), repeats: job.repeats() }
    }

    /// `None` if the line is damaged, or is no call of the job.
    pub fn decode(&self, line: &[u8]) -> Option<CallResult> {
        decode(line, |id, repeat| {
            Some(Call { case: *self.cases.get(id)?, repeat }).filter(|_| repeat < self.repeats)
        })
    }
}

/// The start of a file name that any system takes. `key` tells apart names that look alike in it.
pub(super) fn file_stem(suite: &str, side: Side, key: &str) -> String {
    const LONGEST: usize = 60;
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
    let name: String = suite.chars().map(plain).take(LONGEST).collect();
    let side = if side == Side::Rival { "-rival" } else { "" };
    format!("{name}{side}-{:012x}", Digest::default().add(key).finish())
}
