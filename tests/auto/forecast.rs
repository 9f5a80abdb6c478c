//! What `check` and `plan` say beforehand.

use crate::service::{Service, noisy};

#[test]
fn check_and_plan_give_the_cost_and_the_drop_that_a_run_then_reports() {
    let service = Service::new(noisy);
    let project = service.suite(20);
    let cost =
        "costs about 28 calls if nothing changed, and 160 to confirm a drop or record a baseline";
    project.evalgate(&["check"]).exits(0).says(cost).says("a guess, until there is a baseline");
    assert_eq!(service.calls(), 0);
    project.run_and_accept();
    let drop =
        project.run().metric("exact_match")["regression"]["detectable_drop"].as_f64().unwrap();
    project.evalgate(&["check"]).says(&format!("catches a drop of {drop:.3} in exact_match\n"));
    let plan = project.evalgate(&["plan", "s"]);
    plan.exits(0).says(cost).says(&format!("{drop:.3}")).says("vary as much as the baseline's");
}

#[test]
fn a_steady_baseline_promises_one_call_a_case() {
    let project = Service::new(|_| "1").accepted(25, |_| "1");
    project.evalgate(&["check"]).says("costs about 25 calls").says("catches a drop of 0.040");
    project.evalgate(&["plan", "s"]).says("enough").says("replies do not vary");
}

#[test]
fn keys_that_need_auto_or_are_out_of_range_are_named() {
    let service = Service::new(noisy);
    for (keys, code, words) in [
        ("often}", 2, "`auto` or a whole number"),
        ("3, max_repeats: 8}", 2, "`max_repeats` does nothing without `repeats: auto`"),
        ("auto, max_repeats: 1}", 2, "one reply to a case cannot tell a drop from chance"),
        ("auto}\nregression: {false_alarms: 0}", 2, "`false_alarms` must be from"),
        ("3}\nregression: {false_alarms: 0.05}", 0, "`false_alarms` does nothing"),
    ] {
        service.suite(1).edit_suite("auto}", keys).evalgate(&["check"]).exits(code).says(words);
    }
}
