//! The tool loop, and what goes back to a provider in it and between turns.

use serde_json::{Value, json};

use super::{Api, TOOLS, serving, spent, suite};
use crate::server::{Response, Server};

const STUBS: &str =
    "stubs: [{name: look, result: {city: Oslo}}, {name: refund, error: It has shipped}]";
const ONE_CASE: &str = "cases: [{id: a, input: Hi, assert: [contains: Oslo]}]";

/// Makes three calls, and then repeats the first result. Like Gemini, DeepSeek, OpenAI and Anthropic, it
/// refuses a request in which one of its earlier steps differs from what it said.
pub fn demanding(api: Api) -> Server {
    let calls = [("look", json!({"step": 1})), ("refund", json!({})), ("look", json!({"step": 2}))];
    let steps = [api.said("x", "", &calls), api.said("y", "Oslo", &[]), api.said("z", "Oslo", &[])];
    Server::new(move |asked| {
        let messages = api.messages(&asked.body);
        let is_own = |it: &&Value| it["role"] == "assistant" || it["id"].is_string();
        let own: Vec<_> = messages.iter().filter(is_own).cloned().collect();
        let ids: Vec<_> = api.results(&asked.body).iter().map(|it| it.0).collect();
        match (0..steps.len()).find(|&done| steps[..done].concat() == own) {
            Some(done) if done == 0 || ids == ["x1", "x2", "x3"] => {
                Response::ok(api.response(&steps[done], None))
            }
            _ => Response::status(400, "an earlier step was changed, or lacks a result"),
        }
    })
}

#[test]
fn a_model_is_given_each_result_with_its_own_step_as_it_came() {
    for api in Api::ALL {
        let server = demanding(api);
        let stubs = STUBS.replace("name: look,", "name: look, arguments: {step: 1},");
        let ran = suite(
            api,
            &server,
            TOOLS,
            &format!("{stubs}\nassert: [not_tool_calls: [erase]]\n{ONE_CASE}"),
        )
        .run();
        assert_eq!(
            (&ran.exits(0).case("a")["output"], spent(&ran, "target")),
            (&json!("Oslo"), [1, 200, 20])
        );
        let calls = &ran.case("a")["tool_calls"];
        assert_eq!(
            [&calls[0]["result"], &calls[1]["error"], &calls[2]["no_stub"]],
            [&json!(r#"{"city":"Oslo"}"#), &json!("It has shipped"), &json!(true)]
        );

        let last = server.asked().pop().unwrap().body;
        let texts: Vec<_> = api.results(&last).iter().map(|it| it.1).collect();
        let error = api.pick(["Error: ", "Error: ", ""]);
        assert_eq!(
            texts,
            [
                r#"{"city":"Oslo"}"#,
                &format!("{error}It has shipped"),
                &format!("{error}the tool has no result for these arguments")
            ]
        );
        if api == Api::Anthropic {
            let blocks = last["messages"][2]["content"].as_array().unwrap();
            assert_eq!(
                blocks.iter().map(|it| it["is_error"] == true).collect::<Vec<_>>(),
                [false, true, true]
            );
        }
    }
}

#[test]
fn a_later_turn_holds_the_earlier_replies_as_they_came() {
    let last = "{input: And now, assert: [contains: Oslo]}";
    for api in Api::ALL {
        for (stubs, between) in [(STUBS, ""), ("", "{input: [{role: tool, content: Oslo}]}, ")] {
            let server = demanding(api);
            let keys = format!("{stubs}\ncases: [{{id: a, turns: [Hi, {between}{last}]}}]");
            suite(api, &server, TOOLS, &keys).run().exits(0);
            assert_eq!(server.count(), 3);
        }
    }
}

#[test]
fn a_loop_and_its_turns_replay_from_a_cassette_until_a_stub_changes() {
    for api in Api::ALL {
        let server = demanding(api);
        let keys = format!(
            "cassette: true\n{STUBS}\ncases: [{{id: a, turns: [Hi, {{input: So, assert: [contains: Oslo]}}]}}]"
        );
        let project = suite(api, &server, TOOLS, &keys);
        project.evalgate(&["run", "--cassette", "record"]).exits(0);
        assert_eq!(project.run().exits(0).suite()["cassette"]["replayed"], 3);
        project.edit_suite("city: Oslo", "city: Bergen").run().exits(1).says("Bergen");
        assert_eq!(server.count(), 3);
    }
}

#[test]
fn a_loop_of_ten_steps_holds_each_message_once() {
    let stubs: Value = (0..9).map(|step| json!({"name": "look", "arguments": {"step": step}, "result": format!("found-{step}")})).collect();
    for api in Api::ALL {
        let server = serving(move |request| api.looking(request, 10, "Oslo"));
        let project = suite(api, &server, TOOLS, &format!("stubs: {stubs}\n{ONE_CASE}"));
        project.evalgate(&["run", "--shard", "1/1", "--out", "shards"]).exits(0);
        assert_eq!(server.count(), 10);
        let last = server.asked().pop().unwrap().body.to_string();
        let log: String = project
            .files()
            .into_iter()
            .filter(|it| it.0.starts_with("shards"))
            .map(|it| it.1)
            .collect();
        for step in 0..9 {
            let (result, signature) = (format!("found-{step}"), format!("\"signed-s{step}-\""));
            assert_eq!(
                [last.matches(&result), last.matches(&signature), log.matches(&result)]
                    .map(Iterator::count),
                [1; 3]
            );
        }
        assert_eq!(
            spent(
                project.evalgate(&["run", "--from", "shards", "--format", "json"]).exits(0),
                "target"
            ),
            [1, 1000, 100]
        );
    }
}

#[test]
fn a_loop_that_never_ends_holds_no_assertion_and_is_paid_for() {
    for (api, (limit, steps)) in
        Api::ALL.into_iter().zip([("", 10), (", max_steps: 1", 1), (", max_steps: 3", 3)])
    {
        let server = serving(move |request| api.looking(request, usize::MAX, ""));
        let keys =
            format!("{STUBS}\ncases: [{{id: a, input: Hi, assert: [not_tool_calls: [refund]]}}]");
        let project = suite(api, &server, &format!("{TOOLS}{limit}"), &keys);
        let ran = project.run();
        assert_eq!((ran.exits(1).value("assertions"), &ran.suite()["errors"]), (0.0, &json!(0)));
        assert_eq!(
            (server.count() as u64, spent(&ran, "target")),
            (steps, [1, 100 * steps, 10 * steps])
        );
        project.evalgate(&["run"]).exits(1).says("ran out of steps").says("`max_steps`");
    }
}

#[test]
fn a_step_that_is_retried_repeats_no_earlier_one() {
    for api in Api::ALL {
        let server = Server::new(move |asked| match asked.attempt {
            0 => Response::with_header(api.pick([429, 503, 529]), "Retry-After: 0"),
            _ => Response::ok(api.looking(&asked.body, 5, "Oslo")),
        });
        let project = suite(api, &server, TOOLS, &format!("{STUBS}\n{ONE_CASE}"));
        assert_eq!((spent(project.run().exits(0), "target"), server.count()), ([1, 500, 50], 10));
    }
}

#[test]
fn the_cap_on_calls_counts_each_step() {
    let server = serving(|request| Api::Responses.looking(request, 10, "Oslo"));
    let project = suite(Api::Responses, &server, TOOLS, &format!("{STUBS}\n{ONE_CASE}"));
    project.edit_suite("repeats: 1", "repeats: 1, max_calls: 4").run().says("max_calls");
    assert_eq!(server.count(), 4);
}

#[test]
fn a_call_without_an_id_gets_one_for_its_result() {
    let server = serving(|request| {
        let mut response = Api::Chat.looking(request, 3, "Oslo");
        response.pointer_mut("/choices/0/message/tool_calls/0/id").map(Value::take);
        response
    });
    suite(Api::Chat, &server, TOOLS, &format!("{STUBS}\n{ONE_CASE}")).run().exits(0);
    let last = server.asked().pop().unwrap().body;
    let ids = [1, 3].map(|at| last["messages"][at]["tool_calls"][0]["id"].as_str().unwrap());
    assert_ne!(ids[0], ids[1]);
    assert_eq!(Api::Chat.results(&last).iter().map(|it| it.0).collect::<Vec<_>>(), ids);
}

const SEARCHES: &str = "stubs: [{name: web_search, result: stubbed}]\ncases: [{id: a, input: Hi, assert: [tool_calls: [web_search]]}]";

#[test]
fn a_tool_that_openai_runs_is_a_call_with_its_result() {
    let action = json!({"type": "search", "query": "capital"});
    let search = json!({"type": "web_search_call", "id": "ws", "status": "completed", "action": action, "results": [{"snippet": "Oslo"}]});
    let server = serving(move |_| {
        Api::Responses
            .response(&[vec![search.clone()], Api::Responses.said("a", "Oslo", &[])].concat(), None)
    });
    let ran = suite(Api::Responses, &server, "tools: [{type: web_search}]", SEARCHES).run();
    let call =
        json!({"name": "web_search", "arguments": action, "result": r#"[{"snippet":"Oslo"}]"#});
    assert_eq!((&ran.exits(0).case("a")["tool_calls"], server.count()), (&json!([call]), 1));
    assert_eq!(server.asked()[0].body["tools"], json!([{"type": "web_search"}]));
}

#[test]
fn a_turn_that_anthropic_pauses_goes_on_and_its_call_gets_the_providers_result() {
    let server = serving(|request| {
        let page = json!({"type": "web_search_result", "title": "Norway", "encrypted_content": "unreadable"});
        let (blocks, reason) = match Api::Anthropic.messages(request).len() {
            1 => (
                json!([{"type": "text", "text": "It is "}, {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}]),
                "pause_turn",
            ),
            _ => (
                json!([{"type": "web_search_tool_result", "tool_use_id": "s", "content": [page]}, {"type": "text", "text": "Oslo."}]),
                "end_turn",
            ),
        };
        Api::Anthropic.response(&[json!({"content": blocks})], Some(reason))
    });
    let ran = suite(
        Api::Anthropic,
        &server,
        "tools: [{type: web_search_20250305, name: web_search}]",
        SEARCHES,
    )
    .run();
    assert_eq!(
        ran.exits(0).never_says("unreadable").never_says("pause_turn").case("a")["output"],
        "It is Oslo."
    );
    assert!(ran.case("a")["tool_calls"][0]["result"].as_str().unwrap().contains("Norway"));
    let last = server.asked().pop().unwrap().body;
    assert_eq!(
        (last["messages"].as_array().unwrap().len(), &last["tools"][0]["type"]),
        (2, &json!("web_search_20250305"))
    );
}

#[test]
fn a_loop_that_max_calls_stopped_goes_on_from_its_last_step() {
    for api in Api::ALL {
        let server = demanding(api);
        let project = suite(api, &server, TOOLS, &format!("{STUBS}\n{ONE_CASE}"));
        project
            .edit_suite("repeats: 1", "repeats: 1, max_calls: 1")
            .run()
            .exits(1)
            .says("`max_calls`");
        let resumed = project.evalgate(&["run", "--resume", "--format", "json"]);
        assert_eq!((server.count(), spent(resumed.exits(0), "target")), (2, [1, 200, 20]));
    }
}
