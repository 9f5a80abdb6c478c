//! Baselines of format 1. Those under `fixtures` were written by the first release.

use serde_json::json;

use crate::support::Project;
use crate::{PROPOSAL, SNAPSHOT, SUITE, cases};

const RELEASED: [(&str, &str, &str, usize); 2] = [
    (
        include_str!("../fixtures/format-1-suite.yaml"),
        include_str!("../fixtures/format-1-suite.snap"),
        "token_f1",
        4,
    ),
    (
        include_str!("../fixtures/format-1-nested.yaml"),
        include_str!("../fixtures/format-1-nested.snap"),
        "slot_f1",
        2,
    ),
];

/// The fingerprints and the derived id of the first are XXH64, less its low 16 bits, of the texts each
/// followed by the byte FF; they were computed with Python's `xxhash`.
#[test]
fn a_released_baseline_pairs_stays_as_it_is_and_is_migrated_by_accepting() {
    for (suite, stored, metric, paired) in RELEASED {
        let project = Project::with_suite(suite);
        let before = project.write(SNAPSHOT, stored).run();
        assert_eq!(before.exits(0).metric(metric)["regression"]["paired"], paired);
        assert!(!project.has(PROPOSAL) && project.read(SNAPSHOT) == stored);

        project.git(&["init", "-q", "-b", "main"]).commit().git(&["switch", "-qc", "migrate"]);
        project.run_and_accept().exits(0);
        assert!(project.read(SNAPSHOT).contains("format 2"));
        assert_eq!(project.commit().run().suite()["metrics"], before.suite()["metrics"]);
        assert_eq!(project.against_main().exits(0).suite()["metrics"], before.suite()["metrics"]);
    }
}

#[test]
fn retyping_nested_keys_is_no_change_even_against_format_1() {
    let (suite, stored, ..) = RELEASED[1];
    let project = Project::with_suite(suite);
    project.write(SNAPSHOT, stored).git(&["init", "-q", "-b", "main"]).commit();
    project.git(&["switch", "-qc", "retype"]).run_and_accept().exits(0);
    project.edit_suite("{role: user, content: Book Oslo}", "{content: Book Oslo, role: user}");
    project.edit_suite("{to: Bergen, day: Friday}", "{day: Friday, to: Bergen}");
    for ran in [project.run(), project.against_main()] {
        assert_eq!(ran.exits(0).metric("slot_f1")["regression"]["paired"], 2);
    }
}

impl Project {
    /// Rewrites a baseline of `SUITE` in format 1.
    fn in_format_1(&self) -> &Self {
        let text = self.read(SNAPSHOT);
        let (head, rest) = text.split_once("\ncase ").unwrap();
        let row = |case: &str| {
            case.trim_end_matches("\nend\n").trim().replace("exact_match=", "").replace('\n', "")
        };
        let rows: Vec<String> = rest.split("\ncase ").map(row).collect();
        let (head, count) = (head.replace("format 2", "format 1"), rows.len());
        let mean = text.matches("exact_match=1").count() as f64 / count as f64;
        let summary = format!("summary exact_match {mean:.6} over {count}\n\ncases {count}");
        self.write(SNAPSHOT, format!("{head}\n{summary}\n{}\n", rows.join("\n")))
    }
}

#[test]
fn what_a_merge_did_to_format_1_is_mended_by_accepting_with_no_approval() {
    let with = |ids: &[&str]| {
        let added =
            ids.iter().map(|id| json!({"id": id, "input": id, "expected": "x", "output": "x"}));
        cases(100, 0).into_iter().chain(added).collect::<Vec<_>>()
    };
    // With one case each, git merges cleanly to a wrong count. With more on one side, it conflicts.
    for (ours, theirs, conflicts) in
        [(&["c010a"][..], ["z"], false), (&["c010a", "c020a"], ["z"], true)]
    {
        let project = Project::accepted(SUITE, cases(100, 0));
        project.in_format_1().write(".gitignore", "*.jsonl\n*.new");
        project.git(&["init", "-q", "-b", "main"]).commit().git(&["branch", "other"]);
        for (branch, ids) in [("other", &theirs[..]), ("main", ours)] {
            project.git(&["switch", "-q", branch]).set_cases(with(ids)).run_and_accept().exits(0);
            project.in_format_1().commit();
        }
        let merged = project.git_command().args(["merge", "--no-edit", "other"]).output().unwrap();
        assert_eq!(merged.status.success(), !conflicts);
        project.commit().git(&["switch", "-qc", "mend"]).set_cases(with(&[ours, &theirs].concat()));
        assert_eq!(
            project.run().says("a merge left the baseline unresolved").failed(),
            ["s::snapshot"]
        );
        project.evalgate(&["accept"]).exits(0);
        let ran = project.commit().against_main();
        assert_eq!(ran.exits(0).metric("exact_match")["regression"]["paired"], 101 + ours.len());
    }
}

#[test]
fn a_merge_of_a_migration_with_a_change_to_format_1_keeps_that_change() {
    let project = Project::accepted(SUITE, cases(40, 8));
    project.in_format_1().write(".gitignore", "*.jsonl\n*.new");
    project.git(&["init", "-q", "-b", "main"]).commit().git(&["switch", "-qc", "fix"]);
    project.set_cases(cases(40, 0)).run_and_accept().exits(0);
    project.in_format_1().commit().git(&["switch", "-q", "main"]);
    project.set_cases(cases(40, 8)).run_and_accept().exits(0);
    assert!(
        !project.commit().git_command().args(["merge", "fix"]).output().unwrap().status.success()
    );
    assert_eq!(project.run().verdict("exact_match"), "regressed");
}
