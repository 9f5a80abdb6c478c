//! A file with a `matrix`, through every command.

use serde_json::{Value, json};

use crate::support::{Project, Ran, assert_near};

const SUITE: &str = "\
target: {recorded: data/large.jsonl}
matrix:
  large:
  small: data/small.jsonl
metrics: [exact_match]
dataset: data/cases.jsonl
";
const PLAIN: &str = "matrix:\n  large:\n  small: data/small.jsonl\n";

impl Project {
    /// Of 40 cases, `large` gets the first 2 wrong, and `small` the 10 after the first.
    fn matrix() -> Self {
        let project = Self::with_suite(SUITE);
        let case = |at: usize| json!({"id": format!("c{at:02}"), "input": at, "expected": "right"});
        project.write_rows("evals/data/cases.jsonl", (0..40).map(case));
        project.replies("large", 0..2).replies("small", 1..11);
        project
    }

    fn replies(&self, entry: &str, wrong: std::ops::Range<usize>) -> &Self {
        let reply = |at: usize| {
            let output =
                if wrong.contains(&at) { format!("<b>{entry}</b>") } else { "right".into() };
            let usage = json!({"input_tokens": 1000, "output_tokens": 10 * entry.len()});
            json!({"id": format!("c{at:02}"), "output": output, "usage": usage})
        };
        self.write_rows(&format!("evals/data/{entry}.jsonl"), (0..40).map(reply))
    }

    fn with_main(self) -> Self {
        self.run_and_accept().exits(0);
        self.git(&["init", "-q", "-b", "main"]).commit().git(&["switch", "-q", "-c", "change"]);
        self
    }

    fn accept_and_run_against_main(&self) -> Ran {
        self.run_and_accept().exits(0);
        self.commit().evalgate(&["run", "--format", "json", "--against", "main"])
    }
}

fn names(report: &Value) -> Vec<&str> {
    report["suites"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn each_entry_is_a_suite_with_a_baseline_of_its_own() {
    let project = Project::matrix();
    project.evalgate(&["check"]).exits(0).says("s@large: ok").says("s@small: ok");
    project.run().exits(1);
    project.evalgate(&["accept", "evals/s.yaml@small"]).exits(0).never_says("large");
    project.evalgate(&["accept"]).exits(0).says("accepted evals/snapshots/s@large.snap");
    assert_eq!(names(project.run().exits(0).never_says("no suite").json()), ["s@large", "s@small"]);

    project.replies("small", 1..30);
    let ran = project.run();
    assert_eq!(ran.exits(1).failed(), ["s@small::regression::exact_match"]);
    ran.says("evalgate explain evals/s.yaml@small");
    for suite in ["evals/s.yaml@small", "s@small"] {
        project.evalgate(&["explain", suite, "c20"]).exits(0).says("<b>small</b>");
        project.evalgate(&["plan", suite]).exits(0).says("s@small");
    }
    project.evalgate(&["run", "evals/s.yaml@large"]).exits(0).never_says("small");
    project.evalgate(&["run", "evals/s.yaml@smal"]).exits(2).says("did you mean `small`?");
    for whole in ["evals/s.yaml", "s"] {
        project
            .evalgate(&["explain", whole])
            .exits(2)
            .says("`evals/s.yaml@large`, `evals/s.yaml@small`");
    }
}

#[test]
fn the_reports_pair_each_entry_with_the_first() {
    let project = Project::matrix();
    project.edit_suite(
        "small: data/small.jsonl",
        "a-small: {path: data/small.jsonl, prices: {input_price: 1, output_price: 4}}",
    );
    let ran = project.evalgate(&["run", "--accept", "--format", "json", "--report-dir", "out"]);
    let matrix = &ran.exits(0).json()["matrices"][0];
    let small = &matrix["entries"][1]["metrics"]["exact_match"];
    // 38 and 30 of 40 are right; 1 case is better and 9 are worse.
    assert_eq!(small["value"], 0.75);
    let difference = &small["difference"];
    assert_eq!(
        json!([difference["delta"], difference["better"], difference["worse"]]),
        json!([-0.2, 1, 9])
    );
    // The differences have a variance of 0.25 − 0.04, so 1.96 standard errors are 0.142.
    assert_near(&difference["ci"][0], -0.342, 0.03);
    assert_near(&difference["ci"][1], -0.058, 0.03);
    assert_eq!(matrix["differing"].as_array().unwrap().len(), 10);
    assert_eq!(
        project.evalgate(&["report", "out", "--format", "json"]).json()["matrices"][0],
        *matrix
    );

    for format in ["text", "markdown", "html"] {
        let ran = project.evalgate(&["report", "out", "--format", format]);
        ran.says("−0.200").says("the entries differ on 10 of 40 cases").never_says("<b>small</b>");
        // 1,000 tokens at 1 and 50 at 4, for a million.
        ran.says("0.001200");
    }
    project.evalgate(&["report", "out", "--format", "html"]).says("b&gt;small&lt;/b&gt;");
}

#[test]
fn a_passing_matrix_prints_its_table_and_lists_no_case() {
    let project = Project::matrix();
    project.run_and_accept().exits(0);
    let ran = project.evalgate(&["run"]);
    ran.exits(0).says("each against `large`").says("−0.200").says("input tokens");
    ran.says("differ on 10 of 40 cases: add --cases").never_says("c05");
    let lists_cases = |ran: Ran| ran.stdout.split_once("differ on").unwrap().1.contains("c05  ");
    assert!(lists_cases(project.evalgate(&["run", "--cases"])));
    assert!(lists_cases(
        project.edit_suite("[exact_match]", "{exact_match: 0.9}").evalgate(&["run"])
    ));
}

#[test]
fn an_error_of_the_first_entry_counts_in_the_difference() {
    let project = Project::matrix();
    project.edit("evals/data/large.jsonl", "\"id\":\"c39\"", "\"id\":\"other\"");
    let ran = project.run();
    let small = &ran.json()["matrices"][0]["entries"][1]["metrics"]["exact_match"];
    assert_eq!(small["difference"]["delta"], -0.175);
}

#[test]
fn the_report_folder_keeps_entries_apart_and_forgets_those_that_are_gone() {
    let project = Project::matrix();
    project.edit_suite("  large:", "  v1.0:").edit_suite("  small:", "  v1-0:");
    let in_folder = || {
        Ran::of(project.binary().args(["run", "--report-dir", "out"]).env("CI", "1"));
        let report = project.evalgate(&["report", "out", "--format", "json"]);
        names(report.json()).join(" ")
    };
    assert_eq!(in_folder(), "s@v1-0 s@v1.0");
    project
        .evalgate(&["explain", "evals/s.yaml@v1-0", "c05", "--from", "out"])
        .says("<b>small</b>");
    project.evalgate(&["accept", "--from", "out"]).exits(0);
    assert!(project.read("evals/snapshots/s@v1-0.snap").contains("<b>small</b>"));
    assert!(project.read("evals/snapshots/s@v1.0.snap").contains("<b>large</b>"));

    std::fs::remove_file(project.path("evals/snapshots/s@v1-0.snap")).unwrap();
    project.edit_suite("  v1-0:", "  next:");
    assert_eq!(in_folder(), "s@next s@v1.0");
    project.edit_suite("  next:", "  ne/xt:");
    assert_eq!(in_folder(), "s");
    project.edit_suite("  ne/xt:", "  next:");
    assert_eq!(in_folder(), "s@next s@v1.0");
    project.edit_suite("  next:", "  last:");
    project
        .evalgate(&["accept", "--from", "out"])
        .exits(2)
        .says("`evals/s.yaml@next`, and no such suite");
}

#[test]
fn a_baseline_without_its_entry_fails() {
    let project = Project::matrix();
    project.edit_suite(PLAIN, "").run_and_accept().exits(0);
    project
        .write("evals/s.yaml", SUITE)
        .run_and_accept()
        .exits(2)
        .says("rename the baseline to `s@<entry>.snap`");
    std::fs::rename(project.path(crate::SNAPSHOT), project.path("evals/snapshots/s@small.snap"))
        .unwrap();
    project.run_and_accept().exits(0);
    project
        .edit_suite("  small:", "  tiny:")
        .evalgate(&["check"])
        .exits(2)
        .says("no `matrix` entry `small`");
    project.evalgate(&["check", "evals/s.yaml"]).exits(2).says("no `matrix` entry `small`");
    project.evalgate(&["check", "evals/s.yaml@large"]).exits(0);
    project
        .edit_suite("metrics: [", "metrics: [[")
        .evalgate(&["check"])
        .exits(2)
        .never_says("has no suite");
}

#[cfg(unix)]
#[test]
fn an_entry_changes_only_the_settings_that_it_names_and_shards_keep_entries_apart() {
    let project = Project::with_suite(
        r#"
target: {command: {argv: [echo, '{"output": "a"}'], reply: json}}
matrix:
  shared: {}
  v1.0: [echo, '{"output": "b"}']
  v1-0: {reply: null}
  whole: {command: [echo, '"c"']}
metrics: [exact_match]
regression: {min_drop: 0.01}
cases: [{id: one, input: x, expected: a}, {id: two, input: y, expected: a}]
"#,
    );
    for shard in ["1/2", "2/2"] {
        project.evalgate(&["run", "--shard", shard, "--out", "shards"]).exits(0);
    }
    let ran =
        project.evalgate(&["run", "--from", "shards", "--accept", "--format", "json", "--cases"]);
    let suites = ran.exits(0).json()["suites"].as_array().unwrap();
    let outputs: Vec<_> = suites.iter().map(|suite| &suite["results"][0]["output"]).collect();
    assert_eq!(outputs, ["a", "b", r#"{"output": "a"}"#, r#""c""#]);
    assert!(ran.json()["matrices"][0]["entries"][0]["latency_p95"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_fault_in_a_matrix_has_its_line() {
    let faults = [
        ("matrix: {}", "s.yaml:2", "one entry or more"),
        ("matrix: [a, b]", "s.yaml:2", "found a list"),
        ("matrix:\n  ../up: {}", "s.yaml:3", "cannot name an entry"),
        ("matrix:\n  a: {}\n  A: {}", "s.yaml:4", "would share a snapshot"),
        ("matrix:\n  a: {model: m}\n  b: {modle: m}", "s.yaml:4", "did you mean `model`?"),
        ("matrix:\n  a: {model: m}\n  b: {system: s}", "s.yaml:4", "`model` is missing"),
        (
            "matrix:\n  a: {model: m, prices: {input_price: 1}}",
            "s.yaml:3",
            "`output_price` is missing",
        ),
    ];
    let rest = "metrics: [exact_match]\ncases: [{input: a, expected: b}]";
    for (matrix, line, words) in faults {
        let suite =
            format!("target: {{openai: {{base_url: 'http://127.0.0.1:9'}}}}\n{matrix}\n{rest}");
        Project::with_suite(&suite).evalgate(&["check"]).exits(2).says(line).says(words);
    }
    let project = Project::with_suite(&format!("matrix: {{a: {{model: m}}}}\n{rest}"));
    project
        .evalgate(&["check"])
        .exits(2)
        .says("`a` changes settings of `target`, and the suite has none");

    let project = Project::matrix();
    let ran = project.edit_suite("exact_match", "exact_mach").evalgate(&["check"]);
    assert_eq!(ran.exits(2).says("s@small: 1 error").stderr.matches("did you mean").count(), 1);
    project.write("evals/s.yaml", SUITE).write("evals/s@small.yaml", SUITE.replace(PLAIN, ""));
    project.evalgate(&["check"]).exits(2).says("would share a name and a snapshot");
}

#[test]
fn against_a_ref_an_entry_may_be_added_but_not_lowered_or_removed() {
    let project = Project::matrix().with_main();
    project.edit_suite("matrix:", "matrix:\n  third: data/small.jsonl");
    project.accept_and_run_against_main().exits(0).never_says("does not parse");
    project
        .edit_suite("small: data/small.jsonl", "small: data/worse.jsonl")
        .replies("worse", 1..30);
    let ran = project.accept_and_run_against_main();
    assert_eq!(ran.exits(1).failed(), ["s@small::regression::exact_match"]);
    project.edit_suite("  small: data/worse.jsonl\n", "").git(&[
        "rm",
        "-qf",
        "evals/snapshots/s@small.snap",
    ]);
    assert_eq!(project.accept_and_run_against_main().exits(1).failed(), ["s@small::snapshot"]);
    project.evalgate(&["run", "evals/s.yaml@large", "--against", "main"]).exits(0);
}

#[test]
fn against_a_ref_the_first_entry_of_a_new_matrix_carries_on_the_plain_suite() {
    let project = Project::matrix();
    project.edit_suite(PLAIN, "").edit_suite("[exact_match]", "{exact_match: 0.2}");
    let project = project.with_main();
    std::fs::remove_dir_all(project.path("evals/snapshots")).unwrap();
    project.write("evals/s.yaml", SUITE);
    assert_eq!(
        project.accept_and_run_against_main().says("`min` of 0.2 is gone").failed(),
        ["s@large::snapshot"]
    );
    project
        .edit_suite("[exact_match]", "{exact_match: 0.2}")
        .accept_and_run_against_main()
        .exits(0);
    project.evalgate(&["run", "evals/s.yaml@small", "--against", "main"]).exits(0);
    let ran = project.replies("large", 0..30).accept_and_run_against_main();
    assert_eq!(ran.exits(1).failed(), ["s@large::regression::exact_match"]);
}

#[test]
fn against_a_ref_a_matrix_that_becomes_plain_needs_one_approval() {
    let project = Project::matrix().with_main();
    project.git(&["rm", "-qr", "evals/snapshots"]);
    let ran = project.edit_suite(PLAIN, "").replies("large", 0..30).accept_and_run_against_main();
    assert_eq!(ran.exits(1).failed(), ["s@large::snapshot", "s@small::snapshot"]);
    project.evalgate(&["run", "--against", "main", "--approve", "s@large"]).exits(1);
    project
        .evalgate(&["run", "--against", "main", "--approve", "s"])
        .exits(0)
        .never_says("does nothing");
}

#[test]
fn against_a_ref_a_matrix_that_is_moved_is_followed() {
    let project = Project::matrix().with_main();
    for file in ["s.yaml", "snapshots/s@large.snap", "snapshots/s@small.snap"] {
        let moved = file.replace("s.yaml", "t.yaml").replace("s@", "t@");
        project.git(&["mv", &format!("evals/{file}"), &format!("evals/{moved}")]);
    }
    project.accept_and_run_against_main().exits(0);
    let ran = project.replies("small", 1..30).accept_and_run_against_main();
    assert_eq!(ran.exits(1).failed(), ["t@small::regression::exact_match"]);
}

#[test]
fn an_entry_may_come_from_a_file_but_the_matrix_may_not() {
    let project = Project::matrix();
    project.write("evals/data/entry.yaml", "path: data/small.jsonl");
    project.edit_suite("small: data/small.jsonl", "small: {$file: data/entry.yaml}");
    assert_eq!(
        project.run_and_accept().json()["suites"][1]["metrics"]["exact_match"]["value"],
        0.75
    );
    project.write("evals/s.yaml", SUITE.replace(PLAIN, "matrix: {$file: data/entry.yaml}\n"));
    project.evalgate(&["check"]).exits(2).says("s.yaml:2").says("cannot come from a file");
}
