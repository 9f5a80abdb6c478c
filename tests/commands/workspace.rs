//! The commands at the root of a cargo workspace.

use crate::support::{Project, Ran};

const RECORDED: &str = "metrics: [exact_match]\ncases: [{id: a, input: a, expected: b, output: b}]";
const FUNCTION: &str =
    "target: {function: f}\nmetrics: [exact_match]\ncases: [{input: a, expected: b}]";

/// Each of `crates` has a suite named by the end of its folder.
fn workspace(manifest: &str, crates: &[&str]) -> Project {
    let project = Project::new();
    project.write("Cargo.toml", manifest);
    for folder in crates {
        let name = folder.rsplit('/').next().unwrap();
        let package = format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
        project.write(&format!("{folder}/Cargo.toml"), package);
        project.write(&format!("{folder}/src/lib.rs"), "");
        project.write(&format!("{folder}/evals/{name}.yaml"), RECORDED);
    }
    project
}

fn names(ran: &Ran) -> Vec<&str> {
    let suites = ran.json()["suites"].as_array().unwrap();
    suites.iter().map(|suite| suite["name"].as_str().unwrap()).collect()
}

#[test]
fn the_members_are_those_that_cargo_lists() {
    let manifest = r#"[workspace]
members = ["crates/*", "./tools/named", "old/kept"]
exclude = ["crates/left", "old"]
dependencies.shared = { path = "libs/shared" }
"#;
    let members = ["crates/a", "libs/direct", "old/kept", "tools/named", "libs/shared"];
    let others = ["crates/left", "old/gone", "stray"];
    let project = workspace(manifest, &[&members[..], &others].concat());
    let uses = "[dependencies]\nshared.workspace = true\ngone.path = \"../../old/gone\"\n\
                [target.'cfg(unix)'.dev-dependencies]\ndirect = { path = \"../../libs/direct\" }\n";
    project.write("crates/a/Cargo.toml", project.read("crates/a/Cargo.toml") + uses);
    project.write("crates/README.md", "");

    let cargo =
        Ran::of(project.command(env!("CARGO")).args(["metadata", "--no-deps", "--offline"]));
    let packages = cargo.exits(0).json()["packages"].as_array().unwrap();
    let mut listed: Vec<_> = packages.iter().map(|it| it["name"].as_str().unwrap()).collect();
    listed.sort_unstable();
    assert_eq!(listed, ["a", "direct", "kept", "named", "shared"]);
    assert_eq!(names(&project.run()), listed);
}

#[test]
fn each_command_finds_a_members_suite() {
    let project = workspace("[workspace]\nmembers = [\"a\", \"bare\"]", &["a"]);
    project.write("bare/Cargo.toml", "[package]\nname = \"bare\"");
    project.evalgate(&["check"]).exits(0).says("a: ok");
    project.evalgate(&["run"]).exits(1).says("there is no baseline");
    project.evalgate(&["accept"]).exits(0).says("accepted a/evals/snapshots/a.snap");
    project.evalgate(&["run"]).exits(0);
    project.evalgate(&["plan", "a/evals/a.yaml"]).exits(0);
    project.evalgate(&["explain", "a/evals/a.yaml", "a"]).exits(0);
}

#[test]
fn namesakes_in_two_members_go_by_their_paths() {
    let project = workspace("[workspace]\nmembers = [\"a\", \"b\"]", &["a", "b"]);
    project.write("a/evals/faq.yaml", RECORDED).write("b/evals/faq.yaml", RECORDED);
    project.write("b/evals/help.yaml", RECORDED);
    assert_eq!(names(&project.run_and_accept()), ["a", "b", "a/evals/faq", "b/evals/faq", "help"]);
    assert!(project.has("a/evals/snapshots/faq.snap") && project.has("b/evals/snapshots/faq.snap"));
    project.evalgate(&["plan", "help"]).exits(0);
    project.evalgate(&["plan", "b/evals/faq"]).exits(0);
    project
        .evalgate(&["plan", "faq"])
        .exits(2)
        .says("`a/evals/faq.yaml`")
        .says("`b/evals/faq.yaml`");
}

#[test]
fn a_members_function_stops_a_run_unless_the_root_has_suites_of_its_own() {
    let project = workspace("[workspace]\nmembers = [\"a\"]", &["a"]);
    project.write("a/evals/f.yaml", FUNCTION);
    assert_eq!(project.run_and_accept().exits(2).failed(), ["f::load"]);
    let ran = project.write("evals/own.yaml", RECORDED).run_and_accept();
    assert_eq!(
        names(ran.exits(0).says("not run, as they call Rust functions: `a/evals/f.yaml`")),
        ["a", "own"]
    );
}

#[test]
fn a_suite_that_a_branch_removes_from_a_member_is_missed_at_the_root() {
    let project = workspace("[workspace]\nmembers = [\"a\", \"b\"]", &["a", "b"]);
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    project.evalgate(&["run", "--against", "main"]).exits(0);
    std::fs::remove_dir_all(project.path("b/evals")).unwrap();
    project.evalgate(&["run", "--against", "main"]).exits(1).says("removed or moved it");
}

impl Project {
    fn against_main(&self) -> Ran {
        self.evalgate(&["run", "--format=json", "--against=main"])
    }
}

#[test]
fn a_member_that_is_deleted_needs_approval() {
    let project = workspace("[workspace]\nmembers = [\"./crates/*\"]", &["crates/a", "crates/b"]);
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit().git(&["rm", "-qr", "crates/b"]);
    let ran = project.against_main();
    assert_eq!(ran.exits(1).says("took its crate out").failed(), ["b::snapshot"]);
    project.evalgate(&["run", "--against=main", "--approve=b"]).exits(0).says("removed");
    project.evalgate(&["run", "--against=main", "crates/a/evals"]).exits(0);
    project.git(&["rm", "-qr", "crates/a"]);
    assert_eq!(project.against_main().exits(1).failed(), ["a::snapshot", "b::snapshot"]);
}

#[test]
fn a_member_that_is_no_longer_listed_needs_approval() {
    let project = workspace("[workspace]\nmembers = [\"a\", \"b\"]", &["a", "b", "stray"]);
    project.write("evals/b.yaml", RECORDED).run_and_accept().exits(0);
    project.write("b/evals/f.yaml", FUNCTION).git(&["init", "-q", "-b", "main"]).commit();
    project.against_main().exits(0);
    for manifest in
        ["[workspace]\nmembers = [\"a\"]", "[workspace]\nmembers = [\"[ab]\"]\nexclude = [\"b\"]"]
    {
        let ran = project.write("Cargo.toml", manifest).against_main();
        assert_eq!(ran.exits(1).failed(), ["b/evals/b::snapshot", "f::snapshot"]);
    }
    project.evalgate(&["run", "--against=main", "--approve=b/evals/b,f"]).exits(0);
    let ran = project.write("Cargo.toml", "").against_main();
    assert_eq!(ran.failed(), ["a::snapshot", "b/evals/b::snapshot", "f::snapshot"]);
}

#[test]
fn a_member_that_is_moved_is_followed() {
    let project = workspace("[workspace]\nmembers = [\"crates/*\"]", &["crates/a"]);
    project.write("crates/a/evals/faq.yaml", RECORDED).run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit().git(&["mv", "crates/a", "crates/new"]);
    project.against_main().exits(0).never_says("has no baseline");
    project.git(&["rm", "-qf", "crates/new/evals/faq.yaml", "crates/new/evals/snapshots/faq.snap"]);
    assert_eq!(project.against_main().failed(), ["faq::snapshot"]);
}

#[test]
fn a_manifest_that_cannot_be_read_is_an_error_with_its_line() {
    let project = workspace("[workspace]\nmembers = [\"a\"]", &["a"]);
    project.write("a/Cargo.toml", "[package]\nname = \n");
    project.evalgate(&["run"]).exits(2).says("a/Cargo.toml:2");
    project.evalgate(&["run", "--accept", "a/evals"]).exits(0);
}
