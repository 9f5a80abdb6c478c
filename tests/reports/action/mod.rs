//! The GitHub action's own scripts, run on real repositories.

mod api;
pub mod runner;

use serde_json::{Value, json};

use self::runner::{Repository, commit, git};

const WAIVED: &str = "The label `evalgate-accept` is set";

fn pull_request(repository: &Repository, labels: &[&str]) -> Value {
    let labels: Vec<Value> = labels.iter().map(|name| json!({"name": name})).collect();
    json!({"pull_request": {"number": 7, "labels": labels, "base": {"sha": repository.base}, "head": {"sha": repository.head}}})
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn a_branch_that_accepts_its_own_regression_fails_on_a_shallow_clone() {
    let repository = Repository::new();
    let job =
        repository.job("worse", &pull_request(&repository, &["bug", "not-evalgate-accept"]), &[]);
    job.ends(
        false,
        "\n::error file=evals/s.yaml,line=2,title=s%3A%3Aregression%3A%3Aexact_match::",
    )
    .sums_up("exact_match regressed: 1.000 → 0.920")
    .sums_up(&format!("100 cases, against {}", &repository.base[..12]))
    .sums_up("[Download the reports](https://example.invalid/1)");
    assert!(repository.api.pull_request().comments.is_empty());
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn the_label_lets_it_pass_and_is_announced() {
    let repository = Repository::new();
    let job = repository.job("worse", &pull_request(&repository, &["evalgate-accept"]), &[]);
    job.ends(true, &format!("::warning title=evalgate::{WAIVED}")).sums_up(WAIVED);

    let label = "it's \"$(echo fine)\"";
    let job = repository.job("worse", &pull_request(&repository, &[label]), &[("label", label)]);
    job.ends(true, label);
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn a_label_with_a_suite_approves_that_suite_alone() {
    let repository = Repository::new();
    let job = |labels| repository.job("worse", &pull_request(&repository, labels), &[]);
    job(&["evalgate-accept:other", "not-evalgate-accept:s"]).ends(false, "exact_match regressed");
    job(&["evalgate-accept:other", "Evalgate-Accept:s"])
        .ends(true, "approved")
        .sums_up("went from 1.000 to 0.920");
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn the_merge_queue_asks_for_the_label_and_gates_if_it_cannot() {
    let repository = Repository::new();
    let branch = format!("refs/heads/gh-readonly-queue/main/pr-7-{}", repository.base);
    let event = json!({"merge_group": {"base_sha": repository.base, "base_ref": "refs/heads/main", "head_ref": branch}});
    repository.job("worse", &event, &[]).ends(false, "exact_match regressed");
    repository.api.pull_request().labels.push("evalgate-accept");
    repository.job("worse", &event, &[]).ends(true, WAIVED).sums_up(WAIVED);
    repository.api.pull_request().is_forbidden = true;
    repository
        .job("worse", &event, &[])
        .ends(false, "Could not read the labels")
        .sums_up("regressed");
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn an_entry_of_the_queue_answers_for_those_ahead_of_it_unless_they_were_approved() {
    let repository = Repository::new();
    let Repository { origin, base, head, api, .. } = &repository;
    git(origin, &["branch", &format!("gh-readonly-queue/main/pr-7-{base}")]);
    let second = format!("gh-readonly-queue/main/pr-8-{head}");
    git(origin, &["switch", "--create", &second]);
    commit(origin);
    let event = json!({"merge_group": {"base_sha": head, "base_ref": "refs/heads/main", "head_ref": format!("refs/heads/{second}")}});
    repository.job(&second, &event, &[]).ends(false, "exact_match regressed").sums_up(&base[..12]);
    api.pull_request().labels = vec!["evalgate-accept:s"];
    repository.job(&second, &event, &[]).ends(true, "approved").sums_up(&base[..12]);
    api.pull_request().labels = vec!["evalgate-accept"];
    repository.job(&second, &event, &[]).ends(true, "").sums_up(&head[..12]);
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn a_queue_whose_target_branch_is_not_found_fails() {
    let repository = Repository::new();
    let branch = format!("refs/heads/gh-readonly-queue/gone/pr-7-{}", repository.base);
    let event = json!({"merge_group": {"base_sha": repository.base, "base_ref": "refs/heads/gone", "head_ref": branch}});
    repository.job("worse", &event, &[]).ends(false, "has no branch refs/heads/gone");
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn an_upload_that_is_refused_fails_no_gate_and_is_mentioned() {
    let repository = Repository { takes_uploads: false, ..Repository::new() };
    repository.job("main", &json!({}), &[]).ends(true, "").sums_up("The reports were not uploaded");
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn the_base_is_what_the_branch_was_merged_into() {
    let repository = Repository::new();
    git(&repository.origin, &["switch", "main"]);
    let newer = commit(repository.origin.write("evals/notes.txt", "newer"));
    git(&repository.origin, &["merge", "--no-ff", "--no-edit", "worse"]);
    repository
        .job("main", &pull_request(&repository, &[]), &[])
        .ends(false, "regressed")
        .sums_up(&newer[..12]);
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn a_base_that_cannot_be_fetched_fails_with_advice() {
    let repository = Repository { base: "1".repeat(40), ..Repository::new() };
    repository.job("worse", &pull_request(&repository, &[]), &[]).ends(false, "fetch-depth: 0");
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn a_push_is_judged_by_its_own_snapshot_and_must_run_a_suite() {
    let (repository, push) = (Repository::new(), json!({"ref": "refs/heads/worse"}));
    let inputs = [
        ("command", "env\nevalgate run s.yaml"),
        ("working-directory", "evals"),
        ("comment", "true"),
    ];
    let job = repository.job("worse", &push, &inputs);
    job.ends(true, "EVALGATE_REPORT_DIR=").sums_up("✅ evalgate");
    assert!(!job.log.contains(api::TOKEN) && !job.log.contains("EVALGATE_AGAINST"));
    repository
        .job("worse", &push, &[("command", "true")])
        .ends(false, "without running a suite")
        .sums_up("no report");
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn the_run_that_ci_judged_can_be_accepted() {
    let repository = Repository::new();
    git(&repository.origin, &["checkout", "main", "--", "evals/snapshots"]);
    commit(&repository.origin);
    let job = repository.job("worse", &pull_request(&repository, &["evalgate-accept"]), &[]);
    job.ends(false, "regressed").sums_up("gh run download 42 --name evalgate-report --dir ");
    job.clone.evalgate(&["accept", "--from", &job.report_dir]).exits(0);
    job.clone.evalgate(&["run"]).exits(0);
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn one_comment_is_kept_up_to_date_and_no_one_else_s_is_touched() {
    let (repository, inputs) = (Repository::new(), [("comment", "true")]);
    let quoting = |id| json!({"id": id, "user": {"type": "User"}, "body": "<!-- evalgate: evalgate-report -->"});
    let others: Vec<Value> = (0..120).map(quoting).collect();
    repository.api.pull_request().comments.clone_from(&others);
    for (labels, verdict) in [([""], "## ❌"), (["evalgate-accept"], "## ✅")] {
        let job = repository.job("worse", &pull_request(&repository, &labels), &inputs);
        let comments = &repository.api.pull_request().comments;
        assert_eq!((comments.len(), &comments[..120]), (121, &others[..]));
        assert!(comments[120]["body"].as_str().unwrap().ends_with(&job.sums_up(verdict).summary));
    }

    repository.api.pull_request().is_forbidden = true;
    let job = repository.job("worse", &pull_request(&repository, &["evalgate-accept"]), &inputs);
    job.ends(true, "Could not comment");
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn a_summary_of_passed_suites_says_so_when_the_command_failed() {
    let (repository, warning) =
        (Repository::new(), "The command failed, though no suite below did");
    repository
        .job("main", &json!({}), &[("command", "evalgate run; false")])
        .ends(false, "")
        .sums_up(warning);
    assert!(
        !repository.job("worse", &pull_request(&repository, &[]), &[]).summary.contains(warning)
    );
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn a_checkout_that_git_refuses_is_explained_in_gits_words() {
    let repository = Repository::new();
    let clone = repository.shallow_clone("worse");
    clone.write("event.json", pull_request(&repository, &[]).to_string()).write("temp/output", "");
    let mut bash = runner::in_ci(&clone, "bash");
    bash.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/.github/actions/evalgate/prepare.sh")).envs([
        ("GITHUB_EVENT_PATH", "event.json"),
        ("GITHUB_OUTPUT", "temp/output"),
        ("RUNNER_TEMP", r".\temp"),
        ("LABEL", "evalgate-accept"),
        ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"),
        ("GIT_CONFIG_GLOBAL", "/dev/null"),
        ("GIT_CONFIG_NOSYSTEM", "1"),
    ]);
    crate::support::Ran::of(&mut bash)
        .exits(1)
        .says("dubious ownership")
        .never_says("no git checkout");
    assert!(clone.read("temp/output").starts_with("report-dir=./temp/evalgate."));
}
