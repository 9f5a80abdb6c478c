//! What passes, what fails, what it costs and what it says.

use crate::service::{PROPOSAL, Service, noisy};

fn two_wrong(case: usize) -> &'static str {
    if case < 2 { "0" } else { "1" }
}

#[test]
fn an_unchanged_deterministic_system_is_asked_once_a_case() {
    let service = Service::new(two_wrong);
    let project = service.accepted(32, two_wrong);
    let ran = project.run();
    assert_eq!((ran.exits(0).verdict("exact_match"), service.calls()), ("held", 32));
    assert_eq!(ran.suite()["calls"], 32);
    let ran = project.evalgate(&["run"]);
    ran.says("spent: 32 calls (1.0 a case), 3,200 tokens in and 64 out");
    ran.says("could have missed a drop under 0.031 in exact_match").never_says("warning");
}

#[test]
fn a_deterministic_system_that_fixes_two_cases_and_breaks_one_passes_and_says_so() {
    let service = Service::new(two_wrong);
    let project = service.accepted(32, |case| if case == 7 { "0" } else { "1" });
    let ran = project.evalgate(&["run"]);
    ran.exits(0).says("held, but `c7` was right in 8 of 8 replies and is now right in 0 of 8");
    assert_eq!(service.calls(), 32 + 3 * 7);
    let regression = project.run().metric("exact_match")["regression"].clone();
    assert_eq!((&regression["broken"], &regression["mended"]), (&1.into(), &2.into()));
}

#[test]
fn a_deterministic_system_that_only_breaks_one_case_fails_and_names_it() {
    let service = Service::new(two_wrong);
    let ran = service.accepted(32, |case| if case == 7 { "0" } else { two_wrong(case) }).run();
    assert_eq!((ran.failed(), service.calls()), (vec!["s::regression::exact_match"], 32 + 7));
    ran.says("`c7` was right in 8 of 8 replies and is now right in 0 of 8");
    assert_eq!(ran.metric("exact_match")["regression"]["broken_ids"][0], "c7");
}

#[test]
fn noise_passes_and_only_whole_passes_count() {
    let service = Service::new(noisy);
    let project = service.accepted(20, |case| if case == 0 { "0111" } else { noisy(case) });
    let ran = project.run();
    assert_eq!((ran.exits(0).verdict("exact_match"), service.calls()), ("held", 21));
    // The second reply to `c0` was asked for because the first was wrong.
    assert_eq!(
        (ran.value("exact_match"), &ran.case("c0")["scores"]["exact_match"]),
        (0.7, &0.5.into())
    );
    ran.says("too few cases to be sure of catching a drop of twice the margin")
        .never_says("disagree");
    assert!(!project.has(PROPOSAL));
}

#[test]
fn a_drop_that_lasts_fails_after_every_pass() {
    let service = Service::new(noisy);
    let ran = service.accepted(20, |case| if case % 2 == 0 { "0011" } else { noisy(case) }).run();
    assert_eq!((ran.exits(1).verdict("exact_match"), service.calls()), ("regressed", 160));
    ran.says("chance does not explain it")
        .says("was right in 8 of 8 replies and is now right in 4 of 8");
    assert!(ran.metric("exact_match")["regression"]["p_chance"].as_f64().unwrap() < 0.001);
}

#[test]
fn a_gain_is_pointed_out_and_confirmed_only_where_it_is_required() {
    let service = Service::new(noisy);
    let project = service.accepted(20, |_| "1");
    project.evalgate(&["run"]).exits(0).says("exact_match looks better").says("--accept");
    assert_eq!(service.calls(), 20);
    project.edit_suite("exact_match: {}", "exact_match: {regression: {require: better}}");
    assert_eq!(
        (project.run().exits(0).verdict("exact_match"), service.calls()),
        ("improved", 20 + 160)
    );
    service.follow(|case| if case == 1 { "1110" } else { noisy(case) });
    project.run().exits(1).says("chance may explain it");
}

#[test]
fn a_missed_threshold_is_asked_again_until_it_is_met_or_sure() {
    let service = Service::new(|_| "0111");
    let project = service.suite(4);
    project.edit_suite("{exact_match: {}}", "{exact_match: 0.6}\nregression: off");
    assert_eq!((project.run().exits(0).value("exact_match"), service.calls()), (0.75, 32));
    service.follow(|_| "01");
    project.run().exits(1).says("`c0` is right in 4 of 8 replies");
    assert_eq!(service.calls(), 32);
}

#[test]
fn a_must_pass_case_that_slips_is_judged_on_all_its_replies() {
    let service = Service::new(noisy);
    let project = service.accepted(20, |case| if case == 0 { "01111111" } else { noisy(case) });
    project
        .edit_suite("exact_match: {}", "exact_match: 0.5")
        .edit_suite("id: c0,", "id: c0, must_pass: true,");
    project.run().exits(0);
    assert_eq!(service.calls(), 27);
    service.follow(|case| if case == 0 { "01" } else { noisy(case) });
    assert_eq!(project.run().failed(), ["s::case::c0"]);
}

#[test]
fn a_rival_is_beaten_only_beyond_chance() {
    let (ours, rival) = (Service::new(|_| "1110"), Service::new(|_| "0001"));
    let project = ours.suite(10);
    project.edit_suite("cases:", &format!("regression: off\nbeat: {}\ncases:", rival.target()));
    project.evalgate(&["run"]).exits(0).says("; the rival 80 calls");
    rival.follow(|case| if case < 5 { "11101100" } else { "1110" });
    let ran = project.run();
    assert_eq!(ran.failed(), ["s::beats::exact_match"]);
    ran.says("chance may explain it");
}

#[test]
fn the_halves_of_a_negation_pair_are_asked_together() {
    let service = Service::new(|case| if case == 99 { "0" } else { noisy(case) });
    let project = service.suite(20);
    project.edit_suite("{exact_match: {}}", "[exact_match, negation_consistency]");
    project.edit_suite("id: c0,", "id: c0, negated: {input: '99', expected: 'no'},");
    project.run_and_accept().exits(0);
    service.follow(|case| if case == 99 { "1" } else { noisy(case) });
    let ran = project.run();
    assert!(ran.failed().contains(&"s::regression::negation_consistency"));
    assert_eq!(ran.metric("negation_consistency")["regression"]["broken_ids"][0], "c0");
}

#[test]
fn pass_to_the_k_gets_its_k_passes() {
    let service = Service::new(noisy);
    let project = service.suite(8);
    project.edit_suite("{exact_match: {}}", "{pass^2: 0.3, pass@3: 1}\nregression: off");
    let ran = project.run();
    // Of the three pairs among 1, 0, 1, one is all right; among 0, 1, 0, none is.
    assert_eq!((ran.exits(0).value("pass^2"), service.calls()), (0.583333, 24));
    project.edit_suite("pass^2", "pass^9").run().exits(2).says("raise `max_repeats` to 9");
}

#[test]
fn a_must_pass_case_may_fall_below_its_baseline_in_one_reply() {
    let service = Service::new(noisy);
    let project = service.suite(20);
    project.edit_suite("{exact_match: {}}", "{exact_match: {regression: off}, token_f1: 0.1}");
    project.edit_suite("id: c0,", "id: c0, must_pass: true,").run_and_accept().exits(0);
    service.follow(|case| if case == 0 { "01111111" } else { noisy(case) });
    project.run().exits(0);
    service.follow(|case| if case == 0 { "0" } else { noisy(case) });
    let ran = project.run();
    assert!(ran.failed().contains(&"s::case::c0"));
    ran.says("it must be right on exact_match, and may miss only once")
        .says("it was right in 8 of 8 replies");
}

#[test]
fn a_tag_regresses_only_beyond_chance() {
    // The tag has the first ten cases, and the others make up for what it loses.
    let service = Service::new(|_| "10");
    let project = service.suite(20);
    for case in 0..10 {
        project.edit_suite(&format!("id: c{case},"), &format!("id: c{case}, tags: [safety],"));
    }
    project.edit_suite("cases:", "regression: {by_tag: true}\ncases:").run_and_accept().exits(0);
    service.follow(|case| if case < 10 { "01" } else { "10" });
    project.run().exits(0).never_says("regressed");
    // Only the tag's own cases are asked again.
    assert_eq!(service.calls(), 30);
    service.follow(|case| if case < 10 { "00000001" } else { "1" });
    project.run().exits(1).says("the tag `safety` regressed");
    assert_eq!(service.calls(), 160);
    service.follow(|case| if case < 6 { "01" } else { "10" });
    project.edit_suite("by_tag: true", "by_tag: false").run().exits(0).never_says("regressed");
}

#[test]
fn a_failure_shows_a_usual_earlier_reply_beside_the_worst_new_one() {
    let service = Service::new(|_| "01111111");
    let project = service.accepted(10, |_| "0001");
    project.evalgate(&["run"]).exits(1).says("before    yes\n    now       no\n");
}

#[test]
fn an_inconclusive_run_with_fixed_repeats_leads_to_auto_first() {
    let service = Service::new(|_| "1");
    let project = service.suite(20);
    project.edit_suite("auto", "1").run_and_accept();
    service.follow(|case| if case == 0 { "0" } else { "1" });
    let printed = project.evalgate(&["run"]).exits(1).printed();
    let [auto, cases] =
        ["`run: {repeats: auto}`", "would settle it"].map(|it| printed.find(it).unwrap());
    assert!(auto < cases, "{printed}");
}
