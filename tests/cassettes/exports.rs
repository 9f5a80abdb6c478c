//! Recording where the checkout must be left alone: under `CI`, and in shards.

use std::fs;

use serde_json::json;

use crate::support::Ran;
use crate::team::{FOLDER, Team, assert_fails_with, counts, model};

const TWICE: &str = "run: {repeats: 2}";
const ACCEPT: [&str; 3] = ["accept", "--from", "reports"];

fn in_ci(team: &Team, mode: &str, arguments: &[&str]) -> Ran {
    Ran::of(
        team.binary_in(mode).env("CI", "true").args(["--report-dir", "reports"]).args(arguments),
    )
}

fn committed(team: Team) -> Team {
    team.write(".gitignore", "/*\n!/evals\n").git(&["init", "-q", "-b", "main"]).commit();
    team
}

/// The path of the one file under `reports/cassettes` that ends so.
fn exported(team: &Team, ending: &str) -> String {
    let is_it = |path: &String| path.starts_with("reports/cassettes/") && path.ends_with(ending);
    team.files().into_keys().filter(is_it).min_by_key(String::len).unwrap()
}

#[test]
fn under_ci_a_recording_without_a_report_folder_is_refused_before_any_call() {
    let team = Team::new(2, TWICE);
    for mode in ["record", "refresh"] {
        let ran = Ran::of(team.binary_in(mode).env("CI", "true"));
        assert_fails_with(&ran, &["EVALGATE_REPORT_DIR", "evalgate accept --from"]);
    }
    assert!(team.provider.count() == 0 && !team.has("evals/cassettes"));
}

#[test]
fn under_ci_a_first_recording_and_its_baseline_come_from_the_report_folder() {
    let team = Team::new(2, TWICE);
    assert_eq!(in_ci(&team, "record", &[]).suite()["cassette"]["exported"], true);
    assert!(!team.has("evals/cassettes"));
    assert!(team.read("reports/report.md").contains("keep what was recorded"));
    assert_eq!(counts(&in_ci(&team, "record", &[])), [4, 0, 0]);
    team.evalgate(&ACCEPT).exits(0).says("accepted evals/cassettes/s (2 cases changed)");
    assert_eq!(counts(team.run_in("").exits(0)), [4, 0, 0]);
}

#[test]
fn under_ci_a_harness_that_fails_still_hands_over_what_it_paid_for() {
    let team = Team::with(json!({"function": "answer"}), 2, TWICE, model);
    let mut harness = team.harness_in("record");
    harness.env("CI", "true").env("EVALGATE_REPORT_DIR", "reports").env("QUIRKS", "needs-the-key");
    Ran::of(&mut harness).exits(101).says("To keep what was recorded: evalgate accept --from");
    team.evalgate(&ACCEPT).exits(0).says("(2 cases changed)");
    Ran::of(team.harness_in("").env("EVALGATE_ACCEPT", "1")).exits(0);
    assert_eq!(team.provider.count(), 4);
}

#[test]
fn accepting_gives_the_files_that_recording_here_would_have() {
    let [here, there] = [(); 2].map(|()| {
        let team = Team::new(3, "run: {repeats: 2, concurrency: 1}");
        team.write("evals/pages/q0.txt", "old ".repeat(200));
        let team = team.recorded();
        team.write("evals/pages/q0.txt", "new ".repeat(200));
        team.edit("evals/cases.jsonl", "\"c2\"", "\"renamed\"");
        team
    });
    let before = there.cassette();
    here.run_in("record");
    in_ci(&there, "record", &[]);
    assert_eq!(there.cassette(), before);
    there.evalgate(&ACCEPT).exits(0).says("(3 cases changed)");
    assert!(there.cassette() == here.cassette() && !there.has(&format!("{FOLDER}/c2.cassette")));
    there.evalgate(&ACCEPT).exits(0).never_says("cassettes");
}

#[test]
fn a_run_that_changes_nothing_exports_nothing() {
    let team = Team::new(2, TWICE).recorded();
    assert_eq!(in_ci(&team, "record", &[]).exits(0).suite()["cassette"]["exported"], false);
    team.evalgate(&ACCEPT).exits(0).says("nothing to accept");
}

#[test]
fn accepting_loses_nothing_that_was_recorded_here_since() {
    let team = Team::new(2, TWICE).recorded();
    team.write("evals/prompt.txt", "Pushed.");
    in_ci(&team, "record", &[]).exits(0);
    team.write("evals/prompt.txt", "Not yet pushed.");
    team.run_in("record").exits(0);
    team.evalgate(&ACCEPT).exits(0);
    for prompt in ["Not yet pushed.", "Pushed."] {
        team.write("evals/prompt.txt", prompt);
        assert_eq!(counts(&team.run_in("")), [4, 0, 0]);
    }
}

#[test]
fn no_name_in_a_report_folder_leads_out_of_the_suites_cassette() {
    let team = Team::new(1, TWICE).recorded();
    team.write("evals/prompt.txt", "Other.").write("evals/kept.cassette", "mine");
    in_ci(&team, "record", &[]).exits(0);
    let (case, unused) = (exported(&team, "c0.cassette"), exported(&team, "unused.json"));
    team.edit(&case, "case \"c0\"", "case \"../../kept\"");
    team.write(&unused, json!({"../../kept.cassette": []}).to_string());
    team.write(&unused.replace("unused.json", "build.rs"), "fn main() {}");
    let outside = || {
        let mut files = team.files();
        files.retain(|path, _| !path.starts_with(FOLDER));
        files
    };
    let before = outside();
    team.evalgate(&ACCEPT).exits(0);
    assert_eq!(outside(), before);
    let names = Vec::from_iter(team.cassette().into_keys());
    assert!(matches!(&names[..], [_, other] if other.starts_with("kept+")), "{names:?}");

    team.edit(&exported(&team, ".json"), "evals/s.yaml", "../s.yaml");
    team.edit(&exported(&team, ".json"), "\"s\"", "\"other\"");
    team.evalgate(&ACCEPT).exits(2).says("a recording for `../s.yaml`, and no such suite here");
}

#[test]
fn a_damaged_download_installs_nothing() {
    let team = Team::new(2, TWICE);
    in_ci(&team, "record", &[]);
    let case = exported(&team, "c1.cassette");
    team.edit(&case, "\nend\n", "");
    team.evalgate(&ACCEPT).exits(2).says("this cassette is damaged");
    fs::remove_file(team.path(&case)).and_then(|()| fs::create_dir(team.path(&case))).unwrap();
    team.evalgate(&ACCEPT).exits(2).says("it is not a file");
    assert!(!team.has("evals/cassettes") && !team.has("evals/snapshots/s.snap"));
}

fn collect(team: &Team, mode: &str) {
    for shard in ["1/2", "2/2"] {
        Ran::of(team.binary_in(mode).args(["--shard", shard, "--out", "shards"])).exits(0);
    }
}

fn join(team: &Team, mode: &str) -> Ran {
    Ran::of(team.binary_in(mode).args(["--from", "shards"]))
}

#[test]
fn shards_record_to_their_folder_and_the_run_that_joins_them_installs_it_all() {
    let team = committed(Team::new(3, "").recorded());
    let before = team.cassette();
    team.write("evals/prompt.txt", "Other.");
    collect(&team, "record");
    assert_eq!(team.cassette(), before);
    let joined = join(&team, "");
    assert_eq!((counts(joined.exits(0)), &joined.suite()["calls"]), ([0, 24, 0], &json!(24)));
    assert_eq!(counts(team.run_in("").exits(0)), [24, 0, 0]);
    // The files that it has changed are no change to the code that the shards ran.
    join(&team, "record").exits(0);
    assert_eq!(team.provider.count(), 48);
}

#[test]
fn under_ci_the_run_that_joins_the_shards_exports_what_they_refreshed() {
    let team = Team::new(3, TWICE).recorded();
    let before = team.cassette();
    collect(&team, "refresh");
    in_ci(&team, "refresh", &["--from", "shards"]).exits(0);
    assert_eq!(team.cassette(), before);
    team.evalgate(&ACCEPT).exits(0).says("(3 cases changed)");
    let is_new = |file: &String| file.contains("#2") && file.contains("#3") && !file.contains("#1");
    assert!(team.cassette().values().all(is_new));
}

#[test]
fn a_shard_that_missed_or_is_of_another_commit_is_not_joined() {
    let team = committed(Team::new(2, "run: {repeats: 2, max_errors: 1}").recorded());
    collect(&team, "");
    assert_eq!(join(&team, "").exits(0).suite()["calls"], 0);
    join(&team, "off").says("this shard was made with `--cassette replay`");
    team.write("evals/pages/q1.txt", "New.");
    Ran::of(team.binary_in("").args(["--shard", "2/2", "--out", "shards"])).exits(1);
    join(&team, "").exits(1).says("if it failed, collect it again");

    collect(&team, "record");
    let before = team.cassette();
    team.commit();
    join(&team, "record").exits(1).says("this shard was made at commit");
    assert_eq!(team.cassette(), before);
}

#[test]
fn a_shard_replays_what_it_has_recorded() {
    let team = Team::new(2, TWICE);
    let mut shard = team.binary_in("record");
    shard.args(["--shard", "1/2", "--out", "shards"]).env("QUIRKS", "clock");
    Ran::of(&mut shard).exits(1).says("is unsteady");
}

#[test]
fn the_clusters_of_shared_draws_are_the_same_from_shards_and_under_off() {
    let team = Team::new(3, TWICE);
    team.edit("evals/cases.jsonl", "q1", "q0");
    let team = team.recorded();
    let clusters = || team.read("evals/snapshots/s.snap").matches("same request as c0").count();
    collect(&team, "");
    fs::remove_file(team.path("evals/snapshots/s.snap")).unwrap();
    Ran::of(team.binary_in("").args(["--from", "shards", "--accept"])).exits(0);
    assert_eq!(clusters(), 2);
    team.run_in("off").exits(0);
    assert!(!team.has("evals/snapshots/s.snap.new"));
    Ran::of(team.binary_in("off").arg("--accept")).exits(0);
    assert_eq!(clusters(), 2);
}
