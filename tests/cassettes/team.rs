//! A project whose system is `app`, and the provider that it calls.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::server::{Asked, Response, Server};
use crate::support::{Project, RUN, Ran, builds};

pub const KEY: &str = "sk-planted0123456789abcdef";
pub const FOLDER: &str = "evals/cassettes/s";
pub static APP: LazyLock<PathBuf> = LazyLock::new(|| builds::example("cassette_app"));

pub struct Team {
    project: Project,
    pub provider: Server,
}

impl Deref for Team {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

/// A model that samples: it says `yes`, the last message, and how often it has been asked that.
pub fn model(asked: &Asked) -> Response {
    let said = |at: usize| asked.body["messages"][at]["content"].as_str().unwrap_or_default();
    let last = said(asked.body["messages"].as_array().map_or(0, |all| all.len() - 1));
    let verdict = if said(0).contains("lie") { "no" } else { "yes" };
    Response::completion(format!("{verdict} {last} #{}", asked.attempt))
}

pub fn program(is_persistent: bool) -> Value {
    json!({"command": {"argv": [*APP, "program"], "reply": "json", "persistent": is_persistent}})
}

impl Team {
    /// The suite has a persistent program, and cases `c0`, `c1`, … with the inputs `q0`, `q1`, ….
    pub fn new(cases: usize, keys: &str) -> Self {
        Self::with(program(true), cases, keys, model)
    }

    pub fn with(
        target: Value,
        cases: usize,
        keys: &str,
        answer: impl Fn(&Asked) -> Response + Send + Sync + 'static,
    ) -> Self {
        let provider = Server::new(answer);
        let project = Project::with_suite(&format!(
            "target: {target}\ncassette: {{services: {{openai: {{url: '${{PROVIDER}}/v1'}}}}}}\n\
             metrics: {{contains: {{value: 'yes'}}}}\ndataset: cases.jsonl\n{keys}\n"
        ));
        let case = |number| json!({"id": format!("c{number}"), "input": format!("q{number}")});
        project.write_rows("evals/cases.jsonl", (0..cases).map(case));
        project.write("evals/prompt.txt", "You are a support agent. Answer from the page.");
        Self { project, provider }
    }

    /// Only a mode that sends is told the provider's address and key.
    pub fn in_mode(&self, mut command: Command, mode: &str) -> Command {
        command.env("EVALGATE_CASSETTE", mode).env_remove("OPENAI_API_KEY");
        if !["", "replay"].contains(&mode) {
            command.env("PROVIDER", &self.provider.url).env("OPENAI_API_KEY", KEY);
        }
        command
    }

    pub fn binary_in(&self, mode: &str) -> Command {
        let mut binary = self.in_mode(self.binary(), mode);
        binary.args(RUN);
        binary
    }

    pub fn harness_in(&self, mode: &str) -> Command {
        let mut harness = self.in_mode(self.command(&*APP), mode);
        harness.env("CARGO_MANIFEST_DIR", self.path(""));
        harness
    }

    pub fn run_in(&self, mode: &str) -> Ran {
        self.run_with(mode, "")
    }

    pub fn run_with(&self, mode: &str, quirks: &str) -> Ran {
        Ran::of(self.binary_in(mode).env("QUIRKS", quirks))
    }

    /// Records the cassette and the baseline.
    pub fn recorded(self) -> Self {
        Ran::of(self.binary_in("record").arg("--accept")).exits(0);
        self
    }

    /// The text of each file of the cassette, by its path within it.
    pub fn cassette(&self) -> BTreeMap<String, String> {
        let within = |(path, text): (String, String)| {
            Some((path.strip_prefix(FOLDER)?.strip_prefix('/')?.to_owned(), text))
        };
        self.files().into_iter().filter_map(within).filter(|it| it.0 != ".gitignore").collect()
    }

    /// The lines that `app` has logged to `file` since this was last asked, sorted.
    pub fn take(&self, file: &str) -> Vec<String> {
        let mut lines: Vec<_> = self.read(file).lines().map(String::from).collect();
        self.write(file, "");
        lines.sort();
        lines
    }
}

/// The requests that were replayed, sent and missed.
#[track_caller]
pub fn counts(ran: &Ran) -> [u64; 3] {
    let count = |name: &str| ran.suite()["cassette"][name].as_u64();
    ["replayed", "sent", "missed"].map(|name| count(name).expect(&ran.stdout))
}

/// What `s::cassette` says.
#[track_caller]
pub fn failure(ran: &Ran) -> &str {
    let tests = ran.suite()["tests"].as_array().unwrap();
    let test = tests.iter().find(|test| test["name"] == "s::cassette").unwrap();
    assert_eq!(test["passed"], false, "{}", ran.printed());
    test["message"].as_str().unwrap()
}

#[track_caller]
pub fn assert_fails_with(ran: &Ran, words: &[&str]) {
    let message = failure(ran);
    assert_ne!(ran.code, 0);
    words.iter().for_each(|words| assert!(message.contains(words), "no `{words}` in:\n{message}"));
}
