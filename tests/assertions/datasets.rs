use serde_json::json;

use crate::holding;
use crate::support::Project;

const SUITE: &str = "metrics: [exact_match]\ndataset: data/rows.csv\n";

#[test]
fn the_column_is_read_whatever_metrics_are_listed() {
    let rows = "id,input,expected,output,Assert,checks,metadata,description\n\
        a,q,x,x,contains: x,is_json,,First\n\
        b,r,x,y,\"[{\"\"equals\"\": \"\"{{metadata.k}}\"\"}, \"\"is_json\"\"]\",,{'k': 'y'},\n\
        c,s,x,x,,,,\n";
    let project = Project::with_suite(SUITE);
    let ran = project.write("evals/data/rows.csv", rows).run();
    assert_eq!([holding(&ran, "a"), holding(&ran, "b")], [vec![true], vec![true, false]]);
    assert_eq!((ran.value("assertions"), &ran.case("a")["description"]), (0.5, &json!("First")));
    assert_eq!(ran.case("b")["assertions"][1]["place"], "evals/data/rows.csv:3");

    let named = SUITE.replace("data/rows.csv", "{path: data/rows.csv, columns: {assert: checks}}");
    let ran = project.write("evals/s.yaml", named).run();
    assert_eq!(holding(&ran, "a"), [false]);
    assert!(ran.failed().contains(&"s::threshold::assertions"));
}

#[test]
fn a_file_that_is_read_in_blocks_keeps_each_assertion_with_its_case() {
    let project = Project::with_suite("regression: off\ndataset: data/rows.jsonl");
    let row = |n: usize| {
        let input =
            if n == 1_400 { json!({"$file": "data/q.txt"}) } else { json!(format!("q{n}")) };
        let (output, padding) = (n + usize::from(n == 1_234), "x".repeat(1_000));
        json!({"id": n, "input": input, "output": output, "x": padding, "assert": [{"equals": n}]})
    };
    project
        .write("evals/data/q.txt", "Why?")
        .write_rows("evals/data/rows.jsonl", (0..1_500).map(row));
    let ran = project.run();
    ran.exits(1).says("equals: 1234 (evals/data/rows.jsonl:1235)");
    assert_eq!(ran.value("assertions"), 0.999333);

    // These cannot be built where a block is parsed, and still keep their cases and lines.
    project.edit_suite("regression", "assert: [not_equals: '{{input}}']\nregression");
    project.edit("evals/data/rows.jsonl", r#"{"equals":700}"#, r#"{"equals":"{{id}}"}"#);
    project.edit("evals/data/rows.jsonl", r#"{"equals":900}"#, r#"{"rouge2":"900"}"#);
    let ran = project.run();
    ran.says("`rouge2` is 0 for any output on case `900`");
    assert_eq!(
        ["700", "800", "1234"].map(|id| holding(&ran, id)),
        [[true; 2], [true; 2], [false, true]]
    );
    project.edit("evals/data/rows.jsonl", r#"{"equals":1000}"#, r#"{"eqals":1000}"#);
    project.evalgate(&["check"]).exits(2).says("rows.jsonl:1001").says("s: 1 error");
}
