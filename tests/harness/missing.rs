//! Signs of a suite that is not there, under each runner.

use std::fs;

use crate::support::Ran;
use crate::{SUITE, UserCrate};

const UNIT_TEST: &str = "
#[test]
fn gate() {
    evalgate::harness!().target(\"answer\", |request| answer(request.text())).check();
}
";

#[test]
#[ignore = "builds a crate, and needs nextest and cargo-insta"]
fn a_baseline_without_a_suite_and_an_absent_submodule_fail_under_each_runner() {
    let project = UserCrate::new();
    project.write("src/lib.rs", project.read("src/lib.rs") + UNIT_TEST);
    project.write("evals/s.yaml", SUITE).write("evals/t.yaml", SUITE).ask(3);
    Ran::of(project.cargo(&["test", "--test", "evals"]).env("EVALGATE_ACCEPT", "1")).exits(0);
    let each_fails_with = |words: &str| {
        for (runner, code) in [
            (&["test", "--test", "evals"][..], 101),
            (&["nextest", "run", "--test", "evals"], 100),
            (&["test", "--lib", "gate"], 101),
        ] {
            Ran::of(&mut project.cargo(runner)).exits(code).says(words);
        }
    };
    fs::remove_file(project.path("evals/t.yaml")).unwrap();
    each_fails_with("this baseline has no suite");

    fs::remove_file(project.path("evals/snapshots/t.snap")).unwrap();
    fs::create_dir(project.path("evals/shared")).unwrap();
    project.git(&["init", "-q"]).write(".gitmodules", "[submodule \"s\"]\n\tpath = evals/shared\n");
    each_fails_with("is not checked out");

    fs::remove_file(project.path(".gitmodules")).unwrap();
    Ran::of(&mut project.cargo(&["test"])).exits(0);
}
