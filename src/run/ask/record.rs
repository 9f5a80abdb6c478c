//! Replies on disk. A journal and a shard are both a header line, then one JSON line a call.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::call::{Call, CallResult, Job, Shard, Side};
use super::code::Code;
use crate::case::{Digest, KeyOrder, Reply, StoredReply};
use crate::client::{Hidden, Secrets};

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
    #[serde(flatten)]
    pub code: Code,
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
            code: Code::of(job),
            shard: shard.map(|shard| (shard.number, shard.count)),
        }
    }

    /// Why these replies will not do for the run that `wanted` describes. It completes "was made".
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hidden: Vec<Hidden>,
}

#[derive(Serialize, Deserialize)]
struct Stored(#[serde(with = "StoredReply")] Reply);

pub(super) fn encode(id: &str, result: &CallResult, secrets: &Secrets) -> Vec<u8> {
    let mut reply = result.reply.as_ref().map(|reply| Stored(reply.clone())).map_err(Into::into);
    let hidden = reply.as_mut().map(|reply| secrets.hide_in(&mut reply.0)).unwrap_or_default();
    let nanoseconds = result.latency.map(|latency| latency.as_nanos() as u64);
    line(&Record { id: id.into(), repeat: result.call.repeat, nanoseconds, reply, hidden })
}

/// Fails if the line is damaged. `None` if `call_of` knows no call with its id and repeat.
pub(super) fn decode(
    line: &[u8],
    secrets: &Secrets,
    call_of: impl FnOnce(&str, usize) -> Option<Call>,
) -> serde_json::Result<Option<CallResult>> {
    let Record { id, repeat, nanoseconds, reply, hidden } = serde_json::from_slice(line)?;
    let Some(call) = call_of(&id, repeat) else { return Ok(None) };
    let mut reply = reply.map(|stored| stored.0).map_err(Cow::into_owned);
    if let Some(name) = reply.as_mut().ok().and_then(|reply| secrets.restore(reply, &hidden)) {
        // With `${NAME}` in its place, a check that looks for the key would hold.
        reply = Err(format!(
            "the stored reply held the value of `{}`; set that variable here too",
            name.escape_debug()
        ));
    }
    Ok(Some(CallResult { call, reply, latency: nanoseconds.map(Duration::from_nanos) }))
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
    secrets: &'a Secrets,
}

impl<'a> Decoder<'a> {
    pub fn new(job: &Job<'a>) -> Self {
        let cases = job.cases.iter().enumerate().map(|(index, case)| (case.id.as_str(), index));
        Self { cases: cases.collect(), repeats: job.repeats(), secrets: job.secrets }
    }

    /// `None` if the line is damaged, or is no call of the job.
    pub fn decode(&self, line: &[u8]) -> Option<CallResult> {
        let call_of = |id: &str, repeat| {
            Some(Call { case: *self.cases.get(id)?, repeat }).filter(|_| repeat < self.repeats)
        };
        decode(line, self.secrets, call_of).ok()?
    }
}

/// The start of a file name that any system takes. `key` tells apart names that look alike in it.
pub(crate) fn file_stem(suite: &str, side: Side, key: &str) -> String {
    const LONGEST: usize = 60;
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
    let name: String = suite.chars().map(plain).take(LONGEST).collect();
    let side = if side == Side::Rival { "-rival" } else { "" };
    format!("{name}{side}-{:012x}", Digest::default().add(key).finish())
}
