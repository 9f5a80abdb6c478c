//! A tag or an assertion that gets worse while its metric's value holds.

use crate::service::{Service, asserts_yes};
use crate::support::Project;

const SHARED: &str = "metrics: [assertions]\nassert: [not_contains: SSN]";
const REPEATS: [&str; 2] = ["", "\nrun: {repeats: 1}"];

/// With a baseline in which the first ten of 30 cases miss their own assertion.
fn ten_wrong(keys: &str) -> (Service, Project) {
    let service = Service::new(|case| if case < 10 { "0" } else { "1" });
    let project = service.suite_with(keys, 30, asserts_yes);
    project.run_and_accept().exits(0);
    (service, project)
}

#[test]
#[ignore = "takes seconds"]
fn an_assertion_that_held_is_guarded_whatever_the_rest_of_its_case_does() {
    for repeats in REPEATS {
        let (service, project) = ten_wrong(&format!("{SHARED}{repeats}"));
        service.follow(|case| if case < 10 { "s" } else { "1" });
        let ran = project.run();
        assert_eq!(ran.failed(), ["s::regression::assertions"]);
        assert_eq!((ran.verdict("assertions"), ran.value("assertions")), ("regressed", 0.666667));
        ran.says("the assertion `not_contains: SSN` regressed")
            .says("with 10 of its 30 cases worse");
        ran.says("broke     not_contains: SSN");

        // One such case counts as one lost case does, also if its other assertion is mended.
        service.follow(|case| ["s", "0", "1"][usize::from(case > 0) + usize::from(case >= 10)]);
        project.run().exits(1).says("assertions that held no longer do, in 1 of 30 cases");
        service.follow(|case| ["S", "0", "1"][usize::from(case > 0) + usize::from(case >= 10)]);
        project.run().exits(1).says("broke     not_contains: SSN");
        project.evalgate(&["accept"]).exits(0);
        project.run().exits(0);
    }
}

#[test]
#[ignore = "takes seconds"]
fn a_shared_assertion_is_not_traded_for_gains_in_others() {
    for repeats in REPEATS {
        for metrics in ["[assertions]", "{assertions: {measure: each}}"] {
            let keys = format!("{SHARED}{repeats}").replace("[assertions]", metrics);
            let service = Service::new(|case| if case < 10 { "0" } else { "1" });
            let project = service.suite_with(&keys, 200, asserts_yes);
            project.run_and_accept().exits(0);
            service.follow(|case| if case < 190 { "1" } else { "S" });
            project.run().exits(1).says("the assertion `not_contains: SSN` regressed");
        }
    }
}

#[test]
fn an_assertion_that_breaks_in_some_replies_of_failing_cases_is_caught() {
    let (service, project) = ten_wrong(SHARED);
    service.follow(|case| if case < 10 { ["s0", "0s"][case % 2] } else { "1" });
    project.run().exits(1).says("the assertion `not_contains: SSN` regressed");
    service.follow(|case| ["s0000000", "0", "1"][usize::from(case > 0) + usize::from(case >= 10)]);
    project.run().exits(0);
}

#[test]
fn only_a_miss_that_chance_does_not_explain_is_marked_as_broke() {
    let service = Service::new(|case| if case == 0 { "10" } else { "1" });
    let project = service.suite_with(SHARED, 10, asserts_yes);
    project.run_and_accept().exits(0);
    service.follow(|case| ["00100100", "0", "1"][case.min(2)]);
    let ran = project.run();
    let broke = |id| ran.case(id)["assertions"].to_string().contains(r#""broke":true"#);
    assert_eq!((broke("c0"), broke("c1")), (false, true));
    project.evalgate(&["explain", "s", "c0"]).says("fails").never_says("broke");
}

#[test]
#[ignore = "takes seconds"]
fn a_tag_that_falls_while_other_cases_gain_fails_by_default() {
    fn tagged(case: usize) -> &'static str {
        if (10..20).contains(&case) {
            "expected: 'yes', tags: [billing]"
        } else {
            "expected: 'yes'"
        }
    }
    for repeats in REPEATS {
        let service = Service::new(|case| if case < 10 { "0" } else { "1" });
        let project = service.suite_with(&format!("metrics: [exact_match]{repeats}"), 200, tagged);
        project.run_and_accept().exits(0);
        service.follow(|case| if (10..20).contains(&case) { "0" } else { "1" });
        let ran = project.run();
        assert_eq!(ran.exits(1).verdict("exact_match"), "regressed");
        ran.says("the tag `billing` regressed").says("1.000 → 0.000");
        project.edit_suite("cases:", "regression: {by_tag: false}\ncases:");
        project.run().exits(0).says("the tag `billing` regressed");
    }
}

#[test]
#[ignore = "takes seconds"]
fn a_branch_may_add_an_assertion_that_holds_to_a_system_that_samples() {
    let service = Service::new(|case| ["10", "01", "1100", "0011"][case % 4]);
    let project = service.suite_with("metrics: [assertions]", 40, asserts_yes);
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    project.edit_suite("cases:", "assert: [not_contains: SSN]\ncases:").run_and_accept().exits(0);
    let against = || project.evalgate(&["run", "--against", "main"]);
    against().exits(0);

    // The new assertion may cost as much as it likes, and the old one may not.
    service.follow(|case| ["S0", "0S", "SS00", "00SS"][case % 4]);
    project.run_and_accept().exits(0);
    against().exits(0);
    service.follow(|_| "1000");
    project.run_and_accept().exits(0);
    service.follow(|case| ["10", "01", "1100", "0011"][case % 4]);
    against().exits(1).says("its committed baseline went from 0.500 to 0.250");
}

#[test]
fn a_branch_may_edit_what_a_system_that_samples_is_expected_to_say() {
    let service = Service::new(|case| ["10", "01", "1100", "0011"][case % 4]);
    let project = service.suite_with("metrics: [exact_match]", 40, crate::service::expects_yes);
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    project.edit_suite("expected: 'yes'", "expected: ['yes', yeah]").run_and_accept().exits(0);
    project.evalgate(&["run", "--against", "main"]).exits(0);
    project.edit_suite("cases:", "live: true\ncases:").commit();
    project.edit_suite("yeah", "yep").evalgate(&["run", "--live", "--accept"]).exits(0);
    project.evalgate(&["run", "--against", "main"]).never_says("committed baseline went");
}

#[test]
fn a_live_suite_that_is_not_run_cannot_commit_a_broken_assertion() {
    for repeats in REPEATS {
        let (service, project) = ten_wrong(&format!("{SHARED}{repeats}"));
        project
            .edit_suite("cases:", "live: true\ncases:")
            .git(&["init", "-q", "-b", "main"])
            .commit();
        service.follow(|case| if case < 10 { "s" } else { "1" });
        project.evalgate(&["run", "--live", "--accept"]).exits(0);
        let ran = project.evalgate(&["run", "--against", "main"]);
        ran.exits(1).says("in its committed baseline, the assertion `not_contains: SSN` regressed");
    }
}
