//! The files of DeepEval, Google's ADK and Inspect, beyond the manual's examples.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

fn run(suite: &str, file: &Value) -> Ran {
    Project::with_suite(&format!("regression: off\n{suite}"))
        .write("evals/data/f.json", file.to_string())
        .run()
}

#[test]
fn deepevals_calls_are_compared_by_their_arguments_and_keep_their_results() {
    let case = |name: &str, id: u32| {
        json!({"name": name, "input": name, "actualOutput": "Done.", "success": true,
            "toolsCalled": [
                {"name": "find", "type": "FUNCTION", "inputParameters": {"id": id}, "output": "shipped"},
                {"name": "now", "type": "MCP", "description": "The time.", "reasoning": "It is needed."}],
            "expectedTools": [{"name": "find", "inputParameters": {"id": 1}, "output": "x"}, {"name": "now"}]})
    };
    let file = json!({"testRunData": {"testCases": [case("right", 1), case("wrong", 2)]}});
    let suite =
        "metrics: {tool_calls: 0.5}\ndataset: {path: data/f.json, rows: testRunData.testCases,
        columns: {id: name, tool_calls: toolsCalled, expected_calls: expectedTools}}";
    let ran = run(suite, &file);
    assert_eq!(ran.exits(0).case("wrong")["scores"]["tool_calls"], 0.0);
    assert_eq!(
        ran.case("right")["tool_calls"],
        json!([{"name": "find", "arguments": {"id": 1}, "result": "shipped"}, {"name": "now", "arguments": {}}])
    );
    run(&suite.replace("testCases", "testcase"), &file).exits(2).says("did you mean `testCases`?");
}

const ADK: &str = "metrics: {tool_calls: 0.5}
target: {recorded: data/r.jsonl}
dataset:
  path: data/f.json
  columns: {id: eval_id, turns: conversation, input: conversation.*.user_content, expected_calls: conversation.*.intermediate_data}";

/// The agent calls `find` with the id 1 in each of four turns.
fn run_adk(suite: &str, file: &Value) -> Ran {
    let project = Project::with_suite(&format!("regression: off\n{suite}"));
    let reply = |n| json!({"input": format!("q{n}"), "tool_calls": [{"name": "find", "arguments": {"id": 1}}]});
    project
        .write_rows("evals/data/r.jsonl", (1..=4).map(reply))
        .write("evals/data/f.json", file.to_string())
        .run()
}

#[test]
fn adks_turns_expect_their_listed_calls_or_those_of_their_events_or_none() {
    let said = |text: &str| json!({"role": "user", "parts": [{"thought": null, "function_call": null, "text": text}]});
    let call = |name: &str, id: u32| json!({"id": null, "name": name, "args": {"id": id}, "will_continue": null});
    let event = |call| json!({"author": "shop", "content": {"parts": [{"text": "Wait."}, {"functionCall": call}]}});
    let events = [event(call("adk_request_confirmation", 1)), event(call("find", 1))];
    let mut file = json!({"eval_set_id": "s", "eval_cases": [{"eval_id": "a", "conversation": [
        {"user_content": said("q1"), "intermediate_data": {"tool_uses": [call("find", 1)], "intermediate_responses": []}},
        {"userContent": said("q2"), "intermediateData": {"invocationEvents": events}},
        {"user_content": said("q3"), "intermediate_data": {"tool_uses": [call("find", 2)]}},
        {"user_content": said("q4")},
    ]}]});
    let ran = run_adk(ADK, &file);
    let scores =
        ["a/1", "a/2", "a/3", "a/4"].map(|id| &ran.exits(0).case(id)["scores"]["tool_calls"]);
    assert_eq!(scores, [1.0, 1.0, 0.0, 0.0]);
    run_adk(&ADK.replace("_data", "_date"), &file).exits(2).says("has no column");
    file["eval_cases"][0]["conversation"][3]["intermediate_data"] = json!({"tool_use": []});
    run_adk(ADK, &file).exits(2).says("list the calls under `tool_uses`");
    file["eval_cases"][0]["conversation"][0]["user_content"]["parts"][0] =
        json!({"inline_data": {}});
    run_adk(ADK, &file).exits(2).says("not a text");
}

#[test]
fn a_file_in_adks_first_format_is_one_conversation() {
    let turn = |n: u32| json!({"query": format!("q{n}"), "expected_tool_use": [{"tool_name": "find", "tool_input": {"id": n}}]});
    let start = &ADK[..ADK.find("  columns").unwrap()];
    let ran = run_adk(
        &format!("{start}  group: file\n  columns: {{expected_calls: expected_tool_use}}"),
        &json!([turn(1), turn(2)]),
    );
    let cases = ran.exits(0).suite()["results"].as_array().unwrap();
    let second = cases.iter().find(|case| case["id"].as_str().unwrap().ends_with("/2")).unwrap();
    assert_eq!((ran.value("tool_calls"), &second["scores"]["tool_calls"]), (0.5, &json!(0.0)));
}

fn inspect_sample(id: u32, epoch: u32, answer: &str) -> Value {
    let asked =
        json!({"id": format!("random-{epoch}"), "role": "user", "content": format!("q{id}")});
    let call = json!({"id": "c", "function": "find", "arguments": {"id": id}, "type": "function"});
    let last = json!({"role": "assistant", "source": "generate", "content": [{"type": "text", "text": answer}]});
    let usage = |tokens: u32| json!({"input_tokens": tokens, "output_tokens": 0});
    json!({"id": id, "epoch": epoch, "input": [asked], "target": "shipped", "metadata": {},
        "messages": [asked, {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "content": "found", "tool_call_id": "c", "function": "find"}, last],
        "output": {"model": "m", "choices": [{"message": last, "stop_reason": "stop"}], "usage": usage(1)},
        "model_usage": {"lab/grader": usage(50), "lab/m": usage(7)}})
}

#[test]
fn inspects_samples_give_their_calls_and_one_that_failed_is_an_error() {
    let mut samples = [1, 2].map(|id| inspect_sample(id, 1, "shipped"));
    samples[1]["error"] = json!({"message": "The sandbox died."});
    let suite = "metrics: {exact_match: 0.5, cost: {input_price: 1000000, output_price: 1, max: 9}}\nrun: {max_errors: 1}\nassert: [not_tool_calls: [drop]]\ndataset: data/f.json";
    let ran = run(
        suite,
        &json!({"version": 2, "samples": samples, "reductions": [{"scorer": "s", "samples": []}]}),
    );
    let case = ran.has_error("2", "The sandbox died.").case("1");
    assert_eq!(
        case["tool_calls"],
        json!([{"name": "find", "arguments": {"id": 1}, "result": "found"}])
    );
    assert_eq!((&case["output"], ran.value("cost")), (&json!("shipped"), 7.0));
}

#[test]
fn inspects_epochs_are_repeats() {
    let samples = [inspect_sample(1, 1, "shipped"), inspect_sample(1, 2, "lost")];
    let suite = "metrics: {exact_match: 0.5}\nrun: {repeats: 2}\ndataset: {path: data/f.json, where: {epoch: 1}}
target: {recorded: {path: data/f.json, rows: samples}}";
    assert_eq!(run(suite, &json!({"version": 2, "samples": samples})).value("exact_match"), 0.5);
}

#[test]
fn inspects_binary_log_is_refused_with_the_command_that_converts_it() {
    let command = "`inspect log convert evals/data/run.eval --to json --output-dir .`";
    crate::run("run.eval", b"PK\x03\x04\x14\0").exits(2).says(command);
}
