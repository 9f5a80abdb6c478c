use std::fs;

use serde_json::{Value, json};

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
    let origin = fs::read_dir(project.path("out/proposals"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .min()
        .unwrap();
    fs::write(origin, json!({"path": elsewhere.path("evals/s.yaml"), "name": "other"}).to_string())
        .unwrap();
    project.evalgate(&["accept", "--from", "out"]).exits(2).says("no such suite here");
    assert!(!elsewhere.has(SNAPSHOT));
}

#[test]
fn a_deleted_suite_leaves_a_folder_that_is_used_again() {
    let (project, other) = (Project::accepted(SUITE, cases(5, 0)), Project::new());
    let folder = project.path("out").display().to_string();
    let run = |project: &Project, paths: &[&str]| {
        project.evalgate(&[&["run", "--report-dir", &folder], paths].concat())
    };
    let reported = || {
        let report: Value = serde_json::from_str(&project.read("out/report.json")).unwrap();
        let suites = report["suites"].as_array().unwrap().iter();
        suites.map(|suite| suite["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    run(project.write("evals/t.yaml", SUITE), &[]).exits(1);
    run(other.write("evals/u.yaml", SUITE).set_cases(cases(5, 0)), &["--accept"]).exits(0);
    assert_eq!(reported(), "s t u");

    // Only a run that looks where the suite was can tell, and not for another project.
    fs::remove_file(project.path("evals/t.yaml")).unwrap();
    run(&project, &["evals/s.yaml"]).exits(0);
    assert_eq!(reported(), "s t u");
    run(&project, &[]).exits(0);
    assert_eq!(reported(), "s u");
    project.evalgate(&["accept", "--from", "out"]).exits(0).says("nothing to accept");

    for (project, last) in [(&other, "evals/u.yaml"), (&project, "evals/s.yaml")] {
        fs::remove_file(project.path(last)).unwrap();
        run(project, &[]).exits(2).says("no suite found");
    }
    assert!(!project.has("out/report.json"));
}

#[test]
fn a_later_step_leaves_the_failure_of_a_removed_suite_in_the_folder() {
    let project = Project::accepted(SUITE, cases(5, 0));
    project.write("evals/t.yaml", SUITE).run_and_accept().exits(0);
    project.git(&["init", "-q"]).commit();
    project.git(&["rm", "-q", "evals/t.yaml", "evals/snapshots/t.snap"]);
    project.evalgate(&["run", "--against", "HEAD", "--report-dir", "out"]).exits(1);
    project.evalgate(&["run", "--report-dir", "out"]).exits(0);
    project.evalgate(&["report", "out"]).exits(1).says("t::snapshot");
}

#[test]
fn the_crates_of_a_workspace_share_the_room_for_annotations() {
    let project = Project::new();
    project.git(&["init", "-q"]);
    for member in ["a", "b"] {
        for suite in 0..8 {
            project.write(&format!("{member}/evals/{suite}.yaml"), "");
        }
        let mut run = project.binary();
        Ran::of(run.args(["run", "--report-dir", "../out"]).current_dir(project.path(member)));
    }
    let annotations = project.read("out/annotations.txt");
    assert_eq!(annotations.matches("::error").count(), 10);
    assert!(annotations.contains("file=b/evals/0.yaml") && annotations.contains("6 more errors"));
}
