//! `.check()` inside a `#[test]`, and what the compiler says of a wrong closure.

use serde_json::json;

use crate::UserCrate;
use crate::support::Ran;

const SUITE: &str = "target: {function: {name: refund, params: {policy: half}}}\ndataset: orders.jsonl\nmetrics: {slot_f1: 0.9}\n";

#[test]
#[ignore = "builds a crate, and needs nextest and cargo-insta"]
fn a_private_async_function_is_gated_from_a_unit_test_under_both_runners() {
    let project = UserCrate::new();
    let order = |id: u32| json!({"input": {"id": id, "cents": 100 + id}, "expected": {"order": id, "cents": (100 + id) / 2}});
    project
        .write("src/lib.rs", include_str!("my_app/private.rs"))
        .write("evals/s.yaml", SUITE)
        .write("evals/plain.yaml", format!("{SUITE}regression: off"))
        .write("evals/live.yaml", format!("{SUITE}regression: off\nlive: true"))
        .write_rows("evals/orders.jsonl", (0..20).map(order));
    let test = |flags: &[&str]| Ran::of(project.cargo(&["test", "--lib", "--"]).args(flags));
    test(&["refunds"]).exits(101).says("---- s::snapshot ----").says("there is no baseline");
    Ran::of(&mut project.cargo(&["insta", "accept"])).exits(0);

    for (runner, failure) in [(&["test"][..], 101), (&["nextest", "run", "--no-fail-fast"], 100)] {
        let run = || {
            let mut cargo = project.cargo(runner);
            cargo.args(["--lib", "refunds"]);
            cargo
        };
        Ran::of(&mut run()).exits(0).says("2 passed").never_says("slot_f1");
        Ran::of(run().env("BROKEN", "1"))
            .exits(failure)
            .says("panicked at src/lib.rs:")
            .says("2 of 4 evalgate tests failed")
            .says("slot_f1 regressed: 1.000 → 0.500");
    }

    let mut look = project.cargo(&["test", "--lib", "refunds_inside"]);
    Ran::of(look.env("EVALGATE_REPLAY", "1"))
        .says("(EVALGATE_REPLAY) is set, so this test is no gate");

    test(&["forgotten"]).exits(101).says("nothing was measured").says("#[ignore]");
    test(&["--ignored", "--nocapture"]).exits(0).says("1 passed").says("slot_f1");
    let mut ignored = project.cargo(&["nextest", "run", "--lib", "--run-ignored=only"]);
    Ran::of(ignored.env("BROKEN", "1")).exits(100).says("---- live::threshold::slot_f1 ----");
    project.edit("evals/orders.jsonl", r#""cents":100,"id""#, r#""cents":"free","id""#);
    test(&["refunds_inside"]).exits(101).says("the input is no `my_app::Order`").says("at `cents`");
}

#[test]
#[ignore = "builds a crate"]
fn a_closure_of_the_wrong_type_is_told_what_to_return() {
    let project = UserCrate::new();
    project.write("tests/evals.rs", include_str!("my_app/wrong.rs"));
    let ran = Ran::of(&mut project.cargo(&["test", "--no-run", "--test", "evals"]));
    ran.exits(101);
    let says = [
        ("a target cannot return `Refund`", "Reply::json(&value)"),
        ("a target cannot return `u8`", "return a `String`"),
        ("a target cannot return `{async block", "use `.async_target("),
        ("an async target cannot return `&str`", "use `.target("),
        ("an async target cannot return `{async block", "Reply::json(&value)"),
        ("a metric cannot return `usize`", "return an `f64` from 0 to 1"),
    ];
    for (message, advice) in says {
        let error = ran.stderr.split("error[E0277]: ").find(|error| error.starts_with(message));
        assert!(error.is_some_and(|error| error.contains(advice)), "{message}:\n{}", ran.stderr);
    }
}
