//! Looks, and filters for one case, under the real runners.

use crate::support::{Project, Ran};
use crate::{SUITE, UserCrate};

/// The suite `s` with its baseline. Only `c20` must pass.
fn accepted(settings: &str, cases: usize) -> Project {
    let project = Project::with_suite(&format!("{SUITE}{settings}"));
    Ran::of(project.ask(cases).harness(&[]).env("INSTA_UPDATE", "always")).exits(0);
    project.take_calls();
    project
}

#[test]
#[ignore = "builds a crate, and needs nextest"]
fn one_case_of_200_costs_one_call_and_a_replay_none_under_both_runners() {
    let app = UserCrate::new();
    app.write("evals/s.yaml", SUITE).ask(200);
    Ran::of(app.cargo(&["test"]).env("EVALGATE_ACCEPT", "1")).exits(0);
    app.take_calls();
    for (runner, failure) in [(&["test"][..], 101), (&["nextest", "run"], 100)] {
        let with =
            |variables: &[(&str, &str)]| Ran::of(app.cargo(runner).envs(variables.iter().copied()));
        app.write("evals/s.yaml", SUITE);
        let ran = with(&[("EVALGATE_ONLY", "c7"), ("BROKEN", "8")]);
        ran.exits(failure).says("before    14\n").says("now       no idea").says("no gate");
        assert_eq!(app.take_calls(), ["7"], "{runner:?}");
        assert_ne!(
            with(&[("EVALGATE_ONLY", "c7"), ("CI", "1")]).says("refused under `CI`").code,
            0
        );
        assert_ne!(with(&[("EVALGATE_ONLY", "x")]).says("no case has the id `x`").code, 0);

        app.edit_suite("dataset", "assert: [not_equals: '14']\ndataset");
        with(&[("EVALGATE_REPLAY", "1")]).exits(failure).says("1 case missed an assertion: c7");
        assert!(app.take_calls().is_empty() && !app.has("evals/snapshots/s.snap.new"));
    }
}

#[test]
#[cfg(feature = "cli")]
#[ignore = "builds a crate"]
fn the_binary_finds_the_last_run_of_a_harness() {
    let app = UserCrate::new();
    app.write("evals/s.yaml", SUITE).ask(30);
    Ran::of(app.cargo(&["test"]).env("EVALGATE_ACCEPT", "1")).exits(0);
    Ran::of(app.cargo(&["test"]).env("BROKEN", "3")).exits(101);
    let evalgate = |arguments: &[&str]| {
        let mut binary = app.binary();
        binary.env_remove("EVALGATE_CACHE_DIR").env("XDG_CACHE_HOME", app.path("home"));
        Ran::of(binary.env("CARGO_TARGET_DIR", &app.builds.target).args(arguments))
    };
    evalgate(&["explain", "s", "c1"]).exits(0).says("From the last run").says("no idea");
    evalgate(&["report"])
        .exits(1)
        .says("s::regression::exact_match")
        .says("EVALGATE_ONLY=c0 cargo");
    evalgate(&["run", "--replay"]).exits(1).says("3 got worse");
    app.take_calls();
    Ran::of(app.cargo(&["test", "-q"]).env("EVALGATE_FAILED", "1")).exits(0).says("3 of 30 cases");
    assert_eq!(app.take_calls(), ["0", "1", "2"]);
}

#[test]
fn a_large_suite_that_only_its_harness_can_score_is_kept() {
    let project = Project::with_suite(
        "dataset: {function: sums, columns: {input: id, output: number}}\nmetrics: [exact_match]",
    );
    let with = |name, bent| {
        Ran::of(project.harness(&[]).envs([(name, "1"), ("SUMS", "2001"), ("BENT", bent)]))
    };
    with("EVALGATE_ACCEPT", "0").exits(0);
    with("EVALGATE_FAILED", "0").exits(2).says("no case errored, got worse or missed");
}

#[test]
fn a_look_keeps_to_the_suites_that_the_filter_selects() {
    let project = accepted("", 30);
    project.write("evals/paid.yaml", format!("{SUITE}live: true"));
    let look = |arguments: &[&str]| Ran::of(project.harness(arguments).env("EVALGATE_ONLY", "c3"));
    for (arguments, calls) in [
        (&["s::look"][..], 1),
        (&["s::"], 1),
        (&["s::regression"], 1),
        (&["--include-ignored"], 2),
        (&["parses"], 0),
    ] {
        look(arguments).exits(0).says(&format!("{calls} passed"));
        assert_eq!(project.take_calls().len(), calls, "{arguments:?}");
    }
    Ran::of(project.harness(&[]).env("EVALGATE_TAG", "none")).exits(2).says("no case has the tag");
}

#[test]
fn a_filter_for_case_tests_calls_only_their_cases_and_is_still_a_gate() {
    let project = accepted("", 30);
    for ci in ["", "true"] {
        for filter in [&["::case::"][..], &["--exact", "s::case::c20"]] {
            let run = |broken| Ran::of(project.harness(filter).env("CI", ci).env("BROKEN", broken));
            let ran = run("20");
            ran.exits(0).says("1 passed; 0 failed; 0 ignored; 0 measured; 5 filtered out");
            ran.says("evalgate: only single cases of 1 suite were tested");
            run("21").exits(101).says("s::case::c20").says("no idea").never_says("no gate");
            assert_eq!(project.take_calls(), ["20", "20"]);
        }
    }
    assert!(!project.has("evals/snapshots/s.snap.new"));
    Ran::of(project.harness(&[]).env("EVALGATE_REPLAY", "1")).exits(0).says("30 of 30 cases");

    Ran::of(&mut project.harness(&["::case::", "snapshot"])).exits(0);
    Ran::of(project.harness(&["::case::"]).env("EVALGATE_ACCEPT", "1")).exits(0);
    Ran::of(project.harness(&["::case::"]).env("EVALGATE_REPORT_DIR", "out")).exits(0);
    assert_eq!(project.take_calls().len(), 3 * 30);
}

#[test]
fn under_auto_a_case_test_alone_is_judged_on_all_its_replies() {
    let project = accepted("", 30);
    project.edit_suite("repeats: 1", "max_repeats: 5");
    Ran::of(project.harness(&[]).env("EVALGATE_ACCEPT", "1")).exits(0);
    project.take_calls();
    Ran::of(&mut project.harness(&["c20"])).exits(0);
    assert_eq!(project.take_calls(), ["20"; 4]);
    Ran::of(project.harness(&["c20"]).env("BROKEN", "21")).exits(101);
    assert_eq!(project.take_calls(), ["20"; 5]);
}

#[test]
fn a_filter_that_names_a_case_without_a_test_says_how_to_run_it() {
    let project = accepted("", 30);
    for filter in [&["c7"][..], &["s::c7"], &["case::c7"], &["--exact", "s::case::c7"]] {
        Ran::of(&mut project.harness(filter)).exits(0).says("`EVALGATE_ONLY=c7 cargo test s::`");
    }
    assert!(project.take_calls().is_empty());
    for filter in ["c20", "parser::c7", "some_unit_test"] {
        Ran::of(&mut project.harness(&[filter])).exits(0).never_says("EVALGATE_ONLY");
    }
}
