//! Conversations.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::live::calling;
use crate::server::{Asked, Response, Server};
use crate::support::Project;

/// Conversations `c0`, `c1`, … of three turns, with the inputs `0.1`, `0.2`, `0.3`, `1.1`, ….
fn conversations(keys: &str, count: usize) -> Project {
    let project = Project::with_suite(&format!("{keys}\nmetrics: [contains]\ndataset: d.jsonl"));
    let turn = |n, turn| json!({"input": format!("{n}.{turn}"), "expected": "right"});
    let row = |n| json!({"id": format!("c{n}"), "turns": [turn(n, 1), turn(n, 2), turn(n, 3)]});
    project.write_rows("evals/d.jsonl", (0..count).map(row));
    project
}

fn contents(asked: &Asked) -> Vec<&str> {
    let messages = asked.body["messages"].as_array().unwrap();
    messages.iter().map(|message| message["content"].as_str().unwrap_or_default()).collect()
}

/// Each reply names its input, and has a number that no other has.
fn numbering(word: impl Fn(&str) -> Option<&'static str> + Send + Sync + 'static) -> Server {
    let count = AtomicUsize::new(0);
    Server::new(move |asked| {
        let input = asked.body["input"].as_str().unwrap();
        match word(input) {
            Some(word) => Response::ok(format!("{word} {input} #{}", count.fetch_add(1, SeqCst))),
            None => Response::status(400, "no"),
        }
    })
}

/// Every turn was sent its own conversation, and no reply was continued twice.
#[track_caller]
fn assert_threads_are_apart(asked: &[Asked]) {
    let mut continued = std::collections::HashSet::new();
    for contents in asked.iter().map(contents) {
        let (conversation, turn) = contents.last().unwrap().split_once('.').unwrap();
        assert_eq!(contents.len(), 2 * turn.parse::<usize>().unwrap() - 1);
        for (pair, turn) in contents.chunks_exact(2).zip(1..) {
            assert_eq!(pair[0], format!("{conversation}.{turn}"));
            assert!(pair[1].contains(&format!(" {} #", pair[0])), "{contents:?}");
        }
        assert!(
            contents.len() == 1 || continued.insert(contents[contents.len() - 2]),
            "{contents:?}"
        );
    }
}

#[test]
fn a_turn_sees_the_earlier_replies_of_its_own_repeat() {
    let server = numbering(|_| Some("right"));
    let project =
        conversations(&format!("{}\nrun: {{repeats: 3, concurrency: 8}}", server.target()), 5);
    let ran = project.run_and_accept();
    assert_eq!(ran.exits(0).case("c4/3")["scores"]["contains"], 1.0);
    assert_eq!(server.count(), 45);
    assert_threads_are_apart(&server.asked());
    assert_eq!(project.run().exits(0).metric("contains")["regression"]["clusters"], 5);
}

#[test]
fn under_auto_a_turn_that_is_asked_again_gets_a_conversation_of_its_own() {
    let is_broken = Arc::new(AtomicBool::new(false));
    let switch = Arc::clone(&is_broken);
    let server = numbering(move |it| {
        Some(if it == "1.3" && switch.load(SeqCst) { "wrong" } else { "right" })
    });
    let project =
        conversations(&format!("{}\nrun: {{repeats: auto, max_repeats: 4}}", server.target()), 4);
    project.run_and_accept().exits(0);
    let before = server.count();
    is_broken.store(true, SeqCst);
    let ran = project.run();
    assert_eq!(ran.exits(1).metric("contains")["regression"]["broken_ids"], json!(["c1/3"]));
    // One pass over 12 turns, and three more of the broken turn with the two before it.
    assert_eq!((server.count() - before, &ran.suite()["calls"]), (21, &json!(21)));
    assert_threads_are_apart(&server.asked());
}

#[test]
fn after_an_error_the_later_turns_take_no_call_and_a_resumed_run_goes_on_from_there() {
    let is_down = Arc::new(AtomicBool::new(true));
    let switch = Arc::clone(&is_down);
    let server = numbering(move |it| (it != "1.2" || !switch.load(SeqCst)).then_some("right"));
    let project = conversations(&format!("{}\nrun: {{repeats: 1}}", server.target()), 2);
    let ran = project.run();
    ran.exits(1).has_error("c1/2", "HTTP 400").has_error("c1/3", "an earlier turn errored");
    assert_eq!((server.count(), &ran.suite()["calls"]), (5, &json!(5)));
    is_down.store(false, SeqCst);
    project.evalgate(&["run", "--resume", "--accept"]).exits(0);
    let asked = server.asked();
    let failed = asked.iter().find(|it| it.body["id"] == "c1/2").unwrap();
    assert_eq!((asked.len(), &asked[5].body), (7, &failed.body));
    assert_threads_are_apart(&asked[5..]);
}

#[test]
fn shards_keep_each_conversation_whole() {
    let server = numbering(|_| Some("right"));
    let project = conversations(&format!("{}\nrun: {{repeats: 2}}", server.target()), 5);
    for shard in ["1/4", "2/4", "3/4", "4/4"] {
        project.evalgate(&["run", "--shard", shard, "--out", "shards"]).exits(0);
    }
    project.evalgate(&["run", "--from", "shards", "--accept"]).exits(0);
    assert_eq!(server.count(), 30);
    assert_threads_are_apart(&server.asked());
}

#[test]
fn a_model_gets_its_calls_back_with_a_result_for_each() {
    let server = Server::new(|asked| match contents(asked).last() {
        Some(&"Q: Where is it?" | &"Q: Cancel it.") => calling("find", "{}"),
        _ => Response::completion("Fine."),
    });
    let project = Project::with_suite(&format!(
        "
target: {{openai: {{model: m, base_url: '{}', system: S, prompt: 'Q: {{{{input}}}}', tools: [{{name: find}}]}}}}
metrics: {{tool_calls: 1}}
cases:
  - id: order
    must_pass: true
    turns:
      - {{input: 'Where is it?', expected_calls: [find]}}
      - input: [{{role: tool, content: shipped}}]
      - Cancel it.
      - {{input: Thanks., expected_calls: []}}",
        server.url
    ));
    project.edit_suite("cases:", "run: {repeats: 1}\ncases:").run_and_accept().exits(0);
    let call = json!({"role": "assistant", "content": null, "tool_calls": [{"id": "call_a1", "type": "function", "function": {"name": "find", "arguments": "{}"}}]});
    let said = |role: &str, content: &str| json!({"role": role, "content": content});
    let result =
        |content: &str| json!({"role": "tool", "tool_call_id": "call_a1", "content": content});
    assert_eq!(
        server.asked()[3].body["messages"],
        json!([
            said("system", "S"),
            said("user", "Q: Where is it?"),
            call,
            result("shipped"),
            said("assistant", "Fine."),
            said("user", "Q: Cancel it."),
            call,
            result("ok"),
            said("user", "Q: Thanks.")
        ])
    );
}

#[test]
fn what_a_transcript_repeats_of_earlier_turns_does_not_count_again() {
    let server = Server::new(|asked| {
        let mut messages = asked.body["history"].as_array().unwrap().clone();
        let name = contents(&Asked { body: json!({"messages": messages}), ..asked.clone() })
            .pop()
            .map(String::from);
        messages.push(json!({"role": "assistant", "tool_calls": [{"name": name}]}));
        messages.push(json!({"role": "tool", "content": "done"}));
        Response::ok(json!({"state": messages}))
    });
    let project = Project::with_suite(&format!(
        "
target: {{http: {{url: '{}', body: {{history: '{{{{messages}}}}'}}, messages: /state}}}}
run: {{repeats: 1}}
metrics: {{tool_calls: 1}}
cases: [{{turns: [{{input: a, expected_calls: a}}, {{input: b, expected_calls: b}}, {{input: c, expected_calls: c}}]}}]",
        server.url
    ));
    project.run_and_accept().exits(0);
    assert_eq!(server.asked()[2].body["history"].as_array().unwrap().len(), 7);
    project
        .edit_suite("{{messages}}", "{{input}}")
        .evalgate(&["check"])
        .says("without the turns before it");
}

#[cfg(unix)]
#[test]
fn a_program_reads_the_messages_so_far() {
    let suite = "target: {command: [cat]}\nassert: [is_json]\ncases: [{id: c, turns: [Hi, Bye]}]";
    let ran = Project::with_suite(suite).run_and_accept();
    let output = |id| ran.exits(0).case(id)["output"].as_str().unwrap();
    let request = |id| serde_json::from_str::<Value>(output(id)).unwrap();
    let hi = json!({"role": "user", "content": "Hi"});
    assert_eq!(request("c/1"), json!({"id": "c/1", "input": "Hi", "messages": [hi]}));
    let so_far = json!([hi, {"role": "assistant", "content": output("c/1")}, {"role": "user", "content": "Bye"}]);
    assert_eq!(request("c/2")["messages"], so_far);
}

const RECORDED: &str = "
metrics: [exact_match]
cases:
  - {id: a, turns: [{input: Hi, output: Hello}, {input: 'Yes', expected: x, output: x}]}
  - {id: b, turns: [{input: Hi, output: Hello}, {input: 'No', expected: y, output: y}]}";

#[test]
fn editing_a_turn_makes_the_later_ones_other_cases() {
    let project = Project::with_suite(RECORDED);
    project.run_and_accept().exits(0).never_says("repeats the question");
    let ran = project.edit_suite("a, turns: [{input: Hi", "a, turns: [{input: Hey").run();
    assert_eq!(ran.metric("exact_match")["regression"]["paired"], 1);
}

#[test]
fn conversations_without_ids_keep_theirs_when_they_change_places() {
    let ids = |lines: Vec<&str>| {
        let ran =
            Project::with_suite(&lines.join("\n").replace("id: a, ", "").replace("id: b, ", ""))
                .run_and_accept();
        let results = ran.exits(0).suite()["results"].as_array().unwrap().clone();
        results
            .iter()
            .map(|it| (it["id"].to_string(), it["output"].to_string()))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let mut lines: Vec<&str> = RECORDED.lines().collect();
    let first = ids(lines.clone());
    lines.swap(3, 4);
    assert_eq!((first.len(), &first), (4, &ids(lines)));
}

#[test]
fn a_slip_in_a_conversation_is_refused_with_a_next_step() {
    for (old, new, words) in [
        ("id: a,", "id: a, expected: x,", "move it into its turn"),
        ("id: a, turns", "id: a, turn", "did you mean `turns`"),
        ("{input: Hi,", "{id: t, input: Hi,", "a turn has no `id`"),
        ("{input: Hi,", "{role: user, content: Hi,", "a turn is a case"),
        ("expected: x, ", "", "case `a/2` has no `expected`"),
        ("id: b", "id: a", "two cases have the id `a/1`"),
        ("cases:", "cases:\n  - turns: []", "one or more turns"),
    ] {
        let project = Project::with_suite(&RECORDED.replacen(old, new, 1));
        project.evalgate(&["check"]).exits(2).says(words);
    }
}

#[test]
fn a_judge_sees_the_earlier_turns_and_only_the_model_its_reasoning() {
    let server = Server::new(|asked| match asked.body["model"].as_str() {
        Some("judge") => Response::completion(r#"{"reason": "", "score": 1}"#),
        _ => Response::completion("<think>Hm.</think>Hello"),
    });
    let model = |name| format!("{{model: {name}, base_url: '{}'}}", server.url);
    let (called, recorded) =
        (format!("target: {{openai: {}}}", model("m")), "target: {recorded: r.json}");
    for (target, output) in [(&*called, ""), (recorded, ""), ("", ", output: Hello")] {
        let project = Project::with_suite(&format!(
            "{target}\nrun: {{repeats: 1}}\njudge: {}\ncases: [{{id: c, turns: [{{input: Hi{output}}}, {{input: Bye{output}, assert: [rubric: Is kind]}}]}}]",
            model("judge")
        ));
        let before = server.count();
        project
            .write("evals/r.json", r#"{"c/1": "Hello", "c/2": "Hello"}"#)
            .run_and_accept()
            .exits(0);
        let judged = server.asked()[before..].last().unwrap().clone();
        assert!(contents(&judged)[1].contains(">\nuser: Hi\nassistant: Hello\n</"), "{target}");
    }
    assert_eq!(contents(&server.asked()[1]), ["Hi", "<think>Hm.</think>Hello", "Bye"]);
}
