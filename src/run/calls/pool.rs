//! The threads that call a target.
//!
//! They are not scoped: a function that never returns cannot be stopped, only left behind.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::journal::Journal;
use super::{Answer, Job};
use crate::case::{Reply, Request};
use crate::client::{CallError, Retrier, Secrets, timed_out};
use crate::error::{Problem, panic_message};
use crate::target::{CallKind, Caller};

/// How often the clock is read while no answer comes.
const TICK: Duration = Duration::from_millis(50);
/// Programs and HTTP calls end themselves at the time-out and say more about it, if given a moment.
const GRACE: Duration = Duration::from_millis(500);
/// That of a main thread, where the user's code is known to work.
const STACK_BYTES: usize = 8 << 20;

pub(super) struct Pool {
    shared: Arc<Shared>,
    workers: Vec<Worker>,
    /// `None` tells one worker to end.
    tasks: Sender<Option<Task>>,
    answers: Receiver<Answer>,
    next_sweep: Instant,
}

struct Shared {
    caller: Arc<dyn Caller>,
    retrier: Retrier,
    timeout: Option<Duration>,
    /// A function, like a program, may repeat a key from the environment.
    secrets: Secrets,
    journal: Option<Journal>,
    tasks: Mutex<Receiver<Option<Task>>>,
    answers: Sender<Answer>,
}

struct Task {
    case: usize,
    request: Request,
}

struct Worker {
    thread: JoinHandle<()>,
    /// Whoever takes the attempt out, the worker or the sweep, answers for it.
    attempt: Arc<Mutex<Option<Attempt>>>,
}

struct Attempt {
    case: usize,
    repeat: usize,
    start: Instant,
}

impl Pool {
    pub fn start(
        job: &Job<'_>,
        caller: Arc<dyn Caller>,
        journal: Option<Journal>,
        calls: usize,
    ) -> Result<Self, Problem> {
        let (settings, call_kind) = (job.settings, job.target.call_kind());
        let is_external = call_kind == CallKind::External;
        let (tasks, task_receiver) = channel();
        let (answer_sender, answers) = channel();
        let shared = Arc::new(Shared {
            caller,
            retrier: settings.retrier(),
            timeout: is_external.then(|| settings.timeout()),
            secrets: if is_external { Secrets::inherited() } else { Secrets::default() },
            journal,
            tasks: Mutex::new(task_receiver),
            answers: answer_sender,
        });
        let mut pool =
            Self { shared, workers: Vec::new(), tasks, answers, next_sweep: Instant::now() };
        for _ in 0..settings.concurrency(call_kind).min(calls) {
            pool.workers.push(Worker::spawn(&pool.shared)?);
        }
        Ok(pool)
    }

    pub fn size(&self) -> usize {
        self.workers.len()
    }

    pub fn submit(&self, case: usize, request: Request) {
        // `shared` holds the receiver, so this cannot fail.
        let _ = self.tasks.send(Some(Task { case, request }));
    }

    /// The next answer, or `None` after a short wait.
    pub fn receive(&mut self) -> Result<Option<Answer>, Problem> {
        if let Some(timeout) = self.shared.timeout
            && Instant::now() >= self.next_sweep
        {
            self.abandon_overdue(timeout)?;
            self.next_sweep = Instant::now() + TICK;
        }
        Ok(self.answers.recv_timeout(TICK).ok())
    }

    fn abandon_overdue(&mut self, timeout: Duration) -> Result<(), Problem> {
        for index in (0..self.workers.len()).rev() {
            let overdue = lock(&self.workers[index].attempt)
                .take_if(|attempt| attempt.start.elapsed() > timeout + GRACE);
            let Some(Attempt { case, repeat, .. }) = overdue else { continue };
            let reply = Err(timed_out(timeout));
            let _ =
                self.shared.answers.send(Answer { case, repeat, reply, latency: Some(timeout) });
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
            while !worker.thread.is_finished() && lock(&worker.attempt).is_none() {
                thread::sleep(Duration::from_micros(100));
            }
        }
        self.shared.journal.iter().for_each(Journal::close);
    }
}

impl Worker {
    fn spawn(shared: &Arc<Shared>) -> Result<Self, Problem> {
        let attempt = Arc::default();
        let (shared, slot) = (Arc::clone(shared), Arc::clone(&attempt));
        let builder = thread::Builder::new().name("evalgate-call".into()).stack_size(STACK_BYTES);
        match builder.spawn(move || shared.work(&slot)) {
            Ok(thread) => Ok(Self { thread, attempt }),
            Err(error) => Err(Problem::new(format!("cannot start a thread: {error}"))
                .help("lower `concurrency` under `run`")),
        }
    }
}

impl Shared {
    fn next_task(&self) -> Option<Task> {
        lock(&self.tasks).recv().ok().flatten()
    }

    fn work(&self, slot: &Mutex<Option<Attempt>>) {
        while let Some(Task { case, request }) = self.next_task() {
            let repeat = request.repeat;
            let mut latency = Duration::ZERO;
            let outcome = self.retrier.run(|| {
                *lock(slot) = Some(Attempt { case, repeat, start: Instant::now() });
                let reply = self.call(&request);
                let Some(attempt) = lock(slot).take() else { return Ok(None) };
                latency = attempt.start.elapsed();
                match self.timeout {
                    // Late is late, whether or not a sweep came by in time.
                    Some(timeout) if latency > timeout && reply.is_ok() => {
                        Err(CallError::lasting(timed_out(timeout)))
                    }
                    _ => reply.map(Some),
                }
            });
            let Some(reply) = outcome.transpose() else { return };
            let reply = match reply {
                Ok(reply) => Ok(self.secrets.clean(reply)),
                Err(error) => Err(self.secrets.hidden(&error)),
            };
            let answer = Answer { case, repeat, reply, latency: Some(latency) };
            // Before the next call, so that a kill loses only the calls in flight.
            if let Some(journal) = &self.journal {
                journal.add(&request.id, &answer);
            }
            if self.answers.send(answer).is_err() {
                return;
            }
        }
    }

    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        catch_unwind(AssertUnwindSafe(|| self.caller.call(request))).unwrap_or_else(|payload| {
            Err(CallError::lasting(format!("the target panicked: {}", panic_message(&*payload))))
        })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
