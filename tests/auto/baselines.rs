//! No run leaves a baseline with too few replies, and no branch loosens the rule unseen.

use crate::service::{PROPOSAL, SNAPSHOT, Service, case, noisy};
use crate::support::{Project, Ran};

/// Accepts the proposal, and checks that the next run can use it.
#[track_caller]
fn accept_and_pass(project: &Project) {
    project.evalgate(&["accept"]).exits(0);
    project.run().exits(0);
    assert!(!project.has(PROPOSAL));
}

#[test]
fn the_first_run_proposes_every_reply_unless_nothing_can_be_written() {
    let service = Service::new(noisy);
    let project = service.suite(8);
    Ran::of(project.binary().arg("run").env("CI", "true")).exits(1).says("no baseline");
    assert_eq!(service.calls(), 8);
    service.follow(noisy);
    project.run().exits(1);
    assert_eq!(service.calls(), 64);
    accept_and_pass(&project);
}

#[test]
fn a_new_case_is_asked_in_full_and_the_others_keep_their_replies() {
    let service = Service::new(noisy);
    let project = service.accepted(8, noisy);
    project.edit_suite("cases:\n", &format!("cases:\n{}", case(9)));
    assert_eq!((project.run().failed(), service.calls()), (vec!["s::snapshot"], 8 + 8));
    accept_and_pass(&project);
}

#[test]
fn a_new_metric_is_asked_in_full() {
    let service = Service::new(noisy);
    let project = service.accepted(8, noisy);
    project.edit_suite("{exact_match: {}}", "[exact_match, contains]").run().exits(1);
    assert_eq!(service.calls(), 64);
    accept_and_pass(&project);
}

#[test]
fn a_failed_metric_on_some_cases_proposes_every_reply_to_all() {
    let service = Service::new(noisy);
    let project = service.suite(12);
    project
        .edit_suite("{exact_match: {}}", "{exact_match: {regression: off}, contains: {tags: [t]}}");
    project.edit_suite("id: c0,", "id: c0, tags: [t],").run_and_accept().exits(0);
    service.follow(|case| if case == 0 { "0" } else { noisy(case) });
    assert_eq!((project.run().failed(), service.calls()), (vec!["s::regression::contains"], 96));
    accept_and_pass(&project);
}

#[test]
fn a_steady_systems_proposal_is_whole_without_more_calls_and_travels_in_the_report_folder() {
    let service = Service::new(|_| "1");
    let project = service.accepted(8, |case| if case == 0 { "0" } else { "1" });
    Ran::of(project.binary().args(["run", "--report-dir", "out"]).env("CI", "true")).exits(1);
    assert_eq!(service.calls(), 8 + 7);
    project.evalgate(&["report", "out"]).says("`c0` was right in 8 of 8");
    project.evalgate(&["accept", "--from", "out"]).exits(0);
    let accepted = project.read(SNAPSHOT);
    project.run_and_accept().exits(0);
    assert_eq!(project.read(SNAPSHOT), accepted);
}

#[test]
fn a_baseline_with_fixed_repeats_must_be_recorded_anew() {
    let service = Service::new(noisy);
    let project = service.suite(8);
    project.edit_suite("auto", "3").run_and_accept().exits(0);
    project.edit_suite("repeats: 3", "repeats: auto");
    let words =
        "holds 3 replies to a case, and `repeats: auto` needs 8, so it must be recorded anew";
    project.evalgate(&["check"]).exits(0).says(words);
    project.run().exits(1).says(words);
    accept_and_pass(&project);
}

#[test]
#[ignore = "takes seconds"]
fn a_branch_is_judged_by_the_refs_replies_and_cannot_loosen_the_rule() {
    let service = Service::new(noisy);
    let project = service.accepted(12, noisy);
    project.git(&["init", "-q", "-b", "main"]).commit();
    let against = || project.evalgate(&["run", "--against", "main"]);
    against().exits(0);
    for (keys, way) in [
        ("auto, max_repeats: 4}", "`max_repeats` went from 8 to 4"),
        ("auto, max_repeats: 10}", "the baseline on main holds 8 replies"),
        ("8}", "`repeats` went from auto to 8"),
        ("auto}\nregression: {false_alarms: 0.001}", "`false_alarms` went from 0.02 to 0.001"),
    ] {
        project.edit_suite("auto}", keys);
        against().exits(1).says(way);
        project.git(&["checkout", "-q", "evals/s.yaml"]);
    }
    project.edit_suite("cases:\n", &format!("cases:\n{}", case(20))).run_and_accept();
    service.follow(noisy);
    against().exits(0);
    assert_eq!(service.calls(), 13);
    service.follow(|case| if case == 0 { "0" } else { noisy(case) });
    project.run_and_accept();
    against().exits(1).says("`c0` was right in 8 of 8 replies and is now right in 0 of 8");
}

#[test]
fn gains_are_proposed_only_for_a_steady_system() {
    let steady = Service::new(|case| if case < 2 { "0" } else { "1" });
    let project = steady.accepted(32, |case| if case == 7 { "0" } else { "1" });
    project.edit_suite("cases:", "snapshot: ratchet\ncases:");
    assert_eq!((project.run().failed(), steady.calls()), (vec!["s::snapshot"], 32 + 3 * 7));
    accept_and_pass(&project);
    steady.follow(|case| if case == 0 || case == 7 { "0" } else { "1" });
    assert_eq!(project.run().failed(), ["s::regression::exact_match"]);

    let sampling = Service::new(noisy);
    let project = sampling.accepted(12, |_| "1");
    project.run().exits(0);
    assert!(!project.has(PROPOSAL));
}

#[test]
fn a_proposal_for_a_new_case_keeps_the_earlier_replies_of_a_case_that_was_asked_in_full() {
    let service = Service::new(|case| if case == 1 { "0" } else { noisy(case) });
    let project = service.accepted(12, |case| if case == 0 { "0" } else { "1" });
    project.edit_suite("cases:\n", &format!("cases:\n{}", case(20)));
    assert_eq!(project.run().failed(), ["s::snapshot"]);
    let (before, proposed) = (project.read(SNAPSHOT), project.read(PROPOSAL));
    let scores = |text: &str| {
        text.lines()
            .filter(|line| line.contains("exact_match="))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let mut added = scores(&proposed);
    added.retain(|line| !scores(&before).contains(line));
    assert!(matches!(&added[..], [line] if line.ends_with("exact_match=1*8")), "{proposed}");
}

#[test]
#[cfg(unix)]
fn a_case_that_no_metric_scores_does_not_spoil_the_baseline() {
    for (metrics, cases) in [
        ("[exact_match]", "[{turns: [hello, {input: a, expected: yes}]}]"),
        ("{exact_match: {tags: [x]}}", "[{input: a, expected: yes, tags: [x]}, {input: b}]"),
        (
            "[negation_consistency]",
            "[{input: a, expected: yes, negated: {input: nay, expected: no}}]",
        ),
    ] {
        let head = "target: {command: [sh, answer.sh]}\nrun: {repeats: auto}";
        let project = Project::with_suite(&format!("{head}\nmetrics: {metrics}\ncases: {cases}"));
        project.write("evals/answer.sh", "grep -q nay && echo no || echo yes");
        project.run_and_accept().exits(0);
        assert_eq!(project.run().exits(0).suite()["calls"], 2, "{cases}");

        project.edit("evals/answer.sh", "echo yes", "echo no");
        project.evalgate(&["run"]).exits(1).says("got worse");
        project.evalgate(&["accept"]).exits(0);
        project.run().exits(0);
        assert!(!project.has("evals/snapshots/s.snap.new"), "{cases}");
    }
}
