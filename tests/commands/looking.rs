//! `--only`, `--tag` and `--failed`.

use crate::service::{TARGET, serving, serving_cases};
use crate::support::{Project, Ran};
use crate::{accepted, record};

#[test]
fn one_case_of_200_costs_one_call_writes_nothing_and_is_refused_under_ci() {
    let project = serving_cases(200, "");
    let baseline = project.read("evals/snapshots/s.snap");
    project.say("c007", "Bergen");
    let only = || {
        let mut only = project.binary();
        only.args(["run", "--only", "c007"]).env("EVALGATE_REPORT_DIR", "out");
        only
    };
    for update in ["auto", "always"] {
        let ran = Ran::of(only().env("INSTA_UPDATE", update));
        ran.exits(1).says("1 of 200 cases; no gate").says("1 got worse").never_says("c008");
        ran.says("input     question 7\n  expected  Oslo\n  before    Oslo\n  now       Bergen");
        assert_eq!(project.take_calls(), ["c007"]);
    }
    assert_eq!(project.read("evals/snapshots/s.snap"), baseline);
    assert!(!project.has("evals/snapshots/s.snap.new") && !project.has("out"));
    project.evalgate(&["report"]).exits(0).says("200 cases").never_says("Bergen");

    Ran::of(only().env("CI", "true")).exits(2).says("refused under `CI`");
    assert!(project.take_calls().is_empty());
    project.evalgate(&["run", "--only", "c008"]).exits(0).says("no gate").never_says("warning");
}

#[test]
fn a_look_goes_with_no_option_of_a_gate() {
    let project = serving_cases(2, "");
    for look in ["--only=c000", "--tag=odd", "--failed", "--replay"] {
        Ran::of(project.binary().args(["run", look]).env("CI", "1")).exits(2).says("no gate");
        project.evalgate(&["run", look, "--against=main"]).exits(2).says("not go with `--against`");
    }
    for other in ["--accept", "--resume", "--shard=1/2", "--from=evals", "--report-dir=out"] {
        project.evalgate(&["run", "--only=c000", other]).exits(2).says("does not go with");
    }
    let variables = [("EVALGATE_TAG", "odd"), ("EVALGATE_AGAINST", "main")];
    Ran::of(project.binary().arg("run").envs(variables)).exits(2).says("does not go with");
    assert!(project.take_calls().is_empty());
}

#[test]
fn values_of_one_option_add_up_and_different_options_narrow_down() {
    let project = serving_cases(12, "");
    let expected: [(&[&str], &[&str]); 4] = [
        (&["--only", "c001", "--only", "c01?"], &["c001", "c010", "c011"]),
        (&["--only", "c001, c002"], &["c001", "c002"]),
        (&["--tag", "o*", "--only", "c00[0-4]"], &["c001", "c003"]),
        (&["--tag", "odd", "--tag", "even", "--only", "c01*"], &["c010", "c011"]),
    ];
    for (flags, ids) in expected {
        project.evalgate(&[&["run"], flags].concat()).exits(0);
        assert_eq!(project.take_calls(), ids, "{flags:?}");
    }
    Ran::of(project.binary().arg("run").env("EVALGATE_ONLY", "c003,c004")).exits(0);
    assert_eq!(project.take_calls(), ["c003", "c004"]);
}

#[test]
fn an_id_stands_for_itself_whatever_it_holds() {
    let ids = ["a,b", "a", "b", "q[1]", "q1", "why?", "why!", "["];
    let cases = ids.map(|id| format!("{{id: '{id}', input: '{id}', expected: Oslo}}")).join(", ");
    let project = serving(&format!("metrics: [exact_match]\ncases: [{cases}]"));
    for id in ids {
        project.evalgate(&["run", "--only", id]).exits(0);
        assert_eq!(project.take_calls(), [id]);
    }
}

#[test]
fn what_matches_nothing_is_refused_before_any_call() {
    let project = serving_cases(3, "");
    let refused = |flags: &[&str], words| {
        _ = project.evalgate(&[&["run"], flags].concat()).exits(2).says(words)
    };
    refused(&["--only", "c000", "--only", "C001"], "did you mean `c001`?");
    refused(&["--only", ""], "no case has the id ``");
    refused(&["--tag", "evn"], "did you mean `even`?");
    refused(&["--tag", "odd", "--only", "c000"], "all of these options");
    refused(&["--failed"], "no case errored, got worse or missed an assertion");
    std::fs::remove_dir_all(project.path(".cache")).unwrap();
    refused(&["--failed"], "no last run of `s`");
    refused(&["--replay"], "no last run of `s`");
    assert!(project.take_calls().is_empty());
}

#[test]
fn failed_takes_the_cases_that_errored_got_worse_or_missed_an_assertion() {
    let project = serving_cases(8, "assert: [not_contains: the]\n");
    project.say("c001", "fail").say("c002", "Bergen").say("c005", "the Oslo").run().exits(1);
    let proposal = project.has("evals/snapshots/s.snap.new");
    project.take_calls();
    project.evalgate(&["run", "--failed"]).exits(1).says("1 errored, 2 got worse");
    assert_eq!(project.take_calls(), ["c001", "c002", "c005"]);

    // A look is no last run, so a case that was mended is asked until a whole run shows that.
    std::fs::remove_dir_all(project.path("says")).unwrap();
    for _ in 0..2 {
        project.evalgate(&["run", "--failed", "--tag", "odd"]).exits(0);
        assert_eq!(project.take_calls(), ["c001", "c005"]);
    }
    assert_eq!(project.has("evals/snapshots/s.snap.new"), proposal);

    project.say("c005", "the Oslo").run_and_accept();
    project.evalgate(&["run", "--failed"]).exits(1).says("1 missed an assertion").says("c005");
}

#[test]
fn a_look_leaves_a_waiting_proposal_and_a_journal_alone() {
    let project = serving_cases(10, "run: {repeats: 1}\n");
    (0..5).for_each(|case| _ = project.say(&format!("c00{case}"), "Bergen"));
    project.run().exits(1);
    let proposal = project.read("evals/snapshots/s.snap.new");
    project.evalgate(&["run", "--only", "c009"]).exits(0);
    assert_eq!(project.read("evals/snapshots/s.snap.new"), proposal);

    project.say("c001", "fail").run().exits(1);
    project.say("c001", "Oslo").evalgate(&["run", "--only", "c009"]).exits(0);
    project.take_calls();
    project.evalgate(&["run", "--resume"]);
    assert_eq!(project.take_calls(), ["c001"]);
}

#[test]
fn a_turn_brings_the_turns_before_it_which_cannot_fail_the_look() {
    let turns =
        ["a", "b", "c"].map(|input| format!("{{input: {input}, expected: Oslo}}")).join(", ");
    let project = serving(&format!(
        "metrics: [exact_match]\ncases: [{{id: one, input: q, expected: Oslo}}, {{id: chat, turns: [{turns}]}}]"
    ));
    let ran = project.say("chat/1", "Bergen").evalgate(&["run", "--only", "chat/2"]);
    ran.exits(0).says("1 of 4 cases").says("a chosen case needs it").says("assistant: Bergen");
    assert_eq!(project.take_calls(), ["chat/1", "chat/2"]);
    project.evalgate(&["run", "--only", "chat"]).exits(1);
    assert_eq!(project.take_calls(), ["chat/1", "chat/2", "chat/3"]);
}

#[test]
fn half_of_a_pair_brings_the_other_half_if_they_are_scored_together() {
    let pair = |id| {
        format!(
            "{{id: {id}, input: {id}, expected: Oslo, negated: {{input: not {id}, expected: Bergen}}}}"
        )
    };
    let project =
        serving(&format!("metrics: [negation_consistency]\ncases: [{}, {}]", pair("p"), pair("q")));
    project.say("q/negated", "Bergen").run_and_accept().exits(0);
    project.say("q", "Bergen").take_calls();
    project.evalgate(&["run", "--only", "q/negated"]).exits(1).says("1.000 → 0.000");
    assert_eq!(project.take_calls(), ["q", "q/negated"]);
    project
        .edit_suite("negation_consistency", "exact_match")
        .evalgate(&["run", "--only", "q/negated"])
        .exits(0);
    assert_eq!(project.take_calls(), ["q/negated"]);
}

#[test]
fn under_auto_only_a_case_that_seems_worse_is_asked_again() {
    let project = serving_cases(4, "run: {repeats: auto, max_repeats: 5}\n");
    // A steady baseline would make one reply enough.
    project.edit(
        "evals/snapshots/s.snap",
        "exact_match=1*5\n  \"Oslo\"\n\nend",
        "exact_match=0.8[1*4 0]\n  \"Oslo\"\n\nend",
    );
    let ran = project.say("c001", "Bergen").evalgate(&["run", "--only", "c000,c001"]);
    ran.exits(1).says("was right in 5 of 5 replies and is now right in 0 of 5");
    assert_eq!(project.take_calls(), ["c000", "c001", "c001", "c001", "c001", "c001"]);
}

#[test]
fn each_entry_of_a_matrix_is_asked_and_no_rival_or_other_suite() {
    let project = serving_cases(3, "");
    let other =
        format!("{TARGET}metrics: [exact_match]\ncases: [{{id: x, input: q, expected: Oslo}}]");
    project
        .write("evals/other.yaml", other)
        .edit_suite("metrics:", "beat: {command: [sh, answer.sh]}\nmetrics:");
    project.evalgate(&["run", "--only", "c001"]).exits(0).never_says("other");
    assert_eq!(project.take_calls(), ["c001"]);

    std::fs::remove_file(project.path("evals/snapshots/s.snap")).unwrap();
    project.edit_suite(
        "beat: {command: [sh, answer.sh]}",
        "matrix: {a: {}, b: {argv: [sh, answer.sh, b]}}",
    );
    project.evalgate(&["run", "--only", "c001"]).exits(0).says("s@a").says("s@b");
    assert_eq!(project.take_calls(), ["c001", "c001"]);
    project.evalgate(&["run", "evals/s.yaml@b", "--only", "c001"]).exits(0).never_says("s@a");
}

#[test]
fn a_live_suite_must_still_be_asked_for() {
    let project = serving_cases(2, "");
    project.edit_suite("metrics:", "live: true\nmetrics:");
    project.evalgate(&["run", "--only", "c000"]).exits(2).says("`--live`");
    project.evalgate(&["run", "--only", "c000", "--live"]).exits(0);
    assert_eq!(project.take_calls(), ["c000"]);
}

#[test]
fn every_format_says_that_it_is_no_gate_even_where_a_metric_scores_no_chosen_case() {
    let project = serving_cases(4, "");
    let on_odd = ["token_f1", "bleu", "macro_f1", "latency_p95"]
        .map(|name| format!("{name}: {{tags: [odd]}}"));
    project.edit_suite("[exact_match]", &format!("{{exact_match: 1, {}}}", on_odd.join(", ")));
    project.say("c000", "Bergen");
    let look = |format| project.evalgate(&["run", "--only", "c000", "--format", format]);
    for format in ["text", "markdown", "html"] {
        look(format).exits(1).says("no gate").never_says("fewer than");
    }
    look("junit").exits(1).says("1 case got worse: c000");
    let json = look("json");
    assert_eq!((json.failed(), &json.suite()["look"]), (vec!["s::look"], &true.into()));
}

#[test]
fn recorded_replies_stay_with_their_cases() {
    let project = accepted("", 30);
    record(&project, 30, 3);
    project.evalgate(&["run", "--only", "c002"]).exits(1).says("now       Bergen");
    project.evalgate(&["run", "--only", "c003", "--only", "c029"]).exits(0).never_says("Bergen");
}

#[test]
fn a_long_output_is_shown_whole_and_as_text() {
    let project = serving_cases(1, "");
    let long = format!("{}\n::error::x \u{1b}[31m the end", "word ".repeat(200));
    let ran = project.say("c000", &long).evalgate(&["run", "--only", "c000"]);
    ran.exits(1).says(&"word ".repeat(199)).says("the end").never_says("\u{1b}");
    assert!(!ran.stdout.lines().any(|line| line.trim_start().starts_with("::")));
}

#[test]
fn a_suite_that_does_not_load_is_named_when_the_case_may_be_its() {
    let project = Project::with_suite("metrcs: [token_f1]");
    let ran = project.evalgate(&["run", "--only", "a"]);
    ran.exits(2).says("did you mean `metrics`?").never_says("no case has");
    project.write(
        "evals/t.yaml",
        "metrics: [token_f1]\ncases: [{id: a, input: q, expected: b, output: b}]",
    );
    let ran = project.evalgate(&["run", "--only", "a"]);
    ran.exits(2).says("did you mean `metrics`?").says("1 suite could not be run");
}

#[test]
fn a_suite_for_cargo_is_passed_by_or_its_hint_keeps_the_look() {
    let project = serving_cases(2, "");
    let cases = "cases: [{id: my case, input: q, expected: a}]";
    project.write("evals/t.yaml", format!("target: {{function: f}}\nmetrics: [token_f1]\n{cases}"));
    project.evalgate(&["run", "--only", "c000"]).exits(0).never_says("cargo");
    project.evalgate(&["run", "--only", "my cas"]).exits(2).says("did you mean `my case`?");
    let ran = project.evalgate(&["run", "--only", "my case"]);
    ran.exits(2).says("`EVALGATE_ONLY='my case' cargo test`").never_says("no case has");
}
