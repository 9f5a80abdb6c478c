//! The gate from end to end: as a test binary, from `.check()`, and with a process for each test.

use std::fs;

use crate::support::{Project, Ran};
use crate::{SUITE, each_once};

/// What `cargo insta accept` does.
fn accept(project: &Project) {
    let [proposal, baseline] =
        ["s.snap.new", "s.snap"].map(|name| project.path("evals/snapshots").join(name));
    fs::rename(proposal, baseline).unwrap();
}

#[test]
fn a_first_run_and_a_regression_fail_until_they_are_accepted() {
    for check in ["", "1"] {
        let project = Project::with_suite(SUITE);
        project.ask(100);
        let run = |broken| Ran::of(project.harness(&[]).env("CHECK", check).env("BROKEN", broken));
        run("0").exits(101).says("---- s::snapshot ----").says("there is no baseline");
        accept(&project);
        project.take_calls();
        run("0").exits(0);
        assert_eq!(project.take_calls(), each_once(100));

        run("8").exits(101).says("token_f1 regressed: 1.000 → 0.920");
        accept(&project);
        run("8").exits(0);
    }
}

#[test]
fn measuring_nothing_is_a_failure() {
    let project = Project::new();
    let run = |check| Ran::of(project.harness(&[]).env("CHECK", check));
    for check in ["", "1"] {
        run(check).exits(101).says("no suite found in `evals/**/*.yaml`");
    }
    project.write("evals/s.yaml", format!("{SUITE}live: true")).ask(3);
    run("1").exits(101).says("nothing was measured").says("#[ignore]");
}

/// One test in a process of its own, with the variables that nextest sets.
fn as_nextest_would(project: &Project, test: &str, attempt: &str) -> Ran {
    let variables =
        [("NEXTEST_RUN_ID", "1"), ("NEXTEST_TEST_NAME", test), ("NEXTEST_ATTEMPT", attempt)];
    Ran::of(project.harness(&["--exact", test, "--nocapture"]).envs(variables))
}

#[test]
fn the_processes_of_one_run_call_the_target_once_and_a_retry_calls_it_afresh() {
    let project = Project::with_suite(SUITE);
    project.ask(30);
    std::thread::scope(|scope| {
        for (test, code) in [("s::run", 0), ("s::case::c20", 0), ("s::snapshot", 101)] {
            let project = &project;
            scope.spawn(move || _ = as_nextest_would(project, test, "1").exits(code));
        }
    });
    assert_eq!(project.take_calls(), each_once(30));
    as_nextest_would(&project, "s::snapshot", "2").exits(101).says("there is no baseline");
    assert_eq!(project.take_calls(), each_once(30));
}

#[test]
fn a_crash_is_not_repeated_by_the_next_process() {
    let project = Project::with_suite(SUITE);
    project.write("evals/cases.jsonl", r#"{"input": "abort", "expected": "x"}"#);
    assert_ne!(as_nextest_would(&project, "s::run", "1").code, 0);
    as_nextest_would(&project, "s::snapshot", "1").exits(101).says("died or was killed");
    assert_eq!(project.take_calls(), ["abort"]);
}
