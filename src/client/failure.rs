//! A call that failed.

use std::fmt::Display;
use std::time::Duration;

use crate::case::Usage;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct CallError {
    pub message: String,
    pub retry: Retry,
    /// Set if a server answered with an error status, or named one in its body.
    pub refusal: Option<Refusal>,
    /// The tokens that were paid for all the same.
    pub usage: Option<Usage>,
}

/// Whether the same call might succeed later.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Retry {
    Never,
    /// The cause is unknown, as when a program fails. Retried only if the suite sets `retries`.
    IfAsked,
    /// The cause is temporary. Retried with back-off, even if `retries` is not set.
    Soon,
    /// As `Soon`, after the wait that the server asks for.
    After(Duration),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Refusal {
    pub status: u16,
    /// The server's message, without secrets.
    pub reason: String,
}

impl CallError {
    pub fn new(message: impl Into<String>, retry: Retry) -> Self {
        Self { message: message.into(), retry, refusal: None, usage: None }
    }

    pub fn permanent(message: impl Into<String>) -> Self {
        Self::new(message, Retry::Never)
    }

    /// Whether the server was down, overloaded or out of reach.
    pub fn is_temporary(&self) -> bool {
        matches!(self.retry, Retry::Soon | Retry::After(_))
    }

    /// Puts `subject` before the message.
    pub fn of(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

/// The message for a call that took too long.
pub(crate) fn timed_out(timeout: Duration) -> String {
    format!("timed out after {} s (`timeout`)", timeout.as_secs_f64())
}
