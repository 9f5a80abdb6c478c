//! Real exchanges with OpenAI, Anthropic and Gemini.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::server::Response;
use crate::support::{Ran, reference_rows};
use crate::team::Team;

#[test]
#[ignore = "needs EVALGATE_REFERENCE_DIR"]
fn real_exchanges_record_and_replay_byte_for_byte() {
    let apis = ["chat", "responses", "anthropic", "gemini", "embeddings"];
    let recordings =
        apis.map(|api| reference_rows(&format!("data/exchanges/{api}.jsonl"))).concat();
    let each = |(number, recording): (usize, &Value)| {
        let exchanges = recording["exchanges"].as_array().unwrap().clone().into_iter().zip(0..);
        Vec::from_iter(exchanges.map(|(exchange, step)| (format!("{number}.{step}"), exchange)))
    };
    let recordings: Vec<_> = recordings.iter().enumerate().map(each).collect();
    let all: BTreeMap<String, Value> = recordings.concat().into_iter().collect();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let served = all.clone();
    let team = Team::with(json!({}), 0, "", move |asked| {
        let exchange = &served[&asked.headers["x-name"]];
        let kind = format!("Content-Type: {}\r\n", text(&exchange["content_type"]));
        Response::Whole(
            exchange["status"].as_u64().unwrap() as u16,
            kind,
            text(&exchange["response"]),
        )
    });
    std::fs::remove_file(team.path("evals/s.yaml")).unwrap();
    // A suite for each, as two recordings may have the same request and other responses.
    for (number, exchanges) in recordings.iter().enumerate() {
        let sent = exchanges.iter().map(|(name, exchange)| {
            let query = exchange["query"].as_object().unwrap().iter();
            let query: Vec<_> =
                query.map(|(name, value)| format!("{name}={}", text(value))).collect();
            let query = query.join("&").replace("[REDACTED]", "planted0123456789abcdef");
            let target = format!("{}?{query}", text(&exchange["path"]));
            json!({"name": name, "target": target, "body": exchange["request"]})
        });
        team.write_rows(&format!("sent/{number}"), sent).write(
            &format!("evals/s{number}.yaml"),
            format!(
                "target: {{function: relay}}\ncassette: {{services: {{provider: {{url: '${{PROVIDER}}'}}}}}}\n\
                 run: {{repeats: 1}}\nregression: off\nmetrics: {{exact_match: 1}}\n\
                 cases: [{{id: c, input: sent/{number}, expected: done}}]\n"
            ),
        );
    }
    let unchanged_in = |mode| {
        Ran::of(&mut team.harness_in(mode)).exits(101);
        let received = team.take("received");
        let is_unchanged = |(name, it): &(&String, &Value)| {
            let line = json!([name, it["status"], it["content_type"], it["response"]]).to_string();
            received.binary_search(&line).is_ok()
        };
        Vec::from_iter(all.iter().filter(is_unchanged).map(|(name, _)| name))
    };
    assert_eq!((unchanged_in("record").len(), team.provider.count()), (628, 628));
    let lasting = Vec::from_iter(all.iter().filter(|it| it.1["status"] != 401).map(|it| it.0));
    let replayed = unchanged_in("");
    let lost = Vec::from_iter(lasting.iter().filter(|name| !replayed.contains(name)));
    assert_eq!((lost, replayed.len(), team.provider.count()), (vec![], 625, 628));
    let files = team.files();
    let mut cassettes = files.iter().filter(|(path, _)| path.starts_with("evals/cassettes"));
    assert!(cassettes.all(|(_, text)| !text.contains("planted")));
}
