//! `EVALGATE_MUTANTS=1` under the real runners.

use crate::support::{Project, Ran};
use crate::{SUITE, UserCrate, each_once};

#[test]
fn a_suite_has_one_test_which_any_of_its_filters_selects_and_its_function_is_not_called() {
    let project = Project::with_suite(&format!("{SUITE}regression: off\nlive: true"));
    let mutants =
        |arguments: &[&str]| Ran::of(project.harness(arguments).env("EVALGATE_MUTANTS", "1"));
    project.ask(5);
    assert_eq!(mutants(&["--list", "--format=terse"]).stdout, "s::mutants: test\n");
    mutants(&[]).exits(101).says("`EVALGATE_LIVE=1 cargo test");
    Ran::of(&mut project.harness(&["--ignored"])).exits(0);
    assert_eq!(project.take_calls(), each_once(5));
    for filter in [&[][..], &["s::threshold"], &["--ignored"], &["--exact", "s::mutants"]] {
        mutants(filter).exits(0).says("1 passed").says("from the last run");
    }
    #[cfg(feature = "cli")]
    project.evalgate(&["run", "--mutants", "evals/s.yaml"]).exits(0).says("from the last run");
    assert!(project.take_calls().is_empty());
}

#[test]
#[ignore = "builds a crate, and needs nextest"]
fn a_missed_mutant_fails_both_runners() {
    let app = UserCrate::new();
    app.write("evals/s.yaml", SUITE).ask(5);
    Ran::of(app.cargo(&["test"]).env("EVALGATE_ACCEPT", "1")).exits(0);
    app.take_calls();
    for (runner, failure) in [(&["test"][..], 101), (&["nextest", "run"], 100)] {
        let mutants = || Ran::of(app.cargo(runner).env("EVALGATE_MUTANTS", "1"));
        app.write("evals/s.yaml", SUITE);
        mutants().exits(0).says("s::mutants").never_says("s::snapshot");
        app.edit_suite("metrics: {exact_match: 0.5, token_f1: }", "assert: [max_words: 50]");
        mutants().exits(failure).says("MISSED").says("- contains: \"8\"");
    }
    assert!(app.take_calls().is_empty() && !app.has("evals/snapshots/s.snap.new"));
}
