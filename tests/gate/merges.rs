//! Baselines merged by git. Each case has a file of its own, so only the snapshot can conflict.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::Project;
use crate::{PROPOSAL, SNAPSHOT};

/// By the number that a case is known by here: its id, and whether its answer is right.
type Cases = BTreeMap<usize, (String, bool)>;

fn base() -> Cases {
    (0..32).map(|number| (number, (format!("c{number:02}"), number % 2 == 0))).collect()
}

impl Project {
    fn with_case_files(outputs: &str) -> Self {
        let project = Self::with_suite(&format!(
            "metrics: [contains]\ndataset: data/*.jsonl\noutputs: {outputs}"
        ));
        project.write(".gitignore", ".cache\n*.new").git(&["init", "-q", "-b", "main"]);
        project.accept_cases(&base());
        project
    }

    fn accept_cases(&self, cases: &Cases) {
        drop(std::fs::remove_dir_all(self.path("evals/data")));
        for (number, (id, is_right)) in cases {
            let answer = if *is_right { format!("answer {number}") } else { "no idea".into() };
            let output = format!("Hello,\n\n{answer}\n\nRegards");
            let row = json!({"id": id, "input": number, "expected": format!("answer {number}"), "output": output});
            self.write_rows(&format!("evals/data/{number}.jsonl"), [row]);
        }
        self.run_and_accept().exits(0);
        self.commit();
    }

    /// Merges two branches off `main`, checks the result, and returns whether git had a conflict.
    fn merges(&self, ours: &Cases, theirs: &Cases, style: &str) -> bool {
        for (branch, cases) in [("theirs", theirs), ("ours", ours)] {
            self.git(&["switch", "-qfC", branch, "main"]).accept_cases(cases);
        }
        let style = format!("merge.conflictStyle={style}");
        let merge = ["-c", &style, "merge", "--no-edit", "-Xno-renames", "theirs"];
        let has_conflict = !self.git_command().args(merge).output().unwrap().status.success();
        if has_conflict {
            // The higher side of a conflict counts, so a drop that a branch accepted can show again.
            let has_drop = base().iter().any(|(number, (_, was_right))| {
                *was_right && [ours, theirs].iter().any(|it| it.get(number).is_some_and(|it| !it.1))
            });
            let ran = self.run();
            let mut failed = ran.never_says("damaged").failed();
            failed.retain(|&name| !(has_drop && name == "s::regression::contains"));
            assert_eq!(failed, ["s::snapshot"], "{ours:?} {theirs:?}");
            self.evalgate(&["accept"]).exits(0);
            self.commit();
        }
        self.run().exits(0);
        assert!(!self.has(PROPOSAL), "{}", self.read(SNAPSHOT));

        let base = base();
        let merged = |number: usize| {
            if ours.get(&number) == base.get(&number) {
                theirs.get(&number)
            } else {
                ours.get(&number)
            }
        };
        let expected: BTreeMap<_, _> = (0..100).filter_map(merged).cloned().collect();
        let row =
            |block: &str| (block.lines().next().unwrap().to_owned(), block.contains("contains=1"));
        let stored = self.read(SNAPSHOT);
        assert_eq!(stored.split("\ncase ").skip(1).map(row).collect::<BTreeMap<_, _>>(), expected);
        has_conflict
    }
}

fn with(changes: &[(usize, Option<&str>)]) -> Cases {
    let mut cases = base();
    for &(number, id) in changes {
        cases.remove(&number);
        cases.extend(id.map(|id| (number, (id.into(), true))));
    }
    cases
}

#[test]
#[ignore = "takes seconds"]
fn changes_to_different_cases_merge_without_a_conflict_unless_additions_meet() {
    for outputs in ["excerpt", "full", "none"] {
        let project = Project::with_case_files(outputs);
        let (fixed_3, fixed_5) = ((3, Some("c03")), (5, Some("c05")));
        for (ours, theirs, conflicts) in [
            (with(&[(40, Some("a"))]), with(&[(41, Some("z"))]), false),
            (
                with(&[(40, Some("a")), (41, Some("b")), (42, Some("c10x"))]),
                with(&[(43, Some("y")), (44, Some("z"))]),
                false,
            ),
            (
                with(&[fixed_3, fixed_5]),
                with(&[(4, None), (40, Some("c02x")), (41, Some("c05x"))]),
                false,
            ),
            (with(&[(40, Some("c10x"))]), with(&[(41, Some("c10y"))]), true),
        ] {
            assert_eq!(project.merges(&ours, &theirs, "merge"), conflicts, "{outputs}: {theirs:?}");
        }
        let mut broken = base();
        broken.insert(4, ("c04".into(), false));
        assert!(!project.merges(&with(&[fixed_3, fixed_5]), &broken, "merge"), "{outputs}");
    }
}

#[test]
fn resolving_a_conflict_forgives_no_drop() {
    let project = Project::with_case_files("excerpt");
    for (branch, id) in [("theirs", "c10x"), ("ours", "c10y")] {
        project
            .git(&["switch", "-qC", branch, "main"])
            .accept_cases(&with(&[(40 + branch.len(), Some(id))]));
    }
    assert!(!project.git_command().args(["merge", "theirs"]).output().unwrap().status.success());
    project.edit("evals/data/46.jsonl", "\\nanswer 46", "\\nno idea");
    assert_eq!(project.run().failed(), ["s::regression::contains", "s::snapshot"]);
}

/// One to three of the cases with these numbers are added, removed, renamed, or turn right or wrong.
fn random_branch(numbers: &[usize], first_new: usize, random: &mut fastrand::Rng) -> Cases {
    let mut cases = base();
    for (step, &number) in numbers[..random.usize(1..=3)].iter().enumerate() {
        let new_id = format!("c{:02}-{}", random.usize(..32), first_new + step);
        match random.u8(..4) {
            0 => _ = cases.insert(first_new + step, (new_id, random.bool())),
            1 => _ = cases.remove(&number),
            2 => cases.get_mut(&number).unwrap().0 = new_id,
            _ => cases.get_mut(&number).unwrap().1 ^= true,
        }
    }
    cases
}

/// How many of the merges had a conflict.
fn random_merges(trials: u64) -> usize {
    let projects = ["excerpt", "full", "none"].map(Project::with_case_files);
    let conflicts = (0..trials).filter(|&seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut numbers: Vec<usize> = (0..32).collect();
        random.shuffle(&mut numbers);
        let ours = random_branch(&numbers[..3], 40, &mut random);
        let theirs = random_branch(&numbers[3..], 50, &mut random);
        projects[seed as usize % 3].merges(
            &ours,
            &theirs,
            if random.bool() { "merge" } else { "diff3" },
        )
    });
    conflicts.count()
}

#[test]
#[ignore = "takes seconds"]
fn random_branches_merge_to_a_green_baseline_or_to_a_conflict_that_accepting_resolves() {
    assert!(random_merges(12) <= 6);
}

#[test]
#[ignore = "takes a minute"]
fn few_of_many_random_merges_conflict() {
    let conflicts = random_merges(300);
    println!("{conflicts} of 300 merges had a conflict");
    assert!((1..=75).contains(&conflicts));
}

#[test]
fn a_conflict_between_a_rename_and_a_fix_keeps_the_fix() {
    let project = Project::with_case_files("excerpt");
    let mut renamed = base();
    renamed.insert(3, ("c03-renamed".into(), false));
    for (branch, cases) in [("theirs", with(&[(3, Some("c03"))])), ("ours", renamed)] {
        project.git(&["switch", "-qC", branch, "main"]).accept_cases(&cases);
    }
    assert!(!project.git_command().args(["merge", "theirs"]).output().unwrap().status.success());
    let ran = project.git(&["checkout", "--ours", "evals/data/3.jsonl"]).run();
    assert_eq!(ran.metric("contains")["regression"]["worse"], 1);
}
