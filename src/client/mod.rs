//! Calling out: to programs and to HTTP services, with retries.

mod retry;

pub(crate) use retry::{CallError, Retrier, Retry, timed_out};

use std::time::Duration;

use crate::setting::Positive;

/// A `timeout` setting, or its default.
pub(crate) fn timeout(setting: Option<Positive>) -> Duration {
    seconds(setting.map_or(120.0, |Positive(seconds)| seconds))
}

/// Any number as a span that can be added to a clock's reading: from nothing to a year.
pub(crate) fn seconds(seconds: f64) -> Duration {
    const YEAR: f64 = 365.0 * 86_400.0;
    Duration::try_from_secs_f64(seconds.min(YEAR)).unwrap_or_default()
}
