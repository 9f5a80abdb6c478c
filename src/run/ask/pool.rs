//! A pool of threads calls the target.
//!
//! The threads are not scoped, because a function that never returns can only be left behind.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::call::{Call, CallResult, Job};
use super::journal::Journal;
use crate::case::{Request, Step, Usage};
use crate::client::{CallError, Retrier, Secrets, timed_out};
use crate::error::{Problem, panic_message};
use crate::targets::{Attempt, CallKind, Caller};
use crate::threads::locked;

/// The clock is read this often while no result comes.
const TICK: Duration = Duration::from_millis(50);
/// Programs and HTTP calls end themselves at the time-out and say more about it, if given a moment.
const GRACE: Duration = Duration::from_millis(500);
/// This is the stack of a main thread, on which the user's code is known to work.
const STACK_BYTES: usize = 8 << 20;

pub(super) struct Pool {
    shared: Arc<Shared>,
    workers: Vec<Worker>,
    most_workers: usize,
    /// `None` tells one worker to end.
    tasks: Sender<Option<Task>>,
    results: Receiver<Ended>,
    next_sweep: Instant,
}

pub(super) struct Ended {
    pub result: CallResult,
    /// The call timed out, or found the server down.
    pub seems_down: bool,
}

struct Shared {
    caller: Arc<dyn Caller>,
    retrier: Retrier,
    timeout: Option<Duration>,
    /// A function, like a program, may repeat a key from the environment in an error.
    secrets: Secrets,
    journal: Option<Arc<Journal>>,
    tasks: Mutex<Receiver<Option<Task>>>,
    results: Sender<Ended>,
}

type Task = (Call, Request);

struct Worker {
    thread: JoinHandle<()>,
    /// Whoever takes this call out, the worker or a time-out, sends its result.
    in_flight: Arc<Mutex<Option<InFlight>>>,
}

/// A call is in flight from the start of its latest attempt.
type InFlight = (Call, Instant);

impl Pool {
    pub fn new(
        job: &Job<'_>,
        caller: Arc<dyn Caller>,
        retrier: Retrier,
        journal: Option<Arc<Journal>>,
    ) -> Self {
        let (settings, call_kind) = (&job.suite.run, job.target.call_kind());
        let is_external = call_kind == CallKind::External;
        let (tasks, task_receiver) = channel();
        let (result_sender, results) = channel();
        let shared = Arc::new(Shared {
            caller,
            retrier,
            timeout: is_external.then(|| settings.timeout()),
            secrets: job.suite.secrets.clone(),
            journal,
            tasks: Mutex::new(task_receiver),
            results: result_sender,
        });
        let (most_workers, next_sweep) = (settings.concurrency(call_kind), Instant::now());
        Self { shared, workers: Vec::new(), most_workers, tasks, results, next_sweep }
    }

    /// Starts as many threads as `calls` can keep busy.
    pub fn grow(&mut self, calls: usize) -> Result<(), Problem> {
        for _ in self.workers.len()..self.most_workers.min(calls) {
            self.workers.push(Worker::spawn(&self.shared)?);
        }
        Ok(())
    }

    pub fn size(&self) -> usize {
        self.workers.len()
    }

    pub fn submit(&self, call: Call, request: Request) {
        // `shared` holds the receiver, so this cannot fail.
        let _ = self.tasks.send(Some((call, request)));
    }

    /// Takes back the calls that no worker has begun.
    pub fn take_back(&self) -> Vec<Call> {
        // A worker holds the lock for long only while there is no task.
        let Ok(tasks) = self.shared.tasks.try_lock() else { return Vec::new() };
        tasks.try_iter().flatten().map(|(call, _)| call).collect()
    }

    /// Returns the next result, or `None` after a short wait.
    pub fn receive(&mut self) -> Result<Option<Ended>, Problem> {
        if let Some(timeout) = self.shared.timeout
            && Instant::now() >= self.next_sweep
        {
            self.abandon_overdue(timeout)?;
            self.next_sweep = Instant::now() + TICK;
        }
        Ok(self.results.recv_timeout(TICK).ok())
    }

    fn abandon_overdue(&mut self, timeout: Duration) -> Result<(), Problem> {
        for index in (0..self.workers.len()).rev() {
            let overdue = locked(&self.workers[index].in_flight)
                .take_if(|(_, start)| start.elapsed() > timeout + GRACE);
            let Some((call, _)) = overdue else { continue };
            let result = CallResult::paid(call, Err(timed_out(timeout)), timeout, None);
            let _ = self.shared.results.send(Ended { result, seems_down: true });
            self.workers.swap_remove(index);
            self.workers.push(Worker::spawn(&self.shared)?);
        }
        Ok(())
    }
}

/// Waits for idle workers, so that the target is dropped, and its processes end, before the run does.
impl Drop for Pool {
    fn drop(&mut self) {
        for _ in &self.workers {
            let _ = self.tasks.send(None);
        }
        for worker in self.workers.drain(..) {
            while !worker.thread.is_finished() && locked(&worker.in_flight).is_none() {
                thread::sleep(Duration::from_micros(100));
            }
        }
        self.shared.journal.iter().for_each(|journal| journal.close());
    }
}

impl Worker {
    fn spawn(shared: &Arc<Shared>) -> Result<Self, Problem> {
        let in_flight = Arc::default();
        let (shared, slot) = (Arc::clone(shared), Arc::clone(&in_flight));
        let builder = thread::Builder::new().name("evalgate-call".into()).stack_size(STACK_BYTES);
        match builder.spawn(move || shared.work(&slot)) {
            Ok(thread) => Ok(Self { thread, in_flight }),
            Err(error) => Err(Problem::new(format!("cannot start a thread: {error}"))
                .help("lower `concurrency` under `run`")),
        }
    }
}

impl Shared {
    fn next_task(&self) -> Option<Task> {
        locked(&self.tasks).recv().ok().flatten()
    }

    fn work(&self, slot: &Mutex<Option<InFlight>>) {
        while let Some((call, request)) = self.next_task() {
            let mut effort = Effort::default();
            let (kept, mut steps) = (self.journal.as_ref().map(|it| it.steps_of(call)), Vec::new());
            let attempts = &mut |attempt: Attempt<'_>| {
                let step = match kept.and_then(|kept| kept.get(steps.len())) {
                    Some(step) => {
                        effort.usage = Usage::sum([effort.usage, step.reply.usage]);
                        step.clone()
                    }
                    None => self.step(call, attempt, slot, &mut effort)?,
                };
                // Only a model's step, which has messages, can be followed by another.
                steps.extend((kept.is_some() && !step.messages.is_empty()).then(|| step.clone()));
                Ok(step)
            };
            let reply = caught(|| self.caller.call_in_steps(&request, attempts));
            let Effort { latency, usage, seems_down, is_abandoned: false } = effort else { return };
            let reply = reply.map_err(|CallError { mut message, .. }| {
                self.secrets.hide_in(&mut message);
                message
            });
            let result = CallResult::paid(call, reply, latency, usage);
            // This comes before the next call, so that a kill loses only the calls in flight.
            if let Some(journal) = &self.journal {
                journal.add(&request.id, &result, steps);
            }
            if self.results.send(Ended { result, seems_down }).is_err() {
                return;
            }
        }
    }

    /// Makes one step of `call`, as often as the retrier allows.
    fn step(
        &self,
        call: Call,
        attempt: Attempt<'_>,
        slot: &Mutex<Option<InFlight>>,
        effort: &mut Effort,
    ) -> Result<Step, CallError> {
        let mut latency = Duration::ZERO;
        let outcome = self.retrier.run(|| {
            *locked(slot) = Some((call, Instant::now()));
            let step = caught(attempt);
            let Some((_, start)) = locked(slot).take() else {
                effort.is_abandoned = true;
                return Err(CallError::permanent("the call was abandoned"));
            };
            latency = start.elapsed();
            let usage = step.as_ref().map_or_else(|error| error.usage, |step| step.reply.usage);
            effort.usage = Usage::sum([effort.usage, usage]);
            effort.seems_down = step.as_ref().is_err_and(CallError::is_temporary)
                || self.timeout.is_some_and(|timeout| latency >= timeout);
            match self.timeout {
                // A late reply is an error, even if no sweep noticed it in time.
                Some(timeout) if latency > timeout && step.is_ok() => {
                    Err(CallError::permanent(timed_out(timeout)))
                }
                _ => step,
            }
        });
        effort.latency += latency;
        outcome.map_err(CallError::permanent)
    }
}

/// What the steps of a call have taken so far.
#[derive(Default)]
struct Effort {
    /// Only the last attempt at each step counts.
    latency: Duration,
    /// Every attempt counts.
    usage: Option<Usage>,
    seems_down: bool,
    /// A time-out has sent the call's result, and another worker has taken this one's place.
    is_abandoned: bool,
}

fn caught<T>(work: impl FnOnce() -> Result<T, CallError>) -> Result<T, CallError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        Err(CallError::permanent(format!("the target panicked: {}", panic_message(&*payload))))
    })
}
