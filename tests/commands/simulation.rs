//! The gate's error rates. `examples/simulate` holds the bars, and fails if one is missed.

use crate::support::builds::{Builds, CHECKOUT};
use crate::support::{Project, Ran, reference};

#[test]
#[ignore = "needs the reference data, builds the crate optimised, and runs for minutes"]
fn the_gate_keeps_its_promises_at_the_rates_that_the_manual_gives() {
    let mut cargo = Builds::take().cargo(&Project::new());
    cargo.current_dir(CHECKOUT).args([
        "run",
        "--offline",
        "--example",
        "simulate",
        "--no-default-features",
        "--features=cli",
    ]);
    // All the time goes in this crate, so its dependencies need no second build.
    for setting in ["opt-level=3", "debug-assertions=false", "overflow-checks=false"] {
        cargo.args(["--config", &format!("profile.dev.package.evalgate.{setting}")]);
    }
    cargo.env("EVALGATE_REFERENCE_DIR", reference(""));
    // The manual has the tables of the first six.
    let studies = [
        "cruxeval",
        "cassette",
        "unchanged",
        "must_pass",
        "noisy",
        "preference",
        "deterministic",
        "plan",
    ];
    let ran = Ran::of(cargo.args(["--", "--brief", "2000"]).args(studies));
    let tables: Vec<&str> = ran.exits(0).stdout.split("\n## ").skip(1).collect();
    assert_eq!(tables.len(), studies.len(), "{}", ran.stdout);
    let manual = std::fs::read_to_string(format!("{CHECKOUT}/docs/how/method.md")).unwrap();
    for row in tables[..6].iter().flat_map(|it| it.lines()).filter(|it| it.starts_with('|')) {
        assert!(manual.contains(row), "the manual lacks `{row}`, of\n{}", ran.stdout);
    }
}
