//! Outputs and settings that once gave a wrong score without a word.

use serde_json::json;

use crate::support::{Project, Ran};
use crate::{run, scores, warnings};

fn one(settings: &str, output: &str, expected: &str) -> Ran {
    run(settings, [json!({"output": output, "expected": expected})])
}

/// Checks that `metric` gives each output this `score` against its answer, with no warning.
#[track_caller]
fn all_score(metric: &str, score: f64, rows: &[(&str, &str)]) {
    for setting in ["", "normalise: unicode"] {
        let cases =
            rows.iter().map(|(output, expected)| json!({"output": output, "expected": expected}));
        let ran = run(&format!("metrics: {{{metric}: 0}}\n{setting}"), cases);
        let wrong = rows.iter().zip(scores(&ran, metric)).filter(|it| it.1 != Some(score));
        assert_eq!(wrong.collect::<Vec<_>>(), [], "{setting}");
        ran.never_says("warning:");
    }
}

#[test]
fn different_numbers_and_symbols_are_not_equal() {
    #[rustfmt::skip]
    let pairs = [
        ("15", "1.5"), ("5", "-5"), ("C#", "C++"), ("12 days", "1-2 days"), ("34", "3/4"),
        ("5", ".5"), ("930", "9:30"), ("1.000", "1,000"), ("1", "1.000"), ("3.1", "3.10"), ("102", "10²"),
        ("1e5", "1e-5"), ("3 - 4", "3 / 4"), ("3 + 4", "3 4"), ("23", "2*3"), ("5%", "$5"), ("$5", "-$5"),
        ("x", "-x"), ("C++", "C"), ("O-", "O+"), ("B", "B-"), ("A+", "A"), ("A*", "A"), (">5", "<5"),
        ("5'", "5\""), ("5′", "5″"), ("x/y", "x*y"), ("x / y", "x * y"), ("UTC-5", "UTC5"), ("UTC-5", "UTC+5"),
        ("[1,200]", "[1200]"), ("> 5", "5"), ("x > y", "x y"),
        ("x != 1", "x == 1"), ("x && y", "x || y"), ("Plan", "Plan A"), ("Hepatitis virus", "Hepatitis A virus"),
    ];
    all_score("exact_match", 0.0, &pairs);
    all_score(
        "exact_match",
        0.0,
        &pairs[..pairs.len() - 1].iter().map(|it| (it.1, it.0)).collect::<Vec<_>>(),
    );
    #[rustfmt::skip]
    all_score("contains", 0.0, &[
        ("Vitamin C", "Vitamin A"), ("B, because a whale is a mammal", "A"), ("Use F#.", "F++"),
        ("Use C++.", "C"), ("It is 15 m", "1.5"), ("It is -5", "5"), ("3/4 cup", "4"),
    ]);
}

#[test]
fn typography_and_the_spelling_of_a_number_do_not_count() {
    #[rustfmt::skip]
    let pairs = [
        ("145", "145.0"), ("$2.50", "$2.5"), ("$18.00", "18"), ("1,000", "1000"), ("1,00,000", "100000"),
        (".5", "0.5"), ("+5", "5"), ("−5", "-5"), ("20 %", "20%"), ("1914 – 1918", "1914-1918"),
        ("**1.5**.", "1.5"), ("- 5", "5"), ("O’Neill", "O'Neill"), ("“Oslo”", "oslo"), ("北京。", "北京"),
        ("İzmir", "izmir"), ("B-52", "B52"), ("U.S.A.", "USA"), ("`C++`.", "c++"), ("vitamin a", "Vitamin A"),
        ("> Oslo", "Oslo"), ("> **Oslo**", "Oslo"), ("\"Apollo 11\"", "Apollo 11"), ("'42'", "42"), ("1990's", "1990s"),
        ("5″", "5\""), ("(1,200)", "1200"), ("* x\n* y", "x y"),
        ("Once Upon a Time", "Once Upon A Time"), ("a tale", "A Tale"),
    ];
    all_score("exact_match", 1.0, &pairs);
    all_score("exact_match", 1.0, &pairs.map(|it| (it.1, it.0)));
    #[rustfmt::skip]
    all_score("contains", 1.0, &[
        ("It ran 1914–1918.", "1914-1918"), ("It ran 1914–1918.", "1918"), ("Vitamin A is good", "vitamin a"),
        ("It is (A).", "A"), ("Up 5%.", "5"), ("Ann O’Neill’s", "O'Neill"), ("Ann's is 5' long", "5'"),
    ]);
    all_score("slot_f1", 0.0, &[(r#"{"a": "15"}"#, r#"{"a": "1.5"}"#)]);
    all_score("slot_f1", 1.0, &[(r#"{"a": "O’Neill"}"#, r#"{"a": "O'Neill"}"#)]);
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
    let row = json!({"output": REASONED[0], "assert": [{"not_regex": "<think>."}]});
    run("", [row]).exits(2).says("c.jsonl:1").says("names `<think>`");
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
    assert!(alike(negated, [page; 3]));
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
