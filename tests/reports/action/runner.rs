//! Plays GitHub's runner: reads `action.yml`, and runs its shell steps in a shallow clone.

use std::collections::HashMap;
use std::process::Command;

use serde_json::Value;

use super::api::{Api, TOKEN};
use crate::fixtures::{accepted, in_repository, ports};
use crate::support::{Project, Ran};

/// A repository whose branch `worse` breaks 8 answers of 100, which its thresholds allow, and
/// commits the new snapshot.
pub struct Repository {
    pub origin: Project,
    pub base: String,
    pub head: String,
    pub api: Api,
    /// GitHub Enterprise Server does not.
    pub takes_uploads: bool,
}

pub fn git(project: &Project, arguments: &[&str]) -> String {
    let mut git = project.command("git");
    git.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]).args(arguments);
    Ran::of(&mut git).exits(0).stdout.trim().into()
}

pub fn commit(project: &Project) -> String {
    git(project, &["add", "evals"]);
    git(project, &["commit", "--allow-empty", "--message", "Change"]);
    git(project, &["rev-parse", "HEAD"])
}

/// A command in `clone` that finds `evalgate` on its path, as in CI.
pub fn in_ci(clone: &Project, program: &str) -> Command {
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_evalgate")).parent().unwrap();
    let mut command = clone.command(program);
    command.env("PATH", format!("{}:{}", binary.display(), std::env::var("PATH").unwrap()));
    command.envs([("CI", "true"), ("no_proxy", "127.0.0.1")]).env_remove("OPENAI_API_KEY");
    command
}

/// What a job left behind.
pub struct Job {
    pub passed: bool,
    pub log: String,
    pub summary: String,
    pub report_dir: String,
    pub clone: Project,
}

impl Repository {
    pub fn new() -> Self {
        let origin = accepted(100);
        git(&origin, &["init", "--initial-branch", "main"]);
        let base = commit(&origin);
        git(&origin, &["switch", "--create", "worse"]);
        let rows = ports(100, 0).take(1).chain(ports(100, 9).skip(1));
        origin.write_rows("evals/data/ports.jsonl", rows).run_and_accept().exits(0);
        Self { head: commit(&origin), base, origin, api: Api::start(), takes_uploads: true }
    }

    pub fn shallow_clone(&self, branch: &str) -> Project {
        let (clone, url) = (Project::new(), format!("file://{}", self.origin.path("").display()));
        git(&clone, &["clone", "--depth=1", "--branch", branch, &url, "."]);
        clone
    }

    pub fn job(&self, branch: &str, event: &Value, inputs: &[(&str, &str)]) -> Job {
        self.job_with(branch, event, inputs, &[])
    }

    /// `variables` are the `env` of the step that uses the action.
    pub fn job_with(
        &self,
        branch: &str,
        event: &Value,
        inputs: &[(&str, &str)],
        variables: &[(&str, &str)],
    ) -> Job {
        let folder = in_repository(".github/actions/evalgate");
        let action: Value =
            serde_yaml::from_slice(&std::fs::read(folder.join("action.yml")).unwrap()).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let defaults = action["inputs"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, input)| (name.as_str(), text(&input["default"])));
        let given = [("token", TOKEN), ("command", "evalgate run")]
            .iter()
            .chain(inputs)
            .map(|&(name, value)| (name, value.into()));
        let mut context: HashMap<String, String> =
            defaults.chain(given).map(|(name, value)| (format!("inputs.{name}"), value)).collect();
        let url = if self.takes_uploads { "https://example.invalid/1" } else { "" };
        context.insert("steps.upload.outputs.artifact-url".into(), url.into());

        let clone = self.shallow_clone(branch);
        clone.write(".runner/event.json", event.to_string()).write(".runner/summary.md", "");
        let (mut failed, mut log) = (Vec::new(), String::new());
        for step in action["runs"]["steps"].as_array().unwrap() {
            let Some(script) = step["run"].as_str() else {
                let is_fatal = !self.takes_uploads && step["continue-on-error"] != true;
                failed.extend(is_fatal.then(|| step["id"].as_str()));
                continue;
            };
            assert!(!script.contains("${{"), "an expression in a script would be run as code");
            let is_due = match step["if"].as_str() {
                None => failed.is_empty(),
                Some("${{ !cancelled() && steps.prepare.outcome == 'success' }}") => {
                    !failed.contains(&Some("prepare"))
                }
                Some(other) => panic!("{other}"),
            };
            if !is_due {
                continue;
            }
            let evaluate = |expression: &Value| {
                let name = text(expression).replace("${{ ", "").replace(" }}", "");
                assert!(
                    context.contains_key(&name) || name.starts_with("steps.prepare.outputs."),
                    "{name}"
                );
                context.get(&name).cloned().unwrap_or_default()
            };
            let mut bash = in_ci(clone.write(".runner/output", ""), "bash");
            bash.args(["-e", "-o", "pipefail", "-c", script])
                .envs(variables.iter().copied())
                .current_dir(
                    clone.path(&step.get("working-directory").map(evaluate).unwrap_or_default()),
                )
                .envs(
                    step["env"]
                        .as_object()
                        .unwrap()
                        .iter()
                        .map(|(name, value)| (name, evaluate(value))),
                )
                .envs([
                    ("GITHUB_API_URL", self.api.url.as_str()),
                    ("GITHUB_REPOSITORY", "acme/app"),
                    ("GITHUB_RUN_ID", "42"),
                ])
                .env("GITHUB_ACTION_PATH", &folder)
                .env("GITHUB_EVENT_PATH", clone.path(".runner/event.json"))
                .env("GITHUB_OUTPUT", clone.path(".runner/output"))
                .env("GITHUB_STEP_SUMMARY", clone.path(".runner/summary.md"))
                .env("RUNNER_TEMP", clone.path(".runner"));
            let ran = Ran::of(&mut bash);
            log += &ran.printed();
            let outcome = if ran.code == 0 { "success" } else { "failure" };
            context.extend(
                step["id"].as_str().map(|id| (format!("steps.{id}.outcome"), outcome.into())),
            );
            failed.extend((ran.code != 0).then(|| step["id"].as_str()));
            for (name, value) in
                clone.read(".runner/output").lines().filter_map(|line| line.split_once('='))
            {
                context.insert(format!("steps.{}.outputs.{name}", text(&step["id"])), value.into());
            }
        }
        let report_dir = context["steps.prepare.outputs.report-dir"].clone();
        Job {
            passed: failed.is_empty(),
            log,
            summary: clone.read(".runner/summary.md"),
            report_dir,
            clone,
        }
    }
}

impl Job {
    #[track_caller]
    pub fn ends(&self, passed: bool, words: &str) -> &Self {
        assert!(
            self.passed == passed && self.log.contains(words),
            "no `{words}`, or passed is {}:\n{}",
            self.passed,
            self.log
        );
        self
    }

    #[track_caller]
    pub fn sums_up(&self, words: &str) -> &Self {
        assert!(self.summary.contains(words), "no `{words}` in:\n{}", self.summary);
        self
    }
}
