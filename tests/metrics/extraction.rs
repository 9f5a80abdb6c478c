//! `entity_f1` and `slot_f1` over a suite.

use crate::support::Project;

const ENTITIES: &str = r#"
metrics: {entity_f1: 0.9}
cases:
  - id: right
    input: Ada flew from Oslo to Rome.
    expected: {PERSON: Ada, PLACE: [Oslo, Rome]}
    output: '[["Ada", "PERSON"], ["Oslo", "PLACE"], ["Rome", "PLACE"]]'
  - id: wrong-type
    input: Ajax won.
    expected: [{text: Ajax, type: TEAM}]
    output: '[{"text": "Ajax", "type": "PERSON"}]'
  - {id: nothing, input: It rained., expected: [], output: '[]'}
"#;

#[test]
fn micro_f1_is_pooled_over_the_suite() {
    let ran = Project::with_suite(ENTITIES).run_and_accept();
    // 3 right, and one wrong type that is both spurious and missed. The cases' mean is 2/3.
    assert_eq!(ran.value("entity_f1"), 0.75);
    assert_eq!(
        ["right", "wrong-type", "nothing"].map(|id| &ran.case(id)["scores"]["entity_f1"]),
        [1.0, 0.0, 1.0]
    );
}

#[test]
fn the_report_gives_precision_and_recall_by_type() {
    let ran = Project::with_suite(ENTITIES).evalgate(&["run", "--accept"]);
    ran.exits(1).says("missed: TEAM `Ajax`; not expected: PERSON `Ajax`");
    // How many are expected, precision, recall.
    let row = ran.stdout.lines().find(|line| line.trim_start().starts_with("PERSON"));
    let figures = row
        .unwrap_or_else(|| panic!("{}", ran.stdout))
        .split_whitespace()
        .filter_map(|cell| cell.parse().ok());
    assert_eq!(figures.take(3).collect::<Vec<f64>>(), [1.0, 0.5, 1.0], "{}", ran.stdout);
}

#[test]
fn an_output_that_is_not_json_scores_0_and_says_so() {
    let project = Project::with_suite(
        "metrics: {slot_f1: 0.5}\ncases: [{input: Hello, expected: [], output: No slots here.}]",
    );
    let ran = project.run_and_accept();
    assert_eq!((ran.value("slot_f1"), &ran.suite()["errors"]), (0.0, &0.into()));
    project.evalgate(&["run"]).exits(1).says("the output is not JSON");
}

#[test]
fn a_malformed_expected_is_a_load_error_at_its_case() {
    let project = Project::with_suite(&ENTITIES.replace("type: TEAM", "kind: TEAM"));
    project
        .evalgate(&["check"])
        .exits(2)
        .says("evals/s.yaml:8")
        .says("wrong-type")
        .says("an entity with a type");
}
