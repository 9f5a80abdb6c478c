use serde_json::{Value, json};

use crate::holding;
use crate::support::{Project, reference, reference_json, reference_rows};

const MODELS: [&str; 2] = ["gpt-4o-2024-08-06", "claude-3-haiku-20240307"];

fn suite(model: &str) -> String {
    let suite = json!({
        "target": {"recorded": reference(&format!("assertions/ifeval-{model}.jsonl"))},
        "dataset": reference("assertions/ifeval-cases.jsonl"),
        "metrics": {"assertions": null, "each": {"use": "assertions", "measure": "each"}},
    });
    suite.to_string()
}

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn each_assertion_has_ifevals_official_verdict() {
    let official = reference_json("assertions/expected.json");
    for model in MODELS {
        let (ran, mut count) = (Project::with_suite(&suite(model)).run(), 0);
        for case in reference_rows("assertions/ifeval-cases.jsonl") {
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
