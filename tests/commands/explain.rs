use crate::support::{Project, Ran};
use crate::{SUITE, accepted, record};

const FUNCTION: &str = "target: {function: answer}\n";

/// A suite that the binary cannot run, whose last run lost 12 of 40 cases and proposed that.
/// That was on another machine, so the run is not kept.
fn after_a_harness_run() -> Project {
    let project = accepted("", 40);
    record(&project, 40, 12);
    project.run().exits(1);
    project.write("evals/s.yaml", format!("{SUITE}{FUNCTION}"));
    forget_the_last_run(&project);
    project
}

fn forget_the_last_run(project: &Project) {
    std::fs::remove_dir_all(project.path(".cache/last")).unwrap();
}

#[test]
fn a_function_suite_is_explained_from_its_proposal_with_every_worse_case() {
    let project = after_a_harness_run();
    let proposal = project.read("evals/snapshots/s.snap.new");
    let ran = project.evalgate(&["explain", "evals/s.yaml"]);
    ran.exits(0).says("From the proposal").says("regressed").says("12 cases got worse");
    assert_eq!(ran.stdout.matches("exact_match 1.000 → 0.000").count(), 12);
    ran.says("c011 (evals/data/cases.jsonl:12)").never_says("c012");
    let case = project.evalgate(&["explain", "s", "c003"]);
    case.exits(0)
        .says("input     question 3\n  expected  Oslo\n  before    Oslo\n  now       Bergen");
    case.says("exact_match v1 normalise=standard").says("`bergen` with `oslo`");
    assert_eq!(project.read("evals/snapshots/s.snap.new"), proposal);
}

#[test]
fn a_baseline_is_never_passed_off_as_the_last_run() {
    let project = accepted("", 5);
    forget_the_last_run(&project);
    project.write("evals/s.yaml", format!("{SUITE}{FUNCTION}"));
    project
        .evalgate(&["explain", "s", "c001"])
        .exits(0)
        .says("not the last run")
        .says("--from DIR");
    std::fs::remove_file(project.path("evals/snapshots/s.snap")).unwrap();
    project.evalgate(&["explain", "s"]).exits(2).says("no run of `s` is stored");
}

#[test]
fn a_case_edited_since_the_run_is_not_shown_with_the_old_scores() {
    let project = after_a_harness_run();
    project.write(
        "evals/data/cases.jsonl",
        project.read("evals/data/cases.jsonl").replace("question 3", "another"),
    );
    project.evalgate(&["explain", "s", "c003"]).exits(0).never_says("another");
}

#[test]
fn recorded_replies_are_scored_again_and_no_snapshot_is_touched() {
    let project = accepted("", 40);
    let baseline = project.read("evals/snapshots/s.snap");
    record(&project, 38, 9);
    let steering =
        [("INSTA_UPDATE", "always"), ("EVALGATE_ACCEPT", "1"), ("EVALGATE_REPORT_DIR", "out")];
    let ran = Ran::of(project.binary().args(["explain", "evals/s.yaml"]).envs(steering));
    ran.exits(0)
        .says("a run just now")
        .says("9 cases got worse")
        .says("2 cases removed: c038, c039");
    assert_eq!(project.read("evals/snapshots/s.snap"), baseline);
    assert!(!project.has("evals/snapshots/s.snap.new") && !project.has("out"));
}

#[cfg(unix)]
#[test]
fn no_program_of_the_users_is_called() {
    let program = "[sh, -c, 'echo >> ../calls; echo Oslo']";
    for suite in [
        format!("{SUITE}target: {{command: {program}}}"),
        format!("{SUITE}beat: {{command: {program}}}"),
        format!("dataset: data/cases.jsonl\nmetrics: {{command: {{argv: {program}}}}}"),
    ] {
        let project = Project::with_suite(&suite);
        record(&project, 2, 1);
        project.run().exits(1);
        let calls = project.read("calls");
        project.evalgate(&["explain", "s"]).exits(0).says("From the last run");
        assert_eq!(project.read("calls"), calls, "{suite}");
    }
}

#[test]
fn a_report_folder_gives_a_run_that_proposed_nothing() {
    let project = accepted("", 200);
    record(&project, 200, 1);
    Ran::of(project.binary().arg("run").env("EVALGATE_REPORT_DIR", "out")).exits(0);
    project.write("evals/s.yaml", format!("{SUITE}{FUNCTION}"));
    project
        .evalgate(&["explain", "evals/s.yaml", "--from", "out"])
        .exits(0)
        .says("1 case got worse");
    Ran::of(project.binary().args(["explain", "s"]).env("EVALGATE_REPORT_DIR", "out"))
        .exits(0)
        .says("1 case got worse");
    std::fs::remove_dir_all(project.path("evals")).unwrap();
    project
        .evalgate(&["explain", "evals/s.yaml", "c000", "--from", "out"])
        .exits(0)
        .says("now       Bergen");
    project.evalgate(&["explain", "t", "--from", "out"]).exits(2).says("use one of `evals/s.yaml`");
    project.evalgate(&["explain", "s", "--from", "nowhere"]).exits(2).says("no run has written");
}

#[test]
fn a_note_is_given_from_a_run_and_from_a_snapshot() {
    let suite = "metrics: [guarded_f1]\ncases: [{id: a, input: q, expected: it works, output: it never works}]\n";
    let project = Project::with_suite(suite);
    let run = project.run();
    let note = run.case("a")["notes"]["guarded_f1"].as_str().unwrap();
    project.evalgate(&["explain", "s", "a"]).exits(0).says(note);
    project.write("evals/s.yaml", format!("{suite}{FUNCTION}"));
    forget_the_last_run(&project);
    project.evalgate(&["explain", "s", "a"]).exits(0).says("From the proposal").says(note);
}

#[test]
fn the_lowest_cases_are_listed_and_all_of_them_on_request() {
    let project = Project::with_suite(SUITE);
    record(&project, 20, 8);
    project
        .evalgate(&["explain", "s"])
        .exits(0)
        .says("… and 3 more: evalgate explain s --cases")
        .never_says("c007");
    project.evalgate(&["explain", "s", "--cases"]).exits(0).says("c007").never_says("c008");
}

#[test]
fn a_slip_in_a_name_gets_a_suggestion() {
    let project = accepted("", 3);
    project.evalgate(&["explain", "s", "C001"]).exits(2).says("did you mean `c001`?");
    project.evalgate(&["explain", "evals/s.yml"]).exits(2).says("did you mean `evals/s.yaml`?");
    project
        .evalgate(&["explain", "evals/snapshots/s.snap"])
        .exits(2)
        .says("evalgate compare evals/snapshots/s.snap");
}

#[test]
fn hostile_text_stays_plain() {
    let text = r#""::error::x\n::error::y\e[31m\0""#;
    let project = Project::with_suite(&format!(
        "metrics: [token_f1]\nnormalise: unicode\ncases: [{{id: a, input: {text}, tags: [{text}], expected: b, output: {text}}}]"
    ));
    for arguments in [&["explain", "s"][..], &["explain", "s", "a"]] {
        let ran = project.evalgate(arguments);
        ran.exits(0).says(r"\::error::y").never_says("\u{1b}").never_says("\0");
        assert!(!ran.stdout.lines().any(|line| line.trim_start().starts_with("::")));
    }
}
