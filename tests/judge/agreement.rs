//! The agreement test: its figures, its disagreements, and what it calls.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::mock::*;
use crate::server::{Response, Server};
use crate::support::{Project, Ran, assert_near, builds, reference_json, reference_rows};

const ALONE: [&str; 2] = ["run", "--agreement"];

/// The judge differs from the first five of 40 labels. The target is a function that logs its calls.
fn forty(server: &Server, keys: &str) -> Project {
    let project = Project::with_suite(&format!(
        "target: {{function: answer}}\njudge: {{base_url: '{}/v1', model: m}}\n{keys}\nregression: off\n\
         metrics: {{judge: {{rubric: Is it right, min_agreement: 0.5}}}}\n\
         cases: [{{input: 1}}, {{input: 2}}]\ncalibration: data/l.jsonl",
        server.url
    ));
    let row = |n: usize| {
        let output = if n.is_multiple_of(2) { format!("so {n}") } else { format!("not {n}") };
        json!({"input": n, "output": output, "label": n.is_multiple_of(2) != (n < 5)})
    };
    project.write_rows("evals/data/l.jsonl", (0..40).map(row));
    project
}

fn harness(project: &Project, arguments: &[&str], variables: &[(&str, &str)]) -> Ran {
    static BINARY: LazyLock<std::path::PathBuf> = LazyLock::new(|| builds::example("test_app"));
    let mut harness = project.command(&*BINARY);
    harness.env("CARGO_MANIFEST_DIR", project.path("")).env("CALLS", project.path("calls"));
    Ran::of(harness.args(arguments).envs(variables.iter().copied()))
}

fn as_nextest_would(project: &Project, run: &str, test: &str) -> Ran {
    harness(project, &["--exact", test], &[("NEXTEST_RUN_ID", run), ("NEXTEST_ATTEMPT", "1")])
}

#[test]
fn an_edited_rubric_costs_a_call_for_each_label_and_none_to_the_target() {
    let server = Server::new(literal);
    let project = forty(&server, "");
    let ways: [&dyn Fn() -> Ran; 3] = [
        &|| harness(&project, &["::agreement::"], &[]),
        &|| as_nextest_would(&project, "1", "s::agreement::judge"),
        &|| project.evalgate(&ALONE),
    ];
    for (edits, run) in (1..).zip(ways) {
        project.edit_suite("Is it", "Is it really");
        let ran = run();
        ran.exits(0).says("differs from 5 of 40 labels: it passes 3 that people fail, and fails 2");
        ran.says("only the labels of 1 suite were tested");
        assert_eq!(ran.printed().matches("as it reads").count(), 5, "{}", ran.printed());
        assert_eq!((server.count(), project.has("calls")), (40 * edits, false));
    }
}

#[test]
fn recording_only_the_agreement_drops_nothing_from_a_cassette() {
    let server = Server::new(literal);
    let project = forty(&server, "cassette: true\nrun: {repeats: 1}");
    let record = [("EVALGATE_CASSETTE", "record")];
    harness(&project, &[], &record).exits(0);
    std::fs::remove_file(project.path("calls")).unwrap();
    project.edit_suite("Is it", "Is it really");
    harness(&project, &["::agreement::"], &[]).exits(101).says("EVALGATE_CASSETTE=record");
    harness(&project, &["::agreement::"], &record).exits(0);
    assert_eq!((server.count(), project.has("calls")), (42 + 40, false));
    harness(&project, &["::agreement::"], &[]).exits(0);
    harness(project.edit_suite("Is it really", "Is it"), &[], &[]).exits(0);
    assert_eq!(server.count(), 42 + 40);
}

#[test]
fn under_nextest_the_whole_run_pays_no_label_again_and_shares_the_cap() {
    let server = Server::new(literal);
    let project = forty(&server, "run: {repeats: 1, max_calls: 44}");
    as_nextest_would(&project, "1", "s::agreement::judge").exits(0);
    as_nextest_would(&project, "1", "s::run").exits(0);
    assert_eq!((server.count(), project.read("calls").lines().count()), (42, 2));

    project.edit_suite("Is it", "Is it really").edit_suite("44", "43");
    as_nextest_would(&project, "2", "s::agreement::judge").exits(0);
    as_nextest_would(&project, "2", "s::run").exits(101).says("stopped at `max_calls`");
    assert_eq!(server.count(), 42 + 41);
}

#[test]
fn a_row_that_the_judge_cannot_grade_fails_the_test_by_itself() {
    let server = Server::new(|asked| match texts(asked, "output") == ["not 7"] {
        true => Response::completion("I would rather not."),
        false => literal(asked),
    });
    let ran = forty(&server, "").evalgate(&ALONE);
    ran.exits(1).says("judge errored on 1 labelled row").says("l.jsonl:8:");
}

#[test]
fn every_format_has_the_disagreements_and_a_failure_has_the_first() {
    let server = Server::new(literal);
    let project = forty(&server, "run: {repeats: 1}");
    for format in ["text", "markdown", "json", "html"] {
        let ran = project.evalgate(&["run", "--agreement", "--format", format]);
        assert_eq!(ran.exits(0).stdout.matches("1 of 5: as it reads").count(), 2, "{}", ran.stdout);
    }
    let ran = harness(project.edit_suite("0.5", "0.9"), &[], &[]);
    ran.exits(101).says("labelled no, scored 1.00").says("and 2 more").says("--agreement");
}

#[test]
#[ignore = "needs the reference data"]
fn gpt_4_agrees_with_the_people_of_nq301_as_scipy_finds() {
    let rows = reference_rows("data/judges/nq301-gpt-4.jsonl");
    let text = |row: &Value, key: &str| row[key].as_str().unwrap().to_owned();
    let verdict = |row: &Value| {
        let verdict = json!({"reason": row["reason"], "score": u8::from(row["verdict"] == true)});
        ([text(row, "input"), text(row, "output")], verdict.to_string())
    };
    let verdicts: HashMap<_, _> = rows.iter().map(verdict).collect();
    let server = Server::new(move |asked| {
        let key = ["input", "output"].map(|name| texts(asked, name).concat());
        Response::completion(verdicts[&key].as_str())
    });
    let keys = "metrics: {judge: {rubric: Is it right, scale: [0, 1]}}\ncalibration: data/l.jsonl";
    let project = suite(&server, keys, numbered(1));
    project.write_rows("evals/data/l.jsonl", rows.clone());
    let ran = project.evalgate(&["run", "--agreement", "--format", "json"]);
    let found = &ran.exits(0).metric("judge")["agreement"];
    let expected = &reference_json("data/judges/expected.json")["nq301 gpt-4"];
    for (rate, right, wrong) in
        [("true_positive_rate", "tp", "fn"), ("true_negative_rate", "tn", "fp")]
    {
        let [right, wrong] = [right, wrong].map(|count| expected[count].as_u64().unwrap());
        assert_eq!([&found[rate]["agreed"], &found[rate]["n"]], [right, right + wrong]);
        assert_near(&found[rate]["value"], expected[rate]["value"].as_f64().unwrap(), 1e-6);
        for end in 0..2 {
            let bound = expected[rate]["wilson95"][end].as_f64().unwrap();
            assert_near(&found[rate]["ci"][end], bound, 2e-6);
        }
    }
    assert_near(&found["kappa"], expected["kappa"].as_f64().unwrap(), 1e-6);
    let differing = (1..).zip(&rows).filter(|(_, row)| row["label"] != row["verdict"]);
    let places: Vec<_> = differing.map(|(line, _)| format!("evals/data/l.jsonl:{line}")).collect();
    let listed = found["disagreements"].as_array().unwrap().iter().map(|it| text(it, "place"));
    assert_eq!((places.len(), listed.collect::<Vec<_>>()), (226, places.clone()));
    for (format, after) in [("text", " "), ("html", "<")] {
        let ran = project.evalgate(&["run", "--agreement", "--format", format]);
        places.iter().for_each(|place| _ = ran.says(&format!("{place}{after}")));
    }
}

#[test]
fn without_min_agreement_the_flag_fails_a_judge_that_is_worse_than_chance() {
    let rows = "calibration: [{output: so, label: no}, {output: not so, label: yes}]";
    let project = suite(&Server::new(literal), &format!("{JUDGE}\n{rows}"), numbered(1));
    project.evalgate(&ALONE).exits(1).says("give it a `min_agreement`");
}

#[test]
fn under_nextest_verdicts_that_are_not_kept_are_paid_for_once() {
    for mode in ["off", "refresh"] {
        let server = Server::new(literal);
        let project = forty(&server, "cassette: true\nrun: {repeats: 1, max_calls: 46}");
        let variables = [("NEXTEST_RUN_ID", "1"), ("EVALGATE_CASSETTE", mode)];
        for test in ["s::agreement::judge", "s::run"] {
            harness(&project, &["--exact", test], &variables).exits(0);
        }
        assert_eq!(server.count(), 42);
    }
}

#[test]
fn the_agreement_goes_on_from_its_cap_as_the_hint_says() {
    let server = Server::new(literal);
    let project = forty(&server, "run: {max_calls: 30}");
    project.evalgate(&ALONE).exits(1).says("the verdicts are kept: run it again");
    project.evalgate(&ALONE).exits(0);
    assert_eq!(server.count(), 40);
}

#[test]
fn a_missing_file_and_a_judge_that_passes_everything_get_their_own_advice() {
    let project = forty(&Server::new(|_| grade(5)), "");
    project.evalgate(&ALONE).exits(1).says("mend its rubric");
    let ran = project.edit_suite("l.jsonl", "new.jsonl").evalgate(&["check"]);
    ran.says("start it with `evalgate label evals/s.yaml`");
}

#[test]
fn a_cap_that_is_reached_while_a_recording_is_checked_blames_no_client() {
    let server = Server::new(literal);
    let project = forty(&server, "cassette: true\nrun: {repeats: 1, max_calls: 44}");
    let record = || harness(&project, &[], &[("EVALGATE_CASSETTE", "record")]);
    record().exits(101).says("record again").never_says("every client");
    record().exits(0);
    assert_eq!(server.count(), 42);
}
