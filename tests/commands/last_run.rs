//! The last whole run, as `explain` and `report` read it.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use crate::service::{TARGET, serving, serving_cases};
use crate::support::{Project, Ran};
use crate::{accepted, record};

const GREETING: &str =
    "Hello, and thank you for writing to us about your order, which we have now looked up for you.";

#[test]
fn explain_has_the_whole_output_and_the_reasons_of_a_run_that_proposed_nothing() {
    let project = serving_cases(1, "assert: [contains: Oslo]\n");
    project.say("c000", &format!("{GREETING} It is in Oslo.")).run_and_accept();
    project.say("c000", &format!("{GREETING} It is lost."));
    Ran::of(project.binary().arg("run").env("INSTA_UPDATE", "no")).exits(1);
    project.take_calls();
    let ran = project.evalgate(&["explain", "s", "c000"]);
    ran.exits(0).says("From the last run, ").says(&format!("{GREETING} It is lost."));
    ran.says("broke     contains").says("why ");
    project.evalgate(&["explain", "s"]).exits(0).says("It is lost.");
    let ran = project.edit_suite("metrics", "metrcs").evalgate(&["explain", "s", "c000"]);
    ran.says("It is lost.").says("does not load here");
    assert!(project.take_calls().is_empty());
}

#[test]
fn an_excerpt_is_not_passed_off_as_what_was_scored() {
    let project = serving_cases(1, "");
    project.say("c000", GREETING).run().exits(1);
    project.evalgate(&["explain", "s", "c000"]).says("compared  `hello and thank you");
    std::fs::remove_dir_all(project.path(".cache")).unwrap();
    let ran = project.evalgate(&["explain", "s", "c000"]);
    ran.exits(0)
        .says("From the proposal")
        .says("the whole output was scored")
        .never_says("compared  ");
}

#[test]
fn report_prints_what_the_last_run_did() {
    let project = serving_cases(6, "");
    let run = project.say("c000", "Bergen").say("c001", "Bergen").run();
    project.write("evals/unrun.yaml", project.read("evals/s.yaml")).take_calls();
    let report = project.evalgate(&["report", "--format", "json", "--cases"]);
    report.exits(run.code).says("s: from the last run, ").says("no last run of `unrun`");
    assert_eq!(report.json(), run.json());
    project
        .evalgate(&["report", "--suite", "evals/unrun.yaml"])
        .exits(2)
        .says("run the whole suite");
    project.evalgate(&["report", "--suite", "s"]).exits(run.code).never_says("unrun");
    for suite in ["s", "evals/s.yaml"] {
        project
            .evalgate(&["report", suite])
            .exits(2)
            .says(&format!("`evalgate report --suite {suite}`"));
    }
    assert!(project.take_calls().is_empty());
}

#[test]
fn a_run_from_before_the_baseline_was_accepted_says_so() {
    let project = serving_cases(2, "");
    project.evalgate(&["report"]).never_says("last changed");
    let baseline =
        File::options().write(true).open(project.path("evals/snapshots/s.snap")).unwrap();
    baseline.set_modified(SystemTime::now() + Duration::from_secs(5)).unwrap();
    for command in [&["report"][..], &["explain", "s"]] {
        project.evalgate(command).says("ago, before the baseline last changed");
    }
}

const READERS: [&[&str]; 4] =
    [&["report"], &["explain", "s"], &["run", "--failed"], &["run", "--replay"]];

#[test]
fn a_run_on_another_branch_says_so() {
    let project = serving_cases(2, "");
    project.git(&["init", "--initial-branch=shorter"]);
    project.say("c000", "Bergen").run().exits(1);
    for command in READERS {
        project.evalgate(command).never_says("branch");
    }
    project.git(&["switch", "--create", "other"]);
    for command in READERS {
        project.evalgate(command).says("ago, on the branch `shorter`");
    }
    let ran = project.evalgate(&["run", "--failed", "--only", "c001"]);
    ran.exits(2).says("no case is chosen").says("on the branch `shorter`");
}

#[test]
fn a_run_that_did_not_finish_keeps_the_last_one_which_does_not_pass_for_it() {
    let project = serving_cases(2, "");
    project.say("c000", "Bergen").run().exits(1);
    project.edit_suite("[sh,", "[./missing,").evalgate(&["run"]).says("not measured");
    project.edit_suite("[./missing,", "[sh,");
    for command in READERS {
        project.evalgate(command).says("before a run that did not finish").says("Bergen");
    }
    project.run();
    project.evalgate(&["report"]).never_says("did not finish");
}

#[test]
fn the_hints_of_a_report_are_those_of_its_run() {
    let project = serving_cases(2, "");
    project.edit_suite("metrics:", "live: true\nmetrics:").say("c000", "Bergen");
    let hint = "evalgate run evals/s.yaml --live --only c000";
    project.evalgate(&["run", "--live"]).says(hint);
    project.evalgate(&["report"]).says(hint);
    let mut inside = project.binary();
    inside.current_dir(project.path("evals")).args(["report", "--suite", "s.yaml"]);
    Ran::of(&mut inside).says("evalgate run s.yaml --live --only c000");
}

#[test]
fn explain_takes_the_id_of_a_conversation() {
    let turns = "[{input: first, expected: Oslo}, {input: second, expected: Oslo}]";
    let project =
        serving(&format!("metrics: [exact_match]\ncases: [{{id: chat, turns: {turns}}}]"));
    project.evalgate(&["explain", "s", "chat"]).exits(0).says("chat/1 (").says("\n\nchat/2 (");
}

#[test]
fn open_hands_the_page_to_the_browser() {
    let project = serving_cases(2, "");
    project.say("c000", "Tromsø").run();
    project.write("browser", "#!/bin/sh\ncp \"$1\" draft && mv draft opened.html\n");
    std::fs::set_permissions(project.path("browser"), PermissionsExt::from_mode(0o755)).unwrap();
    let open = |browser| {
        Ran::of(project.binary().args(["report", "--open"]).env("BROWSER", project.path(browser)))
    };
    let printed = open("browser").stdout;
    // The browser is left running.
    let has_opened = |_| {
        std::thread::sleep(Duration::from_millis(20));
        project.has("opened.html")
    };
    assert!((0..3_000).any(has_opened));
    let page = project.read("opened.html");
    assert!(page.starts_with("<!doctype html>") && page.contains("Tromsø"));
    assert_eq!(std::fs::read_to_string(printed.trim_end()).unwrap(), page);
    assert_eq!(std::fs::metadata(printed.trim_end()).unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(project.read(".cache/pages/.gitignore"), "*\n");
    open("missing").exits(2).says("cannot start a browser").says(printed.trim_end());
}

#[test]
fn a_large_suite_that_calls_nothing_is_not_kept_but_scored_again() {
    let project = accepted("", 2_001);
    record(&project, 2_001, 1);
    project.run();
    assert!(!project.has(".cache/last"));
    project.evalgate(&["report"]).says("from a run just now").says("2,001 cases");
    project.evalgate(&["run", "--failed"]).exits(1).says("1 of 2,001 cases").says("c000");
    project.evalgate(&["run", "--replay"]).exits(1).says("1 got worse");
    assert!(!project.has(".cache/last"));
}

#[test]
fn a_cache_that_cannot_be_written_fails_no_run() {
    let project = serving_cases(2, "");
    let run = Ran::of(project.binary().arg("run").env("EVALGATE_CACHE_DIR", "calls/x"));
    run.exits(0).says("cannot keep this run");
}

#[test]
fn a_damaged_last_run_is_an_error_until_the_next() {
    let project = serving_cases(2, "");
    for file in std::fs::read_dir(project.path(".cache/last")).unwrap() {
        std::fs::write(file.unwrap().path(), "{\"name\": ").unwrap();
    }
    for command in READERS {
        project.evalgate(command).exits(2).says("run the whole suite again");
    }
    project.run().exits(0);
    project.evalgate(&["run", "--replay"]).exits(0);
}

#[test]
fn projects_that_share_a_cache_keep_their_own_runs() {
    let (first, second) = (serving_cases(2, ""), Project::new());
    second.write("evals/s.yaml", first.read("evals/s.yaml"));
    let report = |project: &Project| {
        Ran::of(project.binary().arg("report").env("EVALGATE_CACHE_DIR", first.path(".cache")))
    };
    report(&first).exits(0);
    report(&second).exits(2).says("no last run");
}

fn cache_bytes(project: &Project) -> usize {
    project.files().iter().filter(|it| it.0.starts_with(".cache/")).map(|it| it.1.len()).sum()
}

#[test]
fn the_cache_grows_in_line_with_a_conversation_and_still_has_each_history() {
    let [short, long] = [10, 40].map(|turns| {
        let padding = GREETING.repeat(5);
        let turn = |turn| format!("{{input: 'turn {turn}. {padding}', expected: Oslo}}");
        let turns = Vec::from_iter((1..=turns).map(turn)).join(", ");
        let cases = format!("cases: [{{id: chat, turns: [{turns}]}}]");
        serving(&format!("run: {{repeats: 1}}\nmetrics: [exact_match]\n{cases}"))
    });
    assert!(cache_bytes(&long) <= 4 * cache_bytes(&short) * 11 / 10);
    let ran = long.evalgate(&["explain", "s", "chat/40"]);
    let places = (1..=40).map(|turn| ran.stdout.find(&format!("turn {turn}.")).unwrap());
    assert!(places.is_sorted());
}

#[test]
fn a_file_that_many_cases_share_is_in_the_cache_once() {
    let manual = format!("{}The end.", "Turn it off and on again. ".repeat(200));
    let project = Project::with_suite(&format!("{TARGET}metrics: [exact_match]\ncases:\n"));
    let case = |case| {
        let first =
            format!("{{input: {{manual: {{$file: manual.txt}}, step: {case}}}, expected: a}}");
        format!("  - {{id: c{case}, turns: [{first}, {{input: Why?, expected: a}}]}}\n")
    };
    let suite = project.read("evals/s.yaml") + &String::from_iter((0..5).map(case));
    project.write("evals/s.yaml", suite).write("evals/manual.txt", &manual);
    project.write("evals/answer.sh", "cat > /dev/null; echo a").run_and_accept().exits(0);
    let cache = project.files().into_iter().filter(|it| it.0.starts_with(".cache/"));
    assert_eq!(cache.map(|it| it.1.matches(&manual).count()).sum::<usize>(), 1);
    project.evalgate(&["explain", "s", "c3/2"]).exits(0).says("The end.").says(r#""step":3"#);
}
