//! Tool calls from models and services.

use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::support::Project;

const CASES: &str = "
metrics: {tool_calls: 1}
assert: [not_contains: as an AI]
cases:
  - {id: cancel, input: Cancel order 4711., expected_calls: [{name: cancel, arguments: {id: 4711}}]}
  - {id: hello, input: Hello, expected_calls: []}
";

pub fn calling(name: &str, arguments: &str) -> Response {
    let call = json!({"id": "call_a1", "type": "function", "function": {"name": name, "arguments": arguments}});
    let message =
        json!({"role": "assistant", "content": null, "refusal": null, "tool_calls": [call]});
    Response::ok(
        json!({"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]}),
    )
}

fn asks_to_cancel(body: &Value) -> bool {
    body.to_string().contains("Cancel order")
}

#[test]
fn a_model_is_sent_its_tools_and_a_call_alone_is_an_answer() {
    let server = Server::new(|asked| match asks_to_cancel(&asked.body) {
        true => calling("cancel", "{\"id\": 4711}"),
        false => Response::completion("Hello."),
    });
    let schema = json!({"type": "object", "properties": {"id": {"type": "integer"}}});
    let sent = json!({"type": "function", "function": {"name": "cancel", "description": "Cancels.", "parameters": schema}});
    let anthropic = json!({"name": "cancel", "description": "Cancels.", "input_schema": schema});
    let target = format!(
        "target: {{openai: {{model: m, base_url: '{}', tools: {{$file: tools.json}}}}}}",
        server.url
    );
    let project = Project::with_suite(&format!("{target}{CASES}"));
    for tool in [&sent, &sent["function"], &anthropic] {
        let ran = project.write("evals/tools.json", json!([tool]).to_string()).run_and_accept();
        assert_eq!(ran.exits(0).case("cancel")["output"], "");
        assert_eq!(server.asked().last().unwrap().body["tools"], json!([sent]));
    }
    project
        .edit_suite("name: cancel", "name: cancl")
        .evalgate(&["check"])
        .says("did you mean `cancel`");
    project
        .edit_suite(", tools: {$file: tools.json}", "")
        .run()
        .exits(2)
        .says("give `openai` its `tools`");
}

#[test]
fn a_service_may_leave_out_the_text_or_the_calls() {
    let server = Server::new(|asked| match asks_to_cancel(&asked.body) {
        true => Response::ok(
            json!({"content": [{"type": "tool_use", "id": "t1", "name": "cancel", "input": {"id": 4711}}]}),
        ),
        false => Response::ok(json!({"content": [{"type": "text", "text": "Hello."}]})),
    });
    let target = format!(
        "target: {{http: {{url: '{}', output: /content/0/text, tool_calls: /content}}}}",
        server.url
    );
    let project = Project::with_suite(&format!("{target}{CASES}"));
    assert_eq!(project.run_and_accept().exits(0).case("hello")["output"], "Hello.");
    project
        .edit_suite("/content/0/text", "/text")
        .run()
        .exits(1)
        .has_error("hello", "no output at `/text`");
}

#[test]
fn a_pointer_that_misses_the_calls_is_an_error() {
    let call = json!({"name": "cancel", "arguments": {"id": 4711}});
    let body = json!({"answer": "Done.", "toolCalls": [call], "steps": [{"call": call}, {}]});
    let server = Server::new(move |_| Response::ok(&body));
    let run = |pointer: &str| {
        let http = json!({"url": server.url, "output": "/answer", "tool_calls": pointer});
        let case = "{id: a, input: q, assert: [not_tool_calls: [cancel]]}";
        Project::with_suite(&format!(
            "target: {{http: {http}}}\nrun: {{repeats: 1}}\ncases: [{case}]"
        ))
        .run()
    };
    assert_eq!(run("/toolCalls").exits(1).value("assertions"), 0.0);
    for pointer in ["/tool_calls", "/steps/*/call"] {
        run(pointer).exits(1).has_error("a", &format!("no tool_calls at `{pointer}`"));
    }
}

#[test]
fn a_service_without_pointers_is_scored_by_its_message_and_never_by_its_frames() {
    let frames = "data: {\"choices\":[{\"delta\":{\"content\":\"Oslo\"}}]}\n\ndata: [DONE]\n\n";
    let server = Server::new(move |asked| match asked.body["id"].as_str().unwrap() {
        "labelled" => {
            Response::Whole(200, "Content-Type: text/event-stream\r\n".into(), "data: Oslo".into())
        }
        "unlabelled" => Response::ok(frames),
        "words" => Response::ok("event: token\r\ndata: Os\r\n\r\nevent: token\r\ndata: lo\r\n\r\n"),
        "lines" => Response::ok(
            "{\"model\":\"m\",\"response\":\"Oslo\",\"done\":false}\n{\"done\":true}\n",
        ),
        "whole" => Response::completion("Oslo"),
        _ => Response::ok("data: Oslo\n\nThat is all."),
    });
    let streams = ["labelled", "unlabelled", "words", "lines"];
    let cases = streams.iter().chain(&["whole", "prose"]).map(|id| json!({"id": id, "input": id}));
    let ran = Project::with_suite(&format!(
        "{}\nrun: {{repeats: 1}}\nassert: [contains: Oslo]\ncases: {}",
        server.target(),
        json!(cases.collect::<Vec<_>>())
    ))
    .run();
    streams.iter().for_each(|id| _ = ran.exits(1).has_error(id, "a stream of events"));
    assert_eq!(ran.case("whole")["output"], "Oslo");
    assert_eq!(ran.case("prose")["scores"]["assertions"], 1.0);
}

#[test]
fn a_models_message_is_read_as_strictly_as_a_transcript() {
    let server = Server::new(|asked| {
        let message = match asks_to_cancel(&asked.body) {
            true => {
                json!({"content": "Done.", "function_call": {"name": "cancel", "arguments": "{\"id\":4711}"}})
            }
            false => json!({"content": [{"type": "text", "text": "Hi"}, {"type": "hologram"}]}),
        };
        Response::ok(json!({"choices": [{"message": message, "finish_reason": "stop"}]}))
    });
    let target = format!(
        "target: {{openai: {{model: m, base_url: '{}', tools: [{{name: cancel}}]}}}}",
        server.url
    );
    let ran = Project::with_suite(&format!("{target}{CASES}")).run();
    assert_eq!(ran.has_error("hello", "`hologram`").case("cancel")["scores"]["tool_calls"], 1.0);
}

#[test]
fn a_secret_in_an_argument_is_hidden() {
    let server = Server::new(|_| calling("cancel", "{\"id\": \"sk-0123456789abcdef\"}"));
    let target = format!(
        "target: {{openai: {{model: m, base_url: '{}', api_key_env: MOCK, tools: [{{name: cancel}}]}}}}",
        server.url
    );
    let project = Project::with_suite(&format!("{target}{CASES}"));
    let ran =
        crate::support::Ran::of(project.binary().arg("run").env("MOCK", "sk-0123456789abcdef"));
    ran.exits(1).says("${MOCK}").never_says("0123456789");
}

/// So small a model calls a tool only after it has seen that done.
#[test]
#[ignore = "needs the server that .ci/llama-server starts, at EVALGATE_LLAMA_URL"]
fn a_real_llama_server_is_sent_tools_and_its_calls_are_read() {
    let url = std::env::var("EVALGATE_LLAMA_URL").expect("EVALGATE_LLAMA_URL is set");
    let example = |city: &str| {
        let function =
            json!({"name": "get_weather", "arguments": json!({"city": city}).to_string()});
        [
            json!({"role": "user", "content": format!("Weather in {city}?")}),
            json!({"role": "assistant", "tool_calls": [{"id": city, "type": "function", "function": function}]}),
            json!({"role": "tool", "content": "ok"}),
        ]
    };
    let question = json!({"role": "user", "content": "Weather in Paris?"});
    let opening = json!([&example("Rome")[..], &example("Oslo"), &[question]].concat());
    let project = Project::with_suite(&format!(
        "
target:
  openai:
    base_url: {url}
    model: smollm2
    tools: [{{name: get_weather, parameters: {{type: object, properties: {{city: {{type: string}}}}, required: [city]}}}}]
    params: {{temperature: 0, max_tokens: 32, tool_choice: required, parallel_tool_calls: false}}
run: {{repeats: 1, timeout: 300}}
metrics: {{tool_calls: 1}}
cases:
  - id: weather
    turns:
      - {{input: {opening}, expected_calls: [{{name: get_weather, arguments: {{city: Paris}}}}]}}
      - {{input: 'Weather in Berlin?', expected_calls: [{{name: get_weather, arguments: {{city: Berlin}}}}]}}"
    ));
    let ran = project.run_and_accept();
    assert_eq!(ran.exits(0).case("weather/2")["tool_calls"][0]["arguments"]["city"], "Berlin");
}

#[test]
fn a_forbidden_tool_that_is_nearly_one_of_the_tools_does_not_load() {
    for (forbidden, code) in
        [("refnud", 2), ("Refund", 2), ("deleteAccount", 2), ("refund", 0), ("shell", 0)]
    {
        let project = Project::with_suite(&format!(
            "target: {{openai: {{model: m, tools: [{{name: refund}}, {{name: delete_account}}]}}}}\n\
             cases: [{{input: Hello, assert: [not_tool_calls: [{forbidden}]]}}]"
        ));
        let ran = project.evalgate(&["check"]);
        assert_eq!(ran.exits(code).printed().contains("did you mean"), code == 2, "{forbidden}");
    }
}
