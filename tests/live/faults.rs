//! Writes that fail and targets that die: the scores or the cause are shown, and no reply is lost.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use crate::server::{Response, Server};
use crate::support::{RUN, Ran};
use crate::{numbered, wait_until};

fn echo() -> Server {
    Server::new(|asked| Response::ok(asked.number()))
}

#[test]
#[ignore = "takes seconds"]
fn whichever_write_fails_the_scores_are_printed_and_resuming_makes_no_call() {
    // A file where a folder belongs, or a folder where a file does, stops even root.
    for (obstacle, accepts, code, cause) in [
        ("evals/snapshots", true, 1, "cannot write the snapshot"),
        ("evals/snapshots/s.snap.new/x", false, 1, "cannot write the snapshot"),
        ("reports", true, 2, "cannot write the reports"),
        ("reports/outcomes", true, 2, "cannot write the reports"),
        ("reports/proposals", false, 2, "cannot write"),
        ("reports/report.html/x", true, 2, "cannot write the reports"),
    ] {
        let server = echo();
        let project = numbered(&server.target(), 5);
        project
            .edit_suite("regression: off\n", "run: {repeats: 1}\n")
            .write(obstacle, "in the way");
        let run = |more: &[&str]| {
            Ran::of(project.binary().args(RUN).args(["--report-dir", "reports"]).args(more))
        };
        let failed = run(if accepts { &["--accept"] } else { &[] });
        assert_eq!(
            failed.exits(code).says(cause).says("`--resume`").value("exact_match"),
            1.0,
            "{obstacle}"
        );

        let obstacle = project.path(obstacle.trim_end_matches("/x"));
        fs::remove_file(&obstacle).or_else(|_| fs::remove_dir_all(&obstacle)).unwrap();
        run(&["--resume", "--accept"]).exits(0);
        assert_eq!(server.count(), 5, "{obstacle:?}");
        run(&["--resume"]).exits(0).says("nothing to resume");
    }
}

#[test]
fn a_journal_that_cannot_be_written_is_warned_of_and_stops_a_resumed_run_before_any_call() {
    let server = echo();
    let project = numbered(&server.target(), 5);
    let ran = project.write(".cache", "in the way").run();
    assert_eq!(ran.exits(0).says("cannot be resumed").value("exact_match"), 1.0);
    project.evalgate(&["run", "--resume"]).exits(1).says("cannot resume");
    assert_eq!(server.count(), 5);
}

#[test]
fn when_one_suite_of_three_errors_only_its_failed_calls_are_made_again() {
    for more in [&[][..], &["--shard", "1/1", "--out", "shards"]] {
        let steady = echo();
        let flaky = Server::new(|asked| match (asked.number(), asked.attempt) {
            (2, 0) => Response::status(400, "once"),
            (number, _) => Response::ok(number),
        });
        let project = numbered(&format!("{}\nrun: {{repeats: 1}}", flaky.target()), 4);
        let other = project.read("evals/s.yaml").replace(&flaky.url, &steady.url);
        project.write("evals/a.yaml", &other).write("evals/z.yaml", &other);
        Ran::of(project.binary().arg("run").args(more)).says("`--resume`");
        Ran::of(project.binary().args(["run", "--resume"]).args(more)).exits(0);
        assert_eq!((steady.count(), flaky.count()), (8, 5), "{more:?}");
    }
}

#[test]
#[ignore = "takes seconds"]
fn a_target_that_dies_is_given_up_on_and_the_run_can_be_resumed() {
    for hangs in [true, false] {
        let (calls, is_mended) = (AtomicUsize::new(0), Arc::new(AtomicBool::new(false)));
        let mended = Arc::clone(&is_mended);
        let server = Server::new(move |asked| {
            if calls.fetch_add(1, SeqCst) < 5 || mended.load(SeqCst) {
                return Response::ok(asked.number());
            }
            wait_until("the target is mended", || !hangs || mended.load(SeqCst));
            Response::status(503, "down")
        });
        let project =
            numbered(&format!("{}\nrun: {{timeout: 0.5, retries: 0}}", server.target()), 80);
        project.run().exits(1).says("stopped answering").says("`--resume`");
        let before = server.count();
        assert!(before < 50, "{before}");
        is_mended.store(true, SeqCst);
        project.edit_suite("timeout: 0.5", "timeout: 60");
        assert_eq!(
            Ran::of(project.binary().args(RUN).arg("--resume")).exits(0).value("exact_match"),
            1.0
        );
        assert_eq!(server.count() - before, 75);
    }
}

#[test]
fn shards_of_another_commit_are_refused() {
    let server = echo();
    let project = numbered(&server.target(), 4);
    let shard =
        |which| _ = project.evalgate(&["run", "--shard", which, "--out", "shards"]).exits(0);
    let gate = || project.evalgate(&["run", "--from", "shards"]);
    project.git(&["init", "-q"]).commit();
    shard("1/2");
    shard("2/2");
    gate().exits(0);
    project.commit();
    gate().exits(1).says("this shard was made at commit").says("the same commit");
    // Outside a checkout, the shards must still agree with each other.
    shard("2/2");
    fs::remove_dir_all(project.path(".git")).unwrap();
    gate().exits(1).says("this shard was made at commit");
}

#[test]
fn a_run_that_cannot_start_leaves_no_green_report_behind() {
    let project = numbered(&echo().target(), 2);
    project.git(&["init", "-q"]).commit();
    let run = |more: &[&str]| {
        Ran::of(project.binary().args(["run", "--report-dir", "reports"]).args(more))
    };
    for (mistake, cause) in [
        (&["--against", "nosuch"][..], "git knows no `nosuch`"),
        (&["--from", "nosuch"], "which is not a folder"),
        (&["nosuch.yaml"], "nosuch.yaml"),
    ] {
        run(&[]).exits(0);
        project.evalgate(&["report", "reports"]).exits(0);
        run(mistake).exits(2);
        project.evalgate(&["report", "reports"]).exits(2).says(cause);
        assert!(project.read("reports/report.json").contains(cause));
        assert!(!project.read("reports/annotations.txt").contains("file=,"));
    }
}

#[cfg(unix)]
#[test]
#[ignore = "waits for the first line of progress, which comes after 10 s"]
fn slow_scoring_shows_its_progress() {
    let suite = "regression: off\nmetrics: {command: {argv: [sleep, '11'], min: 1}}\ncases: [{input: a, output: b}]";
    crate::support::Project::with_suite(suite).run().exits(0).says("s (scoring): 0/1 replies");
}
