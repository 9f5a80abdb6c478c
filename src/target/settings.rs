//! How a suite's calls are run.

use std::time::Duration;

use crate::client::Retrier;
use crate::setting::{Count, Positive, section};

const DEFAULT_CONCURRENCY: usize = 4;

/// What a call to a target involves, which decides how calls are scheduled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CallKind {
    /// A look-up in a file: instant, and with no latency to measure.
    Recorded,
    /// evalgate's own code, which is free and always returns.
    BuiltIn,
    /// A user's function, program or service, which may be slow, flaky or paid for.
    External,
}

section! {
    /// The suite's `run` key.
    #[derive(Debug, Clone)]
    pub(crate) struct RunSettings {
        /// How many cases may error before the `run` test fails.
        max_errors: usize = 0,
        /// How often each case is asked, for a system that samples.
        repeats: Count<10_000> = Count(1),
        /// The most calls at once; 4 if left out.
        concurrency: Option<Count<1024>>,
        /// The seconds that one attempt at a call may take; 120 if left out.
        timeout: Option<Positive>,
        /// How often a failed call is tried again; if left out, 3 for HTTP and otherwise 0.
        retries: Option<usize>,
        /// The most calls a second, retries included.
        rate: Option<Positive>,
    }
}

impl RunSettings {
    pub fn concurrency(&self, call_kind: CallKind) -> usize {
        match (self.concurrency, call_kind) {
            (Some(Count(count)), _) => count,
            (None, CallKind::External) => DEFAULT_CONCURRENCY,
            (None, _) => crate::threads::cores(),
        }
    }

    pub fn timeout(&self) -> Duration {
        crate::client::timeout(self.timeout)
    }

    pub fn retrier(&self) -> Retrier {
        let interval = self.rate.map(|Positive(rate)| crate::client::seconds(1.0 / rate));
        Retrier::new(self.retries, interval)
    }
}
