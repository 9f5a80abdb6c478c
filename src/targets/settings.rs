//! How a suite's calls are run.

use std::time::Duration;

use crate::case::CallCap;
use crate::client::{CallLimits, Retrier};
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{Count, Located, Positive, Schema, Setting, schema, section};

const DEFAULT_CONCURRENCY: usize = 4;
pub(crate) const DEFAULT_MAX_REPEATS: usize = 8;

/// How often each case is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeats {
    Fixed(usize),
    /// For as long as chance could explain a change.
    Auto,
}

type FixedRepeats = Count<10_000>;

impl Setting for Repeats {
    fn read(node: &Node) -> Result<Self, Problems> {
        if node.as_str() == Some("auto") {
            return Ok(Self::Auto);
        }
        FixedRepeats::read(node).map(|Count(count)| Self::Fixed(count)).map_err(|_| {
            node.mismatch("`auto` or a whole number from 1 to 10000")
                .help("write `auto`, or a number like 3")
                .into()
        })
    }

    fn schema() -> Schema {
        schema!({"anyOf": [{"const": "auto"}, FixedRepeats::schema()]})
    }
}

impl std::fmt::Display for Repeats {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Fixed(count) => count.fmt(f),
            Self::Auto => f.write_str("auto"),
        }
    }
}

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
        /// How often each case is asked. `auto` asks again only while chance could explain a drop. If left out, `auto` for a target that is called, and otherwise 1.
        repeats: Option<Repeats>,
        /// Under `repeats: auto`, the replies to each case that a baseline holds and a run may ask for; 8 if left out.
        max_repeats: Option<Located<Count<1000>>>,
        /// The most calls at once; 4 if left out.
        concurrency: Option<Count<1024>>,
        /// The seconds that one attempt at a call may take; 120 if left out.
        timeout: Option<Positive>,
        /// How often a failed call is tried again; if left out, 3 for HTTP and otherwise 0.
        retries: Option<usize>,
        /// The most calls a second, retries included.
        rate: Option<Positive>,
        /// The most paid calls of one run, with retries and those of the judge. A run that needs more stops and fails, and keeps its replies for `--resume`.
        max_calls: CallCap = CallCap::default(),
    }
}

impl RunSettings {
    /// Loading sets `repeats` for a target that is not called, so only a called one is left without.
    pub fn repeats(&self) -> Repeats {
        self.repeats.unwrap_or(Repeats::Auto)
    }

    pub fn is_auto(&self) -> bool {
        self.repeats() == Repeats::Auto
    }

    /// The most replies that a case is asked for, if its target can be asked again.
    pub fn most_repeats(&self) -> usize {
        match (self.repeats(), &self.max_repeats) {
            (Repeats::Fixed(count), _) => count,
            (Repeats::Auto, given) => {
                given.as_ref().map_or(DEFAULT_MAX_REPEATS, |given| given.value.0)
            }
        }
    }

    /// Checks the keys that depend on each other.
    pub fn check(&self) -> Result<(), Problem> {
        let Some(Located { value: Count(most), place }) = &self.max_repeats else { return Ok(()) };
        if !self.is_auto() {
            Err(Problem::at(place, "`max_repeats` does nothing without `repeats: auto`")
                .help("set that, or remove this"))
        } else if *most < 2 {
            Err(Problem::at(place, "one reply to a case cannot tell a drop from chance")
                .help("8 is usual"))
        } else {
            Ok(())
        }
    }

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

    pub fn limits(&self) -> CallLimits {
        CallLimits { timeout: self.timeout(), cap: self.max_calls.clone() }
    }

    pub fn retrier(&self) -> Retrier {
        let interval = self.rate.map(|Positive(rate)| crate::client::seconds(1.0 / rate));
        Retrier::new(self.retries, interval, self.max_calls.clone())
    }
}
