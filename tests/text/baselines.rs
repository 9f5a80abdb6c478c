//! `text-suite.snap` is what the second release wrote for `text-suite.yaml`, byte for byte the same
//! with and without `normalise: squad`.

use crate::support::Project;

const SUITE: &str = include_str!("../fixtures/text-suite.yaml");
const STORED: &str = include_str!("../fixtures/text-suite.snap");
const SNAPSHOT: &str = "evals/snapshots/s.snap";

fn committed(suite: &str) -> Project {
    let project = Project::with_suite(suite);
    project.write(SNAPSHOT, STORED).write(".gitignore", ".cache\n").git(&["init", "-q"]).commit();
    project
}

#[test]
fn a_released_baseline_stays_green_with_nothing_to_accept() {
    for (setting, named) in [("", "standard"), ("normalise: squad", "squad")] {
        let project = committed(&format!("{SUITE}{setting}"));
        let ran = project.run();
        for (name, metric) in ran.exits(0).suite()["metrics"].as_object().unwrap() {
            let regression = &metric["regression"];
            assert!(
                regression["paired"] == 3 && regression["delta"] == 0.0,
                "{name}: {regression}"
            );
        }
        assert_eq!(ran.metric("token_f1")["signature"], format!("token_f1 v1 normalise={named}"));
        assert!(!project.has("evals/snapshots/s.snap.new") && project.read(SNAPSHOT) == STORED);
        project.edit_suite("assert:\n  - not", "assert: # shared\n  - not");
        project.evalgate(&["run", "--against", "HEAD"]).exits(0);
    }
}

#[test]
fn a_score_that_the_correction_lowers_is_compared_and_explained_by_the_rule_in_force() {
    let project = committed(&SUITE.replace("output: the hague", "output: the hague++"));
    let ran = project.run();
    assert_eq!(ran.exits(1).metric("exact_match")["regression"]["paired"], 3);
    ran.says("the baseline's `exact_match` was scored as `exact_match v1 normalise=squad`");
    let explained = project.evalgate(&["explain", "s", "city"]);
    explained.says("defined   exact_match v1 normalise=standard").says("`hague++` with `hague`");
    project.run_and_accept();
    project.run().never_says("was scored as");
}

#[test]
fn going_back_to_a_looser_rule_needs_approval() {
    for (old, new, way) in [
        ("metrics:", "normalise: squad\nmetrics:", "token_f1: its definition went from"),
        ("value: The}", "value: The, match: substring}", "opening: its definition went from"),
        ("exact_match, not", "exact_match: {normalise: squad}, not", "provably as strict"),
        ("contains: refund,", "contains: {value: refund, match: substring},", "provably as strict"),
    ] {
        let project = committed(SUITE);
        project.edit_suite(old, new).run().exits(0);
        project.evalgate(&["run", "--against", "HEAD"]).exits(1).says(way);
        project.evalgate(&["run", "--against", "HEAD", "--approve", "s"]).exits(0);
    }
}
