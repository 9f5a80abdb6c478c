use super::{Folder, Rows, cases, cases_with};

#[test]
fn the_exports_of_other_tools_need_no_columns() {
    let ragas = r#"{"user_input": "q", "retrieved_contexts": ["x", "y"], "retrieved_context_ids": [7, "b"], "reference_contexts": ["z"], "reference_context_ids": [7], "response": "o", "reference": "a"}"#;
    cases("r.jsonl", ragas).gives(&[
        r#"{"input":"q","expected":"a","output":"o","relevant":[7],"contexts":[{"id":7,"text":"x"},{"id":"b","text":"y"}]}"#,
    ]);
    cases(
        "d.csv",
        "input,actual_output,expected_output,retrieval_context,context,source_file\nq,o,a,x|y,z,\n",
    )
    .gives(&[r#"{"input":"q","expected":"a","output":"o","contexts":["x","y"]}"#]);
    cases("p.csv", "question,__expected\nq,equals: a\nr,Note: b\ns,\"contains-any: c, d\"\n")
        .gives(&[
            r#"{"input":"q","expected":"a"}"#,
            r#"{"input":"r","expected":"Note: b"}"#,
            r#"{"input":"s","expected":["c","d"]}"#,
        ]);
    let squad = [r#"{"input":"q","expected":["a","b"]}"#];
    cases("h.jsonl", r#"{"question": "q", "context": "z", "answers": {"text": ["a", "b"], "answer_start": [1, 2]}}"#).gives(&squad);
    cases("h.csv", "question,answers\nq,\"{'text': array(['a', 'b'], dtype=object), 'answer_start': array([1, 2], dtype=int32)}\"\n").gives(&squad);
}

#[test]
fn a_promptfoo_check_is_not_taken_for_an_answer() {
    let quoted = "question,__expected\nq,\"contains-any: \"\"2,500\"\",sold out\"\nr,python\n";
    cases("p.csv", quoted).gives(&[
        r#"{"input":"q","expected":["2,500","sold out"]}"#,
        r#"{"input":"r","expected":"python"}"#,
    ]);
    for check in [
        "llm-rubric: is polite",
        "not-contains: x",
        "is-json",
        "javascript: true",
        "latency(1000)",
        "cost(0.01)",
        "moderation",
        "similar:cosine(0.8):Oslo",
    ] {
        cases("p.csv", format!("question,__expected\nq,{check}\n")).refuses("is a check");
    }
}

#[test]
fn answer_takes_the_side_that_is_left_or_the_suite_must_say() {
    let both = [r#"{"input":"q","output":"b","expected":"a"}"#];
    cases("t.csv", "question,answer,prediction\nq,a,b\n").gives(&both);
    let ragas = "question,ground_truth,answer\nq,a,b\n";
    cases("t.csv", ragas).refuses("columns: {output: answer}");
    cases_with("{output: answer}", "t.csv", ragas)
        .gives(&[r#"{"output":"b","input":"q","expected":"a"}"#]);
    cases_with("{expected: ground_truth}", "t.csv", ragas)
        .gives(&[r#"{"expected":"a","input":"q"}"#]);
    Folder::new()
        .with("t.csv", ragas)
        .read("t.csv", Rows::Replies)
        .gives(&[r#"{"input":"q","output":"b"}"#]);
}

#[test]
fn two_columns_for_one_field_are_refused() {
    cases("t.csv", "question,query\nq,r\n")
        .refuses("`question` and `query` could each be the `input`");
    cases("t.csv", "input,expected,expected\nq,a,b\n").refuses("two columns are named `expected`");
    cases("t.csv", "Frage,Antwort\nq,a\n").refuses("the columns are `Frage`, `Antwort`");
}

#[test]
fn a_column_named_as_expected_is_not_the_output_too() {
    cases_with("{expected: output}", "t.csv", "input,output\nq,a\n")
        .gives(&[r#"{"expected":"a","input":"q"}"#]);
}

#[test]
fn columns_make_maps_share_reach_inside_and_switch_off() {
    let row = r#"{"id": 1, "question": "q", "Lang": "en", "meta": {"gold": ["a", "b"]}}"#;
    cases_with(
        "{input: [question, lang], tags: lang, expected: meta.gold.1, id: null}",
        "t.jsonl",
        row,
    )
    .gives(&[r#"{"input":{"question":"q","lang":"en"},"expected":"b","tags":"en"}"#]);
    cases_with("{cluster: question}", "t.jsonl", row)
        .gives(&[r#"{"cluster":"q","id":1,"input":"q"}"#]);
}

#[test]
fn a_column_that_the_suite_names_must_be_in_some_row() {
    let rows = "{\"input\": \"q\"}\n{\"input\": \"r\", \"topic\": \"t\"}\n";
    cases_with("{cluster: topic}", "t.jsonl", rows)
        .gives(&[r#"{"input":"q"}"#, r#"{"cluster":"t","input":"r"}"#]);
    cases_with("{cluster: topc}", "t.jsonl", rows)
        .refuses("has no column `topc`; did you mean `topic`?");
    cases_with("{topic: cluster}", "t.jsonl", rows)
        .refuses("the field comes first: `cluster: topic`");
}

#[test]
fn a_slip_for_a_field_is_warned_of_even_on_one_row() {
    let read = cases(
        "t.jsonl",
        "{\"input\": \"q\", \"content\": 1, \"task\": 2}\n{\"input\": \"r\", \"clustr\": true}\n",
    );
    assert_eq!(read.warnings, "t.jsonl:2: the column `clustr` is ignored; did you mean `cluster`?");
    cases("t.csv", "input,expcted\nq,a\n").warns("did you mean `expected`?", &[r#"{"input":"q"}"#]);
}

#[test]
fn null_is_absent_unless_the_field_must_be_meant() {
    cases("t.jsonl", r#"{"id": null, "input": "q", "expected": NaN, "tags": null, "cluster": "", "negated": null}"#)
        .gives(&[r#"{"input":"q","expected":null}"#]);
}

#[test]
fn a_negated_half_may_have_columns_of_its_own() {
    cases("t.csv", "input,negated.input,Negated expected\nq,not q,no\nr,,\n").gives(&[
        r#"{"input":"q","negated":{"input":"not q","expected":"no"}}"#,
        r#"{"input":"r"}"#,
    ]);
}

#[test]
fn a_few_lists_among_outputs_that_are_text_get_a_warning_whose_advice_reads_them() {
    let lines = |outputs: [&str; 3]| {
        outputs.map(|it| format!(r#"{{"input":"q","prediction":{it}}}"#)).join("\n")
    };
    let texts = ["1.10", "b", "d"].map(|it| format!(r#"{{"output":"{it}","input":"q"}}"#));
    for (name, contents) in [
        ("t.jsonl", lines([r#""1.10""#, r#"["b", "c"]"#, r#""d""#])),
        ("t.csv", "input,prediction\nq,1.10\nq,\"['b', 'c']\"\nq,d\n".into()),
    ] {
        let row = if name == "t.csv" { 3 } else { 2 };
        let said = cases(name, &contents).warnings;
        assert!(said.starts_with(&format!("{name}:{row}: this output is a list")), "{said}");
        assert!(said.contains("`columns: {output: prediction.0}`"), "{said}");
        cases_with("{output: prediction.0}", name, &contents)
            .gives(&texts.each_ref().map(String::as_str));
    }
    assert!(cases("t.jsonl", lines([r#""a""#, r#""b""#, "{}"])).warnings.contains("is a map"));
    for outputs in [["[1]", "[2]", r#""sorry""#], [r#""[1]""#, r#""[2]""#, "[3]"]] {
        assert_eq!(cases("t.jsonl", lines(outputs)).warnings, "");
    }
}
