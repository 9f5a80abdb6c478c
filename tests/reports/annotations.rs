use crate::fixtures::{accepted, crowded, mixed};
use crate::support::Project;

pub fn annotations(project: &Project) -> String {
    project.evalgate(&["run", "--report-dir", "out"]);
    project.read("out/annotations.txt")
}

#[test]
fn the_commands() {
    insta::assert_snapshot!(annotations(&mixed()));
}

#[test]
fn a_run_that_passes_has_none() {
    assert_eq!(annotations(&accepted(40)), "");
}

#[test]
fn an_inline_case_is_found_from_the_top_of_the_repository() {
    let project = Project::new();
    let suite = "regression: off
metrics:
  exact_match: 1
cases:
  - {id: right, input: a, expected: x, output: x}
  - {id: wrong, input: b, expected: x, output: y}
";
    project.write(".git/HEAD", "").write("crates/app/evals/s.yaml", suite);
    let mut run = project.binary();
    crate::support::Ran::of(run.current_dir(project.path("crates/app")).args([
        "run",
        "--report-dir",
        "../../out",
    ]))
    .exits(1);
    let commands = project.read("out/annotations.txt");
    let places: Vec<&str> =
        commands.lines().map(|line| line.split_once(",title").unwrap().0).collect();
    assert_eq!(
        places,
        [
            "::error file=crates/app/evals/s.yaml,line=3",
            "::warning file=crates/app/evals/s.yaml,line=6"
        ]
    );
}

#[test]
fn a_path_is_free_of_dots_as_github_matches_it_by_its_characters() {
    let project = Project::with_suite(
        "regression: off\nmetrics: {exact_match: 1}\ndataset: ./../data/a,b.jsonl",
    );
    project.write("data/a,b.jsonl", r#"{"input": "q", "expected": "x", "output": "y"}"#);
    let commands = annotations(&project);
    assert!(commands.contains("::warning file=data/a%2Cb.jsonl,line=1,"), "{commands}");
}

#[test]
fn suites_share_the_ten_that_github_shows_and_the_rest_are_counted() {
    let commands = annotations(&crowded(5));
    for suite in 0..5 {
        assert_eq!(commands.matches(&format!("::error file=evals/s00{suite}.yaml,")).count(), 2);
    }
    assert!(commands.ends_with("Not annotated: 145 more errors. See the report.\n"), "{commands}");
    assert!(commands.lines().all(|line| line.encode_utf16().count() < 4_096));
}
