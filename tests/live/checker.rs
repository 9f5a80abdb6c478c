//! The `command` check.

use serde_json::{Value, json};

use crate::AWKWARD;
use crate::support::Project;

/// Each case's output is what its checker runs.
fn checking(options: &str, outputs: &[&str]) -> Project {
    let project = Project::with_suite(&format!(
        "metrics: {{command: {{argv: [sh, check.sh], {options}}}}}\ndataset: data/s.jsonl\n"
    ));
    let case = |(n, output)| json!({"id": format!("c{n}"), "input": "?", "output": output});
    project.write_rows("evals/data/s.jsonl", outputs.iter().enumerate().map(case));
    project.write(
        "evals/check.sh",
        r#"read -r line; line=${line#*\"output\":\"}; eval "${line%%\"*}""#,
    );
    project
}

#[test]
fn the_checker_reads_the_case_and_its_reply() {
    let project = Project::with_suite(
        "metrics: {command: {argv: [tee, seen], min: 1}}\nregression: off\ndataset: data/s.jsonl",
    );
    let mut case = json!({"id": "a", "input": {"q": AWKWARD}, "expected": ["x", "y"], "output": AWKWARD, "contexts": [{"id": "d", "text": "t"}]});
    case["tool_calls"] = json!([{"name": "find", "arguments": {"id": 7}, "result": "here"}]);
    case["usage"] = json!({"input_tokens": 3, "output_tokens": 2});
    case["metadata"] = json!({"level": 2});
    project.write_rows("evals/data/s.jsonl", [case.clone()]).run().exits(0);
    let function = json!({"name": "find", "arguments": r#"{"id":7}"#});
    case["messages"] = json!([
        {"role": "user", "content": case["input"].to_string()},
        {"role": "assistant", "content": null, "tool_calls": [{"id": "call_1_1", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "call_1_1", "content": "here"},
        {"role": "assistant", "content": AWKWARD},
    ]);
    assert_eq!(serde_json::from_str::<Value>(&project.read("evals/seen")).unwrap(), case);
}

#[test]
#[ignore = "takes seconds"]
fn negate_inverts_a_result_and_never_an_error() {
    let outputs =
        ["exit 0", "exit 1", "exit 2", "kill -9 $$", "sleep 300", "echo Traceback >&2; exit 1"];
    for (negate, passing, errors) in [(false, "c0", 3), (true, "c1", 4)] {
        let ran = checking(&format!("negate: {negate}, timeout: 2"), &outputs).run();
        assert_eq!(ran.exits(1).value("command"), 0.166667);
        assert_eq!(ran.case(passing)["scores"]["command"], 1.0);
        assert_eq!(ran.suite()["errors"], errors);
        ran.has_error("c4", "timed out");
    }
}

#[test]
fn a_crash_passes_no_form_of_a_negated_check() {
    for assertion in [
        "not_command: [sh, check.sh]",
        "not_any_of: [command: [sh, check.sh]]",
        "command: {argv: [sh, check.sh], max: 0}",
    ] {
        let project = checking("", &["exit 1", "echo Traceback >&2; exit 1"]);
        project.write("evals/s.yaml", format!("assert: [{assertion}]\ndataset: data/s.jsonl"));
        let ran = project.run();
        assert_eq!(
            ran.exits(1).has_error("c1", "Traceback").case("c0")["scores"]["assertions"],
            1.0
        );
    }
}

#[test]
fn a_missing_checker_is_an_error_even_with_negate() {
    let project = checking("negate: true", &["exit 1"]);
    project.edit_suite("[sh,", "[./gone,");
    project.run().exits(1).has_error("c0", "cannot start `./gone`");
}

#[test]
fn a_new_version_of_the_checker_is_not_compared_with_the_old() {
    let project = checking("version: 1", &["exit 0"]);
    project.run_and_accept().exits(0);
    project.run().exits(0);
    project.edit_suite("version: 1", "version: 2");
    project.run().exits(1).says("version=2");
}
