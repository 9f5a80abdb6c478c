//! Large JSONL is read in blocks on every core, and must give what one thread gives.

use serde_json::{Value, json};

use crate::support::{Project, RUN, Ran};

const SUITE: &str = "
metrics: [exact_match, token_f1, answer_in_context@2]
run: {max_errors: 100}
dataset: data/*.jsonl
";

/// About 1.5 MB, with derived and repeated ids, negated halves, missing replies and odd columns.
fn rows(seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let row = |number: usize| {
        let answer = format!("port {}", 100 + random.u8(..3));
        let passage = format!("{}It is {answer}.", "Filler, é. ".repeat(random.usize(..400)));
        let mut row = json!({"input": format!("q{}", number % 550), "expected": "port 100"});
        if !number.is_multiple_of(97) {
            (row["output"], row["contexts"]) = (json!(answer), json!([passage]));
        }
        match number % 5 {
            0 => row["id"] = json!(format!("case-{seed}-{number}")),
            1 => row["negated"] = json!({"input": "not", "expected": "port 101", "output": answer}),
            2 => {
                (row["tags"], row["expected"]) =
                    (json!(["tagged"]), json!(["]\", [\\", "port 100"]))
            }
            _ => row[if number < 300 { "cluter" } else { "relevnt" }] = json!(false),
        }
        row.to_string()
    };
    (0..600).map(row).collect()
}

fn as_lines(rows: &[String]) -> String {
    format!("\n{}\n\n", rows.join("\r\n"))
}

/// The same rows on the same lines, in a layout that only one thread reads.
fn as_array(rows: &[String]) -> String {
    format!("[\n{}\n]\n", rows.join(",\n"))
}

fn project(files: &[Vec<String>], layout: fn(&[String]) -> String) -> Project {
    let project = Project::with_suite(SUITE);
    for (number, rows) in files.iter().enumerate() {
        project.write(&format!("evals/data/{number}.jsonl"), layout(rows));
    }
    project
}

#[test]
#[ignore = "takes seconds"]
fn blocks_give_the_report_and_the_baseline_that_one_thread_gives() {
    let files = [rows(1), rows(2)[..10].to_vec(), rows(3)];
    assert!(as_lines(&files[0]).len() > 1 << 20);
    let [in_blocks, in_turn] = [as_lines, as_array].map(|layout| {
        let project = project(&files, layout);
        let ran = project.run_and_accept();
        ran.exits(0).says("relevnt").says("only their order tells them apart");
        (ran.json().clone(), project.read("evals/snapshots/s.snap"))
    });
    assert_eq!(in_blocks.0["suites"][0]["results"].as_array().unwrap().len(), 1_210 + 242);
    assert!(in_blocks == in_turn);
}

#[test]
fn a_fault_in_any_block_is_reported_with_its_line() {
    for (row, fault) in [
        (r#"{"input": "q", "expected": }"#, "not valid JSON"),
        (r#"{"input": "q", "expected": "a", "must_pass": 7}"#, "expected `true` or `false`"),
        (r#"{"input": "q", "expected": "a", "id": "case-1-0"}"#, "two cases have the id"),
        ("\0", "NUL byte"),
    ] {
        for at in [1, 333, 599] {
            let mut rows = rows(1);
            rows[at] = row.into();
            let ran = project(&[rows], as_lines).evalgate(&["check"]);
            ran.exits(2).says(fault).says(&format!("0.jsonl:{}", at + 2));
        }
    }
}

#[test]
fn a_fault_in_the_keys_of_every_row_is_reported_once() {
    let rows = vec![json!({"text": "x".repeat(3_000)}).to_string(); 600];
    let [in_blocks, in_turn] = [as_lines, as_array].map(|layout| {
        let ran = project(std::slice::from_ref(&rows), layout).evalgate(&["check"]);
        ran.exits(2).says("0.jsonl:2").printed().matches("0.jsonl:").count()
    });
    assert_eq!((in_blocks, in_turn), (1, 1));
}

#[test]
fn a_named_column_need_not_be_in_every_block() {
    let mut rows = rows(1);
    rows[0] = r#"{"id": "first", "input": "q", "expected": "a", "output": "a", "by": "x"}"#.into();
    let project = project(&[rows], as_lines);
    project.edit_suite("data/*.jsonl", "{path: data/0.jsonl, columns: {cluster: by}}");
    project.run_and_accept().exits(0);
    project.edit_suite("cluster: by", "cluster: bye").run().exits(2).says("bye");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs taskset"]
fn one_core_gives_the_verdicts_that_all_give() {
    let project = project(&[rows(1)], as_lines);
    project.run_and_accept().exits(0);
    let worse = as_lines(&rows(1)).replacen(r#""output":"port 100""#, r#""output":"none""#, 20);
    project.write("evals/data/0.jsonl", worse);
    let mut pinned = project.command("taskset");
    pinned.args(["--cpu-list", "0", env!("CARGO_BIN_EXE_evalgate")]).args(RUN);
    let [on_one, on_all]: [Value; 2] =
        [Ran::of(&mut pinned), project.run()].map(|ran| ran.exits(1).json().clone());
    assert_eq!(on_all["suites"][0]["metrics"]["token_f1"]["regression"]["verdict"], "regressed");
    assert!(on_one == on_all);
}
