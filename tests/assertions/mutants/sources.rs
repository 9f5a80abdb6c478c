//! A target that may cost money is never called: its replies are those of the last run.

use super::{REFUND, mutant, mutants, run};
use crate::support::Project;

fn live() -> Project {
    let project = Project::with_suite(
        "target: {command: [sh, answer.sh]}\nlive: true\nregression: off\nrun: {repeats: 1}\n\
         assert: [contains: refund]\ncases:\n  - {id: a, input: one}\n  - {id: b, input: two}\n",
    );
    project.write("evals/answer.sh", format!("echo >> calls; echo '{REFUND}'"));
    project
}

#[test]
fn the_last_run_is_spoiled_and_stays_the_last_run() {
    let project = live();
    run(&project).exits(1).says("`evalgate run evals/s.yaml --live`");
    assert!(!project.has("evals/calls"));

    project.evalgate(&["run", "--live"]).exits(0);
    let before = project.files();
    assert!(before.keys().any(|path| path.ends_with(".replies")));
    let ran = project.evalgate(&["run", "--mutants", "--live"]);
    ran.exits(1).says("of 2 cases").says("from the last run, ").never_says("warning");
    assert_eq!(project.files(), before);
}

#[test]
fn a_reply_to_another_input_is_not_used_and_another_target_is_named() {
    let project = live();
    project.evalgate(&["run", "--live"]).exits(0);
    let ran = run(project.edit_suite("input: two", "input: three"));
    ran.says("no reply to 1 new or changed case: `b`").never_says("settings have changed");
    assert_eq!(mutant(&ran, "a", "number")["result"], "missed");
    assert!(mutants(&ran).iter().all(|it| it["id"] == "a"));

    run(project.edit_suite("answer.sh]", "answer.sh, v2]")).says("settings have changed");
    run(project.edit_suite("input: one", "input: four"))
        .exits(1)
        .says("no earlier run has replies");
}
