//! Files that load, and would give a wrong score without a word.

use serde_json::json;

use crate::support::{Project, assert_near};

#[test]
fn a_row_for_each_reference_gets_a_warning_whose_advice_joins_them() {
    let project = Project::with_suite(
        "metrics: {bleu: 0}\nregression: off\ndataset: {path: d.csv, columns: {input: mr, expected: ref}}\n",
    );
    let rows = "mr,ref,output\nx,a b c d,a b c d\ny,e f g h,e f g h\nx,i j k l,a b c d\ny,m n o p,e f g h\n";
    let split = project.write("evals/d.csv", rows).run();
    split.says("evals/d.csv:4").says("4 cases have only 2 inputs").says("group: input");
    // Half of the n-grams match, at each length.
    assert_near(&split.metric("bleu")["value"], 0.5, 1e-6);
    project.evalgate(&["check"]).says("group: input").never_says("repeats the question");

    let joined = project.edit_suite("d.csv,", "d.csv, group: input,").run();
    joined.exits(0).never_says("has the input of");
    assert_eq!(
        (joined.value("bleu"), joined.suite()["results"].as_array().unwrap().len()),
        (1.0, 2)
    );
    project.edit_suite("group: input, columns: {", "columns: {cluster: mr, ");
    project.run().exits(0).never_says("has the input of");
}

#[test]
fn cases_in_the_suite_that_are_one_are_told_to_list_their_answers() {
    let cases = "[{input: q, expected: a, output: a}, {input: q, expected: b, output: a}]";
    Project::with_suite(&format!("metrics: {{exact_match: 0}}\nregression: off\ncases: {cases}"))
        .run()
        .says("with a list under `expected`");
}

#[test]
fn a_large_file_is_grouped_and_its_odd_output_is_found() {
    let project = Project::with_suite(
        "metrics: {exact_match: 0}\nregression: off\ndataset: {path: d.jsonl}\n",
    );
    let row = |n: usize| {
        let output = if n % 600 == 599 { json!(["a0"]) } else { json!("a0") };
        json!({"input": format!("q{}", n % 600), "gold": format!("a{}", n / 600), "prediction": output, "pad": "x".repeat(1000)})
    };
    let split = project.write_rows("evals/d.jsonl", (0..1200).map(row)).run();
    split.says("evals/d.jsonl:600").says("text in 1,198 rows, and not in 2");
    assert_eq!(split.value("exact_match"), 0.5);
    assert_eq!(
        project.edit_suite("d.jsonl", "d.jsonl, group: input").run().value("exact_match"),
        1.0
    );
}

#[test]
fn a_table_without_a_header_is_read_whole_by_following_the_error() {
    let project = Project::with_suite(
        "target: {recorded: r.json}\nmetrics: {exact_match: 0}\nregression: off\ndataset: {path: d.tsv}\n",
    );
    project.write("evals/d.tsv", "Which port?\t8080\nWho owns it?\tAnn\n").write(
        "evals/r.json",
        r#"[{"input": "Which port?", "output": "8080"}, {"input": "Who owns it?", "output": "Bo"}]"#,
    );
    let advice = "header: false, columns: {input: 1, expected: 2}";
    project.run().exits(2).says("no header").says(advice);
    assert_eq!(
        project.edit_suite("d.tsv", &format!("d.tsv, {advice}")).run().value("exact_match"),
        0.5
    );
}

#[test]
fn a_reply_that_was_recorded_for_another_input_is_a_case_error() {
    let project = Project::with_suite(
        "target: {recorded: {path: r.jsonl}}\nmetrics: {exact_match: 0}\nregression: off\ncases:\n\
         - {id: a, input: Which port?, expected: x}\n\
         - {id: b, input: {q: Who?, lang: en}, expected: x}\n",
    );
    let run = |a, b| {
        let rows = [("a", a), ("b", b)]
            .map(|(id, input)| json!({"id": id, "input": input, "output": "x"}));
        project.write_rows("evals/r.jsonl", rows).run()
    };
    for (a, b) in [
        (json!(" Which\r\nport? "), json!({"lang": "en", "q": "Who?"})),
        (json!(null), json!(r#"{"q": "Who?", "lang": "en"}"#)),
        (json!(""), json!("Who?")),
    ] {
        run(a, b).exits(0);
    }
    let ran = run(json!("Which port?"), json!({"q": "Who?", "lang": "de"}));
    ran.exits(1).has_error("b", "evals/r.jsonl:2 was recorded for another input");
    assert_eq!((ran.failed(), ran.value("exact_match")), (vec!["s::run"], 0.5));
    run(json!("Which host?"), json!("Why?")).has_error("a", "columns: {input: null}");
    project.edit_suite("r.jsonl", "r.jsonl, columns: {input: null}").run().exits(0);
}

#[test]
fn a_caret_and_a_table_line_up_with_chinese() {
    let project = Project::with_suite("metrics: [exact_match]\ncases:\n- {input: 北京, tagz: x}\n");
    let printed = project.evalgate(&["check"]).printed();
    let mut lines = printed.lines().skip_while(|line| !line.contains("北京, tagz"));
    let (line, caret) = (lines.next().unwrap(), lines.next().unwrap());
    // Each of the two characters takes three bytes and two columns.
    assert_eq!(caret.find('^'), line.find("tagz").map(|at| at - 2), "{printed}");

    let case = |tag| format!("- {{input: {tag}, tags: {tag}, expected: a, output: a}}\n");
    let suite = format!(
        "metrics: {{exact_match: 0}}\nregression: off\ncases:\n{}{}",
        case("北京"),
        case("oslo")
    );
    let printed = project.write("evals/s.yaml", suite).evalgate(&["run", "--cases"]).printed();
    let after = |tag: &str| printed.lines().find_map(|line| Some(line.split_once(tag)?.1)).unwrap();
    assert_eq!(after("北京"), after("oslo"), "{printed}");
}

#[test]
fn promptfoos_assertions_in_a_table_are_checked_or_refused() {
    let project =
        Project::with_suite("metrics: {exact_match: 0}\nregression: off\ndataset: {path: d.csv}\n");
    let rows = "id,question,output,__expected,__expected1,__expected2\n\
        a,q,sold out,\"contains-any: \"\"2,500\"\",sold out\",not-icontains: SORRY,regex: ^\\w+ \\w+$\n\
        b,r,500,\"contains-any: \"\"2,500\"\",sold out\",,\n\
        c,s,Oslo,Oslo,starts-with: os,\n";
    let checked = project.write("evals/d.csv", rows).run();
    let scores = |ran: &crate::Ran, metric: &str| {
        ["a", "b", "c"].map(|id| ran.case(id)["scores"][metric].as_f64())
    };
    assert_eq!(checked.exits(1).failed(), ["s::threshold::assertions"]);
    assert_eq!(scores(&checked, "assertions"), [1.0, 0.0, 0.0].map(Some));
    assert_eq!(scores(&checked, "exact_match"), [1.0, 0.0, 1.0].map(Some));

    // Alone, the column is the answer, which the suite's metrics compare in their own way.
    project.write("evals/d.csv", "question,output,__expected\nq,oslo,Oslo\n").run().exits(0);
    project
        .edit_suite("exact_match: 0", "exact_match: 0, assertions: 1")
        .write("evals/d.csv", "question,output,__expected\nq,{},is-json\nr,a,a\n")
        .run()
        .exits(0);
    for (cell, advice) in [
        ("latency(1000)", "`latency_p95`"),
        ("moderation", "none like it"),
        ("similar:cosine(0.8):Oslo", "`embedding_similarity`"),
        ("contains: {{city}}", "`evalgate import`"),
        ("file://check.py", "`evalgate import`"),
    ] {
        project.write("evals/d.csv", format!("question,output,__expected1\nq,a,{cell}\n"));
        project.run().exits(2).says("evals/d.csv:2:5").says(advice);
    }
}

#[test]
fn an_included_file_is_the_same_however_it_is_saved_or_is_refused() {
    let project = Project::with_suite(
        "normalise: none\nregression: off\nassert: [equals: {$file: p.md}]\ncases: [{input: q, output: \"é\\nb\"}]",
    );
    for same in ["é\nb", "\u{feff}é\r\nb", "é\rb"] {
        project.write("evals/p.md", same).run().exits(0);
    }
    for (saved, cause) in [(&b"\n"[..], "is empty"), (b"a\0b\0", "NUL"), (b"\xe9\nb", "UTF-8")] {
        project.write("evals/p.md", saved).run().exits(2).says(cause);
    }
}

#[test]
fn rows_that_a_sort_left_above_the_header_are_not_dropped() {
    crate::run("d.csv", "Any port?,1,2\nHow many?,3,4\ninput,expected,output\nWho?,Ann,Ann\n")
        .exits(2)
        .says("d.csv:3")
        .says("move the header to the top");
}
