//! Each suggestion is pasted into a suite of its own, and run on the good replies and on its mutant.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{mutant, mutants, refund, run};
use crate::holding;
use crate::support::{Project, Ran};

/// `good` has all the good replies of the cases to try. Returns how many suggestions they had.
pub(super) fn assert_sound(ran: &Ran, keys: &str, good: &[Value]) -> usize {
    let mut replies: HashMap<&Value, Vec<&Value>> = HashMap::new();
    good.iter().for_each(|row| replies.entry(&row["id"]).or_default().push(row));
    let (mut cases, mut rows, mut wanted, mut count) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for mutant in mutants(ran).iter().filter(|it| replies.contains_key(&it["id"])) {
        let Some(suggestion) = mutant["suggestion"].as_str() else { continue };
        count += 1;
        for reply in replies[&mutant["id"]].iter().copied().chain([mutant]) {
            let calls = reply.get("tool_calls").cloned().unwrap_or(json!([]));
            let (number, output) = (cases.len(), &reply["output"]);
            cases.push(format!("- id: c{number}\n  input: q\n  assert:\n    - {suggestion}\n"));
            rows.push(json!({"id": format!("c{number}"), "output": output, "tool_calls": calls}));
            wanted.push(reply != mutant);
        }
    }
    let suite = format!(
        "{keys}\nregression: off\ntarget: {{recorded: r.jsonl}}\ncases:\n{}",
        cases.concat()
    );
    let ran = Project::with_suite(&suite).write_rows("evals/r.jsonl", rows.clone()).run();
    assert_eq!(ran.exits(1).suite()["errors"], 0);
    for (number, holds) in wanted.into_iter().enumerate() {
        assert_eq!(
            holding(&ran, &format!("c{number}")),
            [holds],
            "{}{}",
            cases[number],
            rows[number]
        );
    }
    count
}

fn random_reply(random: &mut fastrand::Rng, sort: usize) -> Value {
    const PIECES: [&str; 20] = [
        "The parcel is sent",
        "within 14 days",
        "for €4.90",
        "to Bergen",
        "by Ann Lee.",
        "No",
        "true",
        "1.",
        "\n- ",
        "it's \"free\"",
        "a: b #c",
        "[1, 2]",
        "{{id}}",
        "$ref",
        "北京",
        "50%",
        "two years",
        "**3**",
        "0.5",
        "\\",
    ];
    let mut text = |most: usize| {
        let count = random.usize(1..=most);
        Vec::from_iter((0..count).map(|_| PIECES[random.usize(..PIECES.len())])).join(" ")
    };
    let value =
        json!({text(1): text(2), "id": text(1).len(), "list": [text(1), null, {"x": text(9)}]});
    match sort {
        0 => json!({"output": text(9)}),
        1 => json!({"output": value.to_string()}),
        _ => {
            json!({"output": "", "tool_calls": [{"name": format!("tool_{}", text(1).len() % 3), "arguments": value}]})
        }
    }
}

#[test]
#[ignore = "takes a few seconds"]
fn every_suggestion_loads_holds_for_all_good_replies_and_catches_its_mutant() {
    for (seed, keys) in [(1, ""), (2, "normalise: none")] {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut good = Vec::new();
        for case in 0..90 {
            let first = random_reply(&mut random, case % 3);
            let second =
                if random.bool() { first.clone() } else { random_reply(&mut random, case % 3) };
            for mut row in [first, second] {
                row["id"] = format!("c{case}").into();
                good.push(row);
            }
        }
        let project = Project::with_suite(&format!(
            "{keys}\ntarget: {{recorded: r.jsonl}}\nrun: {{repeats: 2}}\ndataset: c.jsonl\nassert: [not_tool_calls: [other]]"
        ));
        let cases = (0..90)
            .map(|case| json!({"id": format!("c{case}"), "input": format!("Question {case}")}));
        project.write_rows("evals/c.jsonl", cases).write_rows("evals/r.jsonl", good.clone());
        assert!(assert_sound(&run(&project), keys, &good) > 100);
    }
}

#[test]
fn a_fact_is_preferred_and_a_rubric_is_offered_where_there_is_none() {
    let ran = run(&refund("", "assert: [max_words: 30]"));
    for kind in ["number", "refuse"] {
        let mutant = mutant(&ran, "refund", kind);
        assert_eq!(
            [&mutant["suggestion"], &mutant["rubric"]],
            [&json!("contains: 14 days"), &Value::Null]
        );
    }
    let rubric = mutant(&ran, "refund", "negate")["rubric"].as_str().unwrap();
    assert!(rubric.contains("A refund is paid within 14 days"), "{rubric}");
    #[cfg(feature = "http")]
    refund("judge: {model: m}", &format!("assert:\n      - {rubric}"))
        .evalgate(&["check"])
        .exits(0);
}

#[test]
fn a_suggested_call_names_its_facts_and_leaves_free_text_open() {
    let ran = run(&Project::with_suite(
        "cases:\n  - {id: a, input: Cancel order 4711, assert: [not_tool_calls: [refund]], tool_calls: \
         [{name: cancel, arguments: {id: 4711, note: the customer no longer needs it}}]}",
    ));
    let wanted = "tool_calls: {value: [{name: cancel, arguments: {id: 4711}}], arguments: subset}";
    assert_eq!(
        ["argument", "drop_call"].map(|kind| &mutant(&ran, "a", kind)["suggestion"]),
        [wanted; 2]
    );
}
