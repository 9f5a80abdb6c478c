//! The harness in a crate outside this checkout, under the real cargo, nextest and cargo-insta.

#[path = "../support/mod.rs"]
mod support;

mod flags;
mod functions;
mod runners;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard};

use serde_json::{Value, json};
use support::{Project, Ran};

const SUITE: &str =
    "target: {function: answer}\nmetrics: {exact_match: 0.5, token_f1: }\ndataset: cases.jsonl\n";

/// One crate, built once. Its sources never change: tests steer it with suites and variables.
static CRATE: LazyLock<Mutex<Project>> = LazyLock::new(|| {
    let project = Project::new();
    let manifest = format!(
        "[package]\nname = \"my-app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n\
         [dev-dependencies]\nevalgate = {{ path = {}, default-features = false }}\n\n\
         [[test]]\nname = \"evals\"\nharness = false\n",
        json!(env!("CARGO_MANIFEST_DIR"))
    );
    project.write("Cargo.toml", manifest).write("Cargo.lock", include_str!("../../Cargo.lock"));
    project
        .write("src/lib.rs", include_str!("my_app/lib.rs"))
        .write("tests/evals.rs", include_str!("my_app/evals.rs"));
    Mutex::new(project)
});

/// The crate, with no suites yet.
fn user_crate() -> MutexGuard<'static, Project> {
    let project = CRATE.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    drop(std::fs::remove_dir_all(project.path("evals")));
    project.take_calls();
    project
}

/// The crate's test binary, copied to where no later build replaces it.
static TEST_BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let project = user_crate();
    let built = Ran::of(&mut project.cargo(&[
        "test",
        "--test",
        "evals",
        "--no-run",
        "--message-format=json",
    ]));
    let mut messages =
        built.exits(0).stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let binary =
        messages.find_map(|message| Some(PathBuf::from(message["executable"].as_str()?))).unwrap();
    std::fs::copy(binary, project.path("evals-binary")).unwrap();
    project.path("evals-binary")
});

impl Project {
    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = self.command(env!("CARGO"));
        cargo
            .args(arguments)
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("user-crate"));
        cargo
            .env("CARGO_PROFILE_DEV_DEBUG", "0")
            .env("CALLS", self.path("calls"))
            .env_remove("EVALGATE_CACHE_DIR");
        cargo
    }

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
        let log = std::fs::read_to_string(self.path("calls")).unwrap_or_default();
        self.write("calls", "");
        let mut calls: Vec<String> = log.lines().map(String::from).collect();
        calls.sort();
        calls
    }
}
