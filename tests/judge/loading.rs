//! Suites that cannot be judged.

use crate::mock::*;
use crate::server::Server;
use crate::support::{Project, Ran};

#[test]
fn a_suite_without_a_judge_says_what_to_add() {
    for metric in ["judge: {rubric: r}", "faithfulness", "answer_relevance", "nugget_recall"] {
        let suite = format!("metrics: [{metric}]\ncases: [{{input: q, expected: a, output: a}}]");
        let ran = Project::with_suite(&suite).evalgate(&["check"]);
        ran.exits(2).says("s.yaml:1").says("has no `judge`").says("add `judge: {base_url:");
    }
}

#[test]
fn settings_that_cannot_work_are_load_errors_said_once() {
    let server = Server::new(literal);
    for (old, new, words) in [
        ("rubric: r", "min: 0.5", "`rubric` is missing"),
        ("rubric: r", "rubric: ' '", "the rubric is empty"),
        ("rubric: r", "rubric: 'Is it {{ expected }}'", "which a judge is shown"),
        ("rubric: r", "rubric: r, scale: [5, 1]", "the lower first"),
        ("rubric: r", "rubric: r, scale: 1", "the lower first"),
        ("rubric: r", "rubric: r, show: [context]", "did you mean `contexts`"),
        ("faithfulness", "faithfulness: {model: owner/name}", "add `by: nli`"),
        ("faithfulness", "answer_relevance: {by: nli}", "expected one of `judge`"),
        ("model: m", "modle: m", "did you mean `model`"),
        ("model: m", "model: m, prompt: Grade it.", "must hold `{{input}}` once"),
        ("model: m", "model: m, max_tokens: 9", "`params: {max_tokens: …}`"),
        ("model: m", "model: m, params: {stream: true}", "read whole"),
    ] {
        let project = suite(&server, "metrics: [judge: {rubric: r}, faithfulness]", numbered(1));
        project.edit_suite(old, new);
        let printed = project.evalgate(&["check"]).exits(2).printed();
        assert_eq!(printed.matches(words).count(), 1, "{printed}");
    }
    assert_eq!(server.count(), 0);
}

#[test]
fn by_nli_asks_for_local_models_and_for_no_judge() {
    for metric in ["faithfulness", "nugget_recall"] {
        let suite = format!(
            "metrics: {{{metric}: {{by: nli}}}}\ncases: [{{input: q, expected: a, output: a}}]"
        );
        let ran = Project::with_suite(&suite).evalgate(&["check"]);
        // It loads in a build that has them.
        assert!(ran.code == 0 || ran.printed().contains("`models`"), "{}", ran.printed());
        ran.never_says("`judge`");
    }
}

#[test]
fn a_missing_key_fails_once_asked_for_with_one_message_and_before_any_call() {
    let server = Server::new(literal);
    let keys = format!("live: true\n{}\nmetrics: [faithfulness, nugget_recall]", server.target());
    let project = suite(&server, &keys, numbered(3));
    project.edit_suite("model: m", "model: m, api_key_env: NO_SUCH_JUDGE_KEY");
    project.evalgate(&["check"]).exits(0);
    project.evalgate(&["run"]).never_says("NO_SUCH_JUDGE_KEY");
    let printed = Ran::of(project.binary().args(["run", "--live"])).exits(1).printed();
    assert_eq!(printed.matches("`NO_SUCH_JUDGE_KEY` is not set").count(), 1, "{printed}");
    assert_eq!(server.count(), 0);
}
