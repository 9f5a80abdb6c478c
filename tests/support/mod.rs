//! Temporary folders of suites, and the real binary run on them.
#![allow(dead_code)] // Each test binary uses a part of this.

pub mod builds;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// `evalgate run`, with the JSON report and its cases.
pub const RUN: [&str; 4] = ["run", "--format", "json", "--cases"];

/// A folder that is deleted when the test ends.
pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A project whose one suite is `evals/s.yaml`.
    pub fn with_suite(yaml: &str) -> Self {
        let project = Self::new();
        project.write("evals/s.yaml", yaml);
        project
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn write_rows(&self, relative: &str, rows: impl IntoIterator<Item = Value>) -> &Self {
        self.write(relative, rows.into_iter().map(|row| format!("{row}\n")).collect::<String>())
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Replaces `old`, which the file must hold.
    #[track_caller]
    pub fn edit(&self, relative: &str, old: &str, new: &str) -> &Self {
        let text = self.read(relative);
        assert!(text.contains(old), "no `{old}` in {text}");
        self.write(relative, text.replace(old, new))
    }

    #[track_caller]
    pub fn edit_suite(&self, old: &str, new: &str) -> &Self {
        self.edit("evals/s.yaml", old, new)
    }

    pub fn has(&self, relative: &str) -> bool {
        self.path(relative).exists()
    }

    /// The text of every file, by its path from here.
    pub fn files(&self) -> BTreeMap<String, String> {
        let root = glob::Pattern::escape(self.0.path().to_str().unwrap());
        let paths = glob::glob(&format!("{root}/**/*")).unwrap().flatten();
        let named = |path: PathBuf| {
            let text = String::from_utf8_lossy(&fs::read(&path).ok()?).into_owned();
            Some((path.strip_prefix(self.0.path()).ok()?.to_str()?.replace('\\', "/"), text))
        };
        paths.filter_map(named).collect()
    }

    /// `program` in this folder, as on a developer's machine whatever runs the tests.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        let steering = [
            "CI",
            "TF_BUILD",
            "NO_COLOR",
            "CLICOLOR",
            "INSTA_",
            "EVALGATE_",
            "NEXTEST",
            "GITHUB_",
            "CARGO_TERM_",
            "OPENAI_",
        ];
        for (name, _) in std::env::vars_os() {
            if steering.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.env("EVALGATE_CACHE_DIR", self.path(".cache"));
        command
    }

    /// git, able to commit whatever the machine's settings.
    pub fn git_command(&self) -> Command {
        let mut git = self.command("git");
        for setting in ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"]
        {
            git.args(["-c", setting]);
        }
        git
    }

    pub fn git(&self, arguments: &[&str]) -> &Self {
        Ran::of(self.git_command().args(arguments)).exits(0);
        self
    }

    pub fn commit(&self) -> &Self {
        self.git(&["add", "-A"]).git(&["commit", "-q", "--allow-empty", "-m", "change"])
    }

    #[cfg(feature = "cli")]
    pub fn binary(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_evalgate"))
    }

    #[cfg(feature = "cli")]
    pub fn evalgate(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.binary().args(arguments))
    }

    /// The binary with [`RUN`].
    #[cfg(feature = "cli")]
    pub fn run(&self) -> Ran {
        self.evalgate(&RUN)
    }

    /// The same with `--accept`.
    #[cfg(feature = "cli")]
    pub fn run_and_accept(&self) -> Ran {
        self.evalgate(&["run", "--format", "json", "--cases", "--accept"])
    }
}

/// A process that has ended.
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    report: Option<Value>,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            report: serde_json::from_str(&stdout).ok(),
            stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    pub fn printed(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{}", self.printed());
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.printed().contains(words), "no `{words}` in:\n{}", self.printed());
        self
    }

    #[track_caller]
    pub fn never_says(&self, words: &str) -> &Self {
        assert!(!self.printed().contains(words), "`{words}` in:\n{}", self.printed());
        self
    }

    #[track_caller]
    pub fn json(&self) -> &Value {
        self.report.as_ref().unwrap_or_else(|| panic!("not JSON:\n{}", self.printed()))
    }

    /// The first suite of the JSON report.
    #[track_caller]
    pub fn suite(&self) -> &Value {
        &self.json()["suites"][0]
    }

    #[track_caller]
    pub fn metric(&self, name: &str) -> &Value {
        let metric = &self.suite()["metrics"][name];
        assert!(metric.is_object(), "no metric `{name}` in:\n{}", self.printed());
        metric
    }

    #[track_caller]
    pub fn value(&self, metric: &str) -> f64 {
        self.metric(metric)["value"].as_f64().unwrap()
    }

    #[track_caller]
    pub fn verdict(&self, metric: &str) -> &str {
        self.metric(metric)["regression"]["verdict"]
            .as_str()
            .unwrap_or_else(|| panic!("{}", self.printed()))
    }

    #[track_caller]
    pub fn case(&self, id: &str) -> &Value {
        let results = self.suite()["results"].as_array().unwrap();
        results.iter().find(|case| case["id"] == id).unwrap_or_else(|| panic!("no case `{id}`"))
    }

    /// Checks that the case errored, and how.
    #[track_caller]
    pub fn has_error(&self, id: &str, words: &str) -> &Self {
        let error = &self.case(id)["error"];
        assert!(
            error.as_str().is_some_and(|error| error.contains(words)),
            "no `{words}` in {error}"
        );
        self
    }

    /// The names of the failed tests of every suite.
    #[track_caller]
    pub fn failed(&self) -> Vec<&str> {
        let suites = self.json()["suites"].as_array().unwrap();
        let tests = suites.iter().flat_map(|suite| suite["tests"].as_array().unwrap());
        tests
            .filter(|test| test["passed"] == false)
            .map(|test| test["name"].as_str().unwrap())
            .collect()
    }
}

/// A file of the public reference data, which only `#[ignore]`d tests read.
pub fn reference(relative: &str) -> PathBuf {
    let folder = std::env::var_os("EVALGATE_REFERENCE_DIR")
        .expect("EVALGATE_REFERENCE_DIR names the reference data");
    Path::new(&folder).join(relative).canonicalize().unwrap()
}

pub fn reference_json(relative: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(reference(relative)).unwrap()).unwrap()
}

pub fn reference_rows(relative: &str) -> Vec<Value> {
    let text = fs::read_to_string(reference(relative)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
pub fn assert_near(actual: &Value, expected: f64, tolerance: f64) {
    let actual = actual.as_f64().unwrap_or_else(|| panic!("{actual} is not a number"));
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
