//! `where` and `sample`, on to scores and to `--against`.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

/// Every third reply is wrong.
fn row(n: usize) -> Value {
    let output = if n.is_multiple_of(3) { 0 } else { n };
    json!({"id": n, "input": n, "expected": n, "output": output, "third": n % 3})
}

fn project(keys: &str, rows: usize) -> Project {
    let project = Project::with_suite(&format!(
        "metrics: [exact_match]\ndataset: {{path: data/d.jsonl, {keys}}}\n"
    ));
    project.write_rows("evals/data/d.jsonl", (1..=rows).map(row));
    project
}

fn scores(ran: &Ran) -> Vec<(usize, f64)> {
    let score = |case: &Value| {
        (
            case["id"].as_str().unwrap().parse().unwrap(),
            case["scores"]["exact_match"].as_f64().unwrap(),
        )
    };
    let mut scores: Vec<_> =
        ran.exits(0).suite()["results"].as_array().unwrap().iter().map(score).collect();
    scores.sort_by_key(|(id, _)| *id);
    scores
}

#[test]
fn each_case_keeps_its_own_reply_from_its_row_from_blocks_and_from_another_file() {
    let project = project("where: {third: {$max: 1}}, sample: 25", 300);
    let of_rows = scores(&project.run_and_accept());
    assert_eq!(of_rows.len(), 25);
    assert!(of_rows.iter().all(|&(id, score)| (id % 3) as f64 == score));
    let padded = |n| {
        let mut row = row(n);
        row["notes"] = json!("x".repeat(4000));
        row
    };
    assert_eq!(
        scores(&project.write_rows("evals/data/d.jsonl", (1..=300).map(padded)).run()),
        of_rows
    );
    project.write_rows("evals/data/d.jsonl", (1..=300).map(row));
    let ran = project.edit_suite("metrics:", "target: {recorded: data/d.jsonl}\nmetrics:").run();
    assert_eq!(scores(&ran), of_rows);
}

fn on_main(keys: &str) -> Project {
    let project = project(keys, 60);
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    project
}

fn against_main(project: &Project) -> Ran {
    project.run_and_accept().exits(0);
    project.evalgate(&["run", "--against", "main"])
}

#[test]
fn leaving_out_a_case_of_the_ref_needs_approval() {
    let project = on_main("sample: 0.5");
    let suite = project.read("evals/s.yaml");
    for keys in ["sample: 0.3", "sample: 0.5, seed: 1", "sample: 0.5, where: {third: {$not: 0}}"] {
        project.write("evals/s.yaml", suite.replace("sample: 0.5", keys));
        against_main(&project).exits(1).says("left out by `where` or `sample`");
    }
    project.evalgate(&["run", "--against", "main", "--approve", "s"]).exits(0);
}

#[test]
fn new_rows_need_approval_only_if_they_take_the_place_of_a_case() {
    for (keys, code) in [("sample: 0.5", 0), ("sample: 30", 1)] {
        let project = on_main(keys);
        against_main(project.write_rows("evals/data/d.jsonl", (1..=120).map(row))).exits(code);
    }
}

#[test]
fn moving_a_row_out_of_where_needs_approval() {
    let project = on_main("where: {third: {$max: 2}}");
    against_main(project.edit("evals/data/d.jsonl", "\"third\":0", "\"third\":9"))
        .exits(1)
        .says("removed");
}
