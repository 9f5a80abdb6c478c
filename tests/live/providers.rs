//! What providers and gateways send, beyond OpenAI's own description.

use std::time::Duration;

use serde_json::{Value, json};

use crate::numbered;
use crate::openai::target;
use crate::server::{Response, Server};
use crate::support::{Project, assert_near};

fn finished(reason: &str) -> Value {
    json!({"choices": [{"message": {"content": "0"}, "finish_reason": reason}]})
}

/// Sends this at the first attempt, and then the right answer.
fn failing_once(status: u16, body: impl ToString) -> Server {
    let body = body.to_string();
    Server::new(move |asked| match asked.attempt {
        0 => Response::status(status, &body),
        _ => Response::completion("0"),
    })
}

#[test]
fn a_wait_that_only_the_body_asks_for_is_kept() {
    let retry_info =
        json!({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "1s"});
    let server = failing_once(
        429,
        json!([{"error": {"code": 429, "message": "No quota.", "details": [retry_info]}}]),
    );
    assert_eq!(numbered(&target(&server, ""), 1).run().exits(0).value("exact_match"), 1.0);
    let asked = server.asked();
    assert!(asked[1].at - asked[0].at >= Duration::from_secs(1));
}

#[test]
fn a_passing_failure_under_status_200_is_retried() {
    let mut midway = finished("stop");
    midway["choices"][0]["error"] = json!({"code": 502, "message": "the provider went away"});
    let timed_out = json!({"error": {"code": 408, "message": "timed out"}});
    let by_pointer = |server: &Server| {
        format!("target: {{http: {{url: '{}', output: /choices/0/message/content}}}}", server.url)
    };
    for (body, by_any_service) in [
        (timed_out.to_string(), true),
        ("\n   \n".into(), true),
        (finished("insufficient_system_resource").to_string(), false),
        (midway.to_string(), false),
    ] {
        let server = failing_once(200, &body);
        numbered(&target(&server, ""), 1).run().exits(0);
        assert_eq!(server.count(), 2, "{body}");
        if by_any_service {
            numbered(&by_pointer(&server), 1).run().exits(0);
            assert_eq!(server.count(), 4, "{body}");
        }
    }
}

#[test]
fn a_filtered_output_is_an_error_and_an_unknown_ending_a_warning() {
    let run = |reason: &'static str| {
        let server = Server::new(move |_| Response::ok(finished(reason)));
        let ran = numbered(&target(&server, ""), 1).run();
        assert_eq!(server.count(), 1);
        ran
    };
    run("content_filter: PROHIBITED_CONTENT").exits(1).has_error("c0", "a content filter");
    run("repetition").exits(0).says("unknown `finish_reason` `repetition` in 1 case");
    run("end_turn").exits(0).never_says("finish_reason");
}

#[test]
fn gzip_is_read_and_another_encoding_is_named() {
    /// `0`, packed by Python's `gzip`.
    const ZERO: &[u8] =
        b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x33\x00\x00\x21\xdf\xdb\xf4\x01\x00\x00\x00";
    let run = |encoding, body| {
        numbered(&Server::new(move |_| Response::Packed(encoding, body)).target(), 1).run()
    };
    assert_eq!(run("gzip", ZERO).exits(0).value("exact_match"), 1.0);
    run("br", ZERO).exits(1).has_error("c0", "packed with `br`");
}

#[test]
fn reasoning_is_output_and_cached_tokens_are_input_from_every_kind_of_target() {
    let cost = "metrics: {cost: {max: 1, input_price: 1, output_price: 10}}";
    for (usage, expected) in [
        (json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 1010}), 0.0092),
        (
            json!({"input_tokens": 100, "output_tokens": 5, "cache_creation_input_tokens": 9000}),
            0.00915,
        ),
    ] {
        let mut body = finished("stop");
        (body["usage"], body["output"]) = (usage.clone(), "0".into());
        let sent = body.clone();
        let server = Server::new(move |_| Response::ok(&sent));
        let mut targets = vec![
            target(&server, ""),
            format!("target: {{http: {{url: '{}', output: /output, usage: /usage}}}}", server.url),
        ];
        targets.extend(
            cfg!(unix).then(|| "target: {command: {argv: [cat, reply.json], reply: json}}".into()),
        );
        for target in targets {
            let project = numbered(&format!("{target}\n{cost}"), 1);
            project.write("evals/reply.json", body.to_string());
            assert_near(&project.run().exits(0).metric("cost")["value"], expected, 1e-9);
        }
        let recorded = Project::with_suite(&format!(
            "{cost}\ncases: [{{input: q, output: a, usage: {usage}}}]"
        ));
        assert_near(&recorded.run().exits(0).metric("cost")["value"], expected, 1e-9);
    }
}
