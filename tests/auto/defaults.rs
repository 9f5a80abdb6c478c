//! What a suite that names no `repeats` does, and what it costs.

use crate::service::{PROPOSAL, SNAPSHOT, Service, case, expects_yes, noisy};
use crate::support::Project;

const METRIC: &str = "metrics: [exact_match]";

fn slips_once(case: usize) -> &'static str {
    if case == 3 { "01111111" } else { "1" }
}

#[test]
fn a_called_target_is_asked_again_so_that_a_stray_reply_fails_nothing() {
    let service = Service::new(|case| if case == 9 { "11101111" } else { "1" });
    let project = service.suite_with(METRIC, 30, expects_yes);
    project.run_and_accept().exits(0).says("s: recording a baseline takes about 240 calls\n");
    assert_eq!(service.calls(), 240);
    service.follow(slips_once);
    project.run().exits(0).never_says("recording");
    assert!(service.calls() < 3 * 30);
    service.follow(slips_once);
    project.edit_suite("cases:", "run: {repeats: 1}\ncases:").run().exits(1);
    assert_eq!(service.calls(), 30);
}

#[test]
fn recorded_outputs_are_scored_once() {
    let project = Project::with_suite(&format!(
        "{METRIC}\ncases: [{{id: a, input: q, expected: x, output: x}}]"
    ));
    project.run_and_accept().exits(0).never_says("recording");
    assert!(project.read(SNAPSHOT).contains("exact_match=1\n"));
}

#[test]
#[ignore = "takes seconds"]
fn a_large_steady_system_is_recorded_in_two_passes_and_asked_once() {
    let service = Service::new(|case| if case < 20 { "0" } else { "1" });
    let project = service.suite_with("metrics: {exact_match: 0.9}", 200, expects_yes);
    let first = project.run();
    first.exits(1).says("takes about 400 calls if the system is steady, and 1,600 if it samples");
    assert_eq!(service.calls(), 400);
    project.evalgate(&["accept"]).exits(0);
    assert!(project.read(SNAPSHOT).contains("exact_match=1*2\n"));

    // Its value is at the threshold, which would keep a system that samples open.
    service.follow(|case| if case < 20 { "0" } else { "1" });
    project.evalgate(&["run"]).exits(0).never_says("warning");
    assert_eq!((service.calls(), project.has(PROPOSAL)), (200, false));

    // A hundred changed cases are confirmed in three replies each.
    service.follow(|case| if case < 120 { "0" } else { "1" });
    project.run().exits(1).says("was right in 2 of 2 replies and is now right in 0 of 3");
    assert_eq!(service.calls(), 200 + 2 * 100);
    project.evalgate(&["accept"]).exits(0);
    project.edit_suite("0.9", "0.3").run().exits(0);
    assert!(!project.has(PROPOSAL));

    project.edit_suite("cases:\n", &format!("cases:\n{}", case(200)));
    service.follow(|case| if case < 120 { "0" } else { "1" });
    assert_eq!((project.run().failed(), service.calls()), (vec!["s::snapshot"], 200 + 8));
    project.evalgate(&["accept"]).exits(0);
    project.run().exits(0);
}

#[test]
fn shards_and_looks_spare_a_steady_system_too() {
    let service = Service::new(|_| "1");
    let project = service.suite_with(METRIC, 200, expects_yes);
    project.run_and_accept().exits(0);
    service.follow(|case| if case < 10 { "0" } else { "1" });
    project.evalgate(&["run", "--only", "c0"]).exits(1).says("spent: 1 call");
    for shard in ["1/2", "2/2"] {
        project.evalgate(&["run", "--shard", shard, "--out", "shards"]).exits(0);
    }
    project.evalgate(&["run", "--from", "shards"]).exits(1).says("exact_match regressed");
    assert_eq!(service.calls(), 1 + 400);
    project.evalgate(&["accept"]).exits(0);
    project.run().exits(0);

    let accepted = project.read(SNAPSHOT);
    service.follow(|case| if case == 50 { "10" } else { "1" });
    project.evalgate(&["run", "--shard", "1/1", "--out", "sampled"]).exits(0);
    project.evalgate(&["run", "--from", "sampled", "--accept"]).exits(1).says("too few replies");
    assert_eq!(project.read(SNAPSHOT), accepted);
}

#[test]
fn the_one_reply_of_a_refs_baseline_is_a_sample_like_any_other() {
    // Thirty right answers are no rare luck for a system that misses 12 of 240.
    let service = Service::new(|_| "1");
    let project = with_one_reply(&service, 30);
    project.git(&["init", "-q", "-b", "main"]).commit();
    service.follow(|case| match case {
        0..4 => "01111111",
        4..12 => "11101111",
        _ => "1",
    });
    project.run_and_accept().exits(0);
    project.evalgate(&["run", "--against", "main"]).exits(0);
}

#[test]
fn two_recordings_are_compared_with_an_allowance_for_chance() {
    let service = Service::new(|_| "10");
    let project = service.suite_with(METRIC, 10, expects_yes);
    project.run_and_accept().exits(0);
    project.write("first.snap", project.read(SNAPSHOT));
    service.follow(|case| if case < 3 { "10101000" } else { "10" });
    project.run_and_accept().exits(0);
    project.evalgate(&["compare", "first.snap", SNAPSHOT]).exits(0);
}

#[test]
fn a_recording_stops_after_the_first_pass_if_a_case_errors() {
    let service = Service::new(|case| if case == 2 { "e" } else { "1" });
    service.suite_with(METRIC, 10, expects_yes).run_and_accept().exits(1);
    assert_eq!(service.calls(), 10);
}

#[test]
fn one_case_that_varies_makes_a_large_recording_take_every_pass() {
    let service = Service::new(|case| if case == 77 { "10" } else { "1" });
    service.suite_with(METRIC, 100, expects_yes).run_and_accept().exits(0);
    assert_eq!(service.calls(), 800);
}

#[test]
#[ignore = "takes seconds"]
fn a_steady_system_keeps_a_min_drop_of_zero() {
    // Five of 600 cases are under the 0.01 that a system that samples is allowed.
    let service = Service::new(|_| "1");
    let project = service.suite_with(METRIC, 600, expects_yes);
    project.run_and_accept().exits(0);
    service.follow(|case| if case < 5 { "0" } else { "1" });
    assert_eq!(project.run().exits(1).verdict("exact_match"), "regressed");
    project.edit_suite("cases:", "regression: {min_drop: 0.01}\ncases:").run().exits(0);
}

#[test]
#[ignore = "takes seconds"]
fn a_steady_rival_is_not_asked_every_pass() {
    let (ours, rival) = (Service::new(|_| "1"), Service::new(|_| "0"));
    let keys = format!("{METRIC}\nregression: off\nbeat: {}", rival.target());
    let project = ours.suite_with(&keys, 100, expects_yes);
    project.run().exits(0);
    assert_eq!((ours.calls(), rival.calls()), (300, 300));
    rival.follow(|case| if case == 0 { "01" } else { "0" });
    project.run().exits(0);
    assert_eq!(rival.calls(), 800);

    // A baseline shows that the target is steady.
    rival.follow(|_| "0");
    project.edit_suite("regression: off\n", "").run_and_accept().exits(0);
    ours.follow(|_| "1");
    assert_eq!(project.run().exits(0).metric("exact_match")["beat"]["verdict"], "improved");
    assert_eq!(ours.calls(), 100);
}

/// As a suite that named no `repeats` was recorded before `auto` became the default.
fn with_one_reply(service: &Service, cases: usize) -> Project {
    let project = service.suite_with(&format!("run: {{repeats: 1}}\n{METRIC}"), cases, expects_yes);
    project.run_and_accept().exits(0);
    project.edit_suite("run: {repeats: 1}\n", "");
    project
}

#[test]
fn a_baseline_with_one_reply_is_judged_by_the_bootstrap_until_it_is_recorded_anew() {
    let service = Service::new(|_| "1");
    let project = with_one_reply(&service, 30);
    service.follow(|_| "1");
    project.run().exits(0).never_says("one reply");
    assert_eq!((service.calls(), project.has(PROPOSAL)), (30, false));
    project.evalgate(&["check"]).exits(0).never_says("recorded anew");

    service.follow(slips_once);
    let ran = project.run();
    assert_eq!((ran.exits(1).verdict("exact_match"), service.calls()), ("inconclusive", 30));
    ran.says("The baseline holds one reply to a case").says("record it anew");
    ran.never_says("repeats: auto");

    service.follow(noisy);
    project.run_and_accept().exits(0);
    assert_eq!(service.calls(), 240);
    service.follow(|case| if case == 0 { "0111" } else { noisy(case) });
    project.run().exits(0);
}

#[test]
fn a_branch_may_record_anew_by_itself_and_may_not_go_back() {
    let service = Service::new(|_| "1");
    let project = with_one_reply(&service, 30);
    let one_reply = project.read(SNAPSHOT);
    project.git(&["init", "-q", "-b", "main"]).commit();
    let against = || project.evalgate(&["run", "--against", "main"]);
    against().exits(0);
    project.run_and_accept().exits(0);
    against().exits(0);
    service.follow(|case| if case == 0 { "0" } else { "1" });
    against().exits(1).says("exact_match regressed");

    service.follow(|_| "1");
    project.commit().write(SNAPSHOT, one_reply);
    against().exits(1).says("its baseline went from several replies a case to one");
    project.edit_suite("cases:", "run: {repeats: 1}\ncases:");
    against().exits(1).says("`repeats` went from auto to 1");
}

#[test]
#[ignore = "takes seconds"]
fn one_reply_is_not_set_beside_a_mean_of_eight() {
    // Every case is right in seven of eight replies, so one reply is nearly always above its mean.
    fn usual(case: usize) -> &'static str {
        &"111111101111111"[case % 8..][..8]
    }
    let service = Service::new(usual);
    let keys = format!("{METRIC}\nrun: {{concurrency: 1}}");
    let project = service.suite_with(&keys, 40, expects_yes);
    project.run_and_accept().exits(0);
    service.follow(usual);
    let ran = project.run();
    let regression = &ran.exits(0).metric("exact_match")["regression"];
    assert_eq!((&regression["passes"], &regression["sign_test"]), (&1.into(), &1.0.into()));
    assert_eq!(regression["better"], regression["worse"]);

    // The first entry has a baseline and is asked once, and the second is recorded.
    for entries in ["{a: , b: }", "{b: , a: }"] {
        let project = service.suite_with(&format!("{keys}\nmatrix: {entries}"), 40, expects_yes);
        project.evalgate(&["run", "evals/s.yaml@a", "--accept"]).exits(0);
        let ran = project.run();
        let entries = ran.json()["matrices"][0]["entries"].as_array().unwrap();
        let difference = &entries[1]["metrics"]["exact_match"]["difference"];
        assert!(difference["sign_test"].as_f64().unwrap() > 0.5, "{difference}");
    }
}

#[test]
fn a_case_that_breaks_keeps_its_metric_open_after_a_lucky_first_pass() {
    let service = Service::new(|case| if case == 0 { "1" } else { "10" });
    let project = service.suite_with(METRIC, 30, expects_yes);
    project.run_and_accept().exits(0);
    service.follow(|case| if case == 0 { "0" } else { "10" });
    let ran = project.run();
    assert_eq!((ran.exits(1).verdict("exact_match"), service.calls()), ("regressed", 240));
}

#[test]
fn a_ratchet_keeps_a_mended_case_while_others_vary() {
    let service = Service::new(|case| if case == 0 { "0" } else { noisy(case) });
    let project = service.suite_with(&format!("{METRIC}\nsnapshot: ratchet"), 20, expects_yes);
    project.run_and_accept().exits(0);
    service.follow(|case| if case == 0 { "10" } else { noisy(case) });
    project.run().exits(0);
    assert!(!project.has(PROPOSAL));

    service.follow(noisy);
    let ran = project.run();
    assert_eq!((ran.failed(), service.calls()), (vec!["s::snapshot"], 20 + 7));
    ran.says("1 case got better, under `snapshot: ratchet`: c0");
    let before = project.read(SNAPSHOT);
    project.evalgate(&["accept"]).exits(0);
    let mended = before.replacen("exact_match=0*8\n  \"no\"", "exact_match=1*8\n  \"yes\"", 1);
    assert_eq!(project.read(SNAPSHOT), mended);
    service.follow(|case| if case == 0 { "0" } else { noisy(case) });
    assert_eq!(project.run().failed(), ["s::regression::exact_match"]);
}
