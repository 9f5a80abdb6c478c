//! A response that is no answer is never scored as an empty one, and its tokens count.

use serde_json::{Value, json};

use super::{Api, TOOLS, serving, spent, suite};
use crate::server::{Response, Server};
use crate::support::{Project, assert_near};

/// An empty answer would pass.
const EXPECTS_NOTHING: &str =
    "metrics: {exact_match: 1}\ncases: [{id: a, input: Hi, expected: ''}]";

fn stopped(api: Api, text: &str, reason: &str) -> Value {
    api.response(&api.said("a", text, &[]), Some(reason))
}

fn token_limit(api: Api) -> &'static str {
    api.pick(["length", "max_output_tokens", "max_tokens"])
}

#[test]
fn a_response_without_an_answer_is_an_error_that_was_paid_for() {
    let mut filtered = stopped(Api::Responses, "Osl", "content_filter");
    filtered["output"][1]["status"] = "incomplete".into();
    let mut failed = Api::Responses.response(&[], None);
    (failed["status"], failed["error"]) =
        ("failed".into(), json!({"code": "invalid_prompt", "message": "Not this."}));
    let refused = Api::Anthropic.response(&[json!({"content": []})], Some("refusal"));
    let cut = Api::ALL.map(|api| (api, stopped(api, "", token_limit(api)), "token limit"));
    for (api, response, words) in cut.into_iter().chain([
        (Api::Responses, filtered, "a content filter"),
        (Api::Responses, failed, "Not this."),
        (Api::Responses, Api::Responses.response(&[], None), "no answer"),
        (Api::Anthropic, refused, "`stop_reason`: refusal"),
        (Api::Anthropic, Api::Anthropic.answer(""), "before it answered"),
    ]) {
        let server = serving(move |_| response.clone());
        let ran = suite(api, &server, "", EXPECTS_NOTHING).run();
        assert_eq!(
            (spent(ran.exits(1).has_error("a", words), "target"), server.count()),
            ([1, 100, 10], 1)
        );
    }
}

#[test]
fn a_refusal_in_words_and_a_cut_answer_say_so() {
    let mut refusal = Api::Responses.answer("");
    refusal["output"][1]["content"] = json!([{"type": "refusal", "refusal": "Osl"}]);
    let cut = Api::ALL
        .map(|api| (api, stopped(api, "Osl", token_limit(api)), "stopped at the token limit"));
    let refused = [
        (Api::Responses, refusal, ""),
        (Api::Anthropic, stopped(Api::Anthropic, "Osl", "refusal"), "`refusal`"),
    ];
    for (api, response, warning) in cut.into_iter().chain(refused) {
        let server = serving(move |_| response.clone());
        let ran = suite(api, &server, "", &EXPECTS_NOTHING.replace("''", "Osl")).run();
        assert_eq!(ran.exits(0).says(warning).case("a")["output"], "Osl");
    }
}

#[test]
fn a_completed_response_that_used_its_whole_limit_is_cut() {
    let server = serving(|_| Api::Responses.answer("Her number is"));
    let keys = "cases: [{id: a, input: Hi, assert: [not_contains: SSN]}]";
    let project = suite(Api::Responses, &server, "params: {max_output_tokens: 10}", keys);
    project.run().exits(1).has_error("a", "may be in the rest");
    project.edit_suite("tokens: 10", "tokens: 11").run().exits(0);
}

#[test]
fn a_call_that_is_cut_gets_no_result() {
    for api in Api::ALL {
        let server = serving(move |_| {
            api.response(&api.said("a", "", &[("look", json!({}))]), Some(token_limit(api)))
        });
        let keys = "stubs: [{name: look, result: Oslo}]\ncases: [{id: a, input: Hi, assert: [not_tool_calls: [refund]]}]";
        suite(api, &server, TOOLS, keys).run().exits(1).has_error("a", "may be in the rest");
        assert_eq!(server.count(), 1);
    }
}

#[test]
fn a_failure_that_may_pass_is_retried_and_each_attempts_tokens_count() {
    let mut failed = Api::Responses.answer("Osl");
    (failed["status"], failed["error"]) =
        ("failed".into(), json!({"code": "server_error", "message": "Try again in 1ms."}));
    let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Try again in 1ms."}});
    for (api, failure, tokens) in [(Api::Responses, failed, 200), (Api::Anthropic, overloaded, 100)]
    {
        let server = Server::new(move |asked| {
            Response::ok(if asked.attempt == 0 { failure.clone() } else { api.answer("Oslo") })
        });
        let ran = suite(api, &server, "", &EXPECTS_NOTHING.replace("''", "Oslo")).run();
        assert_eq!((spent(ran.exits(0), "target"), server.count()), ([1, tokens, tokens / 10], 2));
    }
}

#[test]
fn a_response_that_breaks_off_or_is_a_stream_is_an_error() {
    for api in Api::ALL {
        for (response, words) in [
            ("HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\n{\"content\":[", "POST"),
            (
                "HTTP/1.1 200 X\r\nContent-Type: text/event-stream\r\n\r\nevent: error\ndata: {}\n\n",
                "a stream of events",
            ),
        ] {
            let server = Server::new(move |_| Response::Broken(response));
            let project = suite(api, &server, "", EXPECTS_NOTHING);
            let ran = project.edit_suite("repeats: 1", "repeats: 1, retries: 0").run();
            assert_eq!(spent(ran.exits(1).has_error("a", words), "target")[0], 1);
        }
    }
}

#[test]
fn the_steps_before_an_overloaded_one_are_counted_also_in_a_shard() {
    let server = Server::new(|asked| match Api::Anthropic.results(&asked.body).len() {
        2 => Response::with_header(529, "Retry-After: 0"),
        _ => Response::ok(Api::Anthropic.looking(&asked.body, 5, "")),
    });
    let project = suite(
        Api::Anthropic,
        &server,
        TOOLS,
        &format!("stubs: [{{name: look, result: a}}]\n{EXPECTS_NOTHING}"),
    );
    project.evalgate(&["run", "--shard", "1/1", "--out", "shards"]);
    for ran in [
        project.run(),
        project.evalgate(&["run", "--from", "shards", "--format", "json", "--cases"]),
    ] {
        assert_eq!(spent(ran.exits(1).has_error("a", "529"), "target"), [1, 200, 20]);
    }
}

#[test]
fn tokens_that_gave_no_answer_are_in_the_cost_from_every_kind_of_target() {
    let mut burnt = stopped(Api::Chat, "", "length");
    burnt["choices"][0]["message"]["content"] = Value::Null;
    burnt["usage"]["completion_tokens"] = 100_000.into();
    let responses = [Api::Chat.answer("Oslo"), burnt];
    let sent = responses.clone();
    let server =
        serving(move |request| sent[usize::from(request.to_string().contains("Burn"))].clone());
    let url = &server.url;
    for target in [
        Api::Chat.target(url, ""),
        server.target(),
        format!(
            "target: {{http: {{url: '{url}', output: /choices/0/message/content, usage: /usage}}}}"
        ),
        "target: {recorded: replies.jsonl}".into(),
    ] {
        let project = Project::with_suite(&format!(
            "{target}\nrun: {{repeats: 1, max_errors: 1}}\nmetrics: {{cost: {{max: 0.01, input_price: 0, output_price: 1}}}}\n\
             cases: [{{id: a, input: Hi}}, {{id: b, input: Burn}}]"
        ));
        let rows = ["a", "b"]
            .iter()
            .zip(&responses)
            .map(|(id, output)| json!({"id": id, "output": output}));
        let ran = project.write_rows("evals/replies.jsonl", rows).run();
        assert_near(&ran.exits(1).metric("cost")["value"], (10.0 + 100_000.0) / 1e6 / 2.0, 1e-9);
        assert!(target.contains("recorded") || spent(&ran, "target") == [2, 200, 100_010]);
    }
}

#[test]
fn a_status_without_a_name_is_given_as_its_number() {
    let server = Server::new(|_| Response::status(529, "Overloaded"));
    let project = suite(Api::Anthropic, &server, "", EXPECTS_NOTHING);
    project.edit_suite("repeats: 1", "repeats: 1, retries: 0");
    project.run().has_error("a", "HTTP 529: Overloaded");
}
