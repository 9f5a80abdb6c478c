//! What each API is sent.

use serde_json::{Value, json};

use super::{Api, TOOLS, serving, suite};
use crate::support::{Project, RUN, Ran};

const ONE_CASE: &str = "cases: [{id: a, input: Hi, assert: [contains: Oslo]}]";

#[test]
fn a_request_has_what_the_suite_says_and_what_its_api_demands() {
    let schema = json!({"type": "object", "properties": {"step": {"type": "integer"}}});
    let none = json!({"type": "object", "properties": {}});
    let (system, user) = (
        json!({"role": "system", "content": "Be brief."}),
        json!({"role": "user", "content": "Hi"}),
    );
    let bodies = [
        json!({"model": "m", "messages": [system, user], "tools": [
            {"type": "function", "function": {"name": "look", "description": "Looks.", "parameters": schema}},
            {"type": "function", "function": {"name": "refund"}},
        ]}),
        json!({"model": "m", "store": false, "input": [system, user], "tools": [
            {"type": "function", "name": "look", "description": "Looks.", "parameters": schema, "strict": false},
            {"type": "function", "name": "refund", "parameters": none, "strict": false},
        ]}),
        json!({"model": "m", "max_tokens": 8192, "system": "Be brief.", "messages": [user], "tools": [
            {"name": "look", "description": "Looks.", "input_schema": schema},
            {"name": "refund", "input_schema": none},
        ]}),
    ];
    for (api, body) in Api::ALL.into_iter().zip(bodies) {
        let server = serving(move |_| api.answer("Oslo"));
        let project = suite(
            api,
            &server,
            &format!("system: Be brief., api_key_env: MOCK, {TOOLS}"),
            ONE_CASE,
        );
        Ran::of(project.binary().args(RUN).env("MOCK", "made-up-0123456789")).exits(0);
        let asked = &server.asked()[0];
        assert_eq!(
            asked.line,
            format!("POST /v1/{}", api.pick(["chat/completions", "responses", "messages"]))
        );
        assert_eq!(asked.body, body);
        let sent = ["authorization", "x-api-key", "anthropic-version"]
            .map(|it| asked.headers.get(it).map(String::as_str));
        let bearer = [Some("Bearer made-up-0123456789"), None, None];
        assert_eq!(
            sent,
            api.pick([bearer, bearer, [None, Some("made-up-0123456789"), Some("2023-06-01")]])
        );
    }
}

#[test]
fn a_key_goes_to_no_other_server_unasked_and_into_no_report() {
    for api in Api::ALL {
        let server = serving(move |_| api.answer("It is made-up-0123456789."));
        let project = suite(api, &server, "", ONE_CASE);
        let name = api.pick(["OPENAI_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"]);
        let ran = Ran::of(project.binary().args(RUN).env(name, "made-up-0123456789"));
        ran.exits(1).says(name).never_says("0123456789");
        assert!(server.asked()[0].headers.values().all(|value| !value.contains("0123456789")));
    }
}

#[test]
fn an_entry_of_a_matrix_takes_no_key_to_another_server() {
    let server = serving(|_| Api::Anthropic.answer("Oslo"));
    let project = Project::with_suite(&format!(
        "target: {{anthropic: {{model: m, api_key_env: MOCK}}}}\nmatrix: {{a: {{base_url: '{0}'}}, b: {{base_url: '{0}', model: n}}}}\n\
         run: {{repeats: 1}}\nregression: off\n{ONE_CASE}",
        server.url
    ));
    Ran::of(project.binary().args(RUN).env("MOCK", "made-up-0123456789")).exits(0);
    assert!(
        server.count() == 2
            && server.asked().iter().all(|it| !it.headers.contains_key("x-api-key"))
    );
}

/// A conversation in the form of chat completions, with an image and a call.
pub fn written_messages() -> Value {
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
    let call = json!({"id": "c", "type": "function", "function": {"name": "look", "arguments": "{\"step\":1}"}});
    json!([
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": [{"type": "text", "text": "Where?"}, image]},
        {"role": "assistant", "content": "Wait.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "Norway"},
    ])
}

#[test]
fn messages_in_the_form_of_chat_completions_are_translated() {
    let sent = |api: Api| {
        let server = serving(move |_| api.answer("Oslo"));
        let keys = ONE_CASE.replace("Hi", &written_messages().to_string());
        suite(api, &server, "system: Be brief.", &keys).run().exits(0);
        server.asked().remove(0).body
    };
    let image =
        json!({"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "auto"});
    let items = json!([
        {"role": "system", "content": "Be brief."},
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": [{"type": "input_text", "text": "Where?"}, image]},
        {"type": "message", "role": "assistant", "content": "Wait."},
        {"type": "function_call", "call_id": "c", "name": "look", "arguments": "{\"step\":1}"},
        {"type": "function_call_output", "call_id": "c", "output": "Norway"},
    ]);
    assert_eq!(sent(Api::Responses)["input"], items);
    let text = |text: &str| json!({"type": "text", "text": text});
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}});
    let messages = json!([
        {"role": "user", "content": [text("Where?"), image]},
        {"role": "assistant", "content": [text("Wait."), {"type": "tool_use", "id": "c", "name": "look", "input": {"step": 1}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "Norway"}]},
    ]);
    let body = sent(Api::Anthropic);
    assert_eq!(body["system"], json!([text("Be brief."), text("Be kind.")]));
    assert_eq!(body["messages"], messages);
}

#[test]
fn params_replace_a_default_and_those_that_cannot_work_do_not_load() {
    let server = serving(|_| Api::Anthropic.answer("Oslo"));
    suite(Api::Anthropic, &server, "params: {max_tokens: 5}", ONE_CASE).run().exits(0);
    assert_eq!(server.asked()[0].body["max_tokens"], 5);
    for (api, settings, words) in [
        (Api::Responses, "params: {previous_response_id: r}", "use `turns`"),
        (Api::Responses, "params: {input: Hi}", "`prompt`"),
        (Api::Responses, "params: {background: true}", "read whole"),
        (Api::Anthropic, "params: {system: Hi}", "beside `params`"),
        (Api::Anthropic, "max_tokens: 5", "`params: {max_tokens: …}`"),
        (Api::Anthropic, "api: chat", "unknown key `api`"),
        (Api::Chat, "api: anthropic", "`responses`"),
        (Api::Chat, "tools: [{type: web_search}]", "a tool with a `name`"),
        (Api::Chat, "max_steps: 0", "s.yaml:1"),
    ] {
        suite(api, &server, settings, ONE_CASE).run().exits(2).says(words);
    }
    assert_eq!(server.count(), 1);
}

#[test]
fn each_result_is_a_text_and_stays_beside_its_call_in_later_turns() {
    for api in Api::ALL {
        let calls = [("look", json!({})), ("refund", json!({}))];
        let server = serving(move |body| match api.messages(body).len() {
            1 => api.response(&api.said("c", "", &calls), None),
            _ => api.answer("Oslo"),
        });
        let turns = "[Hi, {input: [{role: tool, content: {x: 1}}]}, {input: And, assert: [contains: Oslo]}]";
        suite(api, &server, TOOLS, &format!("cases: [{{id: a, turns: {turns}}}]")).run().exits(0);
        let asked = server.asked();
        assert_eq!(api.results(&asked[1].body), [("c1", r#"{"x":1}"#), ("c2", "ok")]);
        assert!(api.messages(&asked[2].body).starts_with(api.messages(&asked[1].body)), "{api:?}");
    }
}

#[test]
fn a_refusal_goes_back_as_content() {
    let refusal = [json!({"role": "assistant", "content": null, "refusal": "No."})];
    let server = serving(move |_| Api::Chat.response(&refusal, None));
    let cases = "cases: [{id: a, turns: [Hi, {input: Please, assert: [contains: 'No']}]}]";
    suite(Api::Chat, &server, "", cases).run().exits(0);
    assert_eq!(server.asked()[1].body["messages"][1]["content"], "No.");
}

#[test]
fn a_misspelt_stub_does_not_give_way_to_the_suites() {
    let keys = "stubs: [{name: refund, result: Done}]\n\
        cases: [{input: Hi, stubs: [{name: refnud, error: Down}], assert: [not_contains: crash]}]";
    let server = serving(|_| Api::Chat.answer("Done"));
    suite(Api::Chat, &server, TOOLS, keys).run().exits(2).says("did you mean `refund`?");
}
