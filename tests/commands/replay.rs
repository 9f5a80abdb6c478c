//! `--replay`.

use crate::service::{TARGET, serving, serving_cases};
use crate::support::{Project, Ran};

#[test]
#[ignore = "takes seconds"]
fn a_new_assertion_is_tried_on_the_last_replies_without_a_call() {
    let project = serving_cases(200, "");
    project.say("c004", "Oslo, as an AI").run();
    project.say("c004", "Oslo").take_calls();
    project.edit_suite("cases:", "assert: [not_contains: as an AI]\ncases:");
    let ran = project.evalgate(&["run", "--replay"]);
    ran.exits(1).says("200 of 200 cases, replayed").says("1 missed an assertion");
    ran.says("Oslo, as an AI").says("0.995").never_says("c005");
    project.evalgate(&["run", "--replay", "--only", "c005"]).exits(0).says("1 of 200 cases");
    project.evalgate(&["run", "--replay", "--failed"]).exits(1).says("1 of 200 cases");
    assert!(project.take_calls().is_empty() && !project.has("evals/snapshots/s.snap.new"));
}

#[test]
fn a_reply_is_never_scored_as_one_to_another_question() {
    let project = serving_cases(3, "");
    project.edit_suite("question 1", "another");
    project.edit_suite("cases:\n", "cases:\n  - {id: new, input: question 0, expected: Oslo}\n");
    let ran = project.evalgate(&["run", "--replay"]);
    ran.exits(0).says("2 of 4 cases").says("leaves out 2 cases").says("`new`, `c001`");
    project.evalgate(&["run", "--replay", "--only", "c001"]).exits(2).says("leaves out 1 case");
    assert!(project.take_calls().is_empty());
}

#[test]
fn a_turn_after_an_edited_one_is_another_question() {
    let turns =
        ["a", "b", "c"].map(|input| format!("{{input: {input}, expected: Oslo}}")).join(", ");
    let project =
        serving(&format!("metrics: [exact_match]\ncases: [{{id: chat, turns: [{turns}]}}]"));
    project.evalgate(&["run", "--replay", "--only", "chat/3"]).exits(0).says("user: b");
    project.edit_suite("input: b", "input: z");
    project.evalgate(&["run", "--replay"]).exits(0).says("`chat/2`, `chat/3`");
    assert!(project.take_calls().is_empty());
}

#[test]
fn a_renamed_case_keeps_its_reply_and_its_failure() {
    let project = serving_cases(2, "");
    project.say("c001", "Bergen").run().exits(1);
    project.edit_suite("c001", "renamed").take_calls();
    let ran = project.evalgate(&["run", "--replay", "--failed"]);
    ran.exits(1).says("---- renamed").says("now       Bergen").never_says("spent");
    assert!(project.take_calls().is_empty());
}

#[test]
fn errors_and_the_extra_replies_of_auto_are_replayed_as_they_were() {
    let project = serving_cases(4, "run: {repeats: auto, max_repeats: 5, max_errors: 1}\n");
    let run = project.say("c001", "Bergen").say("c002", "fail").run();
    project.take_calls();
    let replay = project.evalgate(&["run", "--replay", "--format", "json", "--cases"]);
    assert_eq!(replay.exits(1).suite()["results"], run.suite()["results"]);
    assert!(project.take_calls().is_empty());
}

#[test]
fn a_changed_target_is_pointed_out_and_need_not_be_within_reach() {
    let project = serving_cases(2, "");
    project.edit_suite(TARGET, "live: true\ntarget: {function: answer}\n");
    project.evalgate(&["run", "--replay"]).exits(0).says("the target or its settings have changed");
}

#[test]
fn a_secret_is_not_kept_and_is_scored_all_the_same() {
    const KEY: &str = "sk-0123456789abcdef";
    let project = serving_cases(1, "");
    let run = |flags: &[&str]| Ran::of(project.binary().args(flags).env("SERVICE_KEY", KEY));
    project.say("c000", &format!("it is {KEY}"));
    run(&["run"]).exits(1);
    let kept: Vec<_> =
        glob::glob(project.path(".cache/last/s-*").to_str().unwrap()).unwrap().collect();
    assert_eq!(kept.len(), 2);
    for file in kept {
        let text = std::fs::read_to_string(file.unwrap()).unwrap();
        assert!(text.contains("${SERVICE_KEY}") && !text.contains(KEY));
    }
    project.edit_suite("cases:", "assert: [{regex: 'sk-[0-9]'}]\ncases:");
    run(&["run", "--replay"]).exits(0).never_says(KEY);
}

#[test]
fn replies_that_are_cut_short_do_not_pass_for_the_whole_run() {
    let project = serving_cases(3, "run: {repeats: 1}\n");
    let mut kept = glob::glob(project.path(".cache/last/*.replies").to_str().unwrap()).unwrap();
    let file = kept.next().unwrap().unwrap();
    let whole = std::fs::read_to_string(&file).unwrap();
    let last_line = whole.trim_end().rfind('\n').unwrap() + 1;
    for end in [last_line, last_line + 9] {
        std::fs::write(&file, &whole[..end]).unwrap();
        project.evalgate(&["run", "--replay"]).exits(2).says("it is damaged");
    }
}

#[test]
fn a_yardstick_is_worked_out_again_and_spends_nothing() {
    let project = Project::with_suite(
        "target: {bm25: {corpus: corpus.csv}}\nmetrics: [mrr]\ncases: [{input: oslo, relevant: [a]}]",
    );
    project.write("evals/corpus.csv", "id,text\na,oslo\nb,bergen\n");
    project.evalgate(&["run", "--replay"]).exits(0).says("1.000").never_says("spent");
}

#[test]
fn a_turn_that_was_asked_more_often_than_the_one_before_is_kept_with_the_turns_that_led_up_to_it() {
    let turns =
        "[{input: first, expected: Oslo, tags: [a]}, {input: second, expected: Oslo, tags: [b]}]";
    let metrics = "metrics: {exact_match: {tags: [b]}, contains: {tags: [a]}}";
    let project = serving(&format!("{metrics}\ncases: [{{id: chat, turns: {turns}}}]"));
    let run = project.say("chat/2", "Bergen").run();
    let replay = project.evalgate(&["run", "--replay", "--format", "json", "--cases"]);
    assert_eq!(replay.suite()["results"], run.suite()["results"]);
    let log = project.files().into_iter().find(|it| it.0.ends_with(".replies")).unwrap().1;
    // Only the first of the first turn's eight replies was scored.
    assert_eq!(
        ["chat/1", "chat/2"].map(|id| log.matches(&format!(r#""id":"{id}""#)).count()),
        [8, 8]
    );
    assert_eq!(log.matches("is_lead_up").count(), 7);
}
