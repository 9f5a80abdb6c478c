//! Scores on public data, against those of other implementations.

use serde_json::Value;

use crate::support::{Project, assert_near, reference, reference_json, reference_rows};

fn project(cases: &str, replies: &str, rest: &str) -> Project {
    let [cases, replies] =
        [cases, replies].map(|name| reference(&format!("data/agents/{name}.jsonl")));
    Project::with_suite(&format!("dataset: {cases:?}\ntarget: {{recorded: {replies:?}}}\n{rest}"))
}

#[test]
#[ignore = "needs the reference data in EVALGATE_REFERENCE_DIR"]
fn each_bfcl_case_scores_as_the_reference_does() {
    let metrics = "
metrics:
  tool_calls:
  tool_calls_ignore_case: {use: tool_calls, ignore_case: true}
  tool_f1:
  tool_f1_ignore_case: {use: tool_f1, ignore_case: true}
";
    let (totals, rows) = (
        reference_json("data/agents/expected.json"),
        reference_rows("data/agents/expected-bfcl.jsonl"),
    );
    assert_eq!(rows.len(), 999);
    for model in ["gpt-4o-mini-2024-07-18-FC", "claude-3-5-sonnet-20240620-FC"] {
        let ran = project("bfcl-cases", &format!("bfcl-{model}"), metrics).run_and_accept();
        assert_eq!(ran.exits(0).suite()["errors"], 0);
        let mut agreeing = 0;
        for row in &rows {
            let (scores, wanted) = (&ran.case(row["id"].as_str().unwrap())["scores"], &row[model]);
            let lenient = scores["tool_calls_ignore_case"].as_f64();
            assert_eq!(scores["tool_calls"].as_f64(), wanted["exact"].as_f64(), "{row}");
            assert_eq!(lenient, wanted["ignore_case"].as_f64(), "{row}");
            agreeing += u32::from((lenient == Some(1.0)) == wanted["official_error"].is_null());
        }
        assert_eq!(totals[model]["ignore_case_agrees_with_official"], agreeing);
        for name in ["tool_f1", "tool_f1_ignore_case"] {
            assert_near(&totals[model][name], ran.value(name), 1e-6);
        }
    }
}

#[test]
#[ignore = "needs the reference data in EVALGATE_REFERENCE_DIR"]
fn tau_bench_transcripts_give_the_figures_of_agentevals() {
    let (mut suite, mut names) = ("run: {repeats: 4}\nmetrics:\n".to_owned(), Vec::new());
    for (mode, option) in
        [("unordered", ""), ("superset", ", extra: allow"), ("subset", ", missing: allow")]
    {
        for arguments in ["exact", "ignore"] {
            suite += &format!(
                "  {mode}_{arguments}: {{use: tool_calls, arguments: {arguments}{option}}}\n"
            );
            names.push(format!("{mode}_{arguments}"));
        }
    }
    let ran = project("tau-cases", "tau-gpt-4o", &suite).run_and_accept();
    assert_eq!(ran.exits(0).suite()["errors"], 0);
    let (totals, rows) = (
        reference_json("data/agents/expected.json"),
        reference_rows("data/agents/expected-tau.jsonl"),
    );
    for name in &names {
        assert_near(&totals["tau"][name], ran.value(name), 1e-6);
        for id in rows.iter().map(|row| &row["id"]) {
            let of_case = rows.iter().filter(|row| row["id"] == *id).map(|row| &row[name]);
            let mean = of_case.filter_map(Value::as_f64).sum::<f64>() / 4.0;
            assert_near(&ran.case(id.as_str().unwrap())["scores"][name], mean, 1e-6);
        }
    }
}
