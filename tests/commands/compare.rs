use crate::support::{Project, Ran};
use crate::{accepted, record};

const A: &str = "evals/snapshots/s.snap";
const B: &str = "evals/snapshots/s.snap.new";

fn compare(project: &Project, arguments: &[&str]) -> Ran {
    project.evalgate(&[&["compare", "--format", "json"], arguments].concat())
}

#[test]
fn it_gives_the_figures_and_exit_code_of_the_run_with_a_as_the_baseline() {
    let project = accepted("", 100);
    record(&project, 100, 8);
    let (run, compared) = (project.run(), compare(&project, &[A, B, "--cases"]));
    assert_eq!(compared.exits(1).failed(), ["s::regression::exact_match"]);
    assert_eq!(compared.metric("exact_match"), run.metric("exact_match"));
    assert_eq!(compared.metric("exact_match")["regression"]["delta"], -0.08);
    assert_eq!(compared.case("c000"), run.case("c000"));
    assert_eq!(compare(&project, &[B, A]).exits(0).verdict("exact_match"), "improved");
    assert_eq!(compare(&project, &[A, A]).exits(0).verdict("exact_match"), "held");
}

#[test]
fn a_suite_gives_its_settings_and_its_cases() {
    let project = accepted("", 100);
    record(&project, 100, 8);
    project.run().exits(1);
    project.evalgate(&["compare", A, B, "--suite", "s"]).exits(1).says("question 0");
    project.write(
        "evals/s.yaml",
        format!("{}regression: {{min_drop: 0.1, margin: 0.2}}", crate::SUITE),
    );
    assert_eq!(
        compare(&project, &[A, B, "--suite", "evals/s.yaml"]).exits(0).verdict("exact_match"),
        "held"
    );
}

#[test]
fn the_way_to_the_other_cases_works_whatever_the_snapshots_are_called() {
    let project = accepted("", 100);
    record(&project, 100, 8);
    project.run().exits(1);
    project.write("branch.txt", project.read(B));
    for candidate in [B, "branch.txt"] {
        let ran = project.evalgate(&["compare", A, candidate]);
        ran.exits(1).says("… and 5 more: add --cases").never_says("c007");
        project.evalgate(&["compare", A, candidate, "--cases"]).exits(1).says("c007");
    }
}

#[test]
fn removed_cases_and_a_redefined_metric_fail() {
    let project = accepted("", 30);
    record(&project, 28, 0);
    project.run().exits(1);
    assert_eq!(
        compare(&project, &[A, B]).exits(1).says("2 cases removed: c028, c029").failed(),
        ["s::snapshot"]
    );
    project.write("evals/s.yaml", format!("{}normalise: none", crate::SUITE)).run().exits(1);
    compare(&project, &[A, B]).exits(1).says("its definition changed");
}

#[test]
fn a_file_that_is_missing_or_cut_short_is_wrong_usage() {
    let project = accepted("", 30);
    compare(&project, &[A, "none.snap"]).exits(2).says("there is no such file").says("none.snap");
    let whole = project.read(A);
    project.write("cut.snap", &whole[..whole.find("c020").unwrap()]);
    compare(&project, &["cut.snap", A]).exits(2).says("it is cut short");
    compare(&project, &[A, "evals/s.yaml"]).exits(2).says("snapshot's header");
}

#[test]
fn every_format_names_the_regression() {
    let project = accepted("", 100);
    record(&project, 100, 8);
    project.run().exits(1);
    for format in ["text", "markdown", "junit", "html"] {
        project.evalgate(&["compare", A, B, "--format", format]).exits(1).says("regressed");
    }
}
