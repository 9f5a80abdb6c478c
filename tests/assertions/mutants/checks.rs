//! What counts as caught, and when the test passes.

use serde_json::json;

use super::{REFUND, mutant, mutants, refund, run};
use crate::support::{Project, Ran};

#[test]
fn a_miss_is_shown_with_its_line_and_what_to_add_and_nothing_is_written() {
    let project = refund("", "assert: [contains: refund]");
    let before = project.files();
    let ran = Ran::of(project.binary().args(["run", "--mutants"]).env("INSTA_UPDATE", "always"));
    ran.exits(1).says("---- s::mutants ----").says("MISSED  refund (evals/s.yaml:3)  number");
    ran.says("add     - contains: 14 days").says("0 passed; 1 failed");
    assert_eq!(project.files(), before);

    let ran = run(project.edit_suite("contains: refund", "contains: 14 days"));
    let number = mutant(&ran, "refund", "number");
    assert_eq!(
        [&number["result"], &number["caught_by"]],
        [&json!("caught"), &json!(["assertions"])]
    );
    assert!(number["suggestion"].is_null() && number["output"] != REFUND);
}

#[test]
fn min_and_skip_decide_the_test_and_harmless_mutants_count_for_neither() {
    let others = "skip: [truncate, refuse, swap]";
    for (settings, code) in [
        (others.to_owned(), 1),
        (format!("{others}, min: 0.67"), 1),
        (format!("{others}, min: 0.66"), 0),
        ("skip: [truncate, refuse, swap, negate]".into(), 0),
    ] {
        // It catches `number` and `empty`, and misses `negate`.
        let project = refund(&format!("mutants: {{{settings}}}"), "assert: [contains: 14 days]");
        let ran = project.evalgate(&["run", "--mutants"]);
        assert_eq!(ran.exits(code).stdout.contains("MISSED"), !settings.contains("negate"));
    }
    run(&refund("mutants: {skip: [negat]}", "assert: [is_json]")).exits(2).says("negate");
    run(&refund("mutants: {min: 80}", "assert: [is_json]")).exits(2).says("evals/s.yaml:1");
}

#[test]
fn a_metric_catches_a_fall_by_half_if_a_test_rests_on_it() {
    let expected = format!("expected: {REFUND}");
    let ran = run(&refund("metrics: [token_f1, exact_match]", &expected));
    // One of 13 words differs.
    assert_eq!(mutant(&ran, "refund", "number")["caught_by"], json!(["exact_match"]));
    assert_eq!(mutant(&ran, "refund", "empty")["caught_by"], json!(["token_f1", "exact_match"]));
    let ran = run(&refund("metrics: {token_f1: , exact_match: {regression: off}}", &expected));
    assert_eq!(mutant(&ran, "refund", "number")["result"], "missed");
    let by_metric = ran.suite()["mutant_summary"]["by_metric"].as_object().unwrap();
    assert_eq!(Vec::from_iter(by_metric.keys()), ["token_f1"]);
}

#[test]
fn a_wrong_reply_is_not_spoiled_and_a_suite_without_a_mutant_fails() {
    for (keys, of_case, why) in [
        ("", "assert: [contains: 30 days]", "falls short on `contains: 30 days`"),
        ("metrics: [exact_match]", "expected: never", "falls short on `exact_match`"),
        ("metrics: {token_f1: 0.9}", "expected: 14 days", "falls short on `token_f1`"),
    ] {
        let ran = run(&refund(&format!("mutants: {{min: 0}}\n{keys}"), of_case));
        assert!(mutants(ran.exits(1).says("there is no mutant").says(why)).is_empty());
    }
    let all = "negate, number, truncate, empty, refuse";
    let ran =
        run(&refund(&format!("mutants: {{min: 0, skip: [{all}]}}"), "assert: [max_words: 30]"));
    ran.exits(1).says("there is no mutant");
}

#[test]
fn a_known_failure_is_not_spoiled_even_if_its_checks_pass() {
    let project =
        refund("", "assert: [contains: refund]\n    known_failure: The policy says 30 days");
    let other = "  - {id: other, input: Which port?, output: '8080', assert: [equals: '8080']}\n";
    let ran = run(project.write("evals/s.yaml", project.read("evals/s.yaml") + other));
    assert!(mutants(ran.exits(0)).iter().all(|it| it["id"] == "other"));
    let lacking = &ran.suite()["mutant_summary"]["without_good_reply"];
    assert_eq!(lacking, &json!({"refund": "it is a known failure"}));
}

#[test]
fn a_suite_can_be_passed_over_but_not_all() {
    let project = refund("mutants: off", "assert: [contains: refund]");
    run(&project).exits(2).says("every one has `mutants: off`");
    project.write("evals/t.yaml", project.read("evals/s.yaml").replace("off", "{min: 0.1}"));
    run(&project).exits(0).says("t::mutants").never_says("s::mutants");
}

#[test]
fn of_several_replies_a_good_one_is_spoiled() {
    let project = Project::with_suite(
        "target: {recorded: r.jsonl}\nrun: {repeats: 2}\ncases: [{id: a, input: q, assert: [contains: card]}]",
    );
    let replies = [json!({"id": "a", "output": "No idea."}), json!({"id": "a", "output": REFUND})];
    let ran = run(project.write_rows("evals/r.jsonl", replies));
    assert_eq!(mutant(&ran, "a", "number")["suggestion"], "contains: 14 days");
}

#[test]
fn a_conversation_is_spoiled_one_turn_at_a_time() {
    let ran = run(&Project::with_suite(&format!(
        "cases:\n  - id: talk\n    turns:\n      - {{input: Hello, output: Your order 4711 has been found.}}\n      \
         - {{input: When?, output: '{REFUND}', assert: [contains: 14 days]}}"
    )));
    let results = ["talk/1", "talk/2"].map(|id| &mutant(&ran, id, "number")["result"]);
    assert_eq!(results, ["missed", "caught"]);
    assert_eq!(ran.suite()["mutant_summary"]["catching_nothing"], json!(["talk/1"]));
}

#[test]
fn a_call_that_the_suite_ignores_makes_no_mutant() {
    let project = Project::with_suite(
        "metrics: {tool_calls: {ignore: [find]}}\ncases:\n  \
         - {id: a, input: one, expected_calls: [cancel], tool_calls: [{name: cancel}]}\n  \
         - {id: b, input: two, expected_calls: [], tool_calls: [{name: find, arguments: {id: 7}}]}",
    );
    let ran = run(&project);
    assert_eq!(mutant(&ran, "b", "extra_call")["result"], "caught");
    assert!(mutants(&ran).iter().all(|it| it["id"] != "a" || it["kind"] != "extra_call"));
}

#[test]
fn a_brittle_check_is_named_in_a_warning_and_fails_nothing() {
    let project = refund("", &format!("assert: [regex: '\\A{REFUND}\\z']"));
    let ran = project.edit_suite("order.\\z", "order\\.\\z").evalgate(&["run", "--mutants"]);
    ran.exits(0).says("is brittle").says("evals/s.yaml:6").says("and 0 of 1 did");
}

#[test]
fn the_report_says_which_kinds_needed_english() {
    let output = "Die Erstattung wird innerhalb von 14 Tagen auf die Karte gezahlt, mit der Sie bezahlt haben.";
    let project = refund("", "assert: [max_words: 30]");
    let ran = project.edit_suite(REFUND, output).evalgate(&["run", "--mutants"]);
    ran.says("`negate` needs English, so it skipped 1 case").says("  number\n");
}

#[test]
fn options_of_a_gate_or_a_look_are_refused() {
    let project = refund("", "assert: [contains: refund]");
    for other in
        ["--accept", "--resume", "--against=main", "--only=refund", "--replay", "--shard=1/2"]
    {
        project.evalgate(&["run", "--mutants", other]).exits(2).says("does not go with");
    }
}

#[test]
fn under_against_a_lower_min_or_a_new_skip_needs_approval() {
    let project = refund("mutants: {min: 0.8, skip: [swap]}", "assert: [contains: refund]");
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    let judged = || project.evalgate(&["run", "--against", "main"]);
    project.edit_suite("min: 0.8, skip: [swap]", "min: 0.9");
    judged().exits(0);
    project.edit_suite("min: 0.9", "min: 0.5, skip: [swap, negate]");
    judged().exits(1).says("`mutants.min` went from 0.8 to 0.5").says("newly skipped: negate");
    project.edit_suite("{min: 0.5, skip: [swap, negate]}", "off");
    judged().exits(1).says("`mutants` is off");
}

#[test]
fn a_report_folder_keeps_the_gate_and_its_proposal_and_withholds_text() {
    let project = refund("outputs: none", "assert: [contains: refund]");
    let in_ci = |flags: &[&str]| {
        Ran::of(project.binary().args(["run", "--report-dir", "out"]).args(flags).env("CI", "1"))
    };
    in_ci(&[]).exits(1);
    in_ci(&["--mutants"]).exits(1).says("14 days");
    let report = project.read("out/report.md");
    assert!(report.contains("s::snapshot") && report.contains("s::mutants"), "{report}");
    let files = project.files();
    assert!(files.iter().all(|(path, text)| !path.starts_with("out") || !text.contains("14 days")));
    project.evalgate(&["accept", "--from", "out"]).exits(0);
}

#[test]
fn a_secret_is_neither_shown_nor_suggested() {
    let project = Project::with_suite(
        "judge: {model: m, api_key_env: PLANTED}\ncases:\n  - {id: a, input: q, assert: [not_tool_calls: [other]], \
         tool_calls: [{name: log_in, arguments: {key: skplantedabcdefghijkl}}]}",
    );
    let mut binary = project.binary();
    binary.args(["run", "--mutants", "--format", "json"]).env("PLANTED", "skplantedabcdefghijkl");
    let ran = Ran::of(&mut binary);
    assert_eq!(
        mutant(ran.never_says("plantedabc"), "a", "drop_call")["suggestion"],
        "tool_calls: [log_in]"
    );
}
