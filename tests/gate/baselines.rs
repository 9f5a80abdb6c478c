use serde_json::json;

use crate::support::{Project, Ran};
use crate::{PROPOSAL, SNAPSHOT, SUITE, cases};

#[test]
fn a_first_run_fails_and_proposes_and_accepting_makes_it_pass() {
    let project = Project::with_suite(SUITE);
    let ran = project.set_cases(cases(30, 3)).run();
    assert_eq!(
        ran.exits(1).says("there is no baseline").failed(),
        ["s::regression::exact_match", "s::snapshot"]
    );
    assert!(project.has(PROPOSAL) && !project.has(SNAPSHOT));
    project.evalgate(&["accept"]).exits(0).says("accepted evals/snapshots/s.snap (30 cases)");
    project.run().exits(0);
    project.evalgate(&["accept"]).exits(0).says("nothing to accept");
}

#[test]
fn accepting_does_not_lift_a_threshold() {
    let project = Project::with_suite("metrics: {exact_match: 0.9}\ndataset: cases.jsonl");
    assert_eq!(
        project.set_cases(cases(10, 2)).run_and_accept().exits(1).failed(),
        ["s::threshold::exact_match"]
    );
    assert!(project.has(SNAPSHOT));
}

#[test]
fn a_stale_proposal_is_removed() {
    let project = Project::accepted(SUITE, cases(100, 0));
    project.set_cases(cases(100, 8)).run().exits(1);
    project.set_cases(cases(100, 0)).run().exits(0);
    assert!(!project.has(PROPOSAL));
}

#[test]
fn a_damaged_baseline_fails_and_is_not_rewritten() {
    let project = Project::accepted(SUITE, cases(30, 0));
    let whole = project.read(SNAPSHOT);
    let cut_at_a_line_end = &whole[..whole.find("case c020").unwrap()];
    let conflict = whole.replace("case c010", "<<<<<<< HEAD\ncase c010");
    for (damaged, cause) in
        [(cut_at_a_line_end, "cut short"), (&conflict, "merge-conflict"), ("", "header")]
    {
        let ran = project.write(SNAPSHOT, damaged).run();
        assert_eq!(
            ran.exits(1).says(cause).failed(),
            ["s::regression::exact_match", "s::snapshot"]
        );
        assert_eq!(project.read(SNAPSHOT), damaged);
    }
}

#[test]
fn a_baseline_from_a_later_release_asks_for_an_upgrade_and_gets_no_proposal() {
    let project = Project::accepted(SUITE, cases(30, 0));
    project
        .write(SNAPSHOT, project.read(SNAPSHOT).replace("format 2", "format 99"))
        .run()
        .exits(1)
        .says("upgrade evalgate");
    assert!(!project.has(PROPOSAL));
}

#[test]
fn hiding_the_cases_that_got_worse_fails_snapshot_and_lists_them() {
    let suite = "metrics: {exact_match: {tags: [core]}}\ndataset: cases.jsonl";
    let tagged = |wrong| {
        let mut rows = cases(100, wrong);
        rows.iter_mut().for_each(|row| row["tags"] = json!(["core"]));
        rows
    };
    let changed = |key: &str, value: &str| {
        let mut rows = tagged(8);
        rows[..8].iter_mut().for_each(|row| row[key] = value.into());
        rows
    };
    let hidings = [
        (tagged(8)[8..].to_vec(), "8 cases removed: c000, c001"),
        (changed("tags", "other"), "8 cases left exact_match: c000, c001"),
        (changed("expected", "wrong"), "8 cases edited: c000, c001"),
    ];
    for (rows, listing) in hidings {
        let ran = Project::accepted(suite, tagged(0)).set_cases(rows).run();
        assert_eq!(ran.exits(1).says(listing).failed(), ["s::snapshot"]);
        assert_eq!(ran.metric("exact_match")["regression"]["paired"], 92);
    }
}

#[test]
fn accepting_new_cases_or_metrics_does_not_forgive_a_small_drop() {
    let project = Project::accepted(SUITE, cases(400, 0));
    project.write("evals/s.yaml", "metrics: [exact_match, token_f1]\ndataset: cases.jsonl");
    project
        .set_cases(cases(401, 3))
        .run()
        .exits(1)
        .says("1 case added: c400")
        .says("1 metric added: token_f1");
    project.evalgate(&["accept"]).exits(0);
    project.run().exits(0);
    let ran = project.set_cases(cases(401, 6)).run();
    assert_eq!([ran.verdict("exact_match"), ran.verdict("token_f1")], ["regressed", "held"]);
}

#[test]
fn a_changed_definition_or_a_removed_metric_is_not_passed_over() {
    let project =
        Project::accepted("metrics: [exact_match, token_f1]\ndataset: cases.jsonl", cases(30, 0));
    let ran = project.write("evals/s.yaml", format!("{SUITE}normalise: none")).run();
    assert_eq!(
        ran.says("not comparable").says("1 metric removed: token_f1").failed(),
        ["s::regression::exact_match", "s::snapshot"]
    );
    project.evalgate(&["accept"]).exits(0);
    project.run().exits(0);
}

#[test]
fn no_case_to_pair_fails() {
    let project = Project::accepted(SUITE, cases(5, 0));
    let ran = project.set_cases(cases(10, 0)[5..].to_vec()).run();
    assert_eq!(
        ran.says("has no case to pair").failed(),
        ["s::regression::exact_match", "s::snapshot"]
    );
}

#[test]
fn snapshot_exact_fails_on_one_changed_score_but_not_on_other_words() {
    let project = Project::accepted(&format!("{SUITE}snapshot: exact"), cases(400, 0));
    let mut reworded = cases(400, 0);
    reworded[0]["output"] = "The answer 0.".into();
    project.set_cases(reworded).run().exits(0);
    assert_eq!(
        project.set_cases(cases(400, 1)).run().says("1 case changed score").failed(),
        ["s::snapshot"]
    );
    project.evalgate(&["accept"]).exits(0);
    project.run().exits(0);
}

#[test]
fn regression_off_has_no_baseline() {
    let project =
        Project::with_suite("metrics: {exact_match: 0.5}\ndataset: cases.jsonl\nregression: off");
    let ran = project.set_cases(cases(4, 1)).run_and_accept();
    assert_eq!(ran.exits(0).suite()["tests"].as_array().unwrap().len(), 2);
    assert!(!project.has("evals/snapshots"));
}

#[test]
fn insta_update_and_ci_decide_what_is_written() {
    // (CI, INSTA_UPDATE) and (exit, proposed, recorded)
    let expected = [
        (("true", ""), (1, false, false)),
        (("false", "auto"), (1, true, false)),
        (("true", "new"), (1, true, false)),
        (("", "no"), (1, false, false)),
        (("true", "always"), (0, false, true)),
        (("", "unseen"), (0, false, true)),
        (("", "alwys"), (2, false, false)),
    ];
    for ((ci, update), outcome) in expected {
        let project = Project::with_suite(SUITE);
        let ran = Ran::of(
            project
                .set_cases(cases(3, 0))
                .binary()
                .arg("run")
                .env("CI", ci)
                .env("INSTA_UPDATE", update),
        );
        assert_eq!(
            (ran.code, project.has(PROPOSAL), project.has(SNAPSHOT)),
            outcome,
            "CI={ci} INSTA_UPDATE={update}"
        );
        if outcome == (1, false, false) {
            ran.says("None is proposed in CI, or under INSTA_UPDATE=no");
        }
    }
}

#[test]
fn a_baseline_that_cannot_be_written_is_a_failure() {
    let project = Project::with_suite(SUITE);
    project
        .set_cases(cases(3, 0))
        .write("evals/snapshots", "a file in the way")
        .run_and_accept()
        .exits(1)
        .says("cannot write the snapshot");
}

#[test]
fn a_proposal_rewrites_only_the_cases_whose_scores_changed() {
    let project = Project::accepted(SUITE, cases(100, 0));
    let mut rows = cases(100, 8);
    rows[50]["output"] = "The answer 50.".into();
    project.set_cases(rows).run().exits(1);
    let (before, now) = (project.read(SNAPSHOT), project.read(PROPOSAL));
    assert_eq!(before.lines().zip(now.lines()).filter(|(a, b)| a != b).count(), 2 * 8);
}

#[test]
fn outputs_decides_how_much_text_the_baseline_keeps() {
    let greeting = "Thank you for writing to us. ".repeat(3);
    let with_ending = |ending: &str| {
        let mut rows = cases(30, 0);
        rows[0]["output"] = format!("{greeting}\n{ending}").into();
        rows
    };
    let suite = "metrics: {contains: {value: refund, min: 0.01}}\ndataset: cases.jsonl\n";
    let project = Project::accepted(suite, with_ending("You get a refund."));
    assert!(!project.read(SNAPSHOT).contains("a refund"));
    project.set_cases(with_ending("No.")).run().exits(1).says(
        "the output changed after the 80 characters that the baseline keeps; with `outputs: full`",
    );

    project.set_cases(with_ending("You get a refund."));
    for (outputs, kept) in [("full", true), ("none", false)] {
        project.write("evals/s.yaml", format!("{suite}outputs: {outputs}"));
        project.evalgate(&["run"]).exits(0).says("`outputs` changed");
        project.evalgate(&["accept"]).exits(0);
        let stored = project.read(SNAPSHOT);
        assert_eq!(
            [stored.contains("\n  | You get a refund.\n"), stored.contains("answer")],
            [kept; 2]
        );
        project.run().exits(0);
        assert!(!project.has(PROPOSAL));
    }
}
