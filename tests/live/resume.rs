//! The journal.

use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use crate::server::{Response, Server};
use crate::support::{Project, RUN, Ran};
use crate::{numbered, wait_until};

const CASES: usize = 200;
const IN_FLIGHT: usize = 8;

/// A run that has had half of its replies, one an error, and waits for more.
struct Stalled {
    server: Server,
    project: Project,
    run: Child,
    stalls: Arc<AtomicBool>,
}

impl Stalled {
    fn new() -> Self {
        let (stalls, calls) = (Arc::new(AtomicBool::new(true)), AtomicUsize::new(0));
        let stalling = Arc::clone(&stalls);
        let server = Server::new(move |asked| {
            if calls.fetch_add(1, SeqCst) >= CASES / 2 {
                wait_until("the stall ends", || !stalling.load(SeqCst));
            }
            match (asked.number(), asked.attempt) {
                (5, 0) => Response::status(400, "once"),
                _ => Server::three_in_four(asked),
            }
        });
        let project =
            numbered(&format!("{}\nrun: {{concurrency: {IN_FLIGHT}}}", server.target()), CASES);
        let run = project.binary().arg("run").stdout(Stdio::null()).spawn().unwrap();
        wait_until("every thread waits", || server.count() == CASES / 2 + IN_FLIGHT);
        Self { server, project, run, stalls }
    }

    fn killed() -> Self {
        let mut stalled = Self::new();
        stalled.kill();
        stalled
    }

    fn kill(&mut self) {
        self.run.kill().unwrap();
        self.run.wait().unwrap();
        self.stalls.store(false, SeqCst);
    }

    fn resume(&self) -> Ran {
        Ran::of(self.project.binary().args(RUN).arg("--resume"))
    }
}

#[test]
fn a_resumed_run_repeats_only_errors_and_the_calls_in_flight() {
    let stalled = Stalled::killed();
    let resumed = stalled.resume();
    assert_eq!(resumed.exits(0).value("exact_match"), 0.75);
    assert_eq!(stalled.server.count(), CASES + IN_FLIGHT + 1);
    assert_eq!(resumed.suite()["spent"]["target"]["calls"], CASES / 2 + 1);
    assert_eq!(resumed.suite()["results"], stalled.project.run().suite()["results"]);
}

#[test]
fn without_resume_every_call_is_made_afresh() {
    let stalled = Stalled::killed();
    let before = stalled.server.count();
    stalled.project.run().exits(0);
    // Nor does a run that was judged leave replies that could hide a later regression.
    stalled.resume().exits(0).says("nothing to resume");
    assert_eq!(stalled.server.count() - before, 2 * CASES);
}

#[test]
fn only_the_same_questions_to_the_same_target_resume() {
    let stalled = Stalled::killed();
    let before = stalled.server.count();
    for (file, old, new, words) in [
        ("evals/s.yaml", "/ask", "/other", "another target"),
        ("evals/s.yaml", "run: {", "run: {repeats: 2, ", "repeats: 8"),
        ("evals/data/s.jsonl", r#""input":"7""#, r#""input":"07""#, "other cases"),
    ] {
        stalled.project.edit(file, old, new);
        stalled.resume().exits(1).says("cannot resume").says(words);
        stalled.project.edit(file, new, old);
    }
    assert_eq!(stalled.server.count(), before);
    stalled.project.edit_suite("exact_match", "token_f1");
    Ran::of(stalled.project.binary().args(RUN).env("EVALGATE_RESUME", "1")).exits(0);
    assert_eq!(stalled.server.count(), CASES + IN_FLIGHT + 1);
}

#[test]
fn a_second_process_leaves_the_journal_of_a_running_one_whole() {
    let mut stalled = Stalled::new();
    stalled.resume().exits(1).says("another run");
    let other = Server::new(|_| Response::ok("wrong"));
    stalled.project.edit_suite(&stalled.server.url, &other.url);
    assert_eq!(stalled.project.run().says("cannot be resumed").value("exact_match"), 0.0);
    stalled.project.edit_suite(&other.url, &stalled.server.url);
    stalled.kill();
    assert_eq!(stalled.resume().value("exact_match"), 0.75);
    assert_eq!(stalled.server.count(), CASES + IN_FLIGHT + 1);
}

#[test]
fn a_run_that_failed_on_errors_resumes_with_those_calls_alone() {
    let server = Server::new(|asked| match (asked.number(), asked.attempt) {
        (3 | 4, 0) => Response::status(400, "once"),
        (number, _) => Response::ok(number),
    });
    let project = numbered(&server.target(), 10);
    project.run().exits(1);
    project.evalgate(&["run", "--resume"]).exits(0);
    assert_eq!(server.count(), 12);
}

#[test]
fn a_suite_that_had_finished_before_the_kill_is_not_paid_for_again() {
    let stalls = Arc::new(AtomicBool::new(true));
    let stalling = Arc::clone(&stalls);
    let (first, second) = (
        Server::new(|asked| Response::ok(asked.number())),
        Server::new(move |asked| {
            wait_until("the stall ends", || !stalling.load(SeqCst));
            Response::ok(asked.number())
        }),
    );
    let project = numbered(&first.target(), 3);
    project.write("evals/t.yaml", project.read("evals/s.yaml").replace(&first.url, &second.url));
    let mut run = project.binary().arg("run").stdout(Stdio::null()).spawn().unwrap();
    wait_until("the second suite waits", || first.count() == 3 && second.count() == 3);
    run.kill().unwrap();
    run.wait().unwrap();
    stalls.store(false, SeqCst);
    project.evalgate(&["run", "--resume"]).exits(0);
    assert_eq!(first.count(), 3);
}
