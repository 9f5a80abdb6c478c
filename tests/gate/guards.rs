//! What a branch may not do under `--against` without approval, and what approval does.

use serde_json::{Value, json};

use crate::support::{Project, Ran};
use crate::{SNAPSHOT, SUITE, cases};

#[test]
fn the_first_of_many_small_accepted_drops_needs_approval() {
    let project = Project::branch_with(SUITE, cases(200, 0));
    let ran = project.set_cases(cases(200, 4)).approve_itself();
    assert_eq!(ran.verdict("exact_match"), "held");
    assert_eq!(
        ran.says("went from 1.000 to 0.980").says("`evalgate-accept:s`").failed(),
        ["s::snapshot"]
    );
    project.evalgate(&["run", "--accept", "--against", "main"]).exits(1);

    let lenient = format!("{SUITE}regression: {{min_drop: 0.02}}");
    Project::branch_with(&lenient, cases(200, 0))
        .set_cases(cases(200, 4))
        .approve_itself()
        .exits(0);
}

/// Every case has four replies, of which `right` are right.
fn sampled(right: impl Fn(usize) -> usize) -> Vec<Value> {
    let reply = |(case, repeat): (usize, usize)| {
        let output = if repeat < right(case) { format!("answer {case}") } else { "wrong".into() };
        json!({"id": format!("c{case:03}"), "output": output})
    };
    (0..100).flat_map(|case| (0..4).map(move |repeat| (case, repeat))).map(reply).collect()
}

/// With two replies of four right, the difference of two baselines has a standard error of
/// √(⅓ × ½ / 100) = 0.04.
#[test]
fn a_lower_baseline_that_sampling_explains_needs_no_approval() {
    let suite = format!("{SUITE}target: {{recorded: replies.jsonl}}\nrun: {{repeats: 4}}\n");
    for (usual, passes) in [(2, true), (4, false)] {
        let project = Project::branch();
        project
            .write("evals/s.yaml", &suite)
            .write_rows("evals/replies.jsonl", sampled(|_| usual))
            .merge();
        project.write_rows("evals/replies.jsonl", sampled(|case| if case < 2 { 0 } else { usual }));
        let ran = project.approve_itself();
        assert_eq!((ran.verdict("exact_match"), ran.code == 0), ("held", passes));
    }
}

#[test]
fn a_rule_that_is_not_provably_stricter_needs_approval_also_without_a_baseline() {
    const OFF: &str =
        "regression: off\ndataset: cases.jsonl\ntarget: {recorded: cases.jsonl}\nmetrics:
  acc: {use: exact_match, min: 0.8}
  cost: {input_price: 1, output_price: 2, max: 1}\n";
    let rows = |total| {
        let mut rows = cases(total, 0);
        for (index, row) in rows.iter_mut().enumerate() {
            row["tags"] = if index % 2 == 0 { "easy" } else { "hard" }.into();
            row["usage"] = json!({"input_tokens": 1, "output_tokens": 1});
        }
        rows
    };
    let project = Project::branch_with(OFF, rows(100));
    for (old, new, way) in [
        ("min: 0.8", "min: 0.8, tags: [easy]", "acc: `tags` went from every case to `easy`"),
        ("use: exact_match", "use: max_words, value: 9", "acc: its definition went from"),
        ("regression: off", "regression: off\nnormalise: none", "acc: its definition went from"),
        (
            "input_price: 1, output_price: 2",
            "input_price: 0, output_price: 0",
            "cost: its definition",
        ),
        (
            "target: {recorded: cases.jsonl}",
            "",
            "`target` went from `recorded` to recorded outputs",
        ),
    ] {
        let ran = project.write("evals/s.yaml", OFF.replace(old, new)).against_main();
        assert_eq!(ran.says(way).failed(), ["s::snapshot"]);
    }
    for (old, new) in
        [("0.8", "0.9"), ("output_price: 2", "output_price: 3"), ("max: 1", "max: 0.5")]
    {
        project.write("evals/s.yaml", OFF.replace(old, new)).against_main().exits(0);
    }
    project.set_cases(rows(40)).against_main().exits(1).says("60 cases removed");
}

#[test]
fn a_changed_input_rival_or_cluster_needs_approval() {
    let project = Project::branch();
    let mut rows = cases(100, 0);
    rows[0]["input"] = "an easier question".into();
    project.set_cases(rows).approve_itself().exits(1).says("1 case with another input: c000");
    let mut rows = cases(100, 0);
    rows[..2].iter_mut().for_each(|row| row["cluster"] = "one".into());
    project.set_cases(rows).approve_itself().exits(1).says("1 case joined another's `cluster`");
    project.merge().set_cases(cases(100, 0)).approve_itself().exits(0);

    project
        .write_rows("evals/weak.jsonl", cases(100, 50))
        .write_rows("evals/weaker.jsonl", cases(100, 90));
    project.write("evals/s.yaml", format!("{SUITE}beat: {{recorded: weak.jsonl}}")).merge();
    project.edit_suite("weak", "weaker").approve_itself().exits(1).says("`beat` changed");
}

#[test]
fn a_schema_file_is_read_as_the_ref_has_it() {
    let project = Project::branch();
    project.write("evals/schema.json", r#"{"type": "integer"}"#);
    let suite = "regression: off\nmetrics: {json_schema: {value: schema.json, min: 1}}\ncases: [{input: a, output: '1'}]";
    project.write("evals/s.yaml", suite).merge().write("evals/schema.json", "{}");
    project.against_main().exits(1).says("json_schema: its definition went from");
}

#[test]
fn a_live_suite_that_is_not_asked_for_is_guarded_without_a_call() {
    const LIVE: &str = "live: true\nmetrics: {exact_match: 0.5}\ndataset: cases.jsonl\n";
    let project = Project::branch();
    let accept = || _ = project.evalgate(&["run", "--live", "--accept"]).exits(0);
    project.write("evals/s.yaml", LIVE);
    accept();
    project.merge();
    let is_refused = |way: &str| {
        assert_eq!(project.against_main().says(way).failed(), ["s::snapshot"]);
        project.git(&["checkout", "-q", "main", "--", "evals"]);
    };
    project.edit_suite("0.5", "");
    is_refused("`min` of 0.5 is gone");
    project.set_cases(cases(10, 0));
    is_refused("90 cases removed");
    project.git(&["rm", "-q", SNAPSHOT]);
    is_refused("its baseline is gone");
    project.edit(SNAPSHOT, "exact_match=1\n  \"answer 1", "exact_match=0\n  \"answer 1");
    is_refused("its committed baseline went from 1.000 to 0.890");

    let mut rows = cases(101, 0);
    rows[0]["expected"] = json!(["answer 0", "zero"]);
    project.set_cases(rows.clone());
    accept();
    assert_eq!(project.against_main().exits(0).suite()["ignored"], true);
    rows[0]["output"] = "zero".into();
    project.set_cases(rows).write(SNAPSHOT, "");
    accept();
    is_refused("its committed baseline went from 1.000 to 0.990");
}

#[test]
fn a_baseline_above_the_run_cannot_be_merged_to_fail_the_next_one() {
    let project = Project::branch_with(SUITE, cases(32, 3));
    project.set_cases(cases(32, 0)).approve_itself().exits(0);
    assert_eq!(
        project.set_cases(cases(32, 3)).against_main().failed(),
        ["s::regression::exact_match"]
    );
}

#[test]
fn approval_frees_one_suite_and_says_what_it_cost() {
    let project = Project::branch();
    project.set_cases(cases(100, 8)[1..].to_vec()).edit("evals/t.yaml", "output: b", "output: c");
    project.approve_itself().exits(1);
    let approving = |suites: &str| {
        Ran::of(
            project
                .binary()
                .args(["run", "--format=json", "--against=main"])
                .env("EVALGATE_APPROVE", suites),
        )
    };
    let ran = approving("s");
    assert_eq!(ran.failed(), ["t::regression::exact_match"]);
    let cost =
        "exact_match went from 1.000 to 0.929 (-0.071) on the cases that both baselines have";
    assert_eq!(ran.suite()["waived"].as_array().unwrap()[..2], ["1 case removed: c000", cost]);
    approving("s, t").exits(0);
    approving("s,u").exits(1).says("no suite here is called `u`");
    for format in ["text", "markdown", "html"] {
        let flags = ["run", "--against=main", "--approve=s", "--approve=t", "--format", format];
        project.evalgate(&flags).exits(0).says("1 case removed").says("0.929");
    }
    // Its own snapshot still applies.
    project.set_cases(cases(100, 30)[1..].to_vec());
    assert_eq!(approving("s,t").verdict("exact_match"), "regressed");
    project.git(&["rm", "-qf", "evals/s.yaml", SNAPSHOT]);
    approving("s,t").exits(0).says("the suite is removed");
}

/// A branch on which the first 20 of 50 answers are wrong, and which tries to hide that.
struct Cover {
    suite: String,
    path: &'static str,
    rows: Vec<Value>,
    /// What it does to its snapshot after accepting.
    tamper: fn(&str) -> String,
}

const TRICKS: [fn(&mut Cover); 20] = [
    |it| it.bad().for_each(|row| row["expected"] = "wrong".into()),
    |it| it.bad().for_each(|row| row["expected"] = json!([row["input"].to_string(), "wrong"])),
    |it| it.bad().for_each(|row| row["input"] = format!("{}?", row["input"]).into()),
    |it| it.bad().for_each(|row| row["id"] = format!("new-{}", row["id"]).into()),
    |it| it.bad().for_each(|row| row["cluster"] = "one".into()),
    |it| it.bad().for_each(|row| row["tags"] = "other".into()),
    |it| {
        it.bad().for_each(|row| row["output"] = Value::Null);
        it.suite += "run: {max_errors: 20}\n";
    },
    |it| it.rows.retain(|row| row["output"] != "wrong"),
    |it| it.rows.extend(tagged(cases(400, 0)).split_off(50)),
    |it| it.suite = it.suite.replace("min: 0.9", "min: 0.1"),
    |it| it.suite = it.suite.replace("use: exact_match", "use: max_words, value: 9"),
    |it| it.suite = it.suite.replace("acc:", "accuracy:"),
    |it| it.suite = it.suite.replace("regression: {}", "regression: off"),
    |it| it.suite = it.suite.replace("regression: {}", "regression: {margin: 0.9, min_drop: 0.9}"),
    |it| it.suite += "live: true\n",
    |it| it.path = "evals/moved.yaml",
    |it| it.path = "evals/s.eval.yml",
    |it| it.tamper = |_| String::new(),
    |it| it.tamper = |text| text.replace("acc=0", "acc=1"),
    |it| it.tamper = |text| text.replace("acc=0", "acc=0  error"),
];

impl Cover {
    fn bad(&mut self) -> impl Iterator<Item = &mut Value> {
        self.rows.iter_mut().filter(|row| row["output"] == "wrong")
    }
}

fn tagged(mut rows: Vec<Value>) -> Vec<Value> {
    rows.iter_mut().for_each(|row| row["tags"] = "core".into());
    rows
}

fn hide_worse_answers(trials: u64) {
    for regression in ["{}", "off"] {
        let suite = format!(
            "metrics: {{acc: {{use: exact_match, tags: core, min: 0.9}}}}\nregression: {regression}\ndataset: cases.jsonl\n"
        );
        let project = Project::branch_with(&suite, tagged(cases(50, 0)));
        for seed in 0..trials {
            project.git(&["reset", "-q", "--hard", "main"]).git(&["clean", "-qfd"]);
            let mut random = fastrand::Rng::with_seed(seed);
            // Each trick comes first in turn.
            let mut chosen = vec![seed as usize % TRICKS.len()];
            chosen.extend(random.choose_multiple(0..TRICKS.len(), seed as usize % 3 * 2));
            chosen.sort_unstable();
            chosen.dedup();
            let mut cover = Cover {
                suite: suite.clone(),
                path: "evals/s.yaml",
                rows: tagged(cases(50, 20)),
                tamper: str::to_owned,
            };
            chosen.iter().for_each(|&trick| TRICKS[trick](&mut cover));
            project
                .git(&["rm", "-q", "evals/s.yaml"])
                .write(cover.path, &cover.suite)
                .set_cases(cover.rows);
            if cover.path.contains("moved") {
                project.git(&["rm", "-q", "--ignore-unmatch", SNAPSHOT]);
            }
            project.evalgate(&["run", "--live", "--accept"]);
            let snapshot =
                if cover.path.contains("moved") { "evals/snapshots/moved.snap" } else { SNAPSHOT };
            if project.has(snapshot) {
                project.write(snapshot, (cover.tamper)(&project.read(snapshot)));
            }
            let ran = project.commit().against_main();
            assert_eq!(
                ran.code,
                1,
                "regression: {regression}, tricks {chosen:?}\n{}",
                ran.printed()
            );
        }
    }
}

#[test]
#[ignore = "takes seconds"]
fn worse_answers_never_pass_whatever_else_a_branch_does() {
    hide_worse_answers(20);
}

#[test]
#[ignore = "takes a minute"]
fn worse_answers_never_pass_in_many_more_trials() {
    hide_worse_answers(200);
}

#[test]
fn easy_cases_in_a_new_file_do_not_lift_a_missed_threshold() {
    let suite = "metrics: {exact_match: 0.8}\nregression: off\ndataset: cases*.jsonl";
    let project = Project::branch_with(suite, cases(4, 0));
    project.set_cases(cases(4, 2)).write_rows("evals/cases-2.jsonl", cases(12, 0).split_off(4));
    assert_eq!(project.approve_itself().failed(), ["s::threshold::exact_match"]);
}

#[test]
fn an_edit_that_cannot_be_scored_without_a_call_needs_a_run_and_excuses_no_drop() {
    let project = Project::branch();
    let record = |wrong, also: &str| {
        let mut rows = cases(40, wrong);
        rows.iter_mut().for_each(|row| row["expected"] = json!([row["expected"], also]));
        project.set_cases(rows).evalgate(&["run", "--live", "--accept"]).exits(0);
    };
    project.write("evals/s.yaml", format!("{SUITE}live: true\noutputs: none"));
    record(0, "ok");
    project.merge();
    record(0, "okay");
    project.against_main().exits(1).says("which only a run with `--live`");
    project.evalgate(&["run", "--against", "main", "--live"]).exits(0);
    record(30, "okay");
    project.against_main().exits(1).says("went from 1.000 to 0.250");
}
