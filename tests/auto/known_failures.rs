//! `known_failure`: a case that is asked and shown, and counts for nothing until it is mended.

use serde_json::json;

use crate::server::{Response, Server};
use crate::service::{SNAPSHOT, Service};
use crate::support::{Project, RUN, Ran};

const MARK: &str = "known_failure: quotes the old price";

/// The case `c0` is on line 4.
fn suite(service: &Service, keys: &str) -> Project {
    service.suite_with(keys, 3, |case| match case {
        0 => "expected: 'yes', must_pass: true, known_failure: quotes the old price",
        _ => "expected: 'yes'",
    })
}

fn recorded(keys: &str, cases: &str) -> Project {
    let right = "  - {id: right, input: a, expected: x, output: x}";
    Project::with_suite(&format!("{keys}\ncases:\n{right}\n{cases}\n"))
}

#[test]
fn it_blocks_no_merge_whether_it_is_wrong_or_errors() {
    let service = Service::new(|case| ["0", "1", "1"][case]);
    let project = suite(&service, "metrics: {exact_match: 1}");
    let ran = project.run_and_accept();
    assert_eq!(
        (ran.exits(0).value("exact_match"), &ran.metric("exact_match")["n"]),
        (1.0, &json!(2))
    );
    assert_eq!(ran.case("c0")["scores"], json!({"exact_match": 0.0}));
    ran.never_says("s::case::c0");
    let baseline = project.read(SNAPSHOT);

    service.follow(|case| ["e", "1", "1"][case]);
    let ran = project.run();
    assert_eq!(
        (&ran.exits(0).has_error("c0", "400").suite()["errors"], service.calls()),
        (&json!(0), 3)
    );
    assert_eq!(project.read(SNAPSHOT), baseline);
    service.follow(|case| ["0", "0", "1"][case]);
    assert!(project.run().failed().contains(&"s::threshold::exact_match"));
}

#[test]
fn it_turns_red_once_all_its_replies_are_right_and_says_what_to_delete() {
    let service = Service::new(|case| ["0", "1", "1"][case]);
    let project = suite(&service, "metrics: {exact_match: 1}");
    project.run_and_accept().exits(0);
    service.follow(|case| ["11111110", "1", "1"][case]);
    project.run().exits(0);
    assert_eq!(service.calls(), 8 + 2);
    service.follow(|case| ["10", "1", "1"][case]);
    project.run().exits(0);
    assert_eq!(service.calls(), 2 + 2);

    service.follow(|_| "1");
    for ran in [project.run(), project.run_and_accept()] {
        assert_eq!(ran.failed(), ["s::snapshot"]);
        ran.says("1 known failure is mended")
            .says(&format!("c0: delete `{MARK}` at evals/s.yaml:4"));
        assert_eq!(ran.suite()["known_failures"][0]["mended"], true);
    }
    project.edit_suite(&format!(", {MARK}"), "").run().exits(1).says("1 case joined exact_match");
    project.run_and_accept().exits(0);
    service.follow(|case| ["0", "1", "1"][case]);
    assert!(project.run().failed().contains(&"s::case::c0"));
}

#[test]
fn shards_and_a_cassette_tell_a_mended_case_too() {
    let service = Service::new(|case| ["0", "1", "1"][case]);
    let project = suite(&service, "metrics: [exact_match]");
    project.run_and_accept().exits(0);
    let sharded = || {
        for shard in ["1", "2"] {
            project
                .evalgate(&[
                    "run",
                    "--shard",
                    &format!("{shard}/2"),
                    "--out",
                    &format!("shards/{shard}"),
                ])
                .exits(0);
        }
        Ran::of(project.binary().args(RUN).args(["--from", "shards"]))
    };
    sharded().exits(0);
    service.follow(|_| "1");
    assert_eq!(sharded().failed(), ["s::snapshot"]);

    let model = Server::new(|_| Response::completion("yes"));
    let target = format!("{{openai: {{base_url: '{}', model: m}}}}", model.url);
    let project = Project::with_suite(&format!(
        "target: {target}\ncassette: true\nmetrics: [exact_match]\ncases:\n  - {{input: a, expected: 'yes'}}\n  - {{input: b, expected: maybe, {MARK}}}"
    ));
    project.evalgate(&["run", "--cassette", "record", "--accept"]).exits(0);
    let paid = model.count();
    project.evalgate(&["run", "--cassette", "replay"]).exits(0);
    project
        .edit_suite("maybe", "'yes'")
        .evalgate(&["run", "--cassette", "replay"])
        .exits(1)
        .says("is mended");
    assert_eq!(model.count(), paid);
}

#[test]
fn every_report_shows_it_with_its_reason() {
    let case = format!(
        "  - {{id: old, input: b, expected: x, output: y, assert: [contains: zebra], {MARK}}}"
    );
    let project = recorded("metrics: [exact_match]", &case);
    // The only assertions are those of the known failure, so they have no test.
    let ran = project.run_and_accept();
    ran.exits(0).never_says("::assertions");
    let known = &ran.suite()["known_failures"][0];
    assert_eq!(
        (&known["id"], &known["reason"], &known["mended"]),
        (&json!("old"), &json!("quotes the old price"), &json!(false))
    );
    assert_eq!(ran.case("old")["assertions"][0]["holds"], false);
    for format in ["text", "markdown", "html"] {
        let ran = project.evalgate(&["run", "--format", format]);
        ran.exits(0)
            .says("2 cases, 1 known failure")
            .says("is a known failure: quotes the old price");
    }
    project.evalgate(&["run", "--format", "html"]).says(r#""knownFailure":"quotes the old price""#);
    for command in [&["explain", "s", "old"][..], &["run", "--only", "old"]] {
        project
            .evalgate(command)
            .exits(0)
            .says("quotes the old price")
            .says("exact_match  0.000")
            .says("zebra");
    }
    let mutants = project.evalgate(&["run", "--mutants", "--format", "json"]);
    let mutants = mutants.suite()["mutants"].as_array().unwrap();
    assert!(!mutants.is_empty() && mutants.iter().all(|it| it["id"] == "right"), "{mutants:?}");
}

#[test]
fn a_conversation_or_a_pair_is_mended_only_as_a_whole() {
    let cases = format!(
        "  - id: chat\n    {MARK}\n    turns: [{{input: b, expected: x, output: x}}, {{input: c, expected: x, output: one}}]\n  \
         - {{id: pair, input: d, expected: x, output: x, negated: {{input: e, expected: z, output: two}}, known_failure: ignores not}}"
    );
    let project = recorded("metrics: {exact_match: 1}", &cases);
    assert_eq!(project.run_and_accept().exits(0).metric("exact_match")["n"], 1);
    let ran = project.edit_suite("output: one", "output: x").run();
    ran.exits(1)
        .says(&format!("chat/1, chat/2: delete `{MARK}` at evals/s.yaml:5"))
        .never_says("pair/negated: delete");
    project.edit_suite("output: two", "output: z").run().says("2 known failures are mended");
}

#[test]
fn a_row_of_a_table_may_have_the_mark() {
    let project =
        Project::with_suite("metrics: {exact_match: 1}\nregression: off\ndataset: cases.csv");
    project.write(
        "evals/cases.csv",
        "id,input,expected,output,Known failure\na,a,x,x,\nb,b,x,y,old price\n",
    );
    assert_eq!(project.run().exits(0).suite()["known_failures"].as_array().unwrap().len(), 1);
    // Without a baseline there is no `snapshot` to fail.
    let ran = project.edit("evals/cases.csv", "x,y", "x,x").run();
    ran.exits(0).says("the known failure `b` is mended").says("cases.csv:3");
    project.edit("evals/cases.csv", "old price", "FALSE").run().exits(2).says("takes a reason");
}

#[test]
fn a_suite_or_a_test_of_only_known_failures_is_refused() {
    let case = format!("  - {{input: b, expected: x, output: y, tags: hard, {MARK}}}");
    let project = Project::with_suite(&format!("metrics: [exact_match]\ncases:\n{case}"));
    project.run_and_accept().exits(2).says("so the suite measures nothing");
    let project = recorded("metrics: {exact_match: , token_f1: {min: 0.5, tags: hard}}", &case);
    project.run_and_accept().exits(2).says("`token_f1` scores only known failures");
}

#[test]
fn only_a_new_case_gets_the_mark_without_approval() {
    let project =
        recorded("metrics: {exact_match: 1}", "  - {id: b, input: b, expected: x, output: x}");
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit().git(&["switch", "-q", "-c", "change"]);
    let against = |more: &[&str]| {
        project.run_and_accept().exits(0);
        Ran::of(project.commit().binary().args(RUN).args(["--against", "main"]).args(more))
    };
    project.edit_suite(
        "cases:",
        "cases:\n  - {id: new, input: c, expected: z, output: w, known_failure: new}",
    );
    against(&[]).exits(0);

    // Once that is merged, a branch may correct the case and take the mark away.
    project
        .git(&["branch", "-f", "main"])
        .edit_suite("z, output: w, known_failure: new", "w, output: w");
    against(&[]).exits(0);

    project.edit_suite("b, expected: x, output: x", &format!("b, expected: x, output: y, {MARK}"));
    let ran = against(&[]);
    assert_eq!(ran.failed(), ["s::snapshot"]);
    ran.says("1 case newly a `known_failure`: b");
    Ran::of(project.binary().args(RUN).args(["--against", "main", "--approve", "s"])).exits(0);
}
