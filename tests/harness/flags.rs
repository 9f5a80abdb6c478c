use crate::SUITE;
use crate::support::{Project, Ran};

/// The suite `s` with its baseline, and a live one, `paid`.
fn two_suites() -> Project {
    let project = Project::with_suite(SUITE);
    project.ask(30).write("evals/paid.yaml", format!("{SUITE}live: true\nregression: off"));
    Ran::of(project.harness(&[]).env("INSTA_UPDATE", "always")).exits(0);
    project.take_calls();
    project
}

#[test]
fn listing_prints_names_alone_and_calls_nothing() {
    let project = two_suites();
    let expected = "paid::run: test\npaid::threshold::exact_match: test\npaid::case::c20: test\ns::run: test\n\
        s::threshold::exact_match: test\ns::regression::exact_match: test\ns::regression::token_f1: test\n\
        s::case::c20: test\ns::snapshot: test\n";
    assert_eq!(
        Ran::of(&mut project.harness(&["--list", "--format", "terse"])).exits(0).printed(),
        expected
    );
    assert_eq!(Ran::of(&mut project.harness(&["--list", "--ignored"])).stdout.lines().count(), 3);
    assert!(project.take_calls().is_empty());
}

#[test]
fn flags_select_tests_as_in_libtest_and_only_their_suites_are_called() {
    let project = two_suites();
    // The arguments, then how many tests pass and are ignored, and how many suites are called.
    let expected = [
        ("", 6, 3, 1),
        ("regression", 2, 0, 1),
        ("regression snapshot", 3, 0, 1),
        ("--skip regression --skip paid", 4, 0, 1),
        ("--exact s::run", 1, 0, 1),
        ("--exact s::ru", 0, 0, 0),
        ("some_unit_test", 0, 0, 0),
        ("--ignored", 3, 0, 1),
        ("--include-ignored", 9, 0, 2),
        ("--bench", 0, 9, 0),
        ("-q -q --no-capture --nocapture --show-output --test-threads 0 --color=never", 6, 3, 1),
    ];
    for (arguments, passed, ignored, suites) in expected {
        let ran = Ran::of(&mut project.harness(&arguments.split_whitespace().collect::<Vec<_>>()));
        ran.exits(0).says(&format!("{passed} passed; 0 failed; {ignored} ignored"));
        assert_eq!(project.take_calls().len(), 30 * suites, "{arguments}");
    }
}

#[test]
fn a_filter_does_not_hide_a_suite_that_failed_to_load() {
    let project = Project::with_suite("live: true\nmetrcs: [token_f1]");
    for arguments in [
        &["regression"][..],
        &["regr"],
        &["token_f1"],
        &["s::snapshot"],
        &["--exact", "s::run"],
        &["--ignored"],
    ] {
        Ran::of(&mut project.harness(arguments)).exits(101).says("did you mean `metrics`?");
    }
    Ran::of(&mut project.harness(&["some_unit_test"])).exits(0);
}

#[test]
fn tests_that_are_filtered_out_are_counted_and_not_listed() {
    let project = two_suites();
    Ran::of(&mut project.harness(&["regression"])).exits(0).says("7 filtered out");
    let listed = Ran::of(&mut project.harness(&["--list", "--format=terse", "snapshot"]));
    assert_eq!(listed.printed(), "s::snapshot: test\n");
}

#[test]
fn other_globs_replace_the_usual_places_and_each_must_match() {
    let project = Project::with_suite("not: a suite");
    project.write(
        "quality/deep/q.yaml",
        "metrics: {exact_match: 1}\nregression: off\ncases: [{input: a, expected: b, output: b}]",
    );
    Ran::of(project.harness(&[]).env("GLOBS", "quality/**/*.yaml"))
        .exits(0)
        .says("quality/deep/q::run");
    for filters in [&[][..], &["deep"], &["q::run"]] {
        Ran::of(project.harness(filters).env("GLOBS", "quality/**/*.yaml nightly/*.yaml"))
            .exits(101)
            .says("no suite found in `nightly/*.yaml`");
    }
}

#[test]
fn the_options_of_the_binary_come_as_variables() {
    let project = two_suites();
    let with =
        |variables: &[(&str, &str)]| Ran::of(project.harness(&[]).envs(variables.iter().copied()));
    with(&[("EVALGATE_LIVE", "1")]).exits(0).says("9 passed");
    with(&[("EVALGATE_LIVE", "perhaps")]).exits(2).says("EVALGATE_LIVE cannot be `perhaps`");
    with(&[("EVALGATE_FORMAT", "json")]).exits(0).says("\"verdict\": \"held\"");
    with(&[("EVALGATE_AGAINST", "main")]).exits(2).says("not a git checkout");
    for shard in ["1/2", "2/2"] {
        with(&[("EVALGATE_SHARD", shard), ("EVALGATE_OUT", "shards"), ("BROKEN", "8")])
            .exits(0)
            .says("s::collect");
    }
    project.take_calls();
    with(&[("EVALGATE_FROM", "shards")]).exits(101).says("token_f1 regressed");
    assert!(project.take_calls().is_empty());
    with(&[("EVALGATE_ACCEPT", "1"), ("BROKEN", "8")]).exits(0);
}

#[test]
fn a_corpus_is_read_by_a_run_and_not_by_a_listing_unless_the_suite_is_live() {
    let suite = "target: {bm25: {corpus: c.csv}}\nmetrics: {mrr: 1}\nregression: off\n\
        cases: [{input: tea, relevant: [a, gone]}]\n";
    let project = Project::with_suite(suite);
    let harness = |arguments: &[&str]| Ran::of(&mut project.harness(arguments));
    project.write("evals/c.csv", "id,text\na,tea\n");
    harness(&[]).exits(0).says("`gone` is relevant");

    project.write("evals/c.csv", "id,text\na,tea\na,milk\n");
    harness(&["--list"]).says("s::threshold::mrr").never_says("s::load");
    harness(&[]).exits(101).says("0 passed; 2 failed").says("c.csv:3");

    project.write("evals/s.yaml", format!("{suite}live: true"));
    harness(&[]).exits(101).says("s::load").says("c.csv:3");
}
