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
    ]);
    // All the time goes in this crate, so its dependencies need no second build.
    for setting in ["opt-level=3", "debug-assertions=false", "overflow-checks=false"] {
        cargo.args(["--config", &format!("profile.dev.package.evalgate.{setting}")]);
    }
    let studies = ["cruxeval", "unchanged", "deterministic", "noisy", "plan"];
    cargo.env("EVALGATE_REFERENCE_DIR", reference(""));
    let ran = Ran::of(cargo.args(["--", "--brief", "2000"]).args(studies));
    let rows: Vec<&str> =
        ran.exits(0).stdout.lines().filter(|line| line.starts_with('|')).collect();
    let read = |page| std::fs::read_to_string(format!("{CHECKOUT}/docs/{page}.md")).unwrap();
    let manual = read("method") + &read("fixed-repeats");
    let tables = rows.iter().filter(|row| row.starts_with("| ---")).count();
    assert_eq!(tables, studies.len(), "{}", ran.stdout);
    for row in rows {
        assert!(manual.contains(row), "the manual lacks `{row}`, of\n{}", ran.stdout);
    }
}
