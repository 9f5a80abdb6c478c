//! Scores on public data, against those of other implementations.

use serde_json::{Value, json};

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

/// `read` is what the vendors' own SDKs make of a response.
#[test]
#[ignore = "needs the reference data in EVALGATE_REFERENCE_DIR"]
fn every_real_response_is_read_as_its_vendors_sdk_reads_it_or_is_an_error() {
    let exchanges: Vec<Value> = ["chat", "responses", "anthropic", "gemini"]
        .iter()
        .flat_map(|api| reference_rows(&format!("data/exchanges/{api}.jsonl")))
        .flat_map(|recording| recording["exchanges"].as_array().unwrap().clone())
        .collect();
    let ran = crate::formats::read(exchanges.iter().map(|it| json!({"output": it["response"]})));
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    for (id, exchange) in exchanges.iter().enumerate() {
        let (case, body) = (ran.case(&id.to_string()), exchange["response"].as_str().unwrap());
        let response: Value = serde_json::from_str(body).unwrap_or_default();
        let several = response["choices"][1].is_object() || response["candidates"][1].is_object();
        let (text, calls) = match (
            &exchange["read"],
            &response["candidates"][0]["content"]["parts"],
        ) {
            (_, Value::Array(parts)) => {
                let spoken = parts.iter().filter(|part| part["thought"] != true);
                let calls = parts.iter().filter_map(|part| part.get("functionCall"));
                (
                    spoken.filter_map(|part| part["text"].as_str()).collect(),
                    calls.map(|it| json!({"name": it["name"], "arguments": it["args"]})).collect(),
                )
            }
            (read, _) => {
                let call = |call: &Value| {
                    let arguments = serde_json::from_str(call["arguments"].as_str().unwrap());
                    json!({"name": call["name"], "arguments": arguments.unwrap_or(call["arguments"].clone())})
                };
                // The SDKs keep a refusal apart from the text.
                let refusal = response["output"][0]["content"][0]["refusal"].as_str();
                let refusal = refusal.or(response["choices"][0]["message"]["refusal"].as_str());
                let calls = read["tool_calls"].as_array().into_iter().flatten().map(call);
                (
                    refusal.or(read["text"].as_str()).unwrap_or_default().to_owned(),
                    calls.collect::<Vec<_>>(),
                )
            }
        };
        let is_cut = ["length", "incomplete"].iter().any(|stop| exchange["read"]["stop"] == *stop)
            || body.contains("MAX_TOKENS");
        let error = match () {
            () if exchange["status"] != 200 => "the provider's error",
            () if response.is_null() => "a stream of events",
            () if text.starts_with("<think>") && !text.contains("</think>") => {
                "unfinished reasoning"
            }
            () if several => "2 choices",
            () if body.contains("executableCode") => "`executableCode`",
            () if text.is_empty() && calls.is_empty() && is_cut => "token limit",
            () => "",
        };
        *counts.entry(error).or_default() += 1;
        if !error.is_empty() {
            ran.has_error(&id.to_string(), error);
            continue;
        }
        // The SDKs leave out the tools that the provider runs itself.
        let mut found = case["tool_calls"].as_array().cloned().unwrap_or_default();
        found.retain(|call| !body.contains("server_tool_use") || call["name"] != "web_search");
        assert_eq!((&case["output"], found), (&json!(text), calls), "{body}\n{case}");
    }
    assert!(counts[""] > 330, "{counts:?}");
    println!("{counts:?}");
}
