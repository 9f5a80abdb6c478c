//! When to make a call, and when to make it again.

use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::{CallError, Retry};
use crate::case::CallCap;
use crate::threads::locked;

const DEFAULT_RETRIES: usize = 3;
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(8);
/// Long enough for a per-minute rate limit. Waiting for an hourly one would look like a hang.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(120);

/// Spaces out and repeats the calls that many threads make to one system.
pub(crate) struct Retrier {
    retries: Option<usize>,
    /// The least time between the starts of two attempts.
    interval: Option<Duration>,
    next_turn: Mutex<Instant>,
    cap: CallCap,
}

impl Retrier {
    pub fn new(retries: Option<usize>, interval: Option<Duration>, cap: CallCap) -> Self {
        Self { retries, interval, cap, next_turn: Mutex::new(Instant::now()) }
    }

    /// The first success of `attempt`, or its last failure.
    pub fn run<T>(&self, mut attempt: impl FnMut() -> Result<T, CallError>) -> Result<T, String> {
        let mut attempts = 0;
        loop {
            // The run is over, so the calls that remain end without waiting for their turn.
            if self.cap.has_refused() {
                return Err(CallCap::REFUSED.into());
            }
            self.wait_for_turn();
            attempts += 1;
            let CallError { message, retry, .. } = match attempt() {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let default = if retry == Retry::IfAsked { 0 } else { DEFAULT_RETRIES };
            let retry =
                if attempts > self.retries.unwrap_or(default) { Retry::Never } else { retry };
            match retry {
                Retry::Never if attempts == 1 => return Err(message),
                Retry::Never => return Err(format!("{message} (tried {attempts} times)")),
                Retry::After(wait) if wait > LONGEST_ASKED_WAIT => {
                    let (asked, most) = (wait.as_secs(), LONGEST_ASKED_WAIT.as_secs());
                    return Err(format!(
                        "{message} (the server asks for a wait of {asked} s; the limit is {most} s)"
                    ));
                }
                Retry::After(wait) => sleep(wait),
                Retry::IfAsked | Retry::Soon => sleep(back_off(attempts)),
            }
        }
    }

    fn wait_for_turn(&self) {
        let Some(interval) = self.interval else { return };
        let turn = {
            let mut next = locked(&self.next_turn);
            let turn = Instant::now().max(*next);
            *next = turn + interval;
            turn
        };
        sleep(turn.saturating_duration_since(Instant::now()));
    }
}

/// Doubles with each failure. Up to half is taken off at random, so that calls which failed
/// together are not retried together.
fn back_off(failures: usize) -> Duration {
    let full = LONGEST_BACK_OFF.min(FIRST_BACK_OFF * (1 << (failures - 1).min(16)));
    let thousandths = RandomState::new().hash_one(failures) % 500;
    full.mul_f64(1.0 - thousandths as f64 / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fail_with(retries: Option<usize>, retry: Retry) -> (usize, String) {
        let mut attempts = 0;
        let result = Retrier::new(retries, None, CallCap::default()).run(|| {
            attempts += 1;
            Err::<(), _>(CallError::new("busy", retry))
        });
        (attempts, result.unwrap_err())
    }

    #[test]
    fn only_a_temporary_failure_is_retried_and_only_so_often() {
        assert_eq!(fail_with(Some(5), Retry::Never), (1, "busy".into()));
        assert_eq!(fail_with(Some(0), Retry::Soon), (1, "busy".into()));
        assert_eq!(fail_with(None, Retry::IfAsked), (1, "busy".into()));
        assert_eq!(fail_with(None, Retry::After(Duration::ZERO)).0, 4);
        assert_eq!(
            fail_with(Some(2), Retry::After(Duration::ZERO)),
            (3, "busy (tried 3 times)".into())
        );
    }

    #[test]
    fn a_wait_of_an_hour_is_an_error_at_once() {
        let (attempts, message) = fail_with(Some(5), Retry::After(Duration::from_secs(3600)));
        assert_eq!(attempts, 1);
        assert!(message.contains("3600 s"), "{message}");
    }

    #[test]
    fn back_off_doubles_up_to_its_cap() {
        for (failures, most) in [(1, 250), (2, 500), (3, 1000), (6, 8000), (1000, 8000)] {
            assert!((most / 2..=most).contains(&back_off(failures).as_millis()));
        }
    }
}
