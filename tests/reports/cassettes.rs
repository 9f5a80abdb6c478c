//! The recipes for cassettes: a gate with no key, recording on request, and a check for drift.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use regex::Regex;
use serde_json::{Value, json};

use crate::action::runner::{Repository, commit, git, in_ci};
use crate::recipes::{gitlab_script, recipes};
use crate::server::{Response, Server};
use crate::support::Ran;

const KEY: (&str, &str) = ("OPENAI_API_KEY", "sk-planted0123456789abcdef");
const SUITE: &str = "evals/model.yaml";
const DRIFT: &str = "The same code passes on the cassette";

/// `main` has a suite with a cassette. The branch `reworded` changes its prompt, and records nothing.
struct Team {
    repository: Repository,
    provider: Server,
    has_drifted: Arc<AtomicBool>,
}

impl Team {
    fn new() -> Self {
        let has_drifted = Arc::new(AtomicBool::new(false));
        let is_wrong = Arc::clone(&has_drifted);
        let provider = Server::new(move |_| {
            Response::completion(if is_wrong.load(SeqCst) { "no" } else { "yes" })
        });
        let mut repository = Repository::new();
        let origin = &repository.origin;
        git(origin, &["switch", "main"]);
        let model = json!({"base_url": provider.url, "api_key_env": KEY.0, "model": "m", "system": "Be brief."});
        let cases = ["a", "b", "c"].map(|input| json!({"input": input, "expected": "yes"}));
        let suite = json!({"target": {"openai": model}, "cassette": true, "metrics": ["exact_match"], "cases": cases});
        let mut binary = origin.write(SUITE, suite.to_string()).binary();
        binary
            .args(["run", "--cassette", "record", "--accept"])
            .envs([KEY, ("no_proxy", "127.0.0.1")]);
        Ran::of(&mut binary).exits(0);
        repository.base = commit(origin);
        git(origin, &["switch", "--create", "reworded"]);
        repository.head = commit(origin.edit(SUITE, "Be brief.", "Be very brief."));
        Self { repository, provider, has_drifted }
    }

    fn accept(&self, report_dir: &str) {
        self.repository.origin.evalgate(&["accept", "--from", report_dir]).exits(0);
        commit(&self.repository.origin);
    }
}

fn recipe(words: &str) -> Value {
    serde_yaml::from_str(&recipes(words)[0]).unwrap()
}

#[test]
fn no_pull_request_starts_the_workflow_that_has_the_key() {
    let events = recipe("EVALGATE_CASSETTE: ${{")["on"].as_object().unwrap().clone();
    assert_eq!(Vec::from_iter(events.keys()), ["schedule", "workflow_dispatch"]);
    assert!(!recipes("# .github/workflows/evals.yml")[0].contains("secrets"));
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn github_gates_with_no_key_records_on_request_and_notices_drift() {
    let workflow = &recipes("EVALGATE_CASSETTE: ${{")[0];
    let choice = Regex::new(r"event_name == 'schedule' && '(\w+)' \|\| '(\w+)'").unwrap();
    let (_, [on_schedule, on_request]) = choice.captures(workflow).unwrap().extract();
    let team = Team::new();
    let Team { repository, provider, .. } = &team;
    let gate = || {
        let event = json!({"pull_request": {"number": 7, "base": {"sha": repository.base}}});
        repository.job("reworded", &event, &[])
    };
    let with_key = |branch, mode| {
        let variables = [("EVALGATE_CASSETTE", mode), ("EVALGATE_AGAINST", ""), KEY];
        repository.job_with(branch, &json!({}), &[], &variables)
    };

    let calls = provider.count();
    assert!(!gate().ends(false, "Be very brief.").summary.contains("gh run download"));
    assert_eq!(provider.count(), calls);

    let recording = with_key("reworded", on_request);
    recording.ends(true, "sent").sums_up("commit the cassettes").sums_up("gh run download 42");
    assert_eq!(git(&recording.clone, &["status", "--porcelain", "evals"]), "");
    assert!(recording.clone.files().values().all(|text| !text.contains(KEY.1)));
    team.accept(&recording.report_dir);
    let calls = provider.count();
    gate().ends(true, "replayed");
    assert_eq!(provider.count(), calls);

    with_key("main", on_schedule).ends(true, "sent");
    team.has_drifted.store(true, SeqCst);
    with_key("main", on_schedule).ends(false, "regressed").sums_up(DRIFT);
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_page_says_why_a_cassette_missed() {
    crate::browser::check("miss accessible", &Team::new().repository.origin);
}

#[test]
#[ignore = "takes seconds"]
fn gitlab_gates_with_no_key_records_on_request_and_notices_drift() {
    let job = &recipe("extends: evals")["model"];
    let with_key = |condition: &str| {
        let mut rules = job["rules"].as_array().unwrap().iter();
        let rule = rules.find(|rule| rule["if"].as_str().unwrap().contains(condition)).unwrap();
        [("EVALGATE_CASSETTE", rule["variables"]["EVALGATE_CASSETTE"].as_str().unwrap()), KEY]
    };
    let team = Team::new();
    let pipeline = |branch, variables: &[(&str, &str)]| {
        let clone = team.repository.shallow_clone(branch);
        let mut shell = in_ci(&clone, "sh");
        shell.args(["-ec", &gitlab_script()]).env("CI_PROJECT_DIR", clone.path(""));
        (Ran::of(shell.envs(variables.iter().copied())), clone)
    };
    let gate =
        || pipeline("reworded", &[("CI_MERGE_REQUEST_DIFF_BASE_SHA", &team.repository.base)]).0;

    gate().exits(1).says("Be very brief.");
    let (recording, clone) = pipeline("reworded", &with_key("record"));
    recording.exits(0);
    team.accept(clone.path("evalgate-report").to_str().unwrap());
    let calls = team.provider.count();
    gate().exits(0);
    assert_eq!(team.provider.count(), calls);

    pipeline("main", &with_key("schedule")).0.exits(0);
    team.has_drifted.store(true, SeqCst);
    pipeline("main", &with_key("schedule")).0.exits(1).says(DRIFT);
}
