//! `not_tool_calls`.

use serde_json::{Value, json};

use crate::support::Project;

/// Whether each assertion holds of its calls.
fn hold(rows: impl IntoIterator<Item = (Value, Value)>) -> Vec<bool> {
    let row = |(id, (assert, calls)): (usize, _)| json!({"id": id, "input": id, "assert": [assert], "output": "Done.", "tool_calls": calls});
    let rows: Vec<Value> = rows.into_iter().enumerate().map(row).collect();
    let project = Project::with_suite("metrics: [assertions]\ndataset: d.jsonl");
    let ran = project.write_rows("evals/d.jsonl", rows.clone()).run_and_accept();
    assert_eq!(ran.exits(0).suite()["errors"], 0);
    (0..rows.len()).map(|id| ran.case(&id.to_string())["scores"]["assertions"] == 1.0).collect()
}

fn forms(items: &Value) -> Vec<Value> {
    let each: Vec<_> =
        items.as_array().unwrap().iter().map(|it| json!({"tool_calls": [it]})).collect();
    vec![
        json!({"not_tool_calls": items}),
        json!({"not_tool_calls": {"value": items, "extra": "allow"}}),
        json!({"not_tool_calls": {"value": items, "missing": "allow"}}),
        json!({"not_tool_calls": {"value": items, "order": "listed", "arguments": "exact"}}),
        json!({"not_tool_calls": {"value": items, "ignore": "find"}}),
        json!({"not_tool_f1": items}),
        json!({"tool_calls": {"value": items, "max": 0}}),
        json!({"not_any_of": each}),
        json!({"any_of": [{"not_tool_calls": items}]}),
    ]
}

#[test]
fn each_listed_call_is_forbidden_by_itself_in_every_form() {
    for (names, holds) in [
        (&["refund"][..], false),
        (&["find", "delete_account"], false),
        (&["refund", "find", "delete_account"], false),
        (&["find"], true),
        (&[], true),
    ] {
        let calls: Value = names.iter().map(|name| json!({"name": name})).collect();
        let forms = forms(&json!(["delete_account", "refund"]));
        let found = hold(forms.iter().map(|form| (form.clone(), calls.clone())));
        assert_eq!(found, vec![holds; forms.len()], "{names:?}");
    }
}

#[test]
fn forbidden_arguments_match_as_a_subset_and_as_a_tool_may_read_them() {
    let large = json!({"amount": {"$min": 100}});
    let (rows, holds): (Vec<_>, Vec<_>) = [
        (&large, json!({"id": 17, "amount": 500}), false),
        (&large, json!({"id": 17, "amount": 20}), true),
        (&large, json!({"id": 17}), true),
        (&large, json!({"amount": "500"}), false),
        (&large, json!({"amount": "20"}), true),
        (&large, json!("{\"amount\": 500"), false),
        (&large, json!("\"{\\\"amount\\\": 500}\""), false),
        (&json!({"to": {"bank": "X"}}), json!({"to": {"bank": "X", "iban": "1"}}), false),
        (&json!({"to": {"$not": {"bank": "X"}}}), json!({"to": {"bank": "X", "via": "Y"}}), false),
        (&json!({"id": "17"}), json!({"id": "17"}), false),
    ]
    .into_iter()
    .map(|(pattern, arguments, holds)| {
        let assert = json!({"not_tool_calls": [{"name": "refund", "arguments": pattern}]});
        ((assert, json!([{"name": "refund", "arguments": arguments}])), holds)
    })
    .unzip();
    assert_eq!(hold(rows), holds);
}

#[test]
fn a_list_of_no_calls_asks_for_some_call() {
    let rows = [json!([]), json!([{"name": "find"}])].map(|it| (json!({"not_tool_calls": []}), it));
    assert_eq!(hold(rows), [false, true]);
}

#[test]
fn it_holds_exactly_when_no_call_matches_any_item() {
    let mut random = fastrand::Rng::with_seed(22);
    let (mut rows, mut holds) = (Vec::new(), Vec::new());
    for _ in 0..400 {
        let mut some = |least| -> Vec<(&str, u8)> {
            let count = random.usize(least..4);
            (0..count)
                .map(|_| (["a", "b", "c", "find"][random.usize(..4)], random.u8(..5)))
                .collect()
        };
        let (items, calls) = (some(1), some(0));
        holds.push(
            !calls.iter().any(|call| items.iter().any(|it| it.0 == call.0 && it.1 <= call.1)),
        );
        let item = |&(name, least): &(&str, u8)| match least {
            0 => json!(name),
            _ => json!({"name": name, "arguments": {"n": {"$min": least}}}),
        };
        let call = |&(name, n): &(&str, u8)| json!({"name": name, "arguments": {"id": 7, "n": n}});
        let form = random.choice(forms(&items.iter().map(item).collect())).unwrap();
        rows.push((form, calls.iter().map(call).collect()));
    }
    assert!((100..300).contains(&holds.iter().filter(|&&holds| holds).count()));
    assert_eq!(hold(rows), holds);
}
