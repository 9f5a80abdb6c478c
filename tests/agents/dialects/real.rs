//! Real responses, the vendors' own request types, and a real server.

use std::collections::HashMap;
use std::process::Command;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::judges::{VERDICT, judged};
use super::loops::demanding;
use super::requests::written_messages;
use super::{Api, TOOLS, serving, spent, suite};
use crate::server::Server;
use crate::support::{Project, Ran, reference_rows};

/// The exchanges of each recording.
fn recordings(api: Api) -> Vec<Vec<Value>> {
    let rows = reference_rows(&format!("data/exchanges/{}.jsonl", api.name()));
    rows.iter().map(|row| row["exchanges"].as_array().unwrap().clone()).collect()
}

fn parsed(json: &Value) -> Value {
    json.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| json.clone())
}

/// The number that is the first input of a request's case.
fn number(api: Api, request: &Value) -> usize {
    api.messages(request)[0]["content"].as_str().unwrap().parse().unwrap()
}

/// Gives the case with each number the responses of that recording, in their order.
fn replaying(api: Api, recordings: Vec<Vec<Value>>) -> Server {
    let steps = Mutex::new(HashMap::new());
    serving(move |request| {
        let case = number(api, request);
        let step = *steps.lock().unwrap().entry(case).and_modify(|it| *it += 1).or_insert(0);
        recordings[case].get(step).map_or_else(|| api.answer("Done."), |it| parsed(&it["response"]))
    })
}

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn real_responses_give_the_text_the_calls_and_the_stop_that_the_sdks_give() {
    let (mut count, mut unanswered) = (0, 0);
    for api in Api::ALL {
        let mut exchanges = recordings(api).concat();
        exchanges.retain(|it| it["read"].is_object());
        let server = replaying(api, exchanges.iter().map(|it| vec![it.clone()]).collect());
        // This assertion is an error on a reply that is cut, and on no other.
        let project = suite(
            api,
            &server,
            TOOLS,
            "reasoning: keep\nassert: [not_tool_calls: [erase]]\ndataset: d.jsonl",
        );
        let ran = project
            .write_rows(
                "evals/d.jsonl",
                (0..exchanges.len()).map(|it| json!({"id": it, "input": it})),
            )
            .run();
        ran.never_says("unknown `finish_reason`");
        for (id, exchange) in exchanges.iter().enumerate() {
            let (id, read, response) =
                (id.to_string(), &exchange["read"], parsed(&exchange["response"]));
            let case = ran.case(&id);
            // The SDKs keep a refusal apart from the text, and leave out the tools that the provider runs.
            let refusal = ["/output/0/content/0/refusal", "/choices/0/message/refusal"]
                .iter()
                .find_map(|it| response.pointer(it)?.as_str());
            let text = refusal.or(read["text"].as_str()).unwrap();
            let calls = read["tool_calls"].as_array().unwrap().iter();
            let calls: Vec<_> = calls
                .map(|it| json!({"name": it["name"], "arguments": parsed(&it["arguments"])}))
                .collect();
            let mut found = case["tool_calls"].as_array().cloned().unwrap_or_default();
            found.retain(|call| call["name"] != "web_search");
            let is_cut =
                ["length", "incomplete", "max_tokens"].iter().any(|it| read["stop"] == *it);
            count += 1;
            // Reasoning that never ends is no answer.
            if calls.is_empty()
                && ((is_cut && text.is_empty())
                    || (text.starts_with("<think>") && !text.contains("</think>")))
            {
                ran.has_error(
                    &id,
                    if is_cut { "token limit before it answered" } else { "no answer" },
                );
                unanswered += 1;
                continue;
            }
            assert_eq!((&case["output"], found), (&json!(text), calls), "{response}\n{case}");
            assert_eq!(
                case["error"].as_str().map(|it| it.contains("may be in the rest")),
                is_cut.then_some(true),
                "{case}"
            );
        }
    }
    assert_eq!((count, unanswered), (237, 4));
}

/// The signatures and the ids of reasoning, at any depth.
fn signatures(value: &Value) -> Vec<&str> {
    let keys: &[_] = match value["type"].as_str() {
        Some("thinking") => &["signature"],
        Some("redacted_thinking") => &["data"],
        Some("reasoning") => &["id", "encrypted_content"],
        _ => &[],
    };
    let children = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|it| it.values()));
    keys.iter().filter_map(|key| value[key].as_str()).chain(children.flat_map(signatures)).collect()
}

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn what_goes_back_holds_every_signature_that_the_real_client_sent() {
    for (api, is_loop) in
        [Api::Responses, Api::Anthropic].into_iter().flat_map(|api| [(api, true), (api, false)])
    {
        let mut recordings = recordings(api);
        recordings.retain(|it| it.len() > 1 && it.iter().all(|it| it["read"].is_object()));
        let server = replaying(api, recordings.clone());
        let case = |(id, exchanges): (usize, &Vec<Value>)| json!({"id": id, "turns": vec![id.to_string(); exchanges.len()]});
        let stubs = if is_loop { "stubs: [{name: look, result: a}]" } else { "" };
        let project = suite(
            api,
            &server,
            TOOLS,
            &format!("{stubs}\nassert: [not_tool_calls: [erase]]\ndataset: d.jsonl"),
        );
        let ran =
            project.write_rows("evals/d.jsonl", recordings.iter().enumerate().map(case)).run();
        let (asked, mut count) = (server.asked(), 0);
        for (case, exchanges) in recordings.iter().enumerate() {
            let ours: Vec<_> =
                asked.iter().map(|it| &it.body).filter(|it| number(api, it) == case).collect();
            assert!(ours.len() >= exchanges.len(), "{}", ran.case(&format!("{case}/1")));
            for (exchange, ours) in exchanges.iter().zip(ours) {
                let theirs = parsed(&exchange["request"]);
                for signature in signatures(&theirs) {
                    assert!(signatures(ours).contains(&signature), "{signature} is not in {ours}");
                    count += 1;
                }
            }
        }
        println!("{api:?}: {count} signatures and ids in {} recordings", recordings.len());
        assert!(count > 0);
    }
}

#[test]
#[ignore = "needs python3 and EVALGATE_CLIENTS_DIR"]
fn requests_have_the_types_that_the_vendors_sdks_declare() {
    let mut requests = Vec::new();
    for api in Api::ALL {
        let (agent, plain, judge) = (
            demanding(api),
            serving(move |_| api.answer("Oslo")),
            serving(move |_| api.answer(VERDICT)),
        );
        let settings = format!("system: Be brief., {TOOLS}");
        let keys = "stubs: [{name: look, result: a}]\ncases: [{turns: [Hi, {input: So, assert: [contains: Oslo]}]}]";
        suite(api, &agent, &settings, keys).run().exits(0);
        let keys = format!("cases: [{{input: {}, assert: [contains: Oslo]}}]", written_messages());
        suite(api, &plain, &settings, &keys).run().exits(0);
        judged(api, &judge.url, "").run().exits(0);
        let asked = [agent, plain, judge].map(|server| server.asked()).concat();
        requests.extend(asked.into_iter().map(|it| json!({"api": api.name(), "body": it.body})));
    }
    let installed = std::env::var("EVALGATE_CLIENTS_DIR").expect("run .ci/clients DIR first");
    let project = Project::new();
    let check = |requests: &[Value]| {
        project.write_rows("requests.jsonl", requests.to_vec());
        let mut python = Command::new("python3");
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/dialects/request_types.py"));
        Ran::of(
            python
                .arg(project.path("requests.jsonl"))
                .env("PYTHONPATH", format!("{installed}/python")),
        )
    };
    // The last request of each API's loop gets a twin that is wrong deep inside.
    let spoilt =
        [2, 7, 12].map(|at| requests[at].to_string().replace("\"assistant\"", "\"model\""));
    requests.extend(spoilt.map(|text| serde_json::from_str::<Value>(&text).unwrap()));
    let verdicts = ["valid\n".repeat(15), "invalid\n".repeat(3)].concat();
    assert_eq!(check(&requests).exits(0).stdout, verdicts);
}

fn llama() -> String {
    std::env::var("EVALGATE_LLAMA_URL").expect("EVALGATE_LLAMA_URL is set")
}

fn greedy(api: Api, tokens: usize) -> String {
    format!(
        "params: {{temperature: 0, {}: {tokens}}}",
        api.pick(["max_tokens", "max_output_tokens", "max_tokens"])
    )
}

const PATIENT: &str = "run: {repeats: 1, timeout: 300}\nregression: off";

#[test]
#[ignore = "needs the server that .ci/llama-server starts, at EVALGATE_LLAMA_URL"]
fn a_real_llama_server_answers_two_turns_through_each_api() {
    for api in Api::ALL {
        let target = api.target(
            &llama(),
            &format!("prompt: 'What is the capital of {{{{input}}}}?', {}", greedy(api, 10)),
        );
        let turns = "[{input: France, assert: [contains: Paris]}, {input: Italy, assert: [contains: Rome]}]";
        let ran =
            Project::with_suite(&format!("{target}\n{PATIENT}\ncases: [{{turns: {turns}}}]")).run();
        let [calls, input, output] = spent(ran.exits(0), "target");
        assert!(calls == 2 && input > 20 && output > 2, "{api:?}: {input}, {output}");
    }
}

/// This shows the protocol alone. The server follows a schema only in chat completions, and its model is
/// too small to do without, so the prompt holds two earlier verdicts in the model's own markup.
#[test]
#[ignore = "needs the server that .ci/llama-server starts, at EVALGATE_LLAMA_URL"]
fn a_real_llama_server_gives_a_verdict_through_each_api() {
    let example = "<|im_end|>\n<|im_start|>assistant\n{\"reason\": \"Right.\", \"score\": 5}<|im_end|>\n<|im_start|>user\nAgain.";
    let prompt = json!(["{{input}}", example, example].concat());
    for api in Api::ALL {
        let project = judged(api, &llama(), &format!("prompt: {prompt}, {}", greedy(api, 30)));
        let ran = project.edit_suite("regression: off", PATIENT).run();
        assert!(ran.exits(0).case("a")["notes"]["judge"].as_str().unwrap().contains("Right."));
    }
}

/// So small a model calls a tool, and reads its result, only after it has seen that done.
#[test]
#[ignore = "needs the server that .ci/llama-server starts, at EVALGATE_LLAMA_URL"]
fn a_real_llama_server_answers_from_a_stub_through_each_api() {
    let example = |city: &str, sky: &str| {
        let function =
            json!({"name": "get_weather", "arguments": json!({"city": city}).to_string()});
        [
            json!({"role": "user", "content": format!("Weather in {city}?")}),
            json!({"role": "assistant", "tool_calls": [{"id": city, "type": "function", "function": function}]}),
            json!({"role": "tool", "tool_call_id": city, "content": sky}),
            json!({"role": "assistant", "content": format!("It is {sky}.")}),
        ]
    };
    let question = json!({"role": "user", "content": "Weather in Paris?"});
    let input =
        json!([&example("Rome", "sunny")[..], &example("Oslo", "cold"), &[question]].concat());
    let tools = "tools: [{name: get_weather, parameters: {type: object, properties: {city: {type: string}}, required: [city]}}]";
    for api in Api::ALL {
        let target = api.target(&llama(), &format!("{tools}, max_steps: 3, {}", greedy(api, 32)));
        let ran = Project::with_suite(&format!(
            "{target}\n{PATIENT}\nstubs: [{{name: get_weather, arguments: {{city: Paris}}, result: foggy}}]\n\
             cases: [{{id: a, input: {input}, assert: [contains: foggy, tool_calls: [get_weather]]}}]"
        ))
        .run();
        assert_eq!(ran.exits(0).case("a")["tool_calls"][0]["result"], "foggy");
    }
}
