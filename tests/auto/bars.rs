//! Thresholds and `must_pass`, for a system that samples.

use crate::service::{Service, asserts_yes, expects_yes};

/// Every case is right in six of eight replies, but the first pass is right in 25 of 30.
fn lucky_start(case: usize) -> &'static str {
    if case < 5 { "01110111" } else { ["10011111", "11100111", "11111001"][case % 3] }
}

#[test]
fn a_threshold_that_is_met_stays_open_while_sampling_could_explain_the_gap() {
    for keys in ["", "regression: off"] {
        let service = Service::new(lucky_start);
        let keys = format!("metrics: {{exact_match: 0.8}}\n{keys}");
        let project = service.suite_with(&keys, 30, expects_yes);
        project.run_and_accept();
        service.follow(lucky_start);
        let ran = project.run();
        assert_eq!(ran.failed(), ["s::threshold::exact_match"]);
        assert_eq!((ran.value("exact_match"), service.calls()), (0.75, 240));
    }
}

#[test]
fn a_system_that_has_begun_to_sample_is_not_cleared_by_its_steady_baseline() {
    let service = Service::new(|_| "1");
    let keys = "metrics: {exact_match: {min: 0.8, regression: off}}";
    let project = service.suite_with(keys, 30, expects_yes);
    project.run_and_accept().exits(0);
    service.follow(lucky_start);
    assert_eq!(project.run().failed(), ["s::threshold::exact_match"]);
}

#[test]
fn a_wide_gap_full_marks_or_replies_that_repeat_are_clear() {
    let service = Service::new(lucky_start);
    let project =
        service.suite_with("metrics: {exact_match: 0.5}\nregression: off", 30, expects_yes);
    project.run().exits(0);
    assert_eq!(service.calls(), 30);
    service.follow(|_| "10");
    project.edit_suite("0.5", "0.99").run().exits(0);
    assert_eq!(service.calls(), 30);
    // Without a baseline, it takes a second pass to see that nothing varies.
    service.follow(|case| if case < 5 { "0" } else { "1" });
    project.edit_suite("0.99", "0.8").run().exits(0);
    assert_eq!(service.calls(), 60);
}

#[test]
fn the_implied_threshold_fails_a_case_that_misses_in_half_of_its_replies() {
    let service = Service::new(|_| "1");
    let project = service.suite_with("regression: off", 20, asserts_yes);
    service.follow(|case| if case == 4 { "00011111" } else { "1" });
    project
        .evalgate(&["run"])
        .exits(0)
        .says("each case")
        .says("`c4` missed `contains: yes` in 38% of its replies");
    assert_eq!(service.calls(), 27);
    service.follow(|case| if case == 4 { "0011" } else { "1" });
    let ran = project.run();
    assert_eq!(ran.failed(), ["s::threshold::assertions"]);
    ran.says("1 of 20 cases missed an assertion in half of the replies or more");
    ran.says("`c4` is right in 4 of 8 replies");

    // A threshold that is written down means what it says.
    service.follow(|case| if case == 4 { "01111111" } else { "1" });
    project.edit_suite("cases:", "metrics: {assertions: 1}\ncases:").run().exits(1);
}

#[test]
fn a_must_pass_case_is_asked_four_times_and_fails_on_two_misses() {
    fn first_must_pass(case: usize) -> &'static str {
        if case == 0 { "expected: 'yes', must_pass: true" } else { "expected: 'yes'" }
    }
    for metrics in [
        "[exact_match]",
        "{exact_match: 0.5}",
        "[token_f1]",
        "{exact_match: {regression: off}, token_f1: 0.1}",
    ] {
        let service = Service::new(|_| "1");
        let project = service.suite_with(&format!("metrics: {metrics}"), 10, first_must_pass);
        project.run_and_accept().exits(0);
        service.follow(|_| "1");
        project.run().exits(0);
        assert_eq!(service.calls(), 9 + 4, "{metrics}");
        service.follow(|case| if case == 0 { "11101111" } else { "1" });
        project.run().exits(0);
        assert_eq!(service.calls(), 9 + 8, "{metrics}");
        service.follow(|case| if case == 0 { "11101110" } else { "1" });
        let ran = project.run();
        assert_eq!(ran.failed(), ["s::case::c0"], "{metrics}");
        ran.says("was right in 8 of 8 replies and is now right in 6 of 8");
    }
}
