//! The harness of the crate in `my_app`. Most tests start one prebuilt binary of it in a temporary
//! folder. The ignored ones build it outside this checkout, for the real cargo, nextest and cargo-insta.

#[path = "../support/mod.rs"]
mod support;

mod checks;
mod flags;
mod functions;
mod gating;
mod generated;
mod looking;
mod many_suites;
mod matrix;
mod missing;
mod mutants;
mod runners;
mod stubs;

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;
use support::Project;
use support::builds::{Builds, CHECKOUT};

const SUITE: &str = "target: {function: answer}\nrun: {repeats: 1}\nmetrics: {exact_match: 0.5, token_f1: }\ndataset: cases.jsonl\n";

/// The crate in `my_app`, with no suites yet. Tests steer it with suites and variables.
struct UserCrate {
    project: Project,
    builds: Builds,
}

impl UserCrate {
    fn new() -> Self {
        // First, so that the sources are newer than whatever another test has built.
        let builds = Builds::take();
        let project = Project::new();
        let manifest = format!(
            "[package]\nname = \"my-app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n\
             [dev-dependencies]\nevalgate = {{ path = {}, default-features = false, features = [\"tokio\"] }}\n\
             serde = {{ version = \"1\", features = [\"derive\"] }}\n\
             tokio = {{ version = \"1\", features = [\"time\"] }}\n\n\
             [[test]]\nname = \"evals\"\nharness = false\n",
            json!(CHECKOUT)
        );
        project
            .write("Cargo.toml", manifest)
            .write("Cargo.lock", include_str!("../../Cargo.lock"))
            .write("src/lib.rs", include_str!("my_app/lib.rs"))
            .write("tests/evals.rs", include_str!("my_app/evals.rs"));
        Self { project, builds }
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = self.builds.cargo(self);
        cargo.args(arguments).env("CALLS", self.path("calls")).env_remove("EVALGATE_CACHE_DIR");
        // Where a unit test keeps its last run, as cargo gives it no folder under `target`.
        cargo.env("XDG_CACHE_HOME", self.path("home"));
        cargo
    }
}

impl Deref for UserCrate {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

/// `my_app` as an example of this package.
static TEST_BINARY: LazyLock<PathBuf> = LazyLock::new(|| support::builds::example("test_app"));

impl Project {
    /// The test binary on this folder's suites, as cargo would start it.
    fn harness(&self, arguments: &[&str]) -> Command {
        let mut harness = self.command(&*TEST_BINARY);
        harness
            .args(arguments)
            .env("CARGO_MANIFEST_DIR", self.path(""))
            .env("CALLS", self.path("calls"));
        harness
    }

    /// `count` questions that `my_app` answers rightly.
    fn ask(&self, count: usize) -> &Self {
        let case = |number: usize| json!({"id": format!("c{number}"), "input": number, "expected": number * 2, "must_pass": number == 20});
        self.write_rows("evals/cases.jsonl", (0..count).map(case))
    }

    /// The inputs that the target has been given since this was last asked, sorted.
    fn take_calls(&self) -> Vec<String> {
        let log = fs::read_to_string(self.path("calls")).unwrap_or_default();
        self.write("calls", "");
        let mut calls: Vec<String> = log.lines().map(String::from).collect();
        calls.sort();
        calls
    }
}

/// What [`Project::take_calls`] gives after one call for each of `count` questions.
fn each_once(count: usize) -> Vec<String> {
    let mut inputs: Vec<String> = (0..count).map(|number| number.to_string()).collect();
    inputs.sort();
    inputs
}
