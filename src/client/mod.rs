//! Calling out: to programs and to HTTP services, with retries.

pub(crate) mod chat;
mod error_body;
mod failure;
pub(crate) mod http;
mod percent;
pub(crate) mod process;
mod retry;
mod secrets;
pub(crate) mod template;

pub(crate) use error_body::reported_error;
pub(crate) use failure::{CallError, Refusal, Retry, timed_out};
pub(crate) use retry::Retrier;
pub(crate) use secrets::{Hidden, Secrets, recognise};

use std::io::Read;
use std::time::Duration;

use crate::case::CallCap;
use crate::document::{Node, json};
use crate::error::Place;
use crate::setting::Positive;

/// No more than this is read of one reply.
const MOST_REPLY_BYTES: usize = 8 << 20;

/// What a run allows the requests to a service.
#[derive(Clone, Default)]
pub(crate) struct CallLimits {
    /// For each request.
    pub timeout: Duration,
    pub cap: CallCap,
}

/// A `timeout` setting, or its default.
pub(crate) fn timeout(setting: Option<Positive>) -> Duration {
    seconds(setting.map_or(120.0, |Positive(seconds)| seconds))
}

/// Clamped between zero and a year, so that adding it to an `Instant` cannot overflow.
pub(crate) fn seconds(seconds: f64) -> Duration {
    const YEAR: f64 = 365.0 * 86_400.0;
    Duration::try_from_secs_f64(seconds.min(YEAR)).unwrap_or_default()
}

/// Reads one byte past the limit, so that [`reply_text`] can tell that a reply is too large.
fn limited<R: Read>(reader: R) -> std::io::Take<R> {
    reader.take(MOST_REPLY_BYTES as u64 + 1)
}

fn reply_text(bytes: Vec<u8>) -> Result<String, String> {
    if bytes.len() > MOST_REPLY_BYTES {
        let most = MOST_REPLY_BYTES >> 20;
        return Err(format!("the reply is larger than the limit of {most} MiB"));
    }
    let text = String::from_utf8(bytes).map_err(|_| "the reply is not UTF-8 text")?;
    Ok(text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text))
}

/// Parses a reply. The error quotes its start.
pub(crate) fn reply_json(text: &str, secrets: &Secrets) -> Result<Node, CallError> {
    // A gateway sends white space to keep the connection open, and may then give up.
    if text.trim().is_empty() {
        return Err(CallError::new("cannot read the reply: it is empty", Retry::Soon));
    }
    json::parse(text, &Place::file("reply")).map_err(|problems| {
        let (why, start) = (secrets.quote(problems.first_message()), secrets.quote(text));
        CallError::permanent(format!("cannot read the reply ({why}): `{start}`"))
    })
}
