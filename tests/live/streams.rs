//! The `http` target on a service that streams.

use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::support::{Project, Ran, reference_rows};

const CHAT: &str = "output: /choices/0/delta/content";

/// Case `n` gets the stream at that position.
fn run(pointers: &str, streams: &[impl ToString]) -> Ran {
    let (count, streams) = (streams.len(), Vec::from_iter(streams.iter().map(|it| it.to_string())));
    let server = Server::new(move |asked| {
        let kind = "Content-Type: text/event-stream\r\n";
        Response::Whole(200, kind.into(), streams[asked.number()].clone())
    });
    let case = |n: usize| json!({"id": n.to_string(), "input": n.to_string(), "expected": "Oslo", "relevant": ["c"]});
    let ranking = if pointers.contains("contexts") { ", mrr: 0" } else { "" };
    let checks = if pointers.contains("call") { "assert: [not_tool_calls: [drop]]" } else { "" };
    let project = Project::with_suite(&format!(
        "target: {{http: {{url: '{}', {pointers}}}}}\nrun: {{repeats: 1, retries: 0, concurrency: 1, max_errors: 1000}}\n\
         reasoning: keep\n{checks}\nmetrics: {{exact_match: 0{ranking}}}\nregression: off\ndataset: data/s.jsonl",
        server.url
    ));
    project.write_rows("evals/data/s.jsonl", (0..count).map(case)).run()
}

/// A whole stream comes first, or the run would stop as it does when a service is down.
fn assert_are_cut(pointers: &str, whole: &str, parts: &[String]) {
    let ran = run(pointers, &[&[whole.to_owned()], parts].concat());
    assert!(ran.case("0")["error"].is_null());
    (1..=parts.len()).for_each(|id| _ = ran.has_error(&id.to_string(), "broke off"));
}

fn stream(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn chunk(content: &str, finish: Option<&str>) -> Value {
    json!({"object": "chat.completion.chunk", "choices": [{"delta": {"content": content}, "finish_reason": finish}]})
}

#[test]
fn the_pieces_are_joined_however_the_stream_is_framed() {
    let mut random = fastrand::Rng::with_seed(25);
    let pieces = ["a", " ", "é北", "\n\n", "data: x", "[DONE]", "\"", "candidates", "\r", "42"];
    let (mut texts, mut streams) = (Vec::new(), Vec::new());
    for _ in 0..40 {
        let (mut text, mut stream) =
            (String::new(), random.choice(["", "\u{feff}"]).unwrap().to_owned());
        let middle: Vec<_> =
            (0..random.usize(..9)).map(|_| random.choice(pieces).unwrap()).collect();
        for piece in [&["<"], &middle[..], &[">"]].concat() {
            text += piece;
            stream += random
                .choice(["", ": alive\n\n", "id: 7\n", "event: ping\ndata: 12:00\n\n"])
                .unwrap();
            stream +=
                random.choice(["data:{\"t\":", "data: {\"t\": ", "data: {\ndata: \"t\":"]).unwrap();
            stream += &format!("{}}}\n\n", json!(piece));
        }
        stream +=
            random.choice(["", "data: [DONE]\n\n", "data: [DONE]", "event: end\n\n"]).unwrap();
        streams.push(stream.replace('\n', random.choice(["\n", "\r\n", "\r"]).unwrap()));
        texts.push(text);
    }
    let ran = run("output: /t", &streams);
    for (id, text) in texts.iter().enumerate() {
        assert_eq!(ran.case(&id.to_string())["output"], *text, "{:?}", streams[id]);
    }
}

#[test]
fn plain_pieces_and_lines_of_json_are_joined_too() {
    let ran = run(
        "output: ''",
        &["data: It\n\ndata:  is \n\ndata: 42\n\n", "data: \"Os\"\n\ndata: \"lo\"\n\n"],
    );
    assert_eq!([&ran.case("0")["output"], &ran.case("1")["output"]], ["It is 42", "Oslo"]);
    let start = "{\"response\":\"Os\",\"done\":false}\n";
    let ran = run(
        "output: /response",
        &[&format!("{start}{{\"response\":\"lo\",\"done\":true}}\n"), start],
    );
    assert_eq!(ran.has_error("1", "broke off").case("0")["output"], "Oslo");
}

#[test]
fn a_stream_that_fails_is_never_scored() {
    let start = stream(&[chunk("", None), chunk("Oslo", None)]);
    let end = stream(&[chunk("", Some("stop"))]);
    let failures = [
        (
            format!("{start}data: {{\"error\": {{\"message\": \"Overloaded\"}}}}\n\n{end}"),
            "Overloaded",
        ),
        (format!("{start}event: error\ndata: no database\n\n{end}"), "an error: `no database`"),
        (format!("{start}data: Internal Server Error\n\n{end}"), "not JSON"),
        (start.clone() + &stream(&[chunk("", Some("content_filter"))]), "a content filter"),
        (
            stream(&[chunk("", None), chunk("", Some("length"))]),
            "no event of the stream has output",
        ),
        (stream(&[json!({"text": "Oslo"})]), "no event of the stream has output at `/choices/0"),
    ];
    let streams = failures.iter().map(|(stream, _)| stream.clone());
    let ran = run(CHAT, &Vec::from_iter([start + &end].into_iter().chain(streams)));
    failures.iter().zip(1..).for_each(|((_, why), id)| _ = ran.has_error(&format!("{id}"), why));
}

#[test]
fn a_stream_that_is_cut_anywhere_is_an_error() {
    let whole = stream(&[chunk("Os", None), chunk("lo", Some("stop"))]);
    let length = whole.trim_end().len();
    let parts = (0..length).step_by(7).chain([length - 1, whole.find("\n\n").unwrap() + 2]);
    assert_are_cut(CHAT, &whole, &Vec::from_iter(parts.map(|cut| whole[..cut].to_owned())));
    assert_eq!(run(CHAT, &[&whole[..length]]).value("exact_match"), 1.0);
}

#[test]
fn only_one_kind_of_event_gives_the_answer() {
    let said = |kind: &str, text: &str| json!({"type": kind, "text": text});
    let thinks =
        stream(&[said("reasoning-delta", "Hm."), said("token", "Os"), said("token", "lo")]);
    let repeats = thinks.clone() + &stream(&[said("final", "Oslo")]);
    let ran = run("output: /text", &[&thinks, &repeats]);
    assert_eq!(ran.has_error("1", "`token` and `final`").case("0")["output"], "Oslo");
    assert_eq!(run("output: /text, event: token", &[&thinks, &repeats]).value("exact_match"), 1.0);
}

#[test]
fn lists_are_gathered_and_no_call_is_missed() {
    let call = json!({"call": {"name": "find", "arguments": {"id": 1}}});
    let sources =
        |ids: &[&str]| json!({"sources": Vec::from_iter(ids.iter().map(|id| json!({"id": id})))});
    let failed = json!({"type": "tool_result", "error": "not found"});
    let events =
        [sources(&["a"]), call.clone(), failed, call, sources(&["a", "b"]), sources(&["c"])];
    let answer = stream(&[json!({"text": "Oslo", "sources": [{"id": "c"}]})]);
    let streams = [stream(&events) + &answer, answer];
    let ran = run("output: /text, contexts: /sources, tool_calls: /call", &streams);
    assert_eq!(ran.case("0")["tool_calls"].as_array().unwrap().len(), 2);
    assert_eq!(ran.case("0")["scores"]["mrr"], 0.333333);
    run("output: /text, tool_calls: /calls", &streams).has_error("0", "tool_calls at `/calls`");
}

#[test]
fn a_call_that_only_its_events_name_marks_is_not_missed() {
    let call = "event: tool_call\ndata: {\"name\": \"drop\", \"arguments\": {}}\n\n";
    let answer = stream(&[json!({"text": "Oslo"})]);
    let streams = [answer.clone(), call.to_owned() + &answer];
    run("output: /text, tool_calls: /calls", &streams).has_error("1", "tool_calls at `/calls`");
}

#[test]
fn tokens_are_counted_from_all_events_however_the_stream_ends() {
    let ended = |reason: &str, last: &str| {
        stream(&[
            json!({"type": "message_start", "message": {"usage": {"input_tokens": 100, "output_tokens": 1}}}),
            json!({"type": "content_block_delta", "delta": {"text": "Oslo"}}),
            json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 10}}),
            json!({"type": last}),
        ])
    };
    let ends = ["end_turn", "refusal", "content_filter"].map(|it| ended(it, "message_stop"));
    let streams = [&ends[..], &[ended("", "error"), ended("", "ping")]].concat();
    for usage in ["/usage", "/message/usage"] {
        let ran = run(&format!("output: /delta/text, usage: {usage}"), &streams);
        let spent = &ran.says("`refusal` in 1 case").suite()["spent"]["target"];
        assert_eq!([&spent["input_tokens"], &spent["output_tokens"]], [500, 50]);
    }
}

/// The text that each vendor's reference says a stream has.
fn text_of(api: &str, events: &[Value]) -> String {
    let all = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let texts = |event: &Value| match api {
        "chat" => vec![event["choices"][0]["delta"]["content"].clone()],
        "anthropic" if event["delta"]["type"] == "text_delta" => {
            vec![event["delta"]["text"].clone()]
        }
        // This event repeats the whole text, so it checks the pieces.
        "responses" if event["type"] == "response.output_text.done" => vec![event["text"].clone()],
        "responses" if event["type"] == "response.refusal.done" => vec![event["refusal"].clone()],
        "gemini" => (all(&event["candidates"][0]["content"]["parts"]).iter())
            .filter(|part| part["thought"] != true)
            .map(|part| part["text"].clone())
            .collect(),
        _ => Vec::new(),
    };
    events.iter().flat_map(texts).filter_map(|text| text.as_str().map(String::from)).collect()
}

#[test]
#[ignore = "needs the reference data"]
fn real_streams_give_their_text_and_their_first_halves_give_errors() {
    for (api, pointer) in [
        ("chat", CHAT),
        ("responses", "output: /delta"),
        ("anthropic", "output: /delta/text"),
        ("gemini", "output: /candidates/0/content/parts/*/text"),
    ] {
        let rows = reference_rows(&format!("data/exchanges/{api}.jsonl"));
        let exchanges = rows.iter().flat_map(|row| row["exchanges"].as_array().unwrap());
        let streams: Vec<&str> = exchanges
            .filter(|it| {
                it["status"] == 200 && it["content_type"].to_string().contains("event-stream")
            })
            .map(|it| it["response"].as_str().unwrap())
            .collect();
        let (ran, mut with_text) = (run(pointer, &streams), 0);
        for (id, stream) in streams.iter().enumerate() {
            let data = stream.lines().filter_map(|line| line.strip_prefix("data:"));
            let events: Vec<Value> = data.filter_map(|it| serde_json::from_str(it).ok()).collect();
            let (id, text) = (id.to_string(), text_of(api, &events));
            if text.trim().is_empty() {
                ran.has_error(&id, "no event of the stream has output");
            } else {
                assert_eq!(ran.case(&id)["output"], text, "{api} {}", ran.case(&id));
                with_text += 1;
            }
        }
        println!("{api}: {with_text} of {} streams have text", streams.len());
        assert!(with_text > 15);
        let half = |it: &&str| String::from_utf8_lossy(&it.as_bytes()[..it.len() / 2]).into_owned();
        let whole = (0..streams.len()).find(|id| ran.case(&id.to_string())["error"].is_null());
        assert_are_cut(pointer, streams[whole.unwrap()], &Vec::from_iter(streams.iter().map(half)));
    }
}
