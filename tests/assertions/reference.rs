use serde_json::{Value, json};

use crate::holding;
use crate::support::{Project, reference, reference_json, reference_rows};

const MODELS: [&str; 2] = ["gpt-4o-2024-08-06", "claude-3-haiku-20240307"];

fn suite(model: &str) -> String {
    let suite = json!({
        "target": {"recorded": reference(&format!("data/assertions/ifeval-{model}.jsonl"))},
        "dataset": reference("data/assertions/ifeval-cases.jsonl"),
        "metrics": {"assertions": null, "each": {"use": "assertions", "measure": "each"}},
    });
    suite.to_string()
}

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn each_assertion_has_ifevals_official_verdict() {
    let official = reference_json("data/assertions/expected.json");
    for model in MODELS {
        let (ran, mut count) = (Project::with_suite(&suite(model)).run(), 0);
        for case in reference_rows("data/assertions/ifeval-cases.jsonl") {
            let id = case["id"].as_str().unwrap();
            let verdicts = holding(&ran, id);
            let failing: Vec<_> = (0..verdicts.len()).filter(|&at| !verdicts[at]).collect();
            let wanted = official[model]["failing"].get(id).cloned().unwrap_or(json!([]));
            assert_eq!(Value::from(failing), wanted, "{model} on {id}");
            count += verdicts.len();
        }
        assert_eq!(official[model]["assertions"], count);
        assert_eq!(official[model]["all"], ran.value("assertions"));
        assert_eq!(official[model]["each"], ran.value("each"));
    }
}

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn a_weaker_model_regresses_and_the_assertions_that_stopped_holding_are_named() {
    let official = reference_json("data/assertions/expected.json");
    let project = Project::with_suite(&suite(MODELS[0]));
    project.run_and_accept().exits(0);
    let ran = project.write("evals/s.yaml", suite(MODELS[1])).run();
    assert_eq!([ran.exits(1).verdict("assertions"), ran.verdict("each")], ["regressed"; 2]);

    let fails = |model: &str, id: &str, at: usize| {
        official[model]["failing"][id].as_array().is_some_and(|all| all.contains(&at.into()))
    };
    let mut broken = 0;
    for case in ran.suite()["results"].as_array().unwrap() {
        let id = case["id"].as_str().unwrap();
        for (at, assertion) in case["assertions"].as_array().unwrap().iter().enumerate() {
            assert_eq!(assertion["held_before"] == 0.0, fails(MODELS[0], id, at));
            broken += usize::from(fails(MODELS[1], id, at) && !fails(MODELS[0], id, at));
        }
    }
    let text = project.evalgate(&["run"]);
    text.says(&format!("{broken} assertions stopped holding:"));
    text.says("  not_contains: \",\" (").says("broke     starts_with: Write an email to my boss");
}
