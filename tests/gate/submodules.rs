//! `--against` with suites in a git submodule below `evals/`.

use crate::support::{Project, Ran};
use crate::{SNAPSHOT, SUITE, cases};

const SHARED: &str = "evals/shared";

/// A repository with the suite `name`, whose baseline has `wrong` wrong answers in 100.
fn repository(name: &str, wrong: usize) -> Project {
    let inner = Project::new();
    inner.write(&format!("{name}.yaml"), SUITE).git(&["init", "-q", "-b", "main"]);
    inner.record(wrong);
    inner
}

impl Project {
    fn record(&self, wrong: usize) {
        self.write_rows("cases.jsonl", cases(100, wrong));
        self.evalgate(&["run", ".", "--accept"]).exits(0);
        self.commit();
    }

    fn add_submodule(&self, inner: &Project, flags: &[&str]) -> &Self {
        let url = format!("file://{}", inner.path("").display());
        let add = ["-c", "protocol.file.allow=always", "submodule", "add", "-q"];
        self.git(&[&add, flags, &[&url, SHARED]].concat())
    }

    /// A branch off a `main` that has `inner` as a submodule.
    fn sharing(inner: &Project) -> Self {
        let project = Self::branch();
        project.add_submodule(inner, &[]).merge();
        project
    }

    fn pull_submodule(&self) -> &Self {
        self.git(&["-C", SHARED, "pull", "-q"]).commit()
    }
}

#[test]
fn a_suite_that_moves_into_a_submodule_is_compared_with_its_old_self() {
    for (name, wrong, code) in [("s", 0, 0), ("s", 20, 1), ("renamed", 20, 1)] {
        let project = Project::branch_with(SUITE, cases(100, 0));
        project.git(&["rm", "-q", "evals/s.yaml", SNAPSHOT]);
        let ran = project.add_submodule(&repository(name, wrong), &[]).commit().against_main();
        let regression = format!("shared/{name}::regression::exact_match");
        assert_eq!(ran.exits(code).failed().contains(&&*regression), wrong > 0);
    }
}

#[test]
fn a_folder_that_becomes_a_submodule_is_compared_with_its_old_self() {
    let project = Project::branch();
    project
        .write("evals/shared/u.yaml", SUITE)
        .write_rows("evals/shared/cases.jsonl", cases(100, 0));
    project.merge().git(&["rm", "-qr", SHARED]);
    let ran = project.add_submodule(&repository("u", 20), &[]).commit().against_main();
    assert!(ran.exits(1).failed().contains(&"shared/u::regression::exact_match"));
}

#[test]
fn a_submodule_is_compared_with_the_commit_that_the_ref_pins() {
    let inner = repository("u", 0);
    let project = Project::sharing(&inner);
    project.against_main().exits(0).never_says("has no baseline");
    project.git(&["config", "-f", ".gitmodules", "submodule.evals/shared.ignore", "all"]);
    inner.write("README.md", "").commit();
    project.pull_submodule().against_main().exits(0);

    inner.record(20);
    project.pull_submodule().run().exits(0);
    assert!(project.against_main().failed().contains(&"shared/u::regression::exact_match"));
    project.evalgate(&["run", "--against=main", "--approve=shared/u"]).exits(0);
    inner.git(&["rm", "-q", "u.yaml", "snapshots/u.snap"]).commit();
    assert_eq!(project.pull_submodule().against_main().failed(), ["shared/u::snapshot"]);
}

#[test]
fn a_submodule_that_is_removed_needs_approval_unless_it_is_of_data() {
    let inner = repository("u", 0);
    let project = Project::sharing(&inner);
    project.git(&["submodule", "deinit", "-q", SHARED]);
    let ran = project.git(&["rm", "-q", SHARED]).commit().against_main();
    assert_eq!(ran.exits(1).says("this submodule").failed(), ["evals/shared::snapshot"]);
    project.evalgate(&["run", "--against=main", "--approve", SHARED]).exits(0);

    let project = Project::sharing(&inner);
    project.git(&["mv", SHARED, "evals/data"]).merge();
    project.git(&["rm", "-q", "evals/data"]).commit().against_main().exits(0);
}

#[test]
fn a_shallow_submodule_is_told_what_to_fetch() {
    let inner = repository("u", 0);
    let project = Project::sharing(&inner);
    inner.record(20);
    project.git(&["rm", "-q", SHARED]);
    std::fs::remove_dir_all(project.path(".git/modules")).unwrap();
    let printed = project.add_submodule(&inner, &["--depth=1"]).against_main().exits(2).printed();
    let fetch = printed.split('`').find(|part| part.starts_with("git -C")).unwrap();
    Ran::of(project.git_command().args(fetch.split(' ').skip(1))).exits(0);
    assert!(project.against_main().failed().contains(&"shared/u::regression::exact_match"));
}

#[test]
fn a_submodule_that_is_not_checked_out_fails_unless_it_is_of_data() {
    let inner = repository("u", 0);
    let project = Project::sharing(&inner);
    project.run().exits(0).never_says("not checked out");
    project.git(&["submodule", "deinit", "-q", SHARED]);
    for command in [&["run"][..], &["check"], &["run", "."], &["run", "--against=main"]] {
        project.evalgate(command).exits(2).says("the submodule `evals/shared` is not checked out");
    }
    project.evalgate(&["run", "evals/s.yaml"]).exits(0).never_says("not checked out");
    project.git(&["mv", SHARED, "evals/data"]).run().exits(0).never_says("not checked out");
}

#[test]
fn so_does_one_inside_another_even_without_git() {
    let outer = repository("u", 0);
    outer.add_submodule(&repository("v", 0), &[]).commit();
    let project = Project::branch();
    project.add_submodule(&outer, &[]);
    Ran::of(project.binary().arg("run").env("PATH", ""))
        .exits(2)
        .says("the submodule `evals/shared/evals/shared` is not checked out");
}

#[test]
fn a_dataset_in_a_submodule_cannot_be_bent_to_worse_answers() {
    let inner = repository("u", 0);
    let project = Project::branch();
    project.add_submodule(&inner, &[]).edit_suite("cases.jsonl", "shared/cases.jsonl").merge();
    let mut bent = cases(100, 20);
    bent.iter_mut().for_each(|case| case["expected"] = case["output"].clone());
    inner.write_rows("cases.jsonl", bent).commit();
    let ran = project.pull_submodule().approve_itself();
    assert!(ran.exits(1).failed().contains(&"s::regression::exact_match"));
}
