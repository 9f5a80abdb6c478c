use serde_json::{Value, json};

use crate::support::{Project, Ran};

/// The first suite of the JSON report, and the run.
fn report(project: &Project) -> (Value, Ran) {
    let ran = Ran::of(project.harness(&[]).env("EVALGATE_REPORT_DIR", "out"));
    (
        serde_json::from_str::<Value>(&project.read("out/report.json")).unwrap()["suites"][0]
            .take(),
        ran,
    )
}

fn errors(suite: &Value) -> Vec<&str> {
    suite["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case["error"].as_str().unwrap_or_default())
        .collect()
}

#[test]
#[ignore = "takes seconds"]
fn a_target_that_panics_or_hangs_errors_on_that_case_alone() {
    let (suite, ran) = report(&Project::with_suite(
        "target: {function: answer}\nmetrics: [exact_match]\nregression: off\nrun: {timeout: 2, concurrency: 1}\ncases:
  - {id: a, input: hang, expected: ''}
  - {id: b, input: panic, expected: ''}
  - {id: c, input: 2, expected: 4}
  - {id: d, input: 3, expected: 6}",
    ));
    ran.exits(101).says("2 of 4 cases errored");
    assert_eq!(suite["metrics"]["exact_match"]["value"], 0.5);
    assert!(errors(&suite)[1].contains("the index is gone"));
}

#[test]
fn an_unregistered_function_is_a_load_error() {
    let project = Project::with_suite(
        "target: {function: anwser}\nmetrics: [exact_match]\ncases: [{input: 1, expected: 2}]",
    );
    Ran::of(&mut project.harness(&[]))
        .exits(101)
        .says("did you mean `answer`?")
        .says("evals/s.yaml:1:");
}

#[test]
fn a_metric_of_ones_own_that_panics_or_gives_no_score_makes_a_case_error() {
    let says = ["0.25", "1.5", "NaN", "panic", "words"]
        .map(|say| json!({"id": say, "input": {"say": say}}));
    let project = Project::with_suite(
        "target: {function: echo}\nmetrics: [as_number]\nregression: off\ndataset: cases.jsonl",
    );
    let (suite, ran) = report(project.write_rows(
        "evals/cases.jsonl",
        says.into_iter().chain([json!({"id": "zilch", "input": {"other": 1}})]),
    ));
    ran.exits(101);
    let expected = [
        "",
        "as_number: it returned 1.5, not a number from 0 to 1",
        "as_number: it returned NaN, not a number from 0 to 1",
        "as_number: it panicked: no such score",
        "as_number: invalid float literal",
        "nothing to say",
    ];
    assert_eq!(errors(&suite), expected);
    assert_eq!(suite["metrics"]["as_number"]["value"], 0.041667);
}

#[test]
fn a_new_version_of_ones_own_metric_is_not_comparable() {
    let project =
        Project::with_suite("metrics: {as_number: 0.5}\ncases: [{input: a, output: 0.5}]");
    Ran::of(project.harness(&[]).env("VERSION", "1").env("INSTA_UPDATE", "always")).exits(0);
    Ran::of(project.harness(&[]).env("VERSION", "1")).exits(0);
    Ran::of(project.harness(&[]).env("VERSION", "2"))
        .exits(101)
        .says("not comparable")
        .says("own as_number version=2");
}

#[test]
fn ones_own_metric_faces_minimal_pairs_and_needs_what_it_reads() {
    let (suite, ran) = report(&Project::with_suite(
        "metrics: [same_start]\nregression: off\ncases: [{input: a, output: b}]
minimal_pairs: [{reference: it works, paraphrase: all is well, flipped: it does not work}]",
    ));
    ran.exits(101).says("same_start is fooled by 1 of 1");
    assert_eq!(errors(&suite), ["same_start: the case has no `expected`"]);
}

#[test]
fn tags_and_metadata_that_ones_own_metric_reads_cannot_be_bent_to_worse_answers() {
    for check in ["metrics: [short]", "assert: [short]"] {
        let dataset = "dataset: {path: cases.jsonl, columns: {metadata: metadata}}";
        let project = Project::with_suite(&format!("{check}\n{dataset}"));
        let accept = |output: u32, digits: u32, tag: &str| {
            let case = |input| json!({"input": input, "output": output, "metadata": {"digits": digits}, "tags": ["plain", tag]});
            project.write_rows("evals/cases.jsonl", (0..10).map(case));
            Ran::of(project.harness(&[]).env("EVALGATE_ACCEPT", "1")).exits(0);
        };
        let against_main = || Ran::of(project.harness(&[]).env("EVALGATE_AGAINST", "main"));
        accept(7, 1, "plain");
        project.git(&["init", "-q", "-b", "main"]).commit();
        accept(7, 3, "long");
        against_main().exits(0);
        for (digits, tag) in [(3, "plain"), (1, "long")] {
            accept(777, digits, tag);
            against_main().exits(101).says("regressed").says("it has 3 digits");
        }
    }
}

#[test]
fn reasoning_from_a_function_earns_nothing_unless_it_is_kept() {
    let project = Project::with_suite(
        "target: {function: echo}\nmetrics: {contains: 0}\nregression: off
cases: [{input: {say: '<think>Oslo?</think>Bergen'}, expected: Oslo}]",
    );
    assert_eq!(report(&project).0["metrics"]["contains"]["value"], 0.0);
    project.edit_suite("regression", "reasoning: keep\nregression");
    assert_eq!(report(&project).0["metrics"]["contains"]["value"], 1.0);
}
