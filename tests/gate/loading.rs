use crate::support::Project;

const CASE: &str = "cases: [{id: one, input: a, expected: b, output: b}]\n";

/// Typos that the schema must reject too: what follows [`CASE`], and what the error says.
pub const TYPOS: &[(&str, &str)] = &[
    ("metrcs: [exact_match]", "did you mean `metrics`?"),
    ("metrics: {token_f1: {mni: 0.8}}", "did you mean `min`?"),
    ("metrics: {token_f1: 80}", "for 80%, write 0.8"),
    ("metrics: {token_f1: {min: .nan}}", "expected a number from 0 to 1, found `.nan`"),
    ("metrics: [recall@0]", "must be a whole number from 1"),
    ("metrics: {recall@0: 0.5}", "must be a whole number from 1"),
    ("metrics: {recall: 0.5}", "`recall` needs a cutoff"),
    ("metrics: [em@5]", "did you mean `answer_in_context@5`?"),
    ("metrics: {em@5: 0.5}", "did you mean `answer_in_context@5`?"),
    ("metrics: {strict: {use: exact_match, normalise: nome}}", "did you mean `none`?"),
    ("metrics: {token_f1: {regression: {confidence: 95}}}", "for 95%, write 0.95"),
    ("regression: {confidence: 95}\nmetrics: [token_f1]", "for 95%, write 0.95"),
    ("target: {functon: answer}\nmetrics: [token_f1]", "did you mean `function`?"),
    ("run: {repeats: 0}\nmetrics: [token_f1]", "a whole number from 1"),
];

pub fn with_a_case(rest: &str) -> String {
    format!("{CASE}{rest}\n")
}

#[test]
fn a_typo_is_a_load_error_with_its_line_and_a_suggestion() {
    for (typo, suggestion) in TYPOS {
        let ran = Project::with_suite(&with_a_case(typo)).run();
        assert_eq!(ran.exits(2).says(suggestion).says("evals/s.yaml:2:").failed(), ["s::load"]);
    }
}

#[test]
fn settings_that_make_no_sense_do_not_load() {
    let refusals = [
        ("metrics: [exact_match]\nmetrics: [token_f1]", "`metrics` is given twice"),
        ("metrics: [exact_match, exact_match]", "`exact_match` is given twice"),
        ("metrics: {max_words: 50}", "write it like `max_words: {value: …}`"),
        ("metrics: [exact_mtach]", "did you mean `exact_match`?"),
        ("metrics: {token_f1: {min: 0.9, max: 0.1}}", "`min` is above `max`"),
        ("metrics: [token_f1]\nnormalise: none\nnormalize: squad", "are the same key"),
        ("metrics: [token_f1]\nregression: {confidence: 1}", "above 0.5 and below 1"),
        ("metrics: [token_f1]\nregression: {rounds: 5}", "`rounds` must be at least 100"),
        ("metrics: [token_f1]\nregression: off\nsnapshot: exact", "does nothing"),
        ("metrics: {token_f1: {regression: {margin: 0}}}\nregression: off", "do nothing"),
        ("metrics: [token_f1]\ntarget: {function: answer}", "only `cargo test` can call"),
    ];
    for (rest, refusal) in refusals {
        Project::with_suite(&with_a_case(rest)).run().exits(2).says(refusal);
    }
}

#[test]
fn nothing_passes_for_want_of_something_to_measure() {
    let pair = "minimal_pairs: [{reference: a b, paraphrase: b a, flipped: not a b}]";
    let idle = [
        (String::new(), "the suite is empty"),
        ("metrics: [exact_match]\ncases: []".into(), "the suite has no cases"),
        ("metrics: [exact_match]\ndataset: data/*.jsonl".into(), "data/*.jsonl"),
        (CASE.into(), "the suite has no metrics"),
        (
            with_a_case("metrics: {exact_match: {tags: [hard]}}"),
            "the tag `hard`, which no case has",
        ),
        (with_a_case("metrics: [negation_consistency]"), "give some cases a `negated` half"),
        (with_a_case("metrics: [recall@5]"), "case `one` has no `relevant`"),
        (with_a_case("metrics: {token_f1: {min_agreement: 0.5}}"), "no labelled rows"),
        (
            "metrics: [exact_match]\ncases: [{id: one, input: a, output: b}]".into(),
            "case `one` has no `expected`",
        ),
        (
            "metrics: [exact_match]\ncases: [{input: a, expected: b}]".into(),
            "no `target`, and no case has an `output`",
        ),
        (format!("metrics: {{token_f1: {{max_fooled: 1}}}}\n{pair}"), "test nothing"),
        (format!("metrics: [recall@5]\n{pair}"), "no metric can be tested"),
    ];
    for (suite, refusal) in idle {
        Project::with_suite(&suite).run().exits(2).says(refusal);
    }
}

#[test]
fn a_key_that_measures_nothing_is_shown_at_its_line() {
    let pair = "minimal_pairs:\n  - {reference: a b, paraphrase: b a, flipped: not a b}";
    let labels = "calibration:\n  - {expected: a, output: a, label: yes}\n  - {expected: a, output: b, label: no}";
    let ranked = "metrics: [mrr]\ncases: [{input: a, relevant: d, contexts: [d]}]";
    let idle = [
        ("metrics: [exact_match]\ncases: []".into(), 2, "the suite has no cases"),
        (with_a_case("metrics: []"), 2, "the suite has no metrics"),
        (format!("metrics: [recall@5]\n{pair}"), 2, "the rows under `minimal_pairs`"),
        (format!("metrics: [recall@5]\n{labels}"), 2, "the rows under `calibration`"),
        (format!("metrics: [token_f1]\ntarget:\n  command: [cat]\n{pair}"), 2, "no cases to call"),
        (format!("{ranked}\nbeat:\n  command: [cat]"), 3, "the rival under `beat`"),
    ];
    for (suite, line, refusal) in idle {
        let ran = Project::with_suite(&suite).run();
        ran.exits(2).says(refusal).says(&format!("evals/s.yaml:{line}:1"));
    }
}

#[test]
fn check_reports_every_problem_of_every_suite_in_one_pass() {
    let project = Project::with_suite(
        "descripton: Questions
metrics:
  token_f1: 80
  em@5: 0.9
  exact_match:
dataset: data/more.jsonl
cases:
  - id: port
    input: Which port?
    expected:
  - id: host
    input: Which host?
    expectd: localhost
  - id: user
    input: Which user?
",
    );
    project.write("evals/data/more.jsonl", "{\"id\": \"user\", \"input\": \"Who?\", \"expected\": \"root\"}\n{\"id\": \"cut\", \"input\": \n");
    project.write("evals/t.yaml", "metrics: [exact_match\n");
    let ran = project.evalgate(&["check"]);
    insta::assert_snapshot!(format!("{}\n{}", ran.exits(2).stderr, ran.stdout));
}

#[test]
fn check_calls_nothing_and_warns_of_smells() {
    let project = Project::with_suite(
        "target: {command: [touch, called]}\nrun: {repeats: 1}\nmetrics: [exact_match]\ncases:
  - {id: a, input: Which port?, expected: 80}
  - {id: b, input: which  port?, expected: 80}",
    );
    // One lost case in 60 comes up more than three times in 1.8% of resamples; in 59, more than twice in 7.9%.
    project
        .evalgate(&["check"])
        .exits(0)
        .says("case `b` repeats the question of `a`")
        .says("grow it to 60 cases");
    assert!(!project.has("evals/called") && !project.has("evals/snapshots"));
}

#[test]
fn a_fault_of_a_whole_target_or_metric_is_shown_at_its_name() {
    let project = Project::with_suite(
        "target:\n  bm25:\n    k: 3\nmetrics: [mrr]\ncases: [{input: a, relevant: [b]}]",
    );
    project.evalgate(&["check"]).exits(2).says("`corpus`").says("s.yaml:2:3");
    for options in ["\n    min: 0.5", " 0.5", ""] {
        let project = Project::with_suite(&format!(
            "metrics:\n  regex:{options}\ncases: [{{input: a, output: b}}]"
        ));
        project.evalgate(&["check"]).exits(2).says("`value`").says("s.yaml:2:3");
    }
}

#[test]
fn check_takes_a_suite_that_only_a_harness_can_run() {
    let project = Project::with_suite(
        "target: {function: answer}\nmetrics: [politeness]\ncases: [{input: a}]",
    );
    project.evalgate(&["check"]).exits(0).says("assuming that the harness registers this metric");
}

#[test]
fn cases_that_share_an_input_are_told_apart_by_what_they_expect() {
    let suite = |first: &str, second: &str| {
        format!(
            "metrics: [exact_match]\ncases:\n  - {{input: a, expected: {first}, output: x}}\n  - {{input: a, expected: {second}, output: x}}"
        )
    };
    let project = Project::with_suite(&suite("x", "y"));
    project.run_and_accept().exits(0);
    assert_eq!(
        project.write("evals/s.yaml", suite("y", "x")).run().exits(0).metric("exact_match")["regression"]
            ["paired"],
        2
    );
    project
        .write("evals/s.yaml", suite("x", "x"))
        .run_and_accept()
        .exits(0)
        .says("only their order tells them apart");
}

#[test]
fn a_run_warns_of_what_gates_less_than_it_seems_to() {
    let weak = [
        ("metrics: [exact_match]\nregression: off", "no score can fail this suite"),
        ("metrics: {exact_match: {regression: off}}", "no score can fail this suite"),
    ];
    for (rest, warning) in weak {
        Project::with_suite(&with_a_case(rest).replace("id: one", "tags: t"))
            .run_and_accept()
            .exits(0)
            .says(warning);
    }
}
