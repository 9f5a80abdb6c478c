//! Hints about function targets, in a workspace whose root is a package too.

use serde_json::json;

use super::{Reader, Shell};
use crate::support::Project;
use crate::support::builds::{Builds, CHECKOUT};

const SUITE: &str = "app/suites/s.yaml";
const HARNESS: &str = r#"fn main() -> std::process::ExitCode {
    let rows = || [std::collections::BTreeMap::from([("input", "a"), ("expected", "a")])];
    evalgate::harness!().suites("suites/*.yaml").cases("rows", rows).target("answer", app::answer).run()
}"#;
const LIBRARY: &str = r#"pub fn answer(request: &evalgate::Request) -> String {
    let suffix = std::fs::read_to_string("suffix").unwrap_or_default();
    assert!(suffix != "abort" || std::env::var_os("NEXTEST").is_none() || std::process::abort());
    format!("{}{suffix}", request.text())
}

#[test]
fn private() {
    evalgate::harness!().suites("private/*.yaml").target("answer", answer).check();
}"#;

fn suite() -> String {
    let case = |id: &str| json!({"id": id, "input": id, "expected": id});
    let cases = ["-it's $(a), *", "b", "c", "d", "e", "f"].map(case);
    format!("target: {{function: answer}}\nmetrics: [exact_match]\ncases: {}\n", json!(cases))
}

fn workspace() -> Project {
    let package = |name| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    let uses = format!(
        "[dependencies]\nevalgate = {{ path = {}, default-features = false }}\n\
         [[test]]\nname = \"evals\"\nharness = false\n",
        json!(CHECKOUT)
    );
    let project = Project::new();
    project
        .write("Cargo.toml", package("top") + "[workspace]\nmembers = [\"app\"]\n")
        .write("Cargo.lock", include_str!("../../../Cargo.lock"))
        .write("src/lib.rs", "")
        .write("app/Cargo.toml", package("app") + &uses)
        .write("app/src/lib.rs", LIBRARY)
        .write("app/tests/evals.rs", HARNESS)
        .write(
            "app/private/p.yaml",
            suite().replace("[exact_match]", "{exact_match: 0}\nregression: off"),
        )
        .write(SUITE, suite());
    project
}

#[test]
#[ignore = "builds a crate, and needs nextest and cargo-insta"]
fn each_hint_that_builds_a_crate_works() {
    let reader = Reader { builds: Some(Builds::take()), ..Reader::default() };
    let project = workspace();
    let [root, member] = ["", "app"].map(|folder| reader.at(&project, folder));
    a_failure(root, " one");
    a_failure(member, " two");
    what_the_binary_cannot_run(root);
    a_crash_under_nextest(member);
    inside_an_ordinary_test(member);
    a_miss(root);
    setting_up(&reader);
    reader.has_followed_every_hint();
}

fn a_failure(shell: Shell<'_>, suffix: &str) {
    let (project, test) = (shell.project, "cargo test -p app --test evals");
    drop(std::fs::remove_dir_all(project.path("app/suites/snapshots")));
    project.write("app/suffix", "");
    let nothing = shell.types(&format!("evalgate accept {SUITE}"));
    let first = shell.follows("commands.rs", nothing.says("nothing to accept"), "  cargo");
    shell.follows("commands.rs", first.exits(101), "To make this run").exits(0).says("accepted");

    project.write("app/suffix", suffix);
    let failed = shell.types(test);
    shell
        .follows("commands.rs", failed.exits(101), "and 3 more")
        .exits(0)
        .says("6 cases got worse");
    shell
        .follows("commands.rs", &failed, "To run one case")
        .exits(101)
        .says("-it's $(a), *")
        .says("1 call");
    let filtered = shell.types(&format!("{test} case::b"));
    shell.follows("commands.rs", &filtered, "look at it").exits(101).says("1 call");
    // A review needs a terminal, so this takes every proposal that it would offer.
    shell.filling(&[("review", "accept")]).follows("commands.rs", &failed, "or cargo").exits(0);
    shell.types(test).exits(0);
}

fn what_the_binary_cannot_run(shell: Shell<'_>) {
    let project = shell.project;
    let refused = shell.types(&format!("evalgate run {SUITE}"));
    shell.follows("commands.rs", refused.exits(2), "run this suite with").exits(0).says("s::run");
    let refused = shell.types(&format!("evalgate run {SUITE} --only b"));
    let in_crate = Shell { folder: "app", ..shell };
    in_crate.follows("run/loading.rs", refused.exits(2), "in its crate").says("1 of 6 cases");

    let generated = "target: {function: answer}\nmetrics: [exact_match]\ndataset: {function: rows}\nrun: {repeats: auto}";
    project.write("app/suites/g.yaml", generated).write("app/suffix", "");
    shell.types("EVALGATE_ACCEPT=1 cargo test -p app").exits(0);
    for (command, words) in [("check", "are valid"), ("plan", "help"), ("run", "run this suite")] {
        let refused = shell.types(&format!("evalgate {command} app/suites/g.yaml"));
        let ran = shell.follows("commands.rs", &refused, words);
        ran.exits(0).says("g::run").says("add cases").never_says("evalgate plan app/suites/g");
    }
    for file in ["app/suites/g.yaml", "app/suites/snapshots/g.snap"] {
        std::fs::remove_file(project.path(file)).unwrap();
    }
}

fn a_crash_under_nextest(shell: Shell<'_>) {
    shell.project.write("app/suffix", "abort");
    let crashed = shell.types("cargo nextest run --no-fail-fast --test evals");
    shell.follows("commands.rs", &crashed, "see the first").says("s::run");
}

fn inside_an_ordinary_test(shell: Shell<'_>) {
    let project = shell.project.edit("app/private/p.yaml", "exact_match: 0", "exact_match: 1");
    let failed = shell.types("cargo test --lib");
    shell
        .follows("commands.rs", failed.exits(101), "To run one case")
        .says("-it's $(a), *")
        .says("1 call");

    project.write("app/suffix", "").edit(
        "app/private/p.yaml",
        "regression",
        "live: true\nregression",
    );
    let unmeasured = shell.types("cargo test --lib");
    project.edit("app/src/lib.rs", "#[test]", "#[test]\n#[ignore]");
    shell
        .follows("commands.rs", unmeasured.exits(101), "mark this test")
        .exits(0)
        .says("private ... ok");
    project.write("app/suffix", " wrong");
    let failed = shell.types("cargo test --lib -- --ignored");
    shell.follows("commands.rs", failed.exits(101), "To run one case").says("1 call");
}

fn a_miss(shell: Shell<'_>) {
    let program = r#"target: {command: [sh, -c, 'curl -s --noproxy "*" -d a $OPENAI_BASE_URL/x']}"#;
    let cassette = "cassette: {services: {openai: {url: 'https://service.invalid'}}}";
    let case = "metrics: [exact_match]\ncases: [{input: a, expected: a}]";
    shell.project.write("app/suites/m.yaml", format!("{program}\n{cassette}\n{case}"));
    let missed = shell.types("cargo test -p app --test evals m::");
    // Only a run that records needs the feature, and this crate is quicker to build without it.
    shell.follows("commands.rs", missed.exits(101), "record it").says("`http` feature");
}

fn setting_up(reader: &Reader) {
    let project = Project::new();
    let shell = reader.at(&project, "");
    shell.types("cargo init --lib --name fresh --vcs none").exits(0);
    let set_up = project.evalgate(&["init", "--path", CHECKOUT]);
    project.write("Cargo.lock", include_str!("../../../Cargo.lock"));
    shell
        .follows("cli/init/mod.rs", &set_up, "  cargo test")
        .exits(101)
        .says("there is no baseline");

    let schema = "metrics: {json_schema: {value: {type: number}, min: 1}}\nregression: off\ncases: [{input: a, output: '1'}]";
    project.write("evals/function.yaml", schema);
    let lacking = shell.types("cargo test --test evals");
    shell.follows("error.rs", lacking.exits(101), "in the crate's folder").exits(0);
    assert!(project.read("Cargo.toml").contains(r#"features = ["json-schema"]"#));
}
