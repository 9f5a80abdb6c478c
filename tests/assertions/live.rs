use serde_json::json;

use crate::holding;
use crate::server::{Asked, Response, Server};
use crate::support::Project;

/// Says yes if the criterion's last word is in the output.
pub fn judge(asked: &Asked) -> Response {
    let user = asked.body["messages"][1]["content"].as_str().unwrap();
    let text = |tag: &str| user.split_once(tag).unwrap().1.lines().nth(1).unwrap();
    let word = text("<criterion-").rsplit(' ').next().unwrap();
    let score = u8::from(text("<output-").contains(word));
    Response::completion(
        json!({"reason": format!("I looked for {word}."), "score": score}).to_string(),
    )
}

fn judged(server: &Server, keys: &str) -> Project {
    Project::with_suite(&format!("judge: {{base_url: '{}', model: m}}\n{keys}", server.url))
}

#[test]
fn a_rubric_is_the_judges_yes_or_no_with_its_reason_and_is_asked_once() {
    let server = Server::new(judge);
    let project = judged(
        &server,
        "\
metrics: {assertions: , each: {use: assertions, measure: each}, rubric: {value: Says Ann}}
cases:
- id: c
  input: {name: 'Ann {{input}}'}
  metadata: {secret: swordfish}
  output: Hello Ann
  assert: [rubric: Says Hello, rubric: {$file: data/rubric.md}, not_rubric: Says Ann]",
    );
    let ran = project.write("evals/data/rubric.md", "Greets {{input.name}} with Bye\n").run();
    assert_eq!(holding(&ran, "c"), [true, false, false]);
    assert_eq!(ran.case("c")["assertions"][1]["reason"], "the judge says no: I looked for Bye.");
    assert_eq!(ran.case("c")["assertions"][2]["reason"], "the judge says yes: I looked for Ann.");
    assert_eq!(ran.value("rubric"), 1.0);
    project.run();
    let asked: Vec<_> = server.asked().iter().map(|asked| asked.body.to_string()).collect();
    assert_eq!(asked.len(), 3);
    assert!(
        asked.concat().contains("Greets Ann {{input}} with")
            && !asked.concat().contains("swordfish")
    );
}

#[test]
fn a_judges_error_under_not_rubric_is_a_case_error_and_the_judge_is_given_up() {
    let server = Server::new(|_| Response::completion("I cannot say."));
    let case =
        |n| format!("- {{id: c{n}, input: q, output: a, assert: [not_rubric: Is rude {n}]}}\n");
    let keys =
        format!("run: {{concurrency: 1}}\ncases:\n{}", (0..30).map(case).collect::<String>());
    let ran = judged(&server, &keys).run();
    ran.exits(1).has_error("c0", "`not_rubric: Is rude 0` (evals/s.yaml:4): the judge's reply");
    assert_eq!((ran.value("assertions"), server.count()), (0.0, 8));
}

#[test]
fn a_judge_without_its_key_stops_the_suite_before_the_target_is_called() {
    let server = Server::new(|_| Response::ok("a"));
    let keys =
        format!("{}\ncases: [{{input: q, assert: [any_of: [rubric: Is kind]]}}]", server.target());
    let project = judged(&server, &keys);
    project
        .edit_suite("model: m", "model: m, api_key_env: EVALGATE_UNSET")
        .run()
        .says("EVALGATE_UNSET");
    assert_eq!(server.count(), 0);
}

const CASES: &str = "\
assert: [contains: ok]
run: {concurrency: 1}
cases:
- {id: text, input: Hi, description: private, metadata: {a: private}}
- id: chat
  input: [{role: user, content: 4711}, {role: assistant, content: '{{id}}'}, {role: user, name: ann, content: Why?}]
";

#[test]
fn messages_are_sent_as_such_after_the_targets_own() {
    let server = Server::new(|_| Response::completion("ok"));
    let project = Project::with_suite(&format!(
        "target:\n  openai:\n    base_url: '{}'\n    model: m\n    system: {{$file: data/system.json}}\n    \
         messages: {{$file: data/shots.yaml}}\n    params: {{stop: {{$file: data/stop.json}}}}\n    prompt: 'Q: {{{{input}}}}'\n{CASES}",
        server.url
    ));
    project
        .write("evals/data/system.json", "{\"be\": \"brief\"}\n")
        .write("evals/data/stop.json", "[\"x\"]");
    project.write("evals/data/shots.yaml", "- {role: assistant, content: 'On {{id}}'}");
    project.edit_suite("run: {", "run: {repeats: 1, ");
    project.run_and_accept().exits(0).says("sent without this `prompt`");
    let said = |role, content| json!({"role": role, "content": content});
    let system = said("system", "{\"be\": \"brief\"}\n");
    let last = json!({"role": "user", "name": "ann", "content": "Why?"});
    let wanted = [
        json!([system, said("assistant", "On text"), said("user", "Q: Hi")]),
        json!([
            system,
            said("assistant", "On chat"),
            said("user", "4711"),
            said("assistant", "{{id}}"),
            last
        ]),
    ];
    let mut sent: Vec<_> = server.asked().into_iter().map(|asked| asked.body).collect();
    sent.sort_by_key(|body| body["messages"].as_array().unwrap().len());
    assert_eq!(
        sent,
        wanted.map(|messages| json!({"model": "m", "stop": ["x"], "messages": messages}))
    );

    project.write("evals/data/system.json", "Be brief.\nGreet {{name}}.");
    project.evalgate(&["check"]).exits(2).says("evals/data/system.json:2");
}

#[test]
fn a_program_reads_messages_and_sees_no_description_or_metadata() {
    let project = Project::with_suite(&format!("target: {{command: [cat]}}\n{CASES}"));
    let ran = project.run();
    let request = |id| serde_json::from_str(ran.case(id)["output"].as_str().unwrap()).unwrap();
    let [text, chat]: [serde_json::Value; 2] = ["text", "chat"].map(request);
    assert_eq!(text, json!({"id": "text", "input": "Hi"}));
    assert_eq!([&chat["messages"][2]["content"], &chat["input"][2]["content"]], ["Why?"; 2]);
    for (old, new, words) in [
        ("role: assistant", "role: asistant", "did you mean `assistant`?"),
        ("content: 4711", "text: 4711", "has no `content`"),
        ("input: Hi", "input: [Hi]", "holds no messages"),
    ] {
        project.edit_suite(old, new).evalgate(&["check"]).exits(2).says(words);
    }
}
