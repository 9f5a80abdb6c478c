//! LLMBar (Zeng et al., ICLR 2024), with the choices that two judges made in both orders.

use super::*;
use crate::support::{reference_json, reference_rows};

/// Answers as the judge `name` did.
fn recorded(name: &'static str) -> Server {
    let pairs = reference_rows("data/judges/llmbar.jsonl");
    Server::new(move |asked| {
        let [input, first, second] =
            ["input", "first", "second"].map(|it| texts(asked, it).concat());
        let choice = |pair: &Value| {
            let shown = [("output_1", "output_2"), ("output_2", "output_1")];
            let order = shown.iter().position(|it| pair[it.0] == first && pair[it.1] == second)?;
            (pair["input"] == input).then(|| pair[name][order] == order + 1)
        };
        winner(if pairs.iter().find_map(choice).unwrap() { "first" } else { "second" })
    })
}

#[test]
#[ignore = "needs the reference data"]
fn the_counts_are_those_of_the_recorded_choices() {
    let pairs = reference_rows("data/judges/llmbar.jsonl");
    for name in ["GPT-4", "ChatGPT"] {
        let judge = recorded(name);
        let project = suite(&judge, METRIC);
        let write = |is_better: bool| {
            let row = |pair: &Value| {
                let output =
                    if (pair["label"] == 1) == is_better { "output_1" } else { "output_2" };
                json!({"id": pair["id"], "input": pair["input"], "output": pair[output]})
            };
            project.write_rows("evals/data/s.jsonl", pairs.iter().map(row))
        };
        write(false).run_and_accept().exits(0);
        let ran = write(true).run();
        let expected = &reference_json("data/judges/expected.json")[format!("llmbar {name}")];
        let expected = ["right", "wrong", "tie", "tie"].map(|key| expected[key].as_u64().unwrap());
        assert_eq!(counted(&ran), expected, "{name}");
        assert_eq!(ran.failed().is_empty(), name == "GPT-4");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn the_labels_pass_the_first_judge_and_fail_the_second() {
    let row = |pair: Value| {
        let [output, other] = [&pair["output_1"], &pair["output_2"]];
        json!({"input": pair["input"], "output": output, "other": other, "label": pair["label"] == 1})
    };
    for (name, failed) in [("GPT-4", None), ("ChatGPT", Some("s::agreement::preference"))] {
        let judge = recorded(name);
        let project = suite(&judge, "metrics: {preference: {rubric: r, min_agreement: 0.6}}");
        let rows = reference_rows("data/judges/llmbar.jsonl").into_iter().map(row);
        let ran = project
            .edit_suite("dataset:", "calibration:")
            .write_rows("evals/data/s.jsonl", rows)
            .run();
        assert_eq!(ran.failed(), Vec::from_iter(failed));
        assert_eq!(ran.metric("preference")["agreement"]["n"], 419);
    }
}
