//! Which outputs a baseline records, and what `outputs: none` keeps out of it and of the report folder.

use crate::support::{Project, Ran};
use crate::{PROPOSAL, SNAPSHOT, SUITE, cases};

#[test]
fn accepting_a_run_records_its_outputs_and_branches_still_merge() {
    for outputs in ["excerpt", "full"] {
        let project = Project::accepted(&format!("{SUITE}outputs: {outputs}"), cases(30, 0));
        project.write(".gitignore", ".cache").git(&["init", "-q", "-b", "main"]).commit();
        let mut expected = project.read(SNAPSHOT);
        for (branch, number) in [("ours", 14), ("theirs", 16)] {
            let (old, new) = (format!("answer {number}"), format!("The answer {number}"));
            let output = |text| format!("\"output\":\"{text}\"");
            project.git(&["switch", "-qc", branch, "main"]);
            project.edit("evals/cases.jsonl", &output(&old), &output(&new)).run().exits(0);
            assert!(!project.has(PROPOSAL));
            project.run_and_accept().exits(0);
            project.commit();
            expected = expected.replace(&old, &new);
        }
        assert_eq!(project.git(&["merge", "-q", "--no-edit", "ours"]).read(SNAPSHOT), expected);
    }
}

/// Every text of a case has `zq`, and nothing else does.
const PRIVATE: &str = "outputs: none
run: {max_errors: 1}
metrics: {macro_f1: 0.9, exact_match: 0.9, recall@1: 0.9, token_f1: {min_agreement: 0.9}}
minimal_pairs: [{reference: zqa zqb, paraphrase: zqc, flipped: zqa zqb not}]
calibration: [{expected: zqd, output: zqd, label: 0}, {expected: zqd, output: zqe, label: 1}]
cases:
  - input: zqinput one
    description: zqabout
    expected: zqlabel
    output: zqlabel
    relevant: [zqdoc]
    contexts: [{id: zqdoc, text: zqpassage}]
    must_pass: true
    assert: [contains: zqneedle]
    negated: {input: zqnot, expected: zqother, output: zqwrong, contexts: [{id: zqdoc}]}
  - turns:
      - {input: zqhello, expected: zqother, output: zqother, relevant: [zqdoc], contexts: [{id: zqx}]}
      - {input: zqagain, expected: zqother, output: zqother, relevant: [zqdoc], contexts: [{id: zqx}]}
";

impl Project {
    /// A run with a report folder, after which neither that nor a snapshot holds text of a case.
    #[track_caller]
    fn runs_in_private(&self, more: &[&str]) -> Ran {
        let ran = self.evalgate(&[&["run", "--report-dir", "out"], more].concat());
        let files = self.files();
        let public = files.iter().filter(|it| it.0.starts_with("out/") || it.0.contains(".snap"));
        public.for_each(|(name, text)| assert!(!text.contains("zq"), "{name}: {text}"));
        assert!(self.has("out/report.html"));
        ran
    }
}

#[test]
fn under_none_neither_the_snapshot_nor_the_report_folder_holds_text_of_a_case() {
    let project = Project::with_suite(PRIVATE);
    let first = project.runs_in_private(&[]);
    first.exits(1).says("zqneedle");
    project.evalgate(&["accept", "--from", "out"]).exits(0);
    let ran = project.edit_suite("output: zqother", "output: zqworse").runs_in_private(&[]);
    ran.exits(1).says("zqworse");
    project.evalgate(&["explain", "evals/s.yaml"]).says("zqworse");

    // The folder has the same scores and verdicts, and points at the lines.
    let (filed, own) = (project.evalgate(&["report", "out", "--format", "json"]), project.run());
    assert_eq!(filed.exits(1).failed(), own.failed());
    assert_eq!(filed.metric("macro_f1")["regression"], own.metric("macro_f1")["regression"]);
    assert!(project.read("out/annotations.txt").contains("file=evals/s.yaml,line=17"));
}

#[test]
fn under_none_an_error_that_quotes_a_case_stays_out_of_the_report_folder() {
    let failing =
        "outputs: none\ntarget: {command: [sh, -c, 'cat >&2; exit 1']}\nmetrics: [exact_match]\n";
    let case = |number| format!("- {{input: zq {number}, expected: zq}}\n");
    let suites = [
        format!("{failing}cases:\n{}", case(1)),
        format!("{failing}run: {{max_errors: 1}}\ncases:\n{}", case(1)),
        // So many failures stop the run.
        format!("{failing}cases:\n{}", (0..30).map(case).collect::<String>()),
        format!("{failing}cases: [{{input: zq, expectd: zq}}]"),
        format!("{failing}cases: [{{input: zq, ]"),
    ];
    for suite in suites {
        let project = Project::with_suite(&suite);
        project.runs_in_private(&[]).says("zq");
        project.evalgate(&["report", "out"]).says("withheld under `outputs: none`");
    }
}

const LABELLED: &str = "metrics: [macro_f1]
cases:
  - {input: zq one, expected: zqa, output: zqa}
  - {input: zq two, expected: zqb, output: zqa}
  - turns: [{input: zq three, expected: zqb, output: zqb}]
";

#[test]
fn a_baseline_that_spells_out_its_cases_is_compared_and_has_nothing_to_accept() {
    let project = Project::with_suite(&format!("outputs: none\nsnapshot: exact\n{LABELLED}"));
    project.write(SNAPSHOT, include_str!("../fixtures/outputs_none.snap"));
    let ran = project.evalgate(&["run", "--format", "json", "--report-dir", "out"]);
    assert_eq!(ran.exits(0).metric("macro_f1")["regression"]["paired"], 3);
    assert!(!project.has(PROPOSAL) && !project.has("out/proposals"));

    project.git(&["init", "-q"]).commit().runs_in_private(&["--accept"]).exits(0);
    project.runs_in_private(&["--against", "HEAD"]).exits(0);
    project.git(&["checkout", "-q", SNAPSHOT]).edit_suite("  - {input: zq two", "#");
    project.run().exits(1).says("1 case removed").never_says("zq-two");
    assert!(!project.read(PROPOSAL).contains("zq"));
}

#[test]
fn a_change_to_none_and_back_keeps_the_scores_and_needs_no_approval() {
    let project = Project::with_suite(&format!("outputs: full\n{LABELLED}"));
    project.run_and_accept().exits(0);
    project.git(&["init", "-q"]);
    for (old, new) in [("full", "none"), ("none", "full")] {
        project.commit().edit_suite(old, new);
        let ran = project.evalgate(&["run", "--format", "json", "--against", "HEAD"]);
        let compared = &ran.exits(0).metric("macro_f1")["regression"];
        assert_eq!((&compared["paired"], &compared["delta"]), (&3.into(), &0.0.into()));
        project.evalgate(&["accept"]).exits(0);
        assert_eq!(project.read(SNAPSHOT).contains("zq"), new == "full");
        project.evalgate(&["run", "--against", "HEAD"]).exits(0);
    }
}
