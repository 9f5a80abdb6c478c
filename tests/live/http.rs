//! The `http` target.

use serde_json::json;

use crate::server::{Response, Server};
use crate::support::{RUN, Ran};
use crate::{AWKWARD, asking, numbered};

fn target(server: &Server, path: &str, more: &str) -> String {
    format!("target: {{http: {{url: '{}{path}', {more}}}}}", server.url)
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap().as_bytes().to_vec();
    for part in parts {
        bytes.push(u8::from_str_radix(&part[..2], 16).unwrap());
        bytes.extend(part[2..].bytes());
    }
    String::from_utf8(bytes).unwrap()
}

#[test]
fn an_input_arrives_unchanged_in_a_body() {
    let server = Server::new(|_| Response::ok("fine"));
    let settings = "method: PUT, headers: {X-Case: 'case {{id}}'}, body: {q: '{{input}}', in: ['Q: {{input}}'], k: 5, v: '1.10'}";
    asking(&target(&server, "/ask", settings), json!(AWKWARD), "fine").run().exits(0);
    asking(&server.target(), json!(AWKWARD), "fine").run().exits(0);
    let [own, default] = &server.asked()[..] else { panic!("not two requests") };
    assert_eq!(
        own.body,
        json!({"q": AWKWARD, "in": [format!("Q: {AWKWARD}")], "k": 5, "v": "1.10"})
    );
    assert_eq!((&*own.line, &*own.headers["x-case"]), ("PUT /ask", "case c0"));
    assert_eq!(own.headers["content-type"], "application/json");
    assert_eq!(
        (&*default.line, &default.body),
        ("POST /ask", &json!({"id": "c0", "input": AWKWARD}))
    );
}

#[test]
fn an_input_arrives_unchanged_in_a_url() {
    let server = Server::new(|_| Response::ok("fine"));
    let keys = target(&server, "/é/{{input.page}}?k=5&q={{input.q}}", "");
    asking(&keys, json!({"page": "../a", "q": AWKWARD}), "fine").run().exits(0);
    let line = &server.asked()[0].line;
    let value = line.strip_prefix("GET /%C3%A9/..%2Fa?k=5&q=").unwrap();
    assert!(!value.contains(['&', '#', '+', ' ']), "{value}");
    assert_eq!(percent_decoded(value), AWKWARD);
}

#[test]
fn a_method_in_lower_case_is_sent_in_upper_case() {
    let server = Server::new(|_| Response::ok("fine"));
    for (method, line) in [("get", "GET /c0"), ("post", "POST /c0"), ("patch", "PATCH /c0")] {
        let keys = target(&server, "/{{id}}", &format!("method: {method}"));
        asking(&keys, json!("?"), "fine").run().exits(0);
        assert_eq!(server.asked().pop().unwrap().line, line);
    }
}

#[test]
fn a_line_break_cannot_start_another_header() {
    let server = Server::new(|_| Response::ok("fine"));
    let keys = target(&server, "/", "headers: {X-Question: '{{input}}'}");
    asking(&keys, json!("a\r\nX-Other: b"), "fine").run().has_error("c0", "line break");
    assert_eq!(server.count(), 0);
}

#[test]
fn pointers_find_each_part_of_the_reply() {
    let server = Server::new(|_| {
        Response::ok(
            r#"{"a/b": [{"text": 1.10}], "hits": [{"page": "no"}, {"page": "it is 1.10"}],
            "meta": {"prompt_tokens": 2000000, "completion_tokens": 0}}"#,
        )
    });
    let keys = target(&server, "/", "output: /a~1b/0/text, contexts: /hits/*/page, usage: /meta")
        + "\nmetrics: {exact_match: 1, answer_in_context@1: 0, answer_in_context@2: 1, cost: {max: 9, input_price: 3, output_price: 1}}";
    let ran = asking(&keys, json!("?"), "1.10").run();
    assert_eq!(ran.exits(0).case("c0")["output"], "1.10");
    assert_eq!((ran.value("answer_in_context@1"), ran.value("cost")), (0.0, 6.0));
}

#[test]
fn a_response_without_the_output_is_a_case_error_and_is_not_retried() {
    let server = Server::new(|asked| match asked.number() {
        0 => Response::ok("<html>Sign in</html>"),
        1 => Response::ok(json!({"result": "1"})),
        2 => Response::ok(json!({"answer": null})),
        3 => Response::Endless,
        4 => Response::with_header(307, "Location: /elsewhere"),
        n => Response::ok(json!({"answer": n})),
    });
    let ran = numbered(&target(&server, "/", "output: /answer"), 10).run();
    assert_eq!((ran.exits(1).value("exact_match"), server.count()), (0.5, 10));
    for (id, words) in [
        ("c0", "Sign in"),
        ("c1", "`/answer`"),
        ("c2", "`/answer`"),
        ("c3", "limit of 8 MiB"),
        ("c4", "/elsewhere"),
    ] {
        ran.has_error(id, words);
    }
}

#[test]
fn a_server_on_this_machine_is_not_asked_through_the_proxy() {
    let (server, proxy) =
        (Server::new(|_| Response::ok(0)), Server::new(|_| Response::status(403, "")));
    let project = numbered(&server.target(), 1);
    let mut binary = project.binary();
    binary.env("ALL_PROXY", &proxy.url).env_remove("NO_PROXY").env_remove("no_proxy");
    Ran::of(binary.args(RUN)).exits(0);
    assert_eq!((server.count(), proxy.count()), (1, 0));
}

#[test]
fn settings_that_cannot_work_are_load_errors() {
    for (settings, words) in [
        ("url: 'localhost:8000'", "not a valid"),
        ("url: 'http://localhost:80a/'", "not a valid"),
        ("url: 'http://{{input}}.localhost/'", "host or port"),
        ("url: 'http://localhost/{{question}}'", "unknown placeholder `{{question}}`"),
        ("url: 'http://localhost/{{input.q}}'", "`c0` (and of 1 more) has no field `q`"),
        ("url: 'http://localhost/', body: {q: input}", "the same request"),
        ("url: 'http://localhost/', body: '{\"q\": \"{{input}}\"}'", "outer quotes"),
        ("url: 'http://localhost/', method: GET, body: '{{input}}'", "has no `body`"),
        ("url: 'http://localhost/', output: '$.data[0].text'", "/data/0/text"),
        ("url: 'http://localhost/', headers: {'X Y': z}", "name of a header"),
        ("url: 'http://localhost/', method: gte", "did you mean `GET`"),
        ("url: 'http://localhost/', ouput: /a", "did you mean `output`"),
    ] {
        let project = numbered(&format!("target: {{http: {{{settings}}}}}"), 2);
        project.evalgate(&["check"]).exits(2).says(words).says("s.yaml:1");
    }
}

#[test]
fn one_error_page_for_every_case_does_not_pass_in_silence() {
    let checks = "run: {repeats: 1}\nmetrics: {contains: {value: secret, negate: true, min: 1}}";
    for (body, shown) in
        [("<h1>Down for\nrepair</h1>", "`<h1>Down for repair</h1>`"), ("", "empty")]
    {
        let server = Server::new(move |_| Response::ok(body));
        numbered(&format!("{}\n{checks}", server.target()), 4)
            .run()
            .says(&format!("all replies are alike: in 4 calls the output is {shown}"));
    }
}

#[test]
fn a_services_reasoning_earns_nothing() {
    let server = Server::new(|_| Response::ok("<think>Oslo?</think>Bergen"));
    let keys = server.target() + "\nmetrics: [contains]";
    assert_eq!(asking(&keys, json!("?"), "Oslo").run().value("contains"), 0.0);
}
