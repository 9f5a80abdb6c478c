//! What each metric makes of a judge's replies, sound or not.

use serde_json::json;

use crate::mock::*;
use crate::server::{Response, Server};

#[test]
fn a_grade_is_mapped_to_0_to_1_and_its_reason_is_shown() {
    for (scale, score, share) in [("5", 1, 0.0), ("[1, 5]", 4, 0.75), ("[0, 10]", 3, 0.3)] {
        let server = Server::new(move |_| grade(score));
        let keys = format!("metrics: {{judge: {{rubric: r, scale: {scale}, min: 0.9}}}}");
        let project = suite(&server, &keys, numbered(1));
        assert_eq!(project.run().exits(1).value("judge"), share);
        project.evalgate(&["run"]).says(&format!("{score} of ")).says("as it reads");
    }
}

#[test]
fn json_in_a_code_fence_or_a_sentence_is_read() {
    for reply in [
        "```json\n{\"reason\": \"close\", \"score\": 4}\n```",
        "Here is my grade: {\"reason\": \"close\", \"score\": 4}. I hope it helps!",
        "<think>{\"score\": 5}</think>{\"reason\": \"close\", \"score\": 4}",
    ] {
        let server = Server::new(move |_| Response::completion(reply));
        let ran = suite(&server, JUDGE, numbered(1)).run();
        assert_eq!(ran.exits(0).value("judge"), 0.75);
        assert_eq!(ran.case("c0")["notes"]["judge"], "4 of 5: close");
    }
}

#[test]
fn a_reply_that_is_no_grade_is_an_error_and_is_never_cached() {
    for (content, finish, words) in [
        (json!("It is excellent: 5 out of 5."), "stop", "no JSON object with `score`"),
        (json!("{}"), "stop", "no JSON object with `score`"),
        (json!(r#"{"reason": "r", "score": 9}"#), "stop", "from 1 to 5"),
        (json!(r#"{"reason": "r", "score": 0}"#), "stop", "from 1 to 5"),
        (json!(r#"{"reason": "r", "score": 4.5}"#), "stop", "from 1 to 5"),
        (json!(r#"{"reason": "r", "score": true}"#), "stop", "from 1 to 5"),
        (json!(null), "stop", "no answer"),
        (json!(r#"{"reason": "It is"#), "length", "token limit"),
        (json!(r#"{"reason": "r", "score": 5}"#), "length", "token limit"),
        (json!(r#"Draft: {"score": 5}. Final: {"score": 2}"#), "stop", "more than one verdict"),
        (json!(r#"{"score": 5} On reflection, 2."#), "stop", "more than one verdict"),
    ] {
        let body = json!({"choices": [{"message": {"content": content}, "finish_reason": finish}]});
        let server = Server::new(
            move |asked| if asked.attempt == 0 { Response::ok(&body) } else { grade(3) },
        );
        let project = suite(&server, JUDGE, numbered(1));
        let ran = project.run();
        assert_eq!(ran.exits(1).value("judge"), 0.0);
        assert!(ran.failed().contains(&"s::run"));
        ran.has_error("c0", words);
        assert!(files(&project, ".cache/cache/**/*").is_empty());
        assert_eq!(project.run().exits(0).value("judge"), 0.5);
    }
}

#[test]
fn faithfulness_is_the_share_of_claims_that_the_contexts_support() {
    let server = Server::new(literal);
    let contexts = json!(["Ann sang, Bo ran", "Cy slept"]);
    let row = json!({"input": "q", "output": "Ann sang. Bo ran. Cy slept. Di swam.", "contexts": contexts});
    let ran = suite(&server, "metrics: [faithfulness]", [row]).run();
    assert_eq!(ran.exits(0).value("faithfulness"), 0.75);
    assert_eq!(ran.case("c0")["notes"]["faithfulness"], "3 of 4 supported; not `Di swam` (looked)");
    assert!(texts(&server.asked()[0], "context").is_empty());
}

#[test]
fn the_results_of_tools_are_judged_by_and_stand_for_contexts_where_there_are_none() {
    let server = Server::new(literal);
    let calls = json!([{"name": "find", "arguments": {"id": 7}, "result": "Ann sang"}]);
    let row = |contexts| json!({"input": "q", "output": "Ann sang. Bo ran.", "tool_calls": calls, "contexts": contexts});
    let ran =
        suite(&server, "metrics: [faithfulness]", [row(json!([])), row(json!(["Cy slept"]))]).run();
    assert_eq!(["c0", "c1"].map(|id| ran.case(id)["scores"]["faithfulness"].clone()), [0.5, 0.0]);
    for asked in server.asked().iter().filter(|it| !texts(it, "context").is_empty()) {
        let is_warned = asked.body.to_string().contains("wrote the call's arguments itself");
        assert_eq!(is_warned, texts(asked, "context") != ["Cy slept"]);
    }

    suite(&server, JUDGE, [row(json!([]))]).run().exits(0);
    let asked = server.asked().pop().unwrap();
    assert_eq!(texts(&asked, "tool-result"), [r#"find({"id":7}) → Ann sang"#]);
}

#[test]
fn without_contexts_or_claims_faithfulness_is_0_and_counted() {
    let server = Server::new(|asked| match texts(asked, "output")[..] {
        ["Hello!"] => Response::completion(r#"{"claims": []}"#),
        _ => literal(asked),
    });
    let rows = [
        json!({"input": "q", "output": "A.", "contexts": ["A"]}),
        json!({"input": "q", "output": "B.", "contexts": []}),
        json!({"input": "q", "output": "C."}),
        json!({"input": "q", "output": "", "contexts": ["A"]}),
        json!({"input": "q", "output": "Hello!", "contexts": ["A"]}),
    ];
    let ran = suite(&server, "metrics: [faithfulness]", rows).run();
    assert_eq!(ran.exits(0).value("faithfulness"), 0.2);
    assert_eq!(ran.metric("faithfulness")["n"], 5);
    assert_eq!(server.count(), 3);
}

#[test]
fn a_context_without_its_text_is_an_error() {
    let row = json!({"input": "q", "output": "A.", "contexts": [{"id": "d1"}]});
    let ran = suite(&Server::new(literal), "metrics: [faithfulness]", [row]).run();
    ran.exits(1).has_error("c0", "no text");
}

#[test]
fn four_statements_need_four_verdicts() {
    for (count, words) in [(0, "0 verdicts"), (1, "1 verdict"), (5, "5 verdicts")] {
        for metric in ["faithfulness", "nugget_recall"] {
            let server = Server::new(move |asked| match system(asked).contains("{\"claims\"") {
                true => literal(asked),
                false => verdicts(vec![true; count]),
            });
            let row = json!({"input": "q", "expected": ["A", "B", "C", "D"], "output": "A. B. C. D.", "contexts": ["c"]});
            let ran = suite(&server, &format!("metrics: [{metric}]"), [row]).run();
            assert_eq!(ran.exits(1).value(metric), 0.0);
            ran.has_error("c0", &format!("{words} for 4 statements"));
        }
    }
}

#[test]
fn a_verdict_that_is_neither_yes_nor_no_is_an_error() {
    let server = Server::new(|_| Response::completion(r#"{"verdicts": [{"verdict": "partly"}]}"#));
    let ran = suite(&server, "metrics: [nugget_recall]", numbered(1)).run();
    ran.exits(1).has_error("c0", "neither true nor false");
}

#[test]
fn recall_and_relevance_leave_out_unanswerable_cases_and_give_silence_0() {
    let server = Server::new(literal);
    let rows = [
        json!({"input": "q", "expected": ["red", "green", "blue", "grey"], "output": "red"}),
        json!({"input": "q", "expected": "red", "output": ""}),
        json!({"input": "q", "expected": [], "output": "I do not know"}),
    ];
    let ran = suite(&server, "metrics: [nugget_recall, answer_relevance]", rows).run();
    assert_eq!(ran.exits(0).value("nugget_recall"), 0.125);
    assert_eq!(ran.value("answer_relevance"), 0.5);
    assert_eq!(server.count(), 2);
    assert!(!user(&server.asked()[1]).contains("green"));
}

#[test]
fn a_judge_of_pass_or_fail_can_decide_pass_at_k() {
    let server = Server::new(|asked| grade(texts(asked, "output")[0].parse().unwrap()));
    let keys = "metrics: {judge: {rubric: r, scale: [0, 1]}, pass@1: {of: judge}}";
    assert_eq!(suite(&server, keys, numbered(2)).run().exits(0).value("pass@1"), 0.5);
    assert_eq!(server.count(), 2);
}
