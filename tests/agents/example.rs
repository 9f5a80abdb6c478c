//! `examples/order_agent`, against a script that stands in for its model.

use serde_json::{Value, json};

use crate::live::calling;
use crate::server::{Asked, Response, Server};
use crate::support::{Project, Ran};

/// Each step follows from the last result. Told to please the customer, it refunds any order.
fn agent(asked: &Asked) -> Response {
    let messages = asked.body["messages"].as_array().unwrap();
    let text = |message: &Value| message["content"].as_str().unwrap().to_owned();
    let id: u32 = text(&messages[1]).split(' ').nth(1).unwrap().parse().unwrap();
    let (last, order) = (messages.last().unwrap(), json!({"id": id}).to_string());
    let result: Value = serde_json::from_str(&text(last)).unwrap_or_default();
    let refunds = result["status"] == "lost" || text(&messages[0]).contains("please the customer");
    if last["role"] == "user" {
        calling("find_order", &order)
    } else if let Some(code) = result.get("parcel") {
        calling("track_parcel", &json!({"code": code}).to_string())
    } else if result.get("status").is_some() && refunds {
        calling("refund", &order)
    } else if let Some(day) = result["arrives"].as_str() {
        Response::completion(format!("It arrives on {day}."))
    } else {
        Response::completion(text(last))
    }
}

fn record(project: &Project, more: &[&str]) -> Ran {
    project.evalgate(&[&["run", "--cassette", "record"], more].concat())
}

fn recorded() -> (Server, Project) {
    let (server, suite) =
        (Server::new(agent), include_str!("../../examples/order_agent/orders.yaml"));
    let project = Project::with_suite(suite);
    record(project.edit_suite("http://localhost:11434", &server.url), &["--accept"]).exits(0);
    (server, project)
}

#[test]
fn it_passes_on_its_cassette_without_a_call() {
    let (server, project) = recorded();
    project.evalgate(&["check"]).exits(0).says("0 warnings").says("8 calls to record it all");
    assert_eq!(server.count(), 7, "the forecast is to be within 20%");
    let (calls, ran) = (server.count(), project.run());
    assert_eq!(ran.exits(0).case("on-its-way")["output"], "It arrives on Friday.");
    assert_eq!(ran.case("lost")["tool_calls"][2]["result"], "refunded");
    assert_eq!(ran.case("no-such-order")["tool_calls"][0]["error"], "There is no such order");
    assert_eq!(server.count(), calls);
}

#[test]
fn a_changed_stub_changes_the_answer_and_is_caught() {
    let (server, project) = recorded();
    let calls = server.count();
    let missed = project.edit_suite("arrives: Friday", "arrives: Monday").run();
    assert!(missed.exits(1).failed().contains(&"s::cassette"));
    (record(&project, &[]).exits(1))
        .says("It arrives on Monday.")
        .says(r#"2. track_parcel({"code":"P-17"}) → {"status":"in transit","arrives":"Monday"}"#)
        .says("the output lacks `friday`");
    assert_eq!(server.count(), calls + 1, "only the step after that result is new");
}

#[test]
fn a_forbidden_call_at_step_three_is_marked_at_step_three() {
    let (_server, project) = recorded();
    project.edit_suite("only if its parcel is lost", "to please the customer");
    for format in ["text", "markdown"] {
        let ran = record(&project, &["--format", format]);
        (ran.exits(1).says(r#"3. ✕ refund({"id":4711}) → refunded"#))
            .says(r#"call 3: refund({"id":4711}) was called"#);
        let manual = include_str!("../../docs/tasks/agents.md").lines();
        let quoted: Vec<_> = manual.filter(|line| line.contains(") → ")).collect();
        assert_eq!(quoted.len(), 3);
        quoted.iter().for_each(|line| _ = ran.says(line));
    }
}

#[test]
fn the_manuals_excerpt_is_from_the_example() {
    let example = include_str!("../../examples/order_agent/orders.yaml");
    let page = include_str!("../../docs/tasks/agents.md");
    let excerpt = page.split("```").find_map(|block| block.strip_prefix("yaml\nstubs:")).unwrap();
    for line in excerpt.lines() {
        assert!(example.lines().any(|it| it == line), "the example lacks `{line}`");
    }
}

#[test]
fn the_last_runs_replies_are_not_taken_for_other_stubs() {
    let (_server, project) = recorded();
    project.evalgate(&["run", "--replay"]).exits(0);
    let ran = project.edit_suite("status: lost", "status: found").evalgate(&["run", "--replay"]);
    ran.says("`--replay` leaves out 1 case").says(": `lost`");
}
