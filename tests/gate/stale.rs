//! A proposal is accepted only over the baseline and the suite that it was made from.

use crate::support::{Project, Ran};
use crate::{PROPOSAL, SNAPSHOT, SUITE, cases};

const FROM: [&str; 3] = ["accept", "--from", "out"];

/// With a proposal beside the baseline and another in `out`, both for a drop.
fn failed() -> Project {
    let project = Project::accepted(SUITE, cases(30, 0));
    project.write(".gitignore", ".cache\n*.snap.new\nout\n");
    project.git(&["init", "-q", "-b", "main"]).commit();
    project.set_cases(cases(30, 10)).evalgate(&["run", "--report-dir", "out"]).exits(1);
    project
}

impl Project {
    #[track_caller]
    fn refuses_both(&self, why: &str) {
        let before = self.read(SNAPSHOT);
        self.evalgate(&["accept"]).exits(2).says(why).says("run the suite again");
        self.evalgate(&FROM).exits(2).says(why);
        assert_eq!(self.read(SNAPSHOT), before);
    }

    /// Scores one more case lower, and commits that as the baseline.
    fn accept_a_miss(&self, id: usize) -> &Self {
        self.edit("evals/cases.jsonl", &format!("\"output\":\"answer {id}\""), "\"output\":\"no\"");
        self.run_and_accept().exits(0);
        self.commit()
    }
}

#[test]
fn a_baseline_that_a_merge_brought_is_not_replaced_by_an_older_proposal() {
    let (project, colleague) = (failed(), Project::new());
    colleague.git(&["clone", "-q", project.path("").to_str().unwrap(), "."]).accept_a_miss(20);
    project.set_cases(cases(30, 0)).git(&["pull", "-q", colleague.path("").to_str().unwrap()]);
    project.refuses_both("the baseline has changed");
    project.run().exits(0);
    project.evalgate(&["accept"]).exits(0).says("nothing to accept");
    assert_eq!(std::fs::read_dir(project.path("evals/snapshots")).unwrap().count(), 1);
}

#[test]
fn a_change_to_the_suite_or_to_its_cases_makes_a_proposal_stale() {
    for changed in ["[exact_match, token_f1]", "{exact_match: 0.5}", "[exact_match]\noutputs: none"]
    {
        failed().edit_suite("[exact_match]", changed).refuses_both("the suite has changed");
    }
    for count in [29, 31] {
        failed().set_cases(cases(count, 10)).refuses_both("cases have changed");
    }
    failed().edit("evals/cases.jsonl", "question 7", "seven").refuses_both("cases have changed");
}

#[test]
fn a_comment_or_other_line_endings_change_nothing() {
    let project = failed();
    project.edit_suite("[exact_match]", "\n  - exact_match # the gate").edit_suite("\n", "\r\n");
    project.edit(SNAPSHOT, "\n", "\r\n").evalgate(&["accept"]).exits(0).says("1.000 → 0.667");
    // The same scores are accepted already.
    project.evalgate(&FROM).exits(0);
}

#[test]
fn an_entry_goes_stale_with_its_own_prompt_and_not_with_another_entry() {
    let project = Project::with_suite(
        "target: {command: [echo]}\nrun: {repeats: 1}\nmetrics: [exact_match]\n\
         matrix: {a: [echo, {$file: a.txt}], b: [echo, b]}\ncases: [{input: q, expected: a}]",
    );
    project.write("evals/a.txt", "a").run().exits(1);
    project.write("evals/a.txt", "c").edit_suite("b]}", "b], c: [echo, c]}");
    project
        .evalgate(&["accept"])
        .exits(2)
        .says("`s@a` is stale")
        .says("accepted evals/snapshots/s@b");
}

#[test]
fn what_a_proposal_was_made_from_is_not_in_it_or_in_git() {
    let project = failed();
    let status = Ran::of(project.git_command().args(["status", "--porcelain"])).stdout;
    assert_eq!(status, " M evals/cases.jsonl\n");
    let proposal = project.read(PROPOSAL);
    assert_eq!(proposal, Project::accepted(SUITE, cases(30, 10)).read(SNAPSHOT));

    let other = Project::accepted(SUITE, cases(30, 0));
    other
        .write(PROPOSAL, proposal)
        .evalgate(&["accept"])
        .exits(2)
        .says("which baseline and suite it was made from");
}

/// A harness reads the environment, so the test starts itself again to be one.
#[test]
fn a_harness_with_a_metric_of_its_own_makes_a_proposal_that_the_binary_accepts() {
    const NAME: &str =
        "stale::a_harness_with_a_metric_of_its_own_makes_a_proposal_that_the_binary_accepts";
    if let Ok(metric) = std::env::var("OWN_METRIC") {
        return evalgate::Harness::for_crate(".", None).metric(&metric, 3, |_| true).check();
    }
    // The second has the name of a built-in metric, which the binary takes it for.
    for metric in ["polite", "exact_match"] {
        let project = Project::with_suite(&format!("dataset: cases.jsonl\nassert: [{metric}]"));
        let mut harness = project.set_cases(cases(3, 0)).command(std::env::current_exe().unwrap());
        harness.args(["--exact", NAME]).env("OWN_METRIC", metric).env_remove("CARGO_MANIFEST_DIR");
        Ran::of(&mut harness).says("there is no baseline");
        project.evalgate(&["accept"]).exits(0).says("accepted");
        Ran::of(&mut harness).exits(0);
    }
}

/// A branch with a drop, behind a `main` that has another baseline, and in `out` CI's run on their merge.
fn judged_as_a_merge() -> Project {
    let (project, ci) = (failed(), Project::new());
    project.git(&["switch", "-qc", "branch"]).commit().git(&["switch", "-q", "main"]);
    project.edit_suite("[exact_match]", "{exact_match: 0.5}").accept_a_miss(20);
    project.git(&["switch", "-qc", "merge"]).git(&["merge", "-q", "--no-edit", "branch"]);
    let url = format!("file://{}", project.path("").display());
    ci.git(&["clone", "-q", "--depth=1", &url, "."]);
    let mut run = ci.binary();
    Ran::of(run.args(["run", "--report-dir"]).arg(project.path("ci")).env("CI", "true")).exits(1);
    std::fs::remove_dir_all(project.path("out")).unwrap();
    std::fs::rename(project.path("ci"), project.path("out")).unwrap();
    project.git(&["switch", "-q", "branch"]);
    project
}

#[test]
fn the_run_on_a_merge_is_accepted_on_its_branch_before_or_after_main_is_merged() {
    for merges_first in [false, true] {
        let project = judged_as_a_merge();
        if merges_first {
            project.git(&["merge", "-q", "--no-edit", "main"]);
        }
        project.write("README", "later work").commit().evalgate(&FROM).exits(0).says("→ 0.633");
        project.commit().git(&["merge", "-q", "--no-edit", "main"]).run().exits(0);
        assert!(!project.has(PROPOSAL));
    }
}

#[test]
fn the_run_on_a_merge_is_refused_once_the_branch_has_what_it_did_not_see() {
    let project = judged_as_a_merge();
    project.git(&["switch", "-q", "main"]).accept_a_miss(25).git(&["switch", "-q", "branch"]);
    project.git(&["merge", "-q", "--no-edit", "main"]);
    project.evalgate(&FROM).exits(2).says("the baseline has changed");
    judged_as_a_merge().set_cases(cases(31, 10)).evalgate(&FROM).exits(2).says("is stale");
}
