//! A started program. Each of its three pipes has a thread, so that none can block another.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Program;
use super::group::Group;
use crate::client::{Secrets, limited, reply_text, timed_out};
use crate::threads::locked;

/// How often to check whether a silent program has exited.
const TICK: Duration = Duration::from_millis(20);
const STDERR_BYTES_KEPT: usize = 16 << 10;
const STDERR_CHARS_SHOWN: usize = 600;

pub(crate) struct Process {
    name: String,
    group: Group,
    /// Dropping it closes standard input.
    input: Option<Sender<String>>,
    /// A line at a time, or all of it at once.
    output: Receiver<Vec<u8>>,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_reader: JoinHandle<()>,
    secrets: Arc<Secrets>,
}

/// A program that ran to its end.
pub(crate) struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    /// The end of standard error, with secrets hidden.
    pub stderr: String,
}

impl Finished {
    pub fn failure(&self, name: &str) -> String {
        with_stderr(format!("`{name}` failed ({})", self.status), &self.stderr)
    }
}

impl Program {
    /// Runs it on one line of JSON.
    pub fn run(
        &self,
        line: String,
        timeout: Duration,
        secrets: &Arc<Secrets>,
    ) -> Result<Finished, String> {
        let deadline = Instant::now() + timeout;
        let mut running = self.launch(false, secrets)?;
        running.send(&line);
        running.input = None;
        let Ok(stdout) = running.receive(deadline) else { return Err(running.time_out(timeout)) };
        let stdout = reply_text(stdout)?;
        let Some(status) = running.wait_for_exit(deadline) else {
            return Err(running.time_out(timeout));
        };
        Ok(Finished { status, stdout, stderr: running.kill() })
    }

    /// Starts it, to answer line after line.
    pub fn start(&self, secrets: &Arc<Secrets>) -> Result<Process, String> {
        self.launch(true, secrets)
    }

    fn launch(&self, by_line: bool, secrets: &Arc<Secrets>) -> Result<Process, String> {
        Process::spawn(self, by_line, secrets)
            .map_err(|error| format!("cannot start `{}`: {error}", self.name()))
    }
}

impl Process {
    fn spawn(program: &Program, by_line: bool, secrets: &Arc<Secrets>) -> io::Result<Self> {
        let mut command = program.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = Group::spawn(command)?;
        let child = &mut group.child;
        let (Some(mut stdin), Some(stdout), Some(stderr_pipe)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };

        let (input, lines) = channel::<String>();
        // A program is free not to read its input.
        spawn(move || drop(lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes()))))?;

        // The channel has no buffer, so a program that never stops writing cannot fill the memory.
        let (replies, output) = sync_channel(0);
        let mut stdout = BufReader::new(stdout);
        spawn(move || {
            loop {
                let (mut bytes, mut reader) = (Vec::new(), limited(&mut stdout));
                let read = match by_line {
                    true => reader.read_until(b'\n', &mut bytes),
                    false => reader.read_to_end(&mut bytes),
                };
                if !matches!(read, Ok(1..)) || replies.send(bytes).is_err() {
                    return;
                }
            }
        })?;

        let stderr = Arc::<Mutex<Vec<u8>>>::default();
        let tail = Arc::clone(&stderr);
        let stderr_reader = spawn(move || keep_tail(stderr_pipe, &tail))?;
        let (name, secrets) = (program.name().into(), Arc::clone(secrets));
        Ok(Self { name, group, input: Some(input), output, stderr, stderr_reader, secrets })
    }

    /// Writes a line of JSON and reads one, with its line end. After an `Err` it must not be asked again.
    pub fn ask(&mut self, line: String, timeout: Duration) -> Result<String, String> {
        let deadline = Instant::now() + timeout;
        if let Ok(stray) = self.output.try_recv() {
            let stray = self.secrets.quote(&String::from_utf8_lossy(&stray));
            return Err(format!(
                "`{}` wrote a line that answers no request: `{stray}`; logs go to standard error",
                self.name
            ));
        }
        self.send(&line);
        match self.receive(deadline) {
            Ok(line) if !line.is_empty() => reply_text(line),
            Ok(_) => Err(match self.wait_for_exit(deadline) {
                Some(status) => {
                    let message = format!("`{}` ended without a reply ({status})", self.name);
                    with_stderr(message, &self.kill())
                }
                None => self.time_out(timeout),
            }),
            Err(TimedOut) => {
                let message =
                    format!("`{}` {}; does it flush each line?", self.name, timed_out(timeout));
                Err(with_stderr(message, &self.kill()))
            }
        }
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.group.child.try_wait(), Ok(None))
    }

    /// Closes the input of each, and gives them a moment to end by themselves.
    pub fn stop_all(mut all: Vec<Self>) {
        let deadline = Instant::now() + Duration::from_secs(2);
        all.iter_mut().for_each(|running| running.input = None);
        for mut running in all {
            running.wait_for_exit(deadline);
        }
    }

    /// Escapes what is not ASCII, since Python on Windows reads its input as cp1252.
    fn send(&self, json: &str) {
        let mut line = String::with_capacity(json.len());
        for unit in json.encode_utf16() {
            match u8::try_from(unit).ok().filter(u8::is_ascii) {
                Some(byte) => line.push(byte.into()),
                None => line += &format!("\\u{unit:04x}"),
            }
        }
        let _ = self.input.as_ref().map(|input| input.send(line + "\n"));
    }

    /// The next piece of output, which is empty once the output has ended.
    fn receive(&mut self, deadline: Instant) -> Result<Vec<u8>, TimedOut> {
        loop {
            let left = deadline.checked_duration_since(Instant::now()).ok_or(TimedOut)?;
            match self.output.recv_timeout(left.min(TICK)) {
                Ok(bytes) => return Ok(bytes),
                Err(RecvTimeoutError::Disconnected) => return Ok(Vec::new()),
                // Its own children would keep the pipe open.
                Err(RecvTimeoutError::Timeout) if self.has_ended() => self.group.kill(),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn wait_for_exit(&mut self, deadline: Instant) -> Option<ExitStatus> {
        poll(deadline, || self.group.child.try_wait().ok().flatten())
    }

    fn time_out(&mut self, timeout: Duration) -> String {
        with_stderr(format!("`{}` {}", self.name, timed_out(timeout)), &self.kill())
    }

    /// Kills the program, and returns the end of its standard error.
    fn kill(&mut self) -> String {
        self.group.kill();
        let soon = Instant::now() + Duration::from_millis(200);
        poll(soon, || self.stderr_reader.is_finished().then_some(()));
        let bytes = locked(&self.stderr);
        let text = self.secrets.hidden(String::from_utf8_lossy(&bytes).trim());
        match text.char_indices().nth_back(STDERR_CHARS_SHOWN) {
            Some((start, _)) => format!("…{}", &text[start..]),
            None => text,
        }
    }
}

struct TimedOut;

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("evalgate-pipe".into()).spawn(work)
}

/// std has no way to wait for a child or a thread with a deadline.
fn poll<T>(deadline: Instant, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let mut pause = Duration::from_micros(50);
    loop {
        let found = look();
        if found.is_some() || Instant::now() >= deadline {
            return found;
        }
        thread::sleep(pause);
        pause = TICK.min(pause * 2);
    }
}

fn keep_tail(mut pipe: impl Read, tail: &Mutex<Vec<u8>>) {
    let mut chunk = [0; 8192];
    while let Ok(count @ 1..) = pipe.read(&mut chunk) {
        let mut tail = locked(tail);
        tail.extend_from_slice(&chunk[..count]);
        let excess = tail.len().saturating_sub(STDERR_BYTES_KEPT);
        tail.drain(..excess);
    }
}

fn with_stderr(message: String, stderr: &str) -> String {
    if stderr.is_empty() { message } else { format!("{message}: {stderr}") }
}
