use serde_json::json;

use crate::holding;
use crate::support::Project;

#[test]
fn a_file_is_the_same_as_its_text_however_it_was_saved() {
    let project = Project::with_suite(
        "cases:\n- input: {doc: \"{\\\"a\\\": 1}\\n\"}\n  output: x y\n  assert: [contains_all: [x, y], not_equals: z]\n\
         - {input: [{role: user, content: Hi}], output: x, assert: [equals: x]}",
    );
    project.run_and_accept().exits(0);
    project.write(
        "evals/s.yaml",
        "cases:\n- input: {doc: {$file: data/doc.json}}\n  output: x y\n  assert: {$file: data/checks.yaml}\n\
         - {input: {$file: data/chat.json}, output: x, assert: [equals: {$file: data/x.txt}]}",
    );
    project.write("evals/data/doc.json", "\u{feff}{\"a\": 1}\r\n").write("evals/data/x.txt", "x\n");
    project.write("evals/data/chat.json", r#"[{"content": "Hi", "role": "user"}]"#);
    project.write(
        "evals/data/checks.yaml",
        "- not_equals: z\n- contains_all: {$file: data/words.json}",
    );
    project.write("evals/data/words.json", r#"["y", "x"]"#).run().exits(0);

    let ran = project.write("evals/data/words.json", r#"["y", "w"]"#).run();
    ran.exits(1).says("(evals/data/checks.yaml:2)").says("lacks `w`");
    assert!(ran.failed().contains(&"s::snapshot"));
}

#[test]
fn a_file_that_cannot_be_used_is_one_error_that_says_why() {
    let project = Project::new();
    project
        .write("evals/data/loop.yaml", "{$file: data/loop.yaml}")
        .write("evals/data/bytes.txt", [0xff]);
    project.write("evals/data/broken.json", "[1,\n,]");
    for (value, words) in [
        ("{$file: data/loop.yml}", "did you mean `loop.yaml`?"),
        ("{$file: data}", "there is no file `evals/data`"),
        ("{$file: data/loop.yaml}", "includes itself"),
        ("{$file: data/bytes.txt}", "saved as UTF-8"),
        ("{$file: data/broken.json}", "evals/data/broken.json:2"),
        ("{$file: data/bytes.txt, match: word}", "has other keys beside it"),
    ] {
        let suite = format!("cases: [{{input: q, output: a}}]\nassert:\n- contains_any: {value}");
        project
            .write("evals/s.yaml", suite)
            .evalgate(&["check"])
            .exits(2)
            .says(words)
            .says("s: 1 error");
    }
}

#[test]
fn a_dataset_may_name_files_of_the_project_and_no_others() {
    let (project, elsewhere) = (Project::with_suite("dataset: data/rows.jsonl"), Project::new());
    let row = |path: &str| {
        let assert = json!([{"equals": "{{input.doc}}"}]);
        [json!({"id": "c", "input": {"doc": {"$file": path}}, "output": "text", "assert": assert})]
    };
    project.write("docs/a.md", "text").write_rows("evals/data/rows.jsonl", row("../docs/a.md"));
    assert_eq!(holding(&project.run(), "c"), [true]);
    let outside = elsewhere.write("a.md", "text").path("a.md");
    project.write_rows("evals/data/rows.jsonl", row(outside.to_str().unwrap()));
    project.evalgate(&["check"]).exits(2).says("is outside the project").says("rows.jsonl:1");
}
