use crate::holding;
use crate::support::Project;

const SUITE: &str = "\
metrics: {assertions: 0.5, each: {use: assertions, measure: each}, exact_match: }
assert:
  - not_contains: as an AI
cases:
  - id: refund
    description: The window for refunds
    input: How long do refunds take?
    output: 14 days, to the original card
    assert:
      - contains_all: [14 days, original]
      - max_words: 9
  - id: port
    input: Which port?
    expected: 8080
    output: '8080'
";

fn accepted() -> Project {
    let project = Project::with_suite(SUITE);
    project.run_and_accept().exits(0);
    project
}

#[test]
fn all_counts_cases_and_each_counts_assertions() {
    let ran = accepted().edit_suite("14 days, to", "Soon, to").run();
    assert_eq!(holding(&ran, "refund"), [false, true, true]);
    assert_eq!(["assertions", "each", "exact_match"].map(|it| ran.value(it)), [0.5, 0.75, 1.0]);
    assert_eq!([&ran.metric("each")["n"], &ran.metric("exact_match")["n"]], [2, 1]);
}

#[test]
fn a_suite_that_lists_no_such_metric_needs_every_assertion() {
    let project =
        Project::with_suite(&format!("metrics: [contains]\n{}", SUITE.split_once('\n').unwrap().1));
    project.run_and_accept().exits(0);
    let ran = project.edit_suite("'8080'", "As an AI, 8080").run_and_accept();
    assert_eq!(ran.failed(), ["s::threshold::assertions"]);
}

#[test]
fn a_must_pass_case_needs_all_its_assertions_whatever_the_min() {
    let suite = SUITE.replace("assertions: 0.5, ", "").replace("each}", "each, min: 0.5}");
    let project =
        Project::with_suite(&suite.replace("id: refund", "id: refund\n    must_pass: true"));
    project.run_and_accept().exits(0);
    let ran = project.edit_suite("14 days, to", "Soon, to").run_and_accept();
    assert_eq!(ran.failed(), ["s::case::refund"]);
    ran.says("each of its assertions must hold").says("lacks `14 days`");
}

#[test]
fn every_report_names_the_assertion_its_line_and_why() {
    let project = accepted();
    project.edit_suite("14 days, to", "Soon, to");
    let formats = ["text", "markdown", "junit", "json", "html"];
    let runs = formats.map(|format| project.evalgate(&["run", "--format", format]));
    let explained =
        [&["explain", "s"][..], &["explain", "s", "refund"]].map(|it| project.evalgate(it));
    project.evalgate(&["run", "--report-dir", "out"]);
    let annotated = project.evalgate(&["report", "out", "--format", "annotations"]);
    for ran in runs.iter().chain(&explained) {
        ran.says("contains_all: [14 days, original]")
            .says("evals/s.yaml:10")
            .says("the output lacks");
        ran.says("The window for refunds");
    }
    let warning = annotated
        .stdout
        .lines()
        .find(|line| line.starts_with("::warning file=evals/s.yaml,line=10,"));
    assert!(warning.unwrap().ends_with("(evals/s.yaml:10)%0Awhy       the output lacks `14 days`"));
    runs[0].says("broke     contains_all");
    explained[1].says("holds     max_words: 9 (evals/s.yaml:11)");
}

#[test]
fn removing_or_weakening_an_assertion_fails_the_snapshot_test() {
    for (old, new) in [
        ("      - max_words: 9\n", ""),
        ("max_words: 9", "max_words: 90"),
        ("contains_all", "contains_any"),
        ("[14 days, original]", "[14 days]"),
        ("as an AI", "as an AI model"),
        ("- max_words: 9", "- any_of: [max_words: 9, is_json]"),
        ("cases:", "normalise: none\ncases:"),
    ] {
        let ran = accepted().edit_suite(old, new).run();
        assert!(ran.failed().contains(&"s::snapshot"), "{new}");
    }
}

#[test]
fn the_order_and_spelling_of_assertions_and_their_notes_are_no_change() {
    let project = accepted();
    project.edit_suite("      - max_words: 9\n", "");
    project.edit_suite(
        "    assert:\n",
        "    metadata: {ticket: 7}\n    assert:\n      - max_words: {value: 9, min: 1}\n",
    );
    project
        .edit_suite("[14 days, original]", "[original, 14 days]")
        .edit_suite("The window", "A window");
    project.edit_suite("not_contains: as an AI", "contains: {value: As an AI, negate: true}");
    project.run().exits(0);
}

#[test]
fn a_negated_half_has_the_suites_assertions_and_its_own() {
    let suite = "assert: [max_words: 1]\ncases:\n- {id: c, input: q, output: yes, assert: [equals: yes], \
        negated: {input: r, output: no no, assert: [contains: no]}}";
    let ran = Project::with_suite(suite).run();
    assert_eq!([holding(&ran, "c"), holding(&ran, "c/negated")], [[true, true], [true, false]]);
}

/// Baselines hold these names and this fingerprint, so they must never change.
#[test]
fn a_snapshot_names_each_assertion_as_it_did_when_first_released() {
    let suite = "cases: [{id: cancel, input: 'Cancel order 4711, please.', output: a, assert: [not_contains: as an AI]}]";
    let project = Project::with_suite(suite);
    project.run_and_accept().exits(0);
    let snapshot = project.read("evals/snapshots/s.snap");
    assert!(snapshot.contains("89a7b1c311e0  assertions=1{not_contains-ef411a=1}"), "{snapshot}");
}
