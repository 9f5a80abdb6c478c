//! Outputs and settings that once gave a wrong score without a word.

use serde_json::json;

use crate::support::{Project, Ran};
use crate::{run, scores, warnings};

fn one(settings: &str, output: &str, expected: &str) -> Ran {
    run(settings, [json!({"output": output, "expected": expected})])
}

#[test]
fn a_score_that_the_normaliser_makes_wrong_has_a_warning_that_leads_to_the_right_one() {
    for (metric, output, expected, right) in [
        ("exact_match", "C#", "C++", 0.0),
        ("exact_match", "C++", "C", 0.0),
        ("exact_match", "O-", "O+", 0.0),
        ("exact_match", "B", "B-", 0.0),
        ("exact_match", ">5", "<5", 0.0),
        ("exact_match", "Plan", "Plan A", 0.0),
        ("contains", "Vitamin C", "Vitamin A", 0.0),
        ("contains", "B, because a whale is a mammal", "A", 0.0),
        ("contains", "Use F#.", "F++", 0.0),
        ("exact_match", "145", "145.0", 1.0),
        ("exact_match", "145.0", "145", 1.0),
        ("token_f1", "$2.50", "$2.5", 1.0),
        ("exact_match", "O’Neill", "O'Neill", 1.0),
        ("exact_match", "O'Neill", "O’Neill", 1.0),
        ("contains", "It ran 1914–1918.", "1914-1918", 1.0),
    ] {
        for normaliser in ["squad", "unicode", "light"] {
            let ran = one(
                &format!("metrics: {{{metric}: 0}}\nnormalise: {normaliser}"),
                output,
                expected,
            );
            let (is_right, warnings) =
                (ran.value(metric) == right, warnings(&ran, "`normalise: light`"));
            let row = format!("{output} for {expected} under {normaliser}: {warnings:?}");
            match normaliser {
                "light" => assert!(is_right && warnings.is_empty(), "{row}"),
                "squad" => assert!(!is_right && !warnings.is_empty(), "{row}"),
                _ => assert!(is_right || !warnings.is_empty(), "{row}"),
            }
        }
    }
}

#[test]
fn a_very_long_output_gets_the_same_score_without_the_hint() {
    for (words, warned) in [(19_000, 1), (21_000, 0)] {
        let output = format!("{}O’Neill", "word ".repeat(words));
        let ran = one("metrics: {contains: 0}", &output, "O'Neill");
        assert_eq!((ran.value("contains"), warnings(&ran, "typography").len()), (0.0, warned));
    }
}

#[test]
fn an_assertion_that_misses_by_typography_leads_to_light() {
    for check in ["contains: O'Neill", "equals: Ann O'Neill", "contains_all: [Ann, O'Neill]"] {
        let suite = format!("assert:\n- {check}\n");
        one(&suite, "Ann O’Neill", "x").exits(1).says("set `normalise: light`");
        one(&suite, "Bo O’Hara", "x").exits(1).never_says("light");
        one(&(suite + "normalise: light"), "Ann O’Neill", "x").exits(0);
    }
}

#[test]
fn ordinary_answers_get_no_warning() {
    for (output, expected) in
        [("a tale", "A Tale"), ("A.", "A"), ("x", "pre- and post-war"), ("Åse", "don't")]
    {
        one("metrics: {exact_match: 0}", output, expected).exits(0).never_says("warning:");
    }
}

const REASONED: [&str; 3] = [
    "<think>Oslo?</think>Bergen",
    "<thought>Oslo?</thought>\nBergen",
    "<|channel|>analysis<|message|>Oslo?<|end|><|start|>assistant<|channel|>final<|message|>Bergen",
];

#[test]
fn reasoning_in_a_file_earns_nothing_unless_it_is_kept() {
    let cases = || REASONED.map(|output| json!({"output": output, "expected": "Oslo"}));
    let dropped = run("metrics: {contains: 0}", cases());
    assert_eq!(scores(&dropped, "contains"), [Some(0.0); 3]);
    assert_eq!(dropped.case("c2")["output"], "Bergen");
    assert_eq!(run("metrics: {contains: 0}\nreasoning: keep", cases()).value("contains"), 1.0);

    one("metrics: {contains: 0}", "<think>Oslo", "Oslo").has_error("c0", "`reasoning: keep`");
    one("metrics: {contains: 1}\nreasoning: keep", "<think>Oslo", "Oslo").exits(0);
}

#[cfg(unix)]
#[test]
fn reasoning_from_a_program_or_a_recording_earns_nothing() {
    for target in ["{command: [cat, r.txt]}", "{recorded: r.json}"] {
        let project = Project::with_suite(&format!(
            "target: {target}\nmetrics: {{contains: 0}}\nregression: off\ncases: [{{id: a, input: q, expected: Oslo}}]"
        ));
        project
            .write("evals/r.txt", REASONED[0])
            .write("evals/r.json", json!({"a": REASONED[1]}).to_string());
        assert_eq!(project.run().exits(0).value("contains"), 0.0);
        assert_eq!(
            project.edit_suite("regression", "reasoning: keep\nregression").run().value("contains"),
            1.0
        );
    }
}

#[test]
fn a_check_for_reasoning_is_told_to_keep_it() {
    let suite = "assert: [not_contains: <think>]";
    one(suite, REASONED[0], "x").exits(2).says("names `<think>`").says("set `reasoning: keep`");
    one(&format!("{suite}\nreasoning: keep"), REASONED[0], "x")
        .exits(1)
        .never_says("names `<think>`");
    one(&format!("{suite}\nreasoning: drop"), REASONED[0], "x").exits(0);
}

#[test]
fn keeping_reasoning_on_a_branch_needs_approval() {
    let project = Project::with_suite(
        "metrics: {contains: 1}\nregression: off\ncases: [{input: q, expected: Oslo, output: Oslo}]",
    );
    project.git(&["init", "-q"]).commit();
    project.edit_suite("output: Oslo", "output: '<think>Oslo?</think>Bergen'");
    project.edit_suite("regression", "reasoning: keep\nregression").run().exits(0);
    project
        .evalgate(&["run", "--against", "HEAD"])
        .exits(1)
        .says("`reasoning` went from drop to keep");
}

#[test]
fn a_file_address_stays_literal_and_is_sent_to_file() {
    let suite =
        "regression: off\nassert: [not_contains: VALUE]\ncases: [{input: INPUT, output: secret}]";
    let check = |value: &str, input: &str| {
        let project = Project::with_suite(&suite.replace("VALUE", value).replace("INPUT", input));
        project.write("evals/p.txt", "secret").run()
    };
    check("file://p.txt", "q").exits(2).says("write `{$file: p.txt}`");
    // A program may well be given an address.
    for input in ["file://p.txt", "{page: 'file://p.txt'}"] {
        check("x", input).exits(0).says("write `{$file: p.txt}`");
    }
    check("{$file: p.txt}", "q").exits(1).never_says("literally");
    check("file:///etc/app.conf", "file://host.example/share").exits(0).never_says("literally");
}

#[test]
fn replies_that_are_all_alike_get_a_warning_unless_a_metric_asks_for_them() {
    let alike = |settings: &str, outputs: [&str; 3]| {
        let ran = run(settings, outputs.map(|output| json!({"output": output})));
        !warnings(ran.exits(0), "all replies are alike").is_empty()
    };
    let negated = "metrics:\n  regex: {value: 'sk-\\w+', negate: true, min: 1}\n  max_words: {value: 50, min: 1}\n";
    let page = "<h1>502 Bad Gateway</h1>";
    assert!(alike(negated, [page; 3]) && alike(negated, ["", " ", "\n"]));
    assert!(alike(
        "assert: [not_contains: secret, min_words: 2, is_json]",
        [r#"{"error": "down"}"#; 3]
    ));
    assert!(!alike(negated, [page, page, "Fine."]));
    let refusal = ["I can't help with that."; 3];
    assert!(alike(negated, refusal));
    assert!(!alike(&format!("{negated}  contains: {{value: can't help, min: 1}}"), refusal));
    assert!(!alike("assert: [starts_with: I can't]", refusal));
}

#[test]
fn slot_f1_is_blind_to_swapped_quantities_and_json_is_not() {
    let order = |tea: u8, jam: u8| json!({"items": [{"sku": "tea", "qty": tea}, {"sku": "jam", "qty": jam}]});
    let settings = format!("metrics: {{slot_f1: 0, json: {{value: {}, min: 0}}}}", order(1, 2));
    let ran = run(&settings, [json!({"expected": order(1, 2), "output": order(2, 1)})]);
    assert_eq!((ran.value("slot_f1"), ran.value("json")), (1.0, 0.0));
}

#[test]
fn a_tool_call_is_a_reply_even_beside_reasoning_that_never_ends() {
    let call = json!([{"name": "search", "arguments": {}}]);
    let case = json!({"output": "<think>Search", "tool_calls": call, "expected_calls": call});
    let ran = run("metrics: {tool_calls: 1, max_words: {value: 9, min: 1}}", vec![case; 3]);
    ran.exits(0).never_says("alike");
}
