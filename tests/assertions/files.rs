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

#[test]
fn cases_that_share_a_long_file_are_those_that_spell_it_out() {
    let long = "A \"long\" manual, é.\n".repeat(100);
    let cases = |doc: serde_json::Value| {
        let user = json!({"role": "user", "content": "Hi"});
        let negated = json!({"input": {"doc": doc, "q": "not"}, "expected": "b", "output": "a"});
        json!([
            {"input": doc, "expected": "a", "output": "a"},
            {"input": {"q": "q", "doc": doc}, "expected": "a", "output": "a", "negated": negated},
            {"input": [user, {"role": "assistant", "content": doc}], "output": long},
            {"turns": [{"input": [{"role": "system", "content": doc}, user], "expected": "a", "output": "b"}]},
        ])
    };
    let snapshot = |rest: String| {
        let project = Project::with_suite(&format!("metrics: [exact_match]\n{rest}"));
        let rows = cases(json!({"$file": "data/doc.txt"})).to_string();
        project.write("evals/data/doc.txt", &long).write("evals/data/rows.json", rows);
        assert_eq!(project.run_and_accept().exits(0).value("exact_match"), 0.6);
        project.read("evals/snapshots/s.snap")
    };
    let spelt_out = snapshot(format!("cases: {}", cases(json!(long))));
    assert_eq!(snapshot(format!("cases: {}", cases(json!({"$file": "data/doc.txt"})))), spelt_out);
    assert_eq!(snapshot("dataset: data/rows.json".into()), spelt_out);
}

#[test]
fn the_file_of_an_input_must_exist_and_its_edit_makes_a_proposal_stale() {
    let project = Project::with_suite(
        "metrics: [exact_match]\ncases: [{id: c, input: {$file: a.txt}, expected: a, output: a}]",
    );
    project.run().exits(2).says("there is no file `evals/a.txt`");
    project.write("evals/a.txt", "one").run().exits(1);
    project.write("evals/a.txt", "two").evalgate(&["accept"]).exits(2).says("is stale");
}
