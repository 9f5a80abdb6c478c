use crate::support::{Project, Ran};
use crate::{SUITE, UserCrate, each_once};

#[test]
#[ignore = "builds a crate, and needs nextest and cargo-insta"]
fn a_regression_fails_both_runners_until_cargo_insta_accepts_it() {
    let project = UserCrate::new();
    project.write("evals/s.yaml", SUITE).ask(100);
    Ran::of(&mut project.cargo(&["test"])).exits(101).says("there is no baseline");
    let proposed = project.read("evals/snapshots/s.snap.new");
    Ran::of(&mut project.cargo(&["insta", "accept"])).exits(0);
    assert_eq!(project.read("evals/snapshots/s.snap"), proposed);

    let runners: [(&[&str], i32); 2] =
        [(&["test"], 101), (&["nextest", "run", "--no-fail-fast", "--test-threads=4"], 100)];
    for (runner, failure) in runners {
        project.take_calls();
        Ran::of(&mut project.cargo(runner)).exits(0).says("s::case::c20");
        assert_eq!(project.take_calls(), each_once(100), "{runner:?}");
        Ran::of(project.cargo(runner).env("BROKEN", "8"))
            .exits(failure)
            .says("token_f1 regressed: 1.000 → 0.920");
        assert_eq!(project.take_calls(), each_once(100), "{runner:?}");
    }
    Ran::of(&mut project.cargo(&["insta", "accept"])).exits(0);
    for (runner, _) in runners {
        Ran::of(project.cargo(runner).env("BROKEN", "8")).exits(0);
    }
}

#[test]
#[ignore = "builds a crate, and needs cargo-insta"]
fn cargo_insta_test_fails_accepts_and_never_deletes_a_baseline() {
    let project = UserCrate::new();
    project.write("evals/s.yaml", SUITE).ask(100);
    let insta_test = |flags: &[&str], broken: &str| {
        Ran::of(
            project
                .cargo(&["insta", "test", "--test-runner=cargo-test"])
                .args(flags)
                .env("BROKEN", broken),
        )
    };
    insta_test(&["--accept"], "0").exits(0);
    insta_test(&["--unreferenced=delete"], "0").exits(0);
    assert!(project.has("evals/snapshots/s.snap"));
    assert_ne!(insta_test(&[], "8").code, 0);
    assert_ne!(insta_test(&["--check"], "8").code, 0);
}

#[test]
fn a_regression_that_cargo_insta_would_not_offer_for_review_fails() {
    let project = Project::with_suite(SUITE);
    Ran::of(project.ask(100).harness(&[]).env("INSTA_UPDATE", "always")).exits(0);
    let forced = |pending: &str| {
        let variables =
            [("INSTA_FORCE_PASS", "1"), ("BROKEN", "8"), ("INSTA_PENDING_DIR", pending)];
        Ran::of(project.harness(&["regression"]).envs(variables))
    };
    forced("").exits(0);
    forced("pending").exits(101).says("regressed");
    project.write("evals/Cargo.toml", "");
    forced("").exits(101).says("regressed");
    #[cfg(unix)]
    {
        let outside = Project::new();
        std::fs::remove_file(project.path("evals/Cargo.toml")).unwrap();
        std::fs::rename(project.path("evals"), outside.path("evals")).unwrap();
        std::os::unix::fs::symlink(outside.path("evals"), project.path("evals")).unwrap();
        forced("").exits(101).says("regressed");
    }
}

#[test]
#[ignore = "builds a crate, and needs nextest"]
fn nextest_lists_without_calling_and_runs_live_suites_only_when_asked() {
    let project = UserCrate::new();
    project.write("evals/s.yaml", format!("{SUITE}live: true\nregression: off")).ask(5);
    Ran::of(&mut project.cargo(&["nextest", "list", "--run-ignored=all"]))
        .exits(0)
        .says("s::threshold::exact_match");
    Ran::of(&mut project.cargo(&["nextest", "run"])).exits(0).says("2 skipped");
    assert_eq!(project.take_calls(), each_once(0));
    Ran::of(&mut project.cargo(&["nextest", "run", "--run-ignored=only"]))
        .exits(0)
        .says("2 passed");
    assert_eq!(project.take_calls(), each_once(5));
    Ran::of(project.cargo(&["nextest", "run"]).env("EVALGATE_LIVE", "1")).exits(0).says("3 passed");
    assert_eq!(project.take_calls(), each_once(5));
}

#[test]
#[ignore = "builds a crate, and needs nextest"]
fn under_nextest_a_crash_is_not_repeated_and_a_retry_calls_afresh() {
    let project = UserCrate::new();
    project
        .write("evals/s.yaml", SUITE)
        .write("evals/cases.jsonl", r#"{"input": "abort", "expected": "x"}"#);
    Ran::of(&mut project.cargo(&["nextest", "run", "--no-fail-fast"]))
        .exits(100)
        .says("died or was killed");
    assert_eq!(project.take_calls(), ["abort"]);

    project.write("evals/cases.jsonl", r#"{"input": "1", "expected": "x"}"#);
    Ran::of(&mut project.cargo(&["nextest", "run", "--no-fail-fast", "--retries=1"])).exits(100);
    assert_eq!(project.take_calls(), ["1", "1"]);

    // Unless the suite has `max_calls`, which retries would pass.
    project.write("evals/s.yaml", SUITE.replace("repeats: 1", "repeats: 1, max_calls: 7")).ask(100);
    let retried = ["nextest", "run", "--no-fail-fast", "--retries=2", "--test-threads=4"];
    Ran::of(&mut project.cargo(&retried)).exits(100).says("stopped at `max_calls`");
    assert_eq!(project.take_calls().len(), 7);
    project.write("evals/cases.jsonl", r#"{"input": "abort", "expected": "x"}"#);
    Ran::of(&mut project.cargo(&retried)).exits(100).says("died or was killed");
    assert_eq!(project.take_calls(), ["abort"]);
}

#[test]
#[ignore = "builds a crate, and needs nextest"]
fn under_nextest_a_branch_cannot_hide_a_suite_by_making_it_live() {
    let project = UserCrate::new();
    project.write("evals/s.yaml", SUITE).ask(5);
    Ran::of(project.cargo(&["test"]).env("INSTA_UPDATE", "always")).exits(0);
    project.git(&["init", "-q"]).commit().write("evals/s.yaml", format!("{SUITE}live: true"));
    Ran::of(project.cargo(&["nextest", "run"]).env("EVALGATE_AGAINST", "HEAD"))
        .exits(100)
        .says("would go unjudged");
}

#[test]
fn a_test_that_nextest_listed_does_not_pass_by_being_gone() {
    // As when a set-up script makes the dataset after the listing, which then had only `s::load`.
    let project = Project::with_suite(&format!("{SUITE}regression: off"));
    let start = |test: &str, started_for: &str| {
        let mut harness = project.ask(5).harness(&["--exact", test]);
        Ran::of(harness.env("NEXTEST_RUN_ID", "1").env("NEXTEST_TEST_NAME", started_for))
    };
    for gone in ["s::load", "s::case::removed", "evalgate::discovery"] {
        start(gone, gone).exits(101).says("and now it is not there");
    }
    start("s::run", "s::run").exits(0).says("1 passed");
    start("of_another_harness::run", "of_another_harness::run").exits(0);
    start("a_unit_test", "a_test_that_runs_cargo").exits(0);
}

#[test]
#[ignore = "builds a crate, and needs nextest"]
fn finding_no_suite_fails_both_runners() {
    let project = UserCrate::new();
    Ran::of(&mut project.cargo(&["test"])).exits(101).says("no suite found in `evals/**/*.yaml`");
    Ran::of(&mut project.cargo(&["nextest", "run"])).exits(100).says("no suite found");
    Ran::of(&mut project.cargo(&["test", "regression"])).exits(101).says("no suite found");
    Ran::of(&mut project.cargo(&["test", "an_ordinary_unit_test"])).exits(0);
}

#[test]
#[ignore = "builds a crate, and needs cargo-insta"]
fn any_whole_output_survives_cargo_insta_accept() {
    let pieces = [
        "---",
        "\n",
        "\r\n",
        "\r",
        " ",
        "\t",
        "\"",
        "\\",
        "\0",
        "\u{1b}[0m",
        "\u{2028}",
        "\u{a0}",
        "<<<<<<< ",
        "=======",
        "end",
        "case x",
        "|",
        "北",
        "🦀",
        "\u{feff}",
        "…",
    ];
    let mut random = fastrand::Rng::with_seed(14);
    let mut output = || -> String {
        (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    };
    let outputs: Vec<String> = (0..300).map(|_| output()).collect();
    let row = |(id, output)| serde_json::json!({"id": format!("c{id:03}"), "input": id, "expected": "x", "output": output});
    let project = UserCrate::new();
    project.write_rows("evals/rows.jsonl", outputs.iter().enumerate().map(row));
    project.write("evals/s.yaml", "metrics: [exact_match]\noutputs: full\ndataset: rows.jsonl");
    Ran::of(&mut project.cargo(&["test"])).exits(101);
    let proposed = project.read("evals/snapshots/s.snap.new");
    Ran::of(&mut project.cargo(&["insta", "accept"])).exits(0);
    assert_eq!(project.read("evals/snapshots/s.snap"), proposed);
    #[cfg(feature = "cli")]
    {
        let snapshot = "evals/snapshots/s.snap";
        let ran = project.evalgate(&["compare", snapshot, snapshot, "--format=json", "--cases"]);
        for (id, output) in outputs.iter().enumerate() {
            assert_eq!(ran.case(&format!("c{id:03}"))["output"], *output);
        }
    }
}

#[test]
#[ignore = "builds a crate, and needs nextest"]
fn failures_share_their_cases_only_where_they_are_read_together() {
    let project = UserCrate::new();
    project.write("evals/s.yaml", SUITE.replace("0.5", "0.95")).ask(100);
    let run = |arguments: &[&str]| Ran::of(project.cargo(arguments).env("BROKEN", "8"));
    run(&["test", "regression::token_f1"]).exits(101).says("To make this run the baseline");
    Ran::of(project.cargo(&["test"]).env("EVALGATE_ACCEPT", "1")).exits(0);

    let times_shown = |ran: Ran| ran.printed().matches("c0 (evals/cases.jsonl:1)").count();
    assert_eq!(times_shown(run(&["test"])), 1);
    for alone in ["regression::token_f1", "threshold::exact_match"] {
        assert_eq!(times_shown(run(&["test", alone])), 1, "{alone}");
    }
    assert_eq!(times_shown(run(&["nextest", "run", "--no-fail-fast"])), 3);
}
