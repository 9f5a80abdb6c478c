use crate::support::{Project, Ran};
use crate::{PROPOSAL, SNAPSHOT, SUITE, cases};

fn run_in_ci(project: &Project) -> Ran {
    Ran::of(
        project
            .binary()
            .args(["run", "--format", "json", "--cases"])
            .env("CI", "true")
            .env("EVALGATE_REPORT_DIR", "out"),
    )
}

#[test]
fn the_run_that_ci_judged_can_be_rendered_and_accepted_elsewhere() {
    let (ci, laptop) =
        (Project::accepted(SUITE, cases(100, 0)), Project::accepted(SUITE, cases(100, 0)));
    let ran = run_in_ci(ci.set_cases(cases(100, 8)));
    ran.exits(1).says("evalgate accept --from DIR");
    assert!(!ci.has(PROPOSAL) && ci.read(SNAPSHOT) == laptop.read(SNAPSHOT));
    assert_eq!(ci.read("out/report.json"), ran.stdout);

    let folder = ci.path("out").display().to_string();
    assert_eq!(
        laptop.evalgate(&["report", &folder, "--format", "json", "--cases"]).exits(1).stdout,
        ran.stdout
    );
    for (format, file) in [
        ("markdown", "report.md"),
        ("junit", "junit.xml"),
        ("html", "report.html"),
        ("annotations", "annotations.txt"),
    ] {
        assert_eq!(
            laptop.evalgate(&["report", &folder, "--format", format]).stdout,
            ci.read(&format!("out/{file}"))
        );
    }
    laptop.evalgate(&["accept", "--from", &folder]).exits(0).says("exact_match 1.000 → 0.920");
    laptop.set_cases(cases(100, 8)).run().exits(0);
}

#[test]
fn a_later_run_withdraws_its_suites_proposal() {
    let project = Project::accepted(SUITE, cases(100, 0));
    run_in_ci(project.set_cases(cases(100, 8))).exits(1);
    run_in_ci(project.set_cases(cases(100, 0))).exits(0);
    project.evalgate(&["accept", "--from", "out"]).exits(0).says("nothing to accept");
    project.evalgate(&["report", "out"]).exits(0);
}

#[test]
fn a_folder_without_a_run_is_no_pass() {
    let project = Project::with_suite(SUITE);
    project.evalgate(&["report", "evals"]).exits(2).says("no run has written to this folder");
    project.evalgate(&["accept", "--from", "missing"]).exits(2);
}

#[cfg(unix)]
#[test]
fn a_run_that_is_killed_leaves_a_failure() {
    let project = Project::with_suite(
        "metrics: [exact_match]\ntarget: {command: [sh, -c, 'kill -9 $PPID']}\ncases: [{input: a, expected: b}]",
    );
    run_in_ci(&project);
    project.evalgate(&["report", "out"]).exits(1).says("the run did not finish");
}

#[test]
fn a_proposal_cannot_lead_outside_the_checkout() {
    let project = Project::with_suite(SUITE);
    run_in_ci(project.set_cases(cases(3, 0))).exits(1);
    let elsewhere = Project::with_suite(SUITE);
    let origin = std::fs::read_dir(project.path("out/proposals"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .min()
        .unwrap();
    std::fs::write(
        origin,
        serde_json::json!({"path": elsewhere.path("evals/s.yaml"), "name": "other"}).to_string(),
    )
    .unwrap();
    project.evalgate(&["accept", "--from", "out"]).exits(2).says("no such suite here");
    assert!(!elsewhere.has(SNAPSHOT));
}
