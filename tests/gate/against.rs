use serde_json::{Value, json};

use crate::support::{Project, Ran};
use crate::{SNAPSHOT, cases};

const SUITE: &str = "metrics: {exact_match: 0.5, token_f1: }\ndataset: cases.jsonl\n";

impl Project {
    /// A branch off a `main` that has two suites with their baselines.
    pub fn branch() -> Self {
        let project = Self::with_suite(SUITE);
        project.set_cases(cases(100, 0)).write(
            "evals/t.yaml",
            "metrics: [exact_match]\ncases: [{input: a, expected: b, output: b}]",
        );
        project.run_and_accept().exits(0);
        project.git(&["init", "-q", "-b", "main"]).commit().git(&["switch", "-q", "-c", "change"]);
        project
    }

    /// Makes what is there now the state of `main`.
    pub fn merge(&self) -> &Self {
        self.run_and_accept().exits(0);
        self.commit().git(&["branch", "-f", "main"])
    }

    /// Accepts and commits the branch's own run, which then passes, and runs against `main`.
    pub fn approve_itself(&self) -> Ran {
        self.run_and_accept().exits(0);
        self.commit().run().exits(0);
        self.against_main()
    }

    pub fn against_main(&self) -> Ran {
        self.evalgate(&["run", "--format", "json", "--against", "main"])
    }

    /// A branch off a `main` on which `s` is this suite, with a run of `rows` as its baseline.
    pub fn branch_with(suite: &str, rows: Vec<Value>) -> Self {
        let project = Self::branch();
        project.write("evals/s.yaml", suite).set_cases(rows).merge();
        project
    }
}

#[test]
fn a_branch_cannot_accept_its_own_regression() {
    let project = Project::branch();
    let ran = project.set_cases(cases(100, 8)).approve_itself();
    assert_eq!(
        ran.exits(1).says("evalgate-accept").failed(),
        ["s::regression::exact_match", "s::regression::token_f1"]
    );
    assert_eq!(ran.suite()["against"], "main");
    project.evalgate(&["run", "--accept", "--against", "main"]).exits(1);
    Ran::of(
        project
            .binary()
            .arg("run")
            .env("EVALGATE_AGAINST", "main")
            .current_dir(project.path("evals"))
            .arg("s.yaml"),
    )
    .exits(1);
}

#[test]
#[ignore = "takes seconds"]
fn a_branch_is_judged_by_the_settings_of_the_ref() {
    let loosenings = [
        ("regression: {margin: 0.9, min_drop: 0.9}", "`margin` went from 0.05 to 0.9"),
        ("regression: off", "`regression` is off"),
        ("run: {max_errors: 50}", "`max_errors` went from 0 to 50"),
    ];
    for (setting, report) in loosenings {
        let project = Project::branch();
        project.write("evals/s.yaml", format!("{SUITE}{setting}"));
        assert_eq!(project.approve_itself().exits(1).says(report).failed(), ["s::snapshot"]);
        assert_eq!(
            project.set_cases(cases(100, 8)).approve_itself().verdict("exact_match"),
            "regressed"
        );
    }
}

#[test]
fn a_lowered_threshold_or_a_suite_made_live_fails() {
    let project = Project::branch();
    project
        .write("evals/s.yaml", SUITE.replace("0.5", "0.1"))
        .approve_itself()
        .exits(1)
        .says("`min` went from 0.5 to 0.1");
    project
        .write("evals/s.yaml", format!("{SUITE}live: true"))
        .approve_itself()
        .exits(1)
        .says("would go unjudged");
}

#[test]
fn regrouping_or_diluting_the_cases_does_not_hide_a_drop() {
    let project = Project::branch();
    let mut regrouped = cases(100, 8);
    regrouped[..8].iter_mut().for_each(|case| case["cluster"] = "one".into());
    assert_eq!(project.set_cases(regrouped).approve_itself().verdict("exact_match"), "regressed");

    // Twenty new cases are stored as wrong and then turn right, which outweighs the eight lost.
    let mut sandbagged = cases(120, 8);
    sandbagged[100..].iter_mut().for_each(|case| case["output"] = "wrong".into());
    project.set_cases(sandbagged).run_and_accept().exits(0);
    let ran = project.set_cases(cases(120, 8)).evalgate(&[
        "run",
        "--format",
        "json",
        "--against",
        "main",
    ]);
    assert_eq!(ran.exits(1).verdict("exact_match"), "regressed");
}

#[test]
fn deleting_cases_a_metric_or_a_suite_fails() {
    let ran = Project::branch().set_cases(cases(100, 0)[8..].to_vec()).approve_itself();
    assert_eq!(ran.exits(1).says("8 cases removed").failed(), ["s::snapshot"]);

    let ran =
        Project::branch().write("evals/s.yaml", SUITE.replace(", token_f1: ", "")).approve_itself();
    assert_eq!(ran.exits(1).says("1 metric removed: token_f1").failed(), ["s::snapshot"]);

    let project = Project::branch();
    let ran = project.git(&["rm", "-q", "evals/s.yaml", SNAPSHOT]).approve_itself();
    assert_eq!(ran.exits(1).says("this branch removed or moved it").failed(), ["s::snapshot"]);
}

#[test]
fn a_branch_that_only_adds_passes_once_it_has_accepted_the_additions() {
    let project = Project::branch();
    project
        .set_cases(cases(110, 0))
        .write("evals/s.yaml", SUITE.replace("token_f1: ", "token_f1: , guarded_f1: 0.9"))
        .write("evals/u.yaml", SUITE);
    project
        .evalgate(&["run", "--against", "main"])
        .exits(1)
        .says("10 cases added")
        .never_says("maintainer");
    let ran = project.approve_itself();
    assert_eq!(ran.exits(0).metric("guarded_f1")["regression"]["paired"], json!(110));
}

#[test]
fn a_ref_that_cannot_be_found_is_never_taken_for_an_empty_one() {
    let project = Project::branch();
    project.commit().evalgate(&["run", "--against", "mian"]).exits(2).says("git knows no `mian`");
    project.evalgate(&["run", "--against=--output=x"]).exits(2).says("git knows no");

    let clone = Project::new();
    clone.git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", project.path("").display()),
        ".",
    ]);
    clone
        .evalgate(&["run", "--against", "origin/main"])
        .exits(2)
        .says("shallow clone: run `git fetch --depth=1 origin main`");
    clone
        .git(&["fetch", "-q", "--depth=1", "origin", "main"])
        .evalgate(&["run", "--against", "FETCH_HEAD"])
        .exits(0);

    Project::with_suite(SUITE)
        .evalgate(&["run", "--against", "main"])
        .exits(2)
        .says("not a git checkout");
}

#[test]
fn the_snapshot_that_a_branch_would_merge_has_to_be_sound_too() {
    let project = Project::branch();
    let against_main = || project.evalgate(&["run", "--format", "json", "--against", "main"]);
    project.set_cases(cases(100, 30)).run_and_accept().exits(0);
    project.set_cases(cases(100, 0));
    assert_eq!(
        against_main().says("its committed baseline went from 1.000 to 0.700").failed(),
        ["s::snapshot"]
    );
    project.write(SNAPSHOT, "<<<<<<< x");
    assert_eq!(against_main().says("merge-conflict").failed(), ["s::snapshot"]);
    project.git(&["rm", "-qf", SNAPSHOT]);
    assert_eq!(against_main().says("there is no baseline").failed(), ["s::snapshot"]);
    project.evalgate(&["accept"]).exits(0);
    against_main().exits(0);
}

#[test]
fn another_ending_does_not_make_a_new_suite() {
    let project = Project::branch();
    let ran = project
        .git(&["mv", "evals/s.yaml", "evals/s.eval.yaml"])
        .set_cases(cases(100, 8))
        .approve_itself();
    assert_eq!(ran.verdict("exact_match"), "regressed");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_followed_into_the_ref() {
    let project = Project::branch();
    project.git(&["mv", "evals", "real"]);
    std::os::unix::fs::symlink("real", project.path("evals")).unwrap();
    project.commit().git(&["branch", "-f", "main"]);
    assert_eq!(
        project.set_cases(cases(100, 8)).approve_itself().verdict("exact_match"),
        "regressed"
    );
}

#[test]
#[ignore = "takes seconds"]
fn a_branch_cannot_excuse_a_case_that_must_pass() {
    let marked = |total| {
        let mut rows = cases(total, 0);
        rows[0]["must_pass"] = true.into();
        rows
    };
    let rewordings = ["cases.jsonl", "'../evals/c*.jsonl'", "{path: ./cases.jsonl, format: jsonl}"];
    for dataset in rewordings {
        let project = Project::branch();
        project.write("evals/s.yaml", SUITE.replace("cases.jsonl", dataset));
        project.set_cases(marked(100)).merge().approve_itself().exits(0);
        project.set_cases(marked(101)).approve_itself().exits(0);
        let ran = project.set_cases(cases(100, 1)).approve_itself();
        assert_eq!(ran.says("`must_pass` is gone from `c000`").failed(), ["s::snapshot"]);
    }

    let project = Project::branch();
    let inline =
        |keys| format!("{SUITE}cases: [{{id: x, input: a, expected: b, output: b{keys}}}]");
    project.write("evals/s.yaml", inline(", must_pass: true")).approve_itself().exits(0);
    let ran = project.merge().write("evals/s.yaml", inline("")).approve_itself();
    assert_eq!(ran.says("`must_pass` is gone from `x`").failed(), ["s::snapshot"]);
}

#[test]
fn a_case_that_must_pass_may_be_given_an_id() {
    let case = "{input: a, expected: b, output: b, must_pass: true}";
    let suite = format!("metrics: {{exact_match: 0.9}}\nregression: off\ncases: [{case}]");
    let project = Project::branch();
    project.write("evals/s.yaml", suite).merge().edit_suite("{input", "{id: named, input");
    project.approve_itself().exits(0);
}

#[cfg(unix)]
#[test]
fn a_link_to_another_dataset_excuses_no_case() {
    let mut rows = cases(100, 0);
    rows[0]["must_pass"] = true.into();
    let project = Project::branch();
    project.set_cases(rows).merge().write(".gitignore", "other.jsonl");
    project.write_rows("evals/other.jsonl", cases(100, 0));
    std::fs::remove_file(project.path("evals/cases.jsonl")).unwrap();
    std::os::unix::fs::symlink("other.jsonl", project.path("evals/cases.jsonl")).unwrap();
    project.approve_itself().exits(1).says("`must_pass` is gone from `c000`");
}

#[test]
fn a_dataset_that_is_not_committed_excuses_nothing() {
    let project = Project::branch();
    let mut rows = cases(100, 0);
    rows[0]["must_pass"] = true.into();
    project.git(&["rm", "-q", "evals/cases.jsonl"]).write(".gitignore", "*.jsonl");
    project.set_cases(rows).merge().write("evals/s.yaml", format!("{SUITE}description: new"));
    project.approve_itself().exits(0);
}

#[test]
fn a_suite_without_a_baseline_cannot_loosen_its_gate_either() {
    let case = "{input: a, expected: b, output: b, must_pass: true}";
    let suite = format!("metrics: {{exact_match: 0.9}}\nregression: off\ncases: [{case}]");
    for (old, new, report) in [
        ("0.9", "0.1", "`min` went from 0.9 to 0.1"),
        ("true", "false", "`must_pass` is gone"),
        ("input: a", "input: other", "`must_pass` is gone"),
    ] {
        let project = Project::branch();
        project.write("evals/s.yaml", &suite).merge().approve_itself().exits(0);
        let ran = project.write("evals/s.yaml", suite.replace(old, new)).approve_itself();
        assert_eq!(ran.says(report).failed(), ["s::snapshot"]);
    }
}

#[test]
fn the_tests_of_the_metrics_cannot_be_loosened_or_left_as_the_only_ones() {
    let pairs = "minimal_pairs: [{reference: it works, paraphrase: it works, flipped: no}]\n";
    let labels = "calibration: [{expected: a, output: a, label: yes}, {expected: a, output: b, label: no}]\n";
    let dataset = "dataset: cases.jsonl\n";
    let suite =
        format!("metrics: {{exact_match: {{min_agreement: 0.9}}, token_f1: }}\n{dataset}{labels}");
    let blind = suite.replace("token_f1: ", "token_f1: {max_fooled: 0.5}");
    let project = Project::branch();
    project.write("evals/s.yaml", &suite).merge();
    project.write("evals/s.yaml", format!("{blind}{pairs}")).approve_itself().exits(0);

    project.write("evals/s.yaml", format!("{suite}{pairs}")).merge();
    for (loosened, report) in [
        (blind + pairs, "`max_fooled` went from 0 to 0.5"),
        (suite.replace("0.9", "0.2") + pairs, "`min_agreement` went from 0.9 to 0.2"),
        (suite.replace(dataset, "") + pairs, "every case is gone"),
        (suite, "`minimal_pairs` is gone"),
    ] {
        let ran = project.write("evals/s.yaml", loosened).approve_itself();
        assert_eq!(ran.says(report).failed(), ["s::snapshot"]);
    }
}

#[test]
fn the_label_for_a_long_name_fits_github_and_approves_that_suite_alone() {
    let project = Project::branch();
    let names =
        ["one", "two"].map(|end| format!("answers-about-refunds,-returns-and-exchanges-{end}"));
    names.iter().for_each(|name| _ = project.write(&format!("evals/{name}.yaml"), SUITE));
    let ran = project.merge().set_cases(cases(100, 8)).approve_itself();
    let message = ran.suite_named(&names[0]).to_string();
    let label = message.split('`').find(|it| it.starts_with("evalgate-accept:")).unwrap();
    assert_eq!(label.chars().count(), 50);
    let name = label.split_once(':').unwrap().1;
    let ran =
        project.evalgate(&["run", "--format", "json", "--against", "main", "--approve", name]);
    assert_eq!(names.map(|name| ran.suite_named(&name)["passed"] == true), [true, false]);
}

impl Ran {
    fn suite_named(&self, name: &str) -> &Value {
        self.json()["suites"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
    }
}
