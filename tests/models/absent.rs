//! A build without the feature.

use crate::support::Project;

#[test]
fn a_suite_that_needs_a_model_says_which_feature_to_enable() {
    let metrics = ["entailment", "embedding_similarity", "bertscore", "perplexity"];
    let targets = ["{dense: {corpus: c.jsonl}}", "{rerank: {of: {bm25: {corpus: c.jsonl}}}}"];
    let metrics = metrics.map(|metric| format!("metrics: [{metric}]\n"));
    let targets = targets.map(|target| format!("target: {target}\nmetrics: [mrr]\n"));
    for start in metrics.iter().chain(&targets) {
        let project = Project::with_suite(&format!("{start}cases: [{{input: a, expected: b}}]"));
        project.write("evals/c.jsonl", r#"{"id": "a", "text": "tea"}"#);
        let ran = project.evalgate(&["run"]);
        ran.exits(2).says("evals/s.yaml:1").says(r#"features = ["models"]"#);
    }
}
