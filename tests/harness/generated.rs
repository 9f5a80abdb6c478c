//! Cases from code, parameters, and a score's reason.

use std::process::Command;

use crate::support::{Project, Ran};

const SUITE: &str = "target: {function: {name: scale, params: {factor: 2}}}
dataset: {function: sums, columns: {input: number}}
metrics: [exact_match]
";

fn with_sums(project: &Project, count: usize) -> Command {
    let mut harness = project.harness(&[]);
    harness.env("SUMS", count.to_string());
    harness
}

#[test]
fn a_matrix_varies_the_parameters_of_a_function() {
    let matrix = "regression: off\nmatrix: {two: , three: {params: {factor: 3}}, none: {params: {factor: }}}";
    let project = Project::with_suite(&format!(
        "{}{matrix}",
        SUITE.replace("[exact_match]", "{exact_match: 1}")
    ));
    // Only 0 is its own double and triple.
    Ran::of(&mut with_sums(&project, 10))
        .exits(101)
        .says("s@two::threshold::exact_match   ... ok")
        .says("exact_match is 0.100")
        .says("no factor");
}

#[test]
fn a_reason_is_shown_with_its_case() {
    let project =
        Project::with_suite(&SUITE.replace("[exact_match]", "{short: 1}\nregression: off"));
    Ran::of(&mut with_sums(&project, 5)).exits(0);
    Ran::of(&mut with_sums(&project, 6))
        .exits(101)
        .says("`c5` is right in 0 of 8 replies (evals/s.yaml:2)")
        .says("it has 2 digits");
}

#[test]
fn a_branch_may_add_cases_in_code_but_not_remove_or_edit_them() {
    let project = Project::with_suite(SUITE);
    Ran::of(with_sums(&project, 70).env("EVALGATE_ACCEPT", "1")).exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    let approve_itself = |count, bent| {
        Ran::of(with_sums(&project, count).env("BENT", bent).env("EVALGATE_ACCEPT", "1")).exits(0);
        Ran::of(with_sums(&project, count).env("BENT", bent).env("EVALGATE_AGAINST", "main"))
    };
    for comment in ["", "# The suite's file differs from the ref's."] {
        project.write("evals/s.yaml", format!("{SUITE}{comment}"));
        approve_itself(75, "0").exits(0);
        approve_itself(69, "0").exits(101).says("removed from the baseline");
        approve_itself(70, "1").exits(101).says("edited in the baseline");
    }
}

#[test]
fn a_function_that_gives_no_cases_is_a_load_error_at_its_name() {
    let faults = [
        ("sms, columns: {input: number}", 1, "did you mean `sums`?"),
        ("sums, columns: {input: number}", 0, "`sums` gave no row"),
        ("wrapped", 1, "not a `Result` or an `Option`"),
        ("panics", 1, "`panics` panicked: no fixtures"),
        ("sums", 1, "`input`"),
    ];
    for (function, count, words) in faults {
        let project =
            Project::with_suite(&SUITE.replace("sums, columns: {input: number}", function));
        Ran::of(&mut with_sums(&project, count)).exits(101).says(words).says("evals/s.yaml:2:");
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_binary_checks_the_settings_and_says_that_it_cannot_see_the_cases() {
    let project = Project::with_suite("dataset: [{function: sums}]\nmetrics: [short]");
    project.evalgate(&["check"]).exits(0).says("cases not checked");
    for command in [&["run"][..], &["plan", "s"]] {
        project.evalgate(command).exits(2).says("only `cargo test` can call");
    }
    project
        .edit_suite("sums", "sums, columns: {inptu: n}")
        .evalgate(&["check"])
        .exits(2)
        .says("did you mean `input`?");
}
