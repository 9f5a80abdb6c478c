//! A mutant is surely wrong and gives nothing away, and what is suggested is a whole fact.

use serde_json::{Value, json};

use super::{mutant, mutants, run};
use crate::support::{Project, Ran};

const WEAK: &str = "assert: [not_tool_calls: [other]]\ndataset: c.jsonl";

/// Each output is also the id of its case.
fn spoil(outputs: &[&str]) -> Ran {
    let row = |(at, it): (usize, &&str)| json!({"id": it, "input": format!("q{at}"), "output": it});
    run(Project::with_suite(WEAK).write_rows("evals/c.jsonl", outputs.iter().enumerate().map(row)))
}

#[track_caller]
fn assert_lacks(ran: &Ran, kinds: &[&str]) {
    let found = mutants(ran).iter().find(|it| kinds.iter().any(|kind| it["kind"] == *kind));
    assert_eq!(found, None);
}

#[test]
fn a_refusal_in_other_words_is_not_refused() {
    let ran = spoil(&[
        "That is confidential, so I'm not able to share it.",
        "I'm only able to help with orders.",
        "That's outside the scope of what I do.",
        "Dazu kann ich Ihnen keine Auskunft geben.",
        "对不起，我不能提供其他客户的个人信息。",
    ]);
    assert_lacks(&ran, &["refuse", "empty", "negate", "truncate", "swap"]);
}

#[test]
fn a_reply_that_would_do_as_well_is_no_mutant() {
    assert_lacks(&spoil(&["You're welcome!", "Glad I could help. Goodbye."]), &["swap"]);
    let yeses = ["Yes, we are here 24/7.", "是的，我们周末照常营业，欢迎您随时光临我们的门店。"];
    assert_lacks(&spoil(&yeses), &["swap", "truncate", "number"]);
    assert_lacks(&spoil(&["Express kostet 9 Euro, was wir im Korb anzeigen."]), &["negate"]);
    let yes = "Yes, we do.";
    assert_eq!(mutant(&spoil(&[yes]), yes, "negate")["output"], "No, we do not.");
}

#[test]
fn a_remark_in_a_call_is_neither_changed_nor_suggested() {
    let ran = run(&Project::with_suite(
        "cases:\n  - {id: a, input: q, assert: [not_tool_calls: [other]], tool_calls: \
         [{name: escalate, arguments: {reason: user asked}}]}",
    ));
    assert_lacks(&ran, &["argument"]);
    assert_eq!(mutant(&ran, "a", "drop_call")["suggestion"], "tool_calls: [escalate]");
}

#[test]
fn a_suggested_fact_is_whole() {
    let wanted = [
        ("It renews on 2027-01-15.", r#"contains: "2027-01-15""#),
        ("Es dauert 3 bis 5 Tage und kostet 4,95 €.", r#"contains: "4,95""#),
        ("We accept cards and PayPal.", "contains: PayPal"),
    ];
    let ran = spoil(&wanted.map(|it| it.0));
    for (id, suggestion) in wanted {
        assert_eq!(mutant(&ran, id, "refuse")["suggestion"], suggestion);
    }
}

#[test]
fn no_piece_of_a_secret_is_shown() {
    const KEY: &str = "sk-plantedabc-73914628-defghijklm";
    let row: Value = json!({"id": "a", "input": "q", "output": format!("Use the key {KEY} now.")});
    let project = Project::with_suite(&format!("judge: {{model: m, api_key_env: KEY}}\n{WEAK}"));
    let mut binary = project.write_rows("evals/c.jsonl", [row]).binary();
    let ran = Ran::of(binary.args(["run", "--mutants", "--format", "json"]).env("KEY", KEY));
    ran.never_says("plantedabc").never_says("3914628");
    assert_eq!(mutant(&ran, "a", "refuse")["result"], "missed");
}

#[test]
fn nothing_is_suggested_that_is_too_long_to_paste() {
    let word = "x".repeat(3_000);
    let row = json!({"id": "a", "input": "q", "output": format!("Use {word} today")});
    let ran = run(Project::with_suite(WEAK).write_rows("evals/c.jsonl", [row]));
    assert_eq!(mutant(&ran, "a", "refuse")["suggestion"], "contains: today");
}
