//! Runs to report on.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Project, Ran};

pub fn in_repository(relative: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn report(project: &Project, format: &str) -> Ran {
    project.evalgate(&["run", "--format", format])
}

const PORTS: &str = "metrics:
  exact_match: 0.9
  token_f1:
  answer_in_context@1: 0.8
dataset: data/ports.jsonl
";

/// The first `wrong` of the cases name another port.
pub fn ports(cases: usize, wrong: usize) -> impl Iterator<Item = Value> {
    (0..cases).map(move |service| {
        let port = 10_000 + service;
        json!({
            "id": format!("port-{service:05}"),
            "input": format!("Which port does service {service} listen on?"),
            "expected": format!("on port {port}"),
            "output": format!("on port {}", if service < wrong { 80 } else { port }),
            "contexts": [format!("Service {service} listens on port {port}.")],
            "tags": [if service.is_multiple_of(2) { "web" } else { "mail" }],
            "must_pass": service == 0,
        })
    })
}

/// One suite, `s`, with a baseline in which every case is right.
pub fn accepted(cases: usize) -> Project {
    let project = Project::with_suite(PORTS);
    project.write_rows("evals/data/ports.jsonl", ports(cases, 0)).run_and_accept().exits(0);
    project
}

pub fn regressed(cases: usize, wrong: usize) -> Project {
    let project = accepted(cases);
    project.write_rows("evals/data/ports.jsonl", ports(cases, wrong));
    project
}

/// Four suites: one regressed, one that does not load, one that passes and one that is live.
pub fn mixed() -> Project {
    let project = regressed(40, 6);
    let small = "metrics: {exact_match: 1}\nregression: off\ncases:\n  - {id: a, input: q, expected: x, output: x}\n";
    project.write("evals/good.yaml", small);
    project.write("evals/hosted.yaml", format!("live: true\n{small}"));
    project.write("evals/broken.yaml", small.replace("regression", "regresion"));
    project
}

/// Suites that each fail 31 tests with long messages, and one that passes.
pub fn crowded(suites: usize) -> Project {
    let project = Project::new();
    let case = |id| json!({"id": format!("c{id}"), "input": "問".repeat(200), "expected": "x", "output": "```|".repeat(99), "must_pass": true});
    let failing = json!({"metrics": {"exact_match": 1}, "regression": "off", "cases": (0..30).map(case).collect::<Vec<_>>()});
    for suite in 0..suites {
        project.write(&format!("evals/s{suite:03}.yaml"), format!("{failing:#}"));
    }
    project.write(
        "evals/a.yaml",
        "metrics: {exact_match: 1}\nregression: off\ncases: [{input: q, expected: x, output: x}]",
    );
    project
}

/// Text that means something to HTML, XML, Markdown, GitHub, a CI runner or a terminal.
pub const HOSTILE: &str = "::error::a <script>alert(1)</script> ]]> | @name \u{1b}[31m\0\n---\n\
    ::error::b ##[error]c ``` </code></details><img src=x><!-- \"&\u{9b}\u{202e}";

/// [`HOSTILE`] as an output, id, tag, input, expected answer, error, description, key and file name.
pub fn hostile() -> Project {
    let project = Project::new();
    let name = if cfg!(unix) { HOSTILE.replace(['/', '\0'], "") } else { "]] @name `".into() };
    // JSON is YAML, once the characters that YAML forbids are escaped.
    let yaml = |suite: Value| format!("{suite:#}").replace('\u{9b}', "\\u009b");
    let suite = |output: &str| {
        let case = |id| json!({"id": format!("{HOSTILE}{id}"), "input": HOSTILE, "expected": format!("{HOSTILE} yes"), "output": output, "contexts": [{"id": HOSTILE, "text": HOSTILE}], "tags": [HOSTILE], "must_pass": id == 0});
        yaml(
            json!({"description": HOSTILE, "metrics": {"exact_match": 1}, "cases": (0..6).map(case).collect::<Vec<_>>()}),
        )
    };
    let file = format!("evals/{name}.yaml");
    project.write(&file, suite(&format!("{HOSTILE} yes"))).run_and_accept().exits(0);
    project.write(&file, suite(HOSTILE));
    project.write(&format!("evals/key {name}.yaml"), yaml(json!({HOSTILE: 1})));
    let failing = json!({
        "target": {"command": ["sh", "-c", "cat error.txt >&2; exit 1"]},
        "metrics": ["exact_match"],
        "regression": "off",
        "cases": [{"id": "errs", "input": "q", "expected": "x"}],
    });
    project.write("evals/error.txt", HOSTILE).write("evals/errs.yaml", yaml(failing));
    project
}

/// Under `--mutants` it catches `empty` and misses `number`.
pub fn weak() -> Project {
    let project = Project::with_suite(
        "assert: [max_words: 40]\nmutants: {skip: [negate, truncate, refuse]}\ndataset: c.jsonl",
    );
    let output = "A refund is paid within 14 days. See <img src=x> | @name";
    project
        .write_rows("evals/c.jsonl", [json!({"id": HOSTILE, "input": "When?", "output": output})]);
    project
}
