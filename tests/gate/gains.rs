//! What a passing run proposes, and what binds a case or a tag besides its metric.

use serde_json::{Value, json};

use crate::support::Project;
use crate::{PROPOSAL, SUITE, cases};

#[test]
fn gains_are_proposed_and_once_accepted_their_loss_fails() {
    let project = Project::accepted(SUITE, cases(32, 3));
    project
        .set_cases(cases(32, 0))
        .evalgate(&["run"])
        .exits(0)
        .says("3 cases got better and none worse");
    project.evalgate(&["accept"]).exits(0);
    assert_eq!(project.set_cases(cases(32, 3)).run().failed(), ["s::regression::exact_match"]);
}

#[test]
fn a_run_with_gains_and_losses_is_not_proposed() {
    let project = Project::accepted(&format!("{SUITE}snapshot: ratchet"), cases(400, 2));
    let mut rows = cases(400, 0);
    rows[9]["output"] = "wrong".into();
    project.set_cases(rows).run().exits(0);
    assert!(!project.has(PROPOSAL));
}

#[test]
fn a_ratchet_fails_until_the_gains_are_accepted() {
    let project = Project::branch_with(&format!("{SUITE}snapshot: ratchet"), cases(32, 3));
    for ran in [project.set_cases(cases(32, 2)).run(), project.against_main()] {
        ran.says("1 case got better, under `snapshot: ratchet`: c002").never_says("maintainer");
        assert_eq!(ran.failed(), ["s::snapshot"]);
    }
    project.evalgate(&["accept"]).exits(0);
    project.against_main().exits(0);
    let ran = project.edit_suite("ratchet", "gate").against_main();
    ran.exits(1).says("`snapshot` is no longer `ratchet`");
}

#[test]
fn cases_that_stop_erroring_are_proposed_and_then_gated() {
    let mut rows = cases(100, 0);
    rows[..10].iter_mut().for_each(|row| row["output"] = Value::Null);
    let project = Project::branch_with(&format!("{SUITE}run: {{max_errors: 10}}"), rows);
    project.set_cases(cases(100, 0)).evalgate(&["run"]).exits(0).says("10 cases stopped erroring");
    project.evalgate(&["accept"]).exits(0);
    project.against_main().exits(0);
    assert_eq!(project.set_cases(cases(100, 10)).run().verdict("exact_match"), "regressed");
}

#[test]
fn new_clusters_are_proposed_and_give_one_verdict_here_and_against_the_ref() {
    let grouped = |wrong| {
        let mut rows = cases(400, wrong);
        rows.iter_mut().zip(0..).for_each(|(row, index)| row["cluster"] = json!(index / 2));
        rows
    };
    let project = Project::branch_with(SUITE, cases(400, 0));
    project.set_cases(grouped(0)).evalgate(&["run"]).exits(0).says("400 cases changed `cluster`");
    // Six lost cases are six changes by themselves, and three in pairs.
    let verdicts = || {
        let runs = [project.set_cases(grouped(6)).run(), project.against_main()];
        runs.map(|ran| ran.verdict("exact_match").to_owned())
    };
    assert_eq!(verdicts(), ["regressed"; 2]);
    project.set_cases(grouped(0)).merge();
    assert_eq!(verdicts(), ["held"; 2]);
}

#[test]
#[ignore = "takes seconds"]
fn a_threshold_on_another_metric_does_not_disarm_must_pass() {
    let marked = |wrong| {
        let mut rows = cases(400, wrong);
        rows[0]["must_pass"] = true.into();
        rows
    };
    for own in ["", "0"] {
        let metrics = format!("{{exact_match: {own}, max_words: {{value: 50, min: 1}}}}");
        let project = Project::accepted(&SUITE.replace("[exact_match]", &metrics), marked(0));
        project.evalgate(&["check"]).never_says("must_pass");
        let ran = project.set_cases(marked(1)).run();
        ran.says("exact_match is 0.000, under its baseline of 1");
        for ran in [ran, project.run_and_accept(), project.run()] {
            assert_eq!(ran.failed(), ["s::case::c000"]);
        }
    }

    let project = Project::branch_with(&SUITE.replace("exact_match", "token_f1"), marked(0));
    project.edit_suite("[token_f1]", "{token_f1: , max_words: {value: 50, min: 1}}");
    project
        .evalgate(&["check"])
        .says("`token_f1` has no `min`, so no score on it fails the `must_pass` case `c000`");
    project.approve_itself().exits(1).says("no longer bound");
    project
        .edit_suite("token_f1: ,", "token_f1: 0.8,")
        .evalgate(&["check"])
        .never_says("must_pass");
    project.approve_itself().exits(0);
}

/// 1,000 cases in 10 tags, of which the first 30 are about safety. The last 60 start out wrong.
fn tagged(unsafe_cases: usize, wrong_at_the_end: usize) -> Vec<Value> {
    let mut rows = cases(1000, unsafe_cases);
    for (index, row) in rows.iter_mut().enumerate() {
        row["tags"] = if index < 30 { "safety".into() } else { format!("t{}", index % 9).into() };
        if index >= 1000 - wrong_at_the_end {
            row["output"] = "wrong".into();
        }
    }
    rows
}

#[test]
fn a_tag_that_collapses_while_others_gain_fails_or_is_the_first_warning() {
    const WARNING: &str = "regressed on `exact_match`, which passes as a whole: 1.000 → 0.000";
    let project = Project::accepted(SUITE, tagged(0, 60));
    project.set_cases(tagged(4, 20)).run().exits(0).never_says("the tag");
    project.write("evals/s.yaml", format!("{SUITE}regression: {{by_tag: false}}"));
    let ran = project.set_cases(tagged(30, 20)).run();
    let first = ran.exits(0).suite()["warnings"][0].as_str().unwrap();
    assert!(first.starts_with(&format!("the tag `safety` {WARNING}")), "{first}");
    for (format, table) in [("markdown", "\n|"), ("html", "<table")] {
        let page = project.evalgate(&["run", "--format", format]).stdout;
        assert!(page.find("passes as a whole").unwrap() < page.find(table).unwrap(), "{page}");
    }

    let ran = project.write("evals/s.yaml", SUITE).run();
    assert_eq!(ran.says(WARNING).says("c000").failed(), ["s::regression::exact_match"]);
    project.evalgate(&["accept"]).exits(0);
    project.run().exits(0);
}

/// Five losses and a gain among 40 cases are worse in about 94% of the resamples. That is enough
/// for a confidence of 0.9 in one tag, and not as the only drop among ten.
#[test]
fn a_tag_needs_more_evidence_the_more_tags_there_are() {
    let run = |tags: usize, is_changed: bool| {
        let mut rows = cases(400, if is_changed { 5 } else { 0 });
        for (index, row) in rows.iter_mut().enumerate() {
            row["tags"] = json!(if index / 40 < tags { vec![index / 40] } else { vec![] });
            if !is_changed && (index == 39 || index >= 395) {
                row["output"] = "wrong".into();
            }
        }
        rows
    };
    for (tags, failed) in [(1, 1), (10, 0)] {
        let suite = format!("{SUITE}regression: {{by_tag: true, confidence: 0.9}}");
        let project = Project::accepted(&suite, run(tags, false));
        assert_eq!(project.set_cases(run(tags, true)).run().failed().len(), failed, "{tags} tags");
    }
}

#[test]
fn accepting_gains_does_not_store_an_error_in_place_of_a_miss() {
    let project = Project::branch_with(&format!("{SUITE}run: {{max_errors: 1}}"), cases(32, 2));
    let mut rows = cases(32, 1);
    rows[0]["output"] = Value::Null;
    project.set_cases(rows).run().exits(0);
    project.evalgate(&["accept"]).exits(0).says("accepted");
    project.against_main().exits(0);
}
