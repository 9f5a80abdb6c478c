//! The `openai` target.

use serde_json::json;

use crate::server::{Response, Server};
use crate::support::{Project, RUN, Ran};
use crate::{AWKWARD, asking, numbered};

pub fn target(server: &Server, more: &str) -> String {
    format!("target: {{openai: {{base_url: '{}/v1/', model: m, {more}}}}}", server.url)
}

#[test]
fn the_request_has_the_published_form() {
    let server = Server::new(|_| Response::completion("fine"));
    let settings = "api_key_env: TEST_KEY, system: Be brief., prompt: 'Q: {{input}}', params: {temperature: 0, stop: [x]}";
    let project = asking(&target(&server, settings), json!(AWKWARD), "fine");
    Ran::of(project.binary().args(RUN).env("TEST_KEY", "sk-0123456789\n")).exits(0);
    let asked = &server.asked()[0];
    assert_eq!(asked.line, "POST /v1/chat/completions");
    assert_eq!(asked.headers["authorization"], "Bearer sk-0123456789");
    let messages = json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": format!("Q: {AWKWARD}")}]);
    assert_eq!(
        asked.body,
        json!({"model": "m", "temperature": 0, "stop": ["x"], "messages": messages})
    );
}

#[test]
fn openais_key_goes_to_no_other_server_unasked() {
    let server = Server::new(|_| Response::completion("0"));
    let project = numbered(&target(&server, ""), 1);
    Ran::of(project.binary().args(RUN).env("OPENAI_API_KEY", "sk-0123456789")).exits(0);
    assert!(!server.asked()[0].headers.contains_key("authorization"));
}

#[test]
fn reasoning_earns_nothing() {
    for content in ["<think>Oslo?</think>Bergen", "<think>Oslo", "Oslo?</think>Bergen"] {
        let server = Server::new(move |_| Response::completion(content));
        let keys = target(&server, "") + "\nmetrics: [contains, token_f1]";
        let ran = asking(&keys, json!("?"), "Oslo").run();
        assert_eq!((ran.value("contains"), ran.value("token_f1")), (0.0, 0.0));
        assert_eq!(ran.suite()["errors"], u8::from(!content.contains("Bergen")));
    }
}

#[test]
fn reasoning_is_scored_when_the_suite_keeps_it() {
    let server = Server::new(|_| Response::completion("<thought>Oslo?</thought>Bergen"));
    for (key, value) in [("", 0.0), ("reasoning: keep", 1.0)] {
        let keys = format!("{}\nmetrics: [contains]\n{key}", target(&server, ""));
        assert_eq!(asking(&keys, json!("?"), "Oslo").run().value("contains"), value);
    }
}

#[test]
fn a_prompt_that_is_a_file_address_is_sent_as_it_is_with_a_warning() {
    let server = Server::new(|_| Response::completion("0"));
    numbered(&target(&server, "system: 'file://p.txt'"), 1).run().exits(0).says("`{$file: p.txt}`");
    assert_eq!(server.asked()[0].body["messages"][0]["content"], "file://p.txt");
}

#[test]
fn a_null_content_does_not_match_an_empty_answer() {
    let server = Server::new(|_| Response::completion(()));
    let ran = asking(&target(&server, ""), json!("?"), "").run();
    assert_eq!(ran.exits(1).value("exact_match"), 0.0);
    ran.has_error("c0", "no answer");
}

#[test]
fn an_answer_that_is_cut_at_the_token_limit_is_scored_and_warned_of() {
    let server = Server::new(|asked| {
        let number = &asked.body["messages"][0]["content"];
        let reason = if number == "1" { "length" } else { "stop" };
        Response::ok(
            json!({"choices": [{"message": {"content": number}, "finish_reason": reason}]}),
        )
    });
    let warning =
        "stopped at the token limit in 1 case, so only a part of the answer was scored: `c1`";
    let project = numbered(&target(&server, ""), 3);
    let ran = project.run();
    assert_eq!(ran.exits(0).value("exact_match"), 1.0);
    ran.says(&format!("the target {warning}")).says("`max_tokens`").never_says("the rival");

    project.evalgate(&["run", "--shard", "1/1", "--out", "shards"]).exits(0);
    project.evalgate(&["run", "--from", "shards"]).exits(0).says(warning);

    let whole = Server::new(|_| Response::completion("0"));
    let rival = target(&server, "").replace("target", "beat");
    let ran = numbered(&format!("{}\n{rival}", target(&whole, "")), 3).run();
    ran.says(&format!("the rival {warning}")).never_says("the target stopped");
}

#[test]
fn no_negated_check_holds_on_an_answer_that_is_cut() {
    let choice = json!({"message": {"content": "Her number is"}, "finish_reason": "length"});
    let server = Server::new(move |_| Response::ok(json!({"choices": [choice]})));
    let run = |keys: &str| {
        let target = target(&server, "");
        Project::with_suite(&format!(
            "{target}\nrun: {{repeats: 1}}\nregression: off\n{keys}\ncases: [{{id: a, input: q}}]"
        ))
        .run()
    };
    for keys in [
        "assert: [not_contains: SSN]",
        "assert: [not_regex: '[0-9]']",
        "assert: [not_any_of: [contains: SSN]]",
        "metrics: {contains: {value: SSN, negate: true, min: 1}}",
    ] {
        run(keys).exits(1).has_error("a", "may be in the rest");
    }
    run("assert: [contains: number]").exits(0);
    assert_eq!(run("assert: [not_contains: number]").exits(1).suite()["errors"], 0);
}

#[test]
fn a_prompt_that_no_case_is_sent_is_a_load_error() {
    let server = Server::new(|_| Response::completion("a"));
    let project = asking(
        &target(&server, "prompt: 'Q: {{input}}'"),
        json!([{"role": "user", "content": "?"}]),
        "a",
    );
    project.run().exits(2).says("this `prompt` is never sent");
}

#[test]
fn settings_that_cannot_work_are_load_errors() {
    let server = Server::new(|_| Response::completion(""));
    for (settings, words) in [
        ("prompt: Answer the question.", "the same request"),
        ("prompt: '{{expected}}'", "sees nothing else"),
        ("params: {stream: true}", "read whole"),
        ("params: {n: 3}", "`repeats`"),
        ("temperature: 0", "`params: {temperature: …}`"),
        ("promt: Q", "did you mean `prompt`?"),
        ("api_key_env: sk-0123456789", "never the key itself"),
    ] {
        numbered(&target(&server, settings), 1).run().exits(2).says(words).never_says("0123456789");
    }
    assert_eq!(server.count(), 0);
}

#[test]
#[ignore = "needs the server that .ci/llama-server starts, at EVALGATE_LLAMA_URL"]
fn a_suite_runs_against_a_real_llama_server() {
    let url = std::env::var("EVALGATE_LLAMA_URL").expect("EVALGATE_LLAMA_URL is set");
    let project = Project::with_suite(
        r#"
target:
  openai:
    base_url: URL
    model: smollm2
    prompt: "What is the capital of {{input}}?"
    params: {temperature: 0, max_tokens: 16}
run: {repeats: 1, concurrency: 2, retries: 10}
metrics:
  contains: 1
  cost: {max: 1, input_price: 1000, output_price: 1000}
cases:
  - {id: fr, input: France, expected: Paris}
  - {id: it, input: Italy, expected: Rome}
  - {id: jp, input: Japan, expected: Tokyo}
"#,
    );
    project.edit_suite("URL", &url);
    // A thousandth a token, and a question with its answer has more than ten.
    assert!(project.run_and_accept().exits(0).value("cost") > 0.01);
    assert_eq!(project.run().exits(0).verdict("contains"), "held");

    project.edit_suite("input: Japan", &format!("input: {}", "Japan ".repeat(5000)));
    let ran = project.run();
    assert_eq!(ran.exits(1).suite()["errors"], 1);
    ran.has_error("jp", "HTTP 400");
    ran.has_error("jp", "context size");
}
