//! The HTML page in headless Chromium. Each test hands a page to a check, by way of `browser/checks.js`.

use serde_json::{Value, json};

use crate::caveats::{add_inconclusive, lowered};
use crate::fixtures::{HOSTILE, hostile, in_repository, mixed, ports, regressed, report, weak};
use crate::server::{Response, Server};
use crate::support::{Project, Ran};

/// `name` may be several names with spaces between them, whose checks then share one browser.
pub fn check(name: &str, project: &Project) {
    check_page(name, project, &report(project, "html"));
}

fn check_page(name: &str, project: &Project, ran: &Ran) {
    project.write("report.html", &ran.stdout);
    let mut node = project.command("node");
    node.arg(in_repository("tests/reports/browser/checks.js")).args([
        name,
        "report.html",
        &json!(HOSTILE).to_string(),
    ]);
    Ran::of(&mut node).exits(0);
}

/// A suite whose rows were `rows(true)` in its baseline, and are now `rows(false)`.
fn changed<R: IntoIterator<Item = Value>>(suite: &str, rows: impl Fn(bool) -> R) -> Project {
    let project = Project::with_suite(&format!("{suite}\ndataset: c.jsonl"));
    project.write_rows("evals/c.jsonl", rows(true)).run_and_accept().exits(0);
    project.write_rows("evals/c.jsonl", rows(false));
    project
}

/// Like `w0 w1 w2`.
fn numbered(word: &str, count: usize) -> String {
    (0..count).map(|number| format!("{word}{number}")).collect::<Vec<_>>().join(" ")
}

fn last_of_seven_regressed() -> Project {
    let suite = "metrics:\n  exact_match:\n  token_f1:\n  guarded_f1:\n  contains:\n  rouge1:\n  \
        whether_the_answer_follows_the_reference_closely: {use: rougeL}\n  answer_in_context@1:";
    changed(suite, |is_before| {
        ports(40, 0).enumerate().map(move |(at, mut row)| {
            row["must_pass"] = false.into();
            if !is_before && at < 10 {
                row["contexts"] = json!(["Nothing about ports."]);
            }
            row
        })
    })
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_headline_names_the_metric_that_regressed_and_its_drop() {
    check("headline", &last_of_seven_regressed());
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_headline_leads_to_the_other_failures_and_they_to_their_cases() {
    check("causes", &mixed());
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_headline_tells_of_an_approval_an_inconclusive_metric_and_a_look() {
    let project = lowered();
    let run = |flags: &[&str]| project.evalgate(&[&["run", "--format=html"], flags].concat());
    add_inconclusive(&project);
    check_page("waived accessible", &project, &run(&["--against=main", "--approve=d"]));
    check_page("look", &project, &run(&["evals/d.yaml", "--only", "port-00019"]));
}

/// Every answer got worse. The passages are as they were, but for that of `nowhere`.
fn wrong_answers() -> Project {
    let filler = numbered("filler", 300);
    let passages = [
        ("held", vec!["Nothing.".into(), "It is in Oslo.".into()]),
        ("nowhere", vec!["Nothing.".to_owned()]),
        ("cut", vec![format!("{filler} It is in Oslo.")]),
        ("deep", [vec!["Nothing.".into(); 24], vec!["Oslo".into()]].concat()),
        ("none", vec![]),
    ];
    let rows = |is_before| {
        let mut passages = passages.clone();
        if is_before {
            passages[1].1 = vec!["Oslo".into()];
        }
        passages.map(|(id, texts)| {
            let context = |(at, text)| json!({"id": format!("d{at}"), "text": text});
            let contexts: Value = texts.iter().enumerate().map(context).collect();
            let output = if is_before { "Oslo" } else { "Bergen" };
            json!({"id": id, "input": id, "expected": "Oslo", "output": output, "relevant": ["d1"], "contexts": contexts})
        })
    };
    changed("metrics: [contains, recall@3, answer_in_context@3]", rows)
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn reasons_are_for_what_fell_and_a_case_says_where_its_answer_is() {
    check("reasons whereabouts", &wrong_answers());
}

#[test]
fn the_terminal_says_where_the_answer_is_and_gives_no_reason_for_full_marks() {
    let project = wrong_answers();
    let ran = project.evalgate(&["run", "--only", "*"]);
    for words in [
        "the answer is in no. 2\n",
        "no passage holds the answer word for word",
        "the answer is in no. 1, past what the report keeps",
        "the answer is in no. 25, past what the report keeps",
        "none were retrieved",
    ] {
        ran.says(&format!("  passages  {words}"));
    }
    ran.says("recall@3  1.000\n  note  ").never_says("1.000\n  why");
    project.write(
        "evals/s.yaml",
        "metrics: {answer_in_context@3: 1}\nregression: off\ndataset: c.jsonl",
    );
    report(&project, "markdown")
        .says("no context holds the answer")
        .says("the answer is in context 25, past the first 3")
        .says("no context was retrieved");
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn a_known_failure_shows_its_reason_and_keeps_the_letters_of_its_id() {
    let project = Project::with_suite(
        "metrics: {exact_match: 1}\nregression: off\ncases:
  - {id: norway, input: q, expected: Oslo, output: Oslo}
  - {id: peru, input: r, expected: Lima, output: Cusco, known_failure: no page on Peru}",
    );
    check("knownFailure accessible", &project);
}

#[test]
fn the_terminal_shows_a_negated_half_once() {
    let rows = |is_before| {
        (0..8).map(move |at| {
            let negated = json!({"input": format!("Not {at}?"), "expected": "no", "output": if is_before { "no" } else { "yes" }});
            json!({"id": format!("p{at}"), "input": at, "expected": "yes", "output": "yes", "negated": negated})
        })
    };
    let text = report(&changed("metrics: [exact_match, negation_consistency]", rows), "text");
    assert_eq!(text.stdout.matches("Not 0?").count(), 1, "{}", text.stdout);
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn a_matrix_fits_a_phone_and_shows_where_long_outputs_differ() {
    let entries = ["a", "b", "c", "d"];
    let matrix = entries.map(|name| format!("  model-{name}: {{recorded: data/{name}.jsonl}}\n"));
    let project = Project::with_suite(&format!(
        "matrix:\n{}metrics: [contains]\nregression: off\ncases: [{{id: port, input: q, expected: 8080}}]",
        matrix.concat()
    ));
    let (start, middle) = (numbered("start", 200), numbered("middle", 200));
    let ends = [("8080", "on"), ("80", "on"), ("80", "off"), ("443", "on")];
    for (name, (port, state)) in entries.iter().zip(ends) {
        let row =
            json!({"id": "port", "output": format!("{start} port {port} {middle} is {state}")});
        project.write_rows(&format!("evals/data/{name}.jsonl"), [row]);
    }
    check("longMatrix", &project);
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_verdicts_are_in_view_at_any_width() {
    check("widths", &last_of_seven_regressed());
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_address_brings_back_the_same_view() {
    check("address hiddenCase typing", &regressed(40, 6));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn choosing_a_metric_sorts_by_it() {
    let outputs = [
        ("right", "b c d e", "b c d e"),
        ("low", "b", "b"),
        ("both", "b c d e", "b c d"),
        ("little", "b c d", "b c"),
        ("most", "b c d", "x"),
    ];
    let rows = |is_before| {
        outputs.map(|(id, before, now)| json!({"id": id, "input": id, "expected": "b c d e", "output": if is_before { before } else { now }}))
    };
    check("order", &changed("metrics: [exact_match, token_f1]", rows));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn long_cases_are_folded_and_focus_follows_the_page() {
    let row = |at: usize, is_before| {
        let output =
            numbered("answer", 400).replace("answer30", if is_before { "old" } else { "new" });
        json!({
            "id": format!("long-{at:02}"),
            "input": numbered("question", 400),
            "expected": numbered("answer", 100).replace(' ', "\n"),
            "output": output,
            "contexts": vec![numbered("passage", 100); 10],
        })
    };
    let rows = |is_before| (0..40).map(move |at| row(at, is_before));
    check("keyboard", &changed("metrics: [token_f1]\noutputs: full", rows));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn passages_are_folded_to_the_answer_and_what_is_cut_says_so() {
    let mut passages = vec!["It is not 18080, nor port 8080.5.".to_owned(); 25];
    passages[2] = format!("{} Use Port 8080. {}", numbered("filler", 60), numbered("more", 400));
    let ranking = |id: &str, depth: usize| {
        let contexts: Vec<_> = (1..=depth).map(|rank| json!({"id": format!("d{rank}")})).collect();
        json!({"id": id, "input": id, "expected": "x", "output": "x", "relevant": ["d8"], "contexts": contexts})
    };
    let rows = [
        json!({"id": "passages", "input": "Which port?", "expected": "the port 8080", "output": "80", "contexts": passages}),
        ranking("ranking", 10),
        ranking("deep", 100),
    ];
    let project = Project::with_suite("metrics: [exact_match]\ndataset: c.jsonl");
    check("contexts accessible", project.write_rows("evals/c.jsonl", rows));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn a_large_run_keeps_whole_rankings_only_for_a_page_and_says_where_they_are_cut() {
    let contexts: Vec<_> = (1..=10).map(|rank| json!({"id": format!("d{rank}")})).collect();
    let row = |at: usize| json!({"input": at, "relevant": ["d1"], "contexts": contexts});
    // `report` takes the last run of a live suite, and would run any other again.
    let project =
        Project::with_suite("live: true\nmetrics: [recall@1]\nregression: off\ndataset: c.jsonl");
    for (cases, format, check) in [
        (2_000, "text", "wholeRanking"),
        (2_001, "text", "cutRanking"),
        (2_001, "html", "wholeRanking"),
    ] {
        project.write_rows("evals/c.jsonl", (0..cases).map(row));
        project.evalgate(&["run", "--live", "--format", format]).exits(0);
        check_page(check, &project, &project.evalgate(&["report", "--format", "html"]));
    }
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn a_pair_that_got_worse_shows_both_halves_and_the_reason() {
    let pair = |id: &str, negated: &str| {
        let negated = json!({"input": format!("Does search work without an {id}?"), "expected": "no", "output": negated});
        json!({"id": id, "input": format!("Does search need an {id}?"), "expected": "yes", "output": "yes", "negated": negated})
    };
    let rows =
        |is_before| [pair("index", if is_before { "no" } else { "yes" }), pair("account", "no")];
    let project = changed("metrics: [exact_match, negation_consistency]", rows);
    check("pairs pairOnce", &project);
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn a_turn_shows_its_conversation_assertions_calls_and_replies() {
    let project = Project::with_suite(
        "target: {recorded: data/replies.jsonl}
run: {repeats: auto}
outputs: full
metrics:
  assertions:
  tool_calls: {ignore: [find_order]}
cases:
  - id: cancel
    turns:
      - {input: Cancel my order., assert: [contains: which], expected_calls: []}
      - input: It is 4711.
        assert:
          - contains: cancelled
          - contains: '4711'
        expected_calls: [{name: cancel_order, arguments: {id: 4711}}]",
    );
    let replies = |right: usize| {
        (0..8).flat_map(move |repeat| {
            let order = if repeat < right { 4711 } else { 4712 };
            let calls = json!([{"name": "find_order", "arguments": {"id": 4711}}, {"name": "cancel_order", "arguments": {"id": order}}]);
            [
                json!({"id": "cancel/1", "output": "Which one?", "tool_calls": []}),
                json!({"id": "cancel/2", "output": format!("{order} is cancelled."), "tool_calls": calls}),
            ]
        })
    };
    project.write_rows("evals/data/replies.jsonl", replies(8)).run_and_accept().exits(0);
    check("agent back accessible", project.write_rows("evals/data/replies.jsonl", replies(2)));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn each_wrong_call_and_argument_is_marked() {
    let mail = |n: usize, to: &str| json!({"name": "mail", "arguments": {"body": "x".repeat(170), "n": n, "to": to}});
    let many = |to| (1..=25).map(|n| mail(n, to)).collect::<Vec<_>>();
    let pay = |a: u8, c: u8| json!([{"name": "pay", "arguments": {"a": a, "b": 2, "c": c}}]);
    let steps = json!([{"name": "find", "result": "<b>shipped</b>"}, {"name": "find"}, {"name": "wipe", "error": "denied"}]);
    let rows = [
        json!({"id": "alike", "input": "1", "expected_calls": [mail(1, "ann"), mail(2, "bo")], "tool_calls": [mail(1, "cy"), mail(2, "bo")]}),
        json!({"id": "many", "input": "2", "expected_calls": many("ann"), "tool_calls": many("di")}),
        json!({"id": "two", "input": "3", "expected_calls": pay(1, 3), "tool_calls": pay(0, 0)}),
        json!({"id": "third", "input": "4", "expected_calls": ["find", "find", "wipe"], "assert": [{"not_tool_calls": ["wipe"]}], "tool_calls": steps}),
    ];
    let project = Project::with_suite("metrics: [tool_calls]\nregression: off\ndataset: c.jsonl");
    check("wrongCalls accessible", project.write_rows("evals/c.jsonl", rows));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn an_edited_case_is_shown_as_the_gate_compares_it() {
    let project = Project::with_suite(
        "metrics: [exact_match]\ncases: [{id: port, input: q, expected: 8080, output: 8080}]",
    );
    project.run_and_accept().exits(0);
    project.git(&["init", "--initial-branch=main"]).commit();
    project.edit_suite("expected: 8080, output: 8080", "expected: 80, output: 80");
    check_page("edited", &project, &project.evalgate(&["run", "--against=main", "--format=html"]));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn each_disagreement_with_a_label_is_shown_as_text_with_its_reason() {
    let row = |output: &str, label: &str| json!({"input": "Which city?", "expected": "Oslo", "output": output, "label": label});
    let judge = Server::new(|asked| {
        let score =
            if asked.body["messages"][1].to_string().matches("Oslo").count() > 1 { 5 } else { 1 };
        Response::completion(
            json!({"reason": "I looked for <b>Oslo</b>", "score": score}).to_string(),
        )
    });
    let hostile = format!("<img src=x onerror=alert(1)> {}", numbered("word", 200));
    let suite = json!({
        "judge": {"base_url": format!("{}/v1", judge.url), "model": "m"},
        "metrics": {"judge": {"rubric": "Names the city", "min_agreement": 0}},
        "cases": [{"input": "Which city?", "expected": "Oslo", "output": "Oslo"}],
        "calibration": [row("Oslo", "yes"), row("Bergen", "no"), row("Bodø", "no"), row(&hostile, "yes"), row("Not Oslo", "no")],
    });
    let project = Project::with_suite(&suite.to_string());
    check("disagreements accessible", &project);
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn cases_can_be_filtered_and_searched() {
    check("filters", &regressed(40, 6));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn plots_put_each_figure_where_it_belongs() {
    check("plots", &regressed(40, 6));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_page_is_accessible_in_light_and_dark_and_fits_a_phone() {
    check("accessible", &mixed());
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn a_matrix_shows_each_output_and_leads_to_the_case() {
    let project = Project::with_suite(
        "matrix: {a: {recorded: data/a.jsonl}, b: {recorded: data/b.jsonl}}\n\
         metrics: [exact_match, tool_calls]\n\
         cases: [{id: port, input: Which port?, expected: 8080, expected_calls: []}]",
    );
    let guess = json!([{"name": "guess", "arguments": {"port": 80}}]);
    project.write_rows(
        "evals/data/a.jsonl",
        [json!({"id": "port", "output": "8080", "tool_calls": []})],
    );
    project.write_rows(
        "evals/data/b.jsonl",
        [json!({"id": "port", "output": "80", "tool_calls": guess})],
    );
    check("matrix accessible", &project);
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn ten_thousand_cases_are_all_within_reach() {
    check("large", &regressed(10_000, 300));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn hostile_text_stays_text() {
    check("hostile", &hostile());
}

fn reworded(outputs: &str) -> Project {
    let long = "The server listens on port 8080 unless the configuration file names another interface or port for it.";
    let essay = numbered("w", 3_000);
    let pairs = [
        ("short", "on port 8080, by default".to_owned(), "on port 9090, by design".to_owned()),
        ("long-same", long.into(), long.into()),
        ("long-edited", long.into(), long.replace("8080", "80 or 443")),
        ("long-late", long.into(), long.replace("for it", "for that")),
        ("trails-off", long.replace('.', "…"), long.replace("or port for it.", "or host for it…")),
        ("essay", essay.clone(), essay.replace("w700 ", "early ").replace("w2900 ", "late ")),
        ("scattered", essay.clone(), essay.replace("00 ", "00x ")),
        ("rewritten", essay.clone(), numbered("v", 3_000)),
        ("long-emptied", long.into(), String::new()),
        ("astral", "😀 ".repeat(40), "😀 ".repeat(40) + "more"),
        ("unspaced", "他在北京大学".into(), "他在南京大学".into()),
    ];
    let rows = |is_before: bool| {
        let row = move |(id, before, now): &(&str, String, String)| json!({"id": id, "input": id, "expected": "x", "output": if is_before { before } else { now }});
        pairs.iter().map(row)
    };
    changed(&format!("metrics: [token_f1]\noutputs: {outputs}"), rows)
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn changed_words_are_marked_and_a_change_past_the_excerpt_is_told() {
    check("words", &reworded("excerpt"));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn with_full_outputs_a_change_is_marked_wherever_it_is() {
    check("wholeOutputs laterChanges", &reworded("full"));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_scripts_agree_with_their_types() {
    let mut tsc = std::process::Command::new("node_modules/.bin/tsc");
    Ran::of(tsc.current_dir(in_repository("tests/reports/browser"))).exits(0);
}

#[test]
#[ignore = "takes seconds"]
fn a_page_with_too_many_cases_keeps_the_failing_ones_and_says_so() {
    let project = Project::with_suite("metrics: [exact_match]\nregression: off\ndataset: c.jsonl");
    let wrong = json!({"id": "zz-last", "input": "q", "expected": "x", "output": "y"});
    let page =
        report(project.write_rows("evals/c.jsonl", ports(20_000, 0).chain([wrong])), "html").stdout;
    assert!(page.contains("This page holds 20,000 of 20,001 cases"));
    assert!(page.contains("zz-last") && !page.contains("port-19999"));
}

#[test]
#[ignore = "takes seconds"]
fn a_page_that_is_full_keeps_the_passages_of_the_failing_cases() {
    let rows = ports(300, 0).enumerate().map(|(at, mut row)| {
        row["contexts"] = json!(vec![format!("<of {at}>{}", "x".repeat(1_900)); 20]);
        if at == 299 {
            row["output"] = "wrong".into();
        }
        row
    });
    let project = Project::with_suite("metrics: [exact_match]\nregression: off\ndataset: c.jsonl");
    let page = report(project.write_rows("evals/c.jsonl", rows), "html").stdout;
    assert!(page.len() < 9_000_000, "{}", page.len());
    assert!(page.contains("of 299>") && page.contains("port-00298") && !page.contains("of 298>"));
}

#[test]
fn errors_and_not_the_drop_that_they_cause_head_the_page() {
    let project = Project::with_suite(
        "target: {command: [echo, x]}\nmetrics: [exact_match]\ncases: [{input: q, expected: x}]",
    );
    project.run_and_accept().exits(0);
    let ran = report(project.edit_suite("[echo, x]", "['false']"), "html");
    ran.says("<title>evalgate: 2 of 3 tests failed").says(r##"class="causes"><li>"##);
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn a_missed_mutant_shows_its_changed_words_and_what_to_paste() {
    let project = weak();
    check_page("mutants", &project, &project.evalgate(&["run", "--mutants", "--format", "html"]));
}
