//! What a branch may do under `--against` without approval.

use serde_json::{Value, json};

use crate::support::{Project, Ran};
use crate::{SNAPSHOT, SUITE, cases};

fn edited(mut rows: Vec<Value>, edit: impl FnOnce(&mut Vec<Value>)) -> Vec<Value> {
    edit(&mut rows);
    rows
}

fn paired(ran: &Ran) -> &Value {
    &ran.metric("exact_match")["regression"]["paired"]
}

#[test]
#[ignore = "takes seconds"]
fn mended_answers_and_new_ids_are_followed() {
    let start = edited(cases(32, 0), |rows| rows[0]["expected"] = "answr 0".into());
    let edits: [fn(&mut Vec<Value>); 5] = [
        |rows| rows[0]["expected"] = "answer 0".into(),
        |rows| rows[1]["expected"] = json!(["answer 1", "answer one"]),
        |rows| rows[2]["id"] = "renamed".into(),
        |rows| (rows[0]["id"], rows[1]["id"]) = ("c001".into(), "c000".into()),
        |rows| (rows[0]["id"], rows[0]["expected"]) = ("both".into(), "answer 0".into()),
    ];
    for edit in edits {
        let project = Project::branch_with(SUITE, start.clone());
        assert_eq!(
            paired(project.set_cases(edited(start.clone(), edit)).approve_itself().exits(0)),
            32
        );
    }
}

#[test]
fn bending_what_is_expected_to_a_worse_answer_is_a_loss() {
    let bent = |total, count| {
        edited(cases(total, count), |rows| {
            rows[..count].iter_mut().for_each(|it| it["expected"] = "wrong".into())
        })
    };
    let project = Project::branch();
    let ran = project.set_cases(bent(100, 8)).approve_itself();
    project.evalgate(&["run", "--against=main", "--approve=s"]).exits(0).says("1.000 to 0.920");
    assert_eq!(
        ran.says("it is scored by what the base expects: answer 0").verdict("exact_match"),
        "regressed"
    );
    assert_eq!(ran.value("exact_match"), 1.0);

    let ran = Project::branch_with(SUITE, cases(400, 0)).set_cases(bent(400, 2)).approve_itself();
    assert_eq!(
        ran.says("its committed baseline went from 1.000 to 0.995").failed(),
        ["s::snapshot"]
    );

    let suite = "metrics: {exact_match: 0.95}\nregression: off\ndataset: cases.jsonl";
    let ran = Project::branch_with(suite, cases(100, 0)).set_cases(bent(100, 8)).approve_itself();
    assert_eq!(ran.says("on the base's cases").failed(), ["s::threshold::exact_match"]);
}

#[test]
fn a_negation_pair_is_scored_whole_by_the_version_of_the_ref() {
    let pair = |expected: &str, output: &str| {
        let negated = json!({"input": "Is it off?", "expected": expected, "output": output});
        vec![
            json!({"id": "p", "input": "Is it on?", "expected": "yes", "output": "yes", "negated": negated}),
        ]
    };
    let project = Project::branch_with(
        &SUITE.replace("exact_match", "negation_consistency"),
        pair("no", "no"),
    );
    project.set_cases(pair("No.", "no")).approve_itself().exits(0);
    let ran = project.set_cases(pair("maybe", "maybe")).approve_itself();
    assert_eq!(ran.exits(1).metric("negation_consistency")["regression"]["delta"], -1.0);
}

#[test]
fn a_new_case_with_the_input_of_an_unnamed_one_is_one_addition() {
    let case =
        |expected: &str| json!({"input": "Which port?", "expected": expected, "output": expected});
    let project = Project::branch_with(SUITE, vec![case("8080")]);
    project
        .set_cases(vec![case("8080"), case("port 8080")])
        .run()
        .says("1 case added")
        .never_says("removed");
    project.approve_itself().exits(0);
}

#[test]
fn a_suite_that_is_moved_with_its_snapshot_is_compared_with_its_old_self() {
    for (suite, snapshot) in [
        ("evals/faq.yaml", "evals/snapshots/faq.snap"),
        ("evals/a/s.yaml", "evals/a/snapshots/s.snap"),
    ] {
        let project = Project::branch_with(SUITE, cases(100, 0));
        project.write(snapshot, project.read(SNAPSHOT)).git(&[
            "rm",
            "-q",
            "evals/s.yaml",
            SNAPSHOT,
        ]);
        project.write(
            suite,
            SUITE.replace(
                "cases.jsonl",
                if suite.contains("a/") { "../cases.jsonl" } else { "cases.jsonl" },
            ),
        );
        assert_eq!(project.approve_itself().exits(0).suite()["against"], "main");
        assert_eq!(
            project.set_cases(cases(100, 8)).approve_itself().verdict("exact_match"),
            "regressed"
        );
    }
}

#[test]
fn a_crate_that_is_moved_takes_its_gates_along() {
    let project = Project::branch_with(SUITE, cases(100, 10));
    std::fs::create_dir_all(project.path("svc/a")).unwrap();
    project
        .git(&["mv", "evals", "svc/a"])
        .commit()
        .git(&["branch", "-f", "main"])
        .git(&["mv", "svc/a", "svc/b"]);
    let run = |flags: &[&str]| {
        Ran::of(
            project
                .binary()
                .current_dir(project.path("svc/b"))
                .args(["run", "--format=json"])
                .args(flags),
        )
    };
    run(&["--against=main"]).exits(0).never_says("has no baseline");
    project.write_rows("svc/b/evals/cases.jsonl", cases(100, 30));
    run(&["--accept"]).exits(0);
    assert_eq!(run(&["--against=main"]).verdict("exact_match"), "regressed");
    project.git(&["rm", "-qf", "svc/b/evals/t.yaml", "svc/b/evals/snapshots/t.snap"]);
    assert!(run(&["--against=main"]).failed().contains(&"t::snapshot"));
}

#[test]
fn a_suite_in_a_submodule_is_refused_with_a_way_that_works() {
    let (inner, project) = (Project::new(), Project::new());
    inner.write("s.yaml", SUITE).write_rows("cases.jsonl", cases(30, 0));
    inner.evalgate(&["run", ".", "--accept"]).exits(0);
    inner.git(&["init", "-q", "-b", "main"]).commit();
    let url = inner.path("").display().to_string();
    project.git(&["init", "-q", "-b", "main"]);
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, "evals"]);
    project
        .commit()
        .against_main()
        .exits(2)
        .says("`evals` is a git submodule")
        .says("evalgate run evals --against REF");
    project.evalgate(&["run", "--against", "main~0^{tree}"]).exits(2).says("is a git submodule");
    project.evalgate(&["run", "evals", "--against", "main"]).exits(0);
}

#[cfg(unix)]
#[test]
fn the_processes_of_git_do_not_grow_with_the_files_of_a_dataset() {
    let processes = |files: usize| {
        let project = Project::branch();
        let write = |output: &str| {
            for (index, mut row) in cases(files, 0).into_iter().enumerate() {
                row["output"] = output.into();
                project.write_rows(&format!("evals/data/{index}.jsonl"), [row]);
            }
        };
        write("one");
        project.edit_suite("cases.jsonl", "data/*.jsonl").edit_suite("0.5", "").merge();
        write("another");
        let trace = project.edit_suite("dataset", "# A comment.\ndataset").path("trace");
        Ran::of(project.binary().args(["run", "--against=main"]).env("GIT_TRACE", trace)).exits(0);
        project.read("trace").lines().filter(|line| line.contains("built-in: git")).count()
    };
    assert_eq!(processes(2), processes(60));
}

#[test]
fn a_stricter_rule_applies_on_its_own_branch() {
    let project = Project::branch_with(SUITE, cases(100, 0));
    project
        .write("evals/s.yaml", format!("{SUITE}regression: {{margin: 0.001}}"))
        .against_main()
        .exits(0);
    assert_eq!(
        project.set_cases(cases(100, 1)).against_main().verdict("exact_match"),
        "inconclusive"
    );
}

#[test]
fn a_suite_may_be_moved_and_given_a_baseline_at_once() {
    let suite = "metrics: {exact_match: 0.5}\ndataset: cases.jsonl\n";
    let project = Project::branch_with(&format!("{suite}regression: off"), cases(100, 0));
    project.git(&["rm", "-q", SNAPSHOT]).merge().git(&["rm", "-q", "evals/s.yaml"]);
    project.write("evals/moved.yaml", suite).approve_itself().exits(0);
}
