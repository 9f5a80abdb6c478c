//! A judge through each API.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::{Api, serving, spent};
use crate::server::{Response, Server};
use crate::support::Project;

pub const VERDICT: &str = r#"{"reason": "It is.", "score": 5}"#;

pub fn judged(api: Api, url: &str, settings: &str) -> Project {
    Project::with_suite(&format!(
        "judge: {{api: {}, base_url: '{url}', model: m, {settings}}}\nregression: off\n\
         metrics: {{judge: {{rubric: Is it right, min: 1}}}}\ncases: [{{id: a, input: q, output: Oslo}}]",
        api.name()
    ))
}

fn keys(body: &Value) -> String {
    body.as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_judge_is_sent_the_form_of_its_verdict_and_no_other_parameter() {
    for api in Api::ALL {
        let server = serving(move |_| api.answer(VERDICT));
        assert_eq!(spent(judged(api, &server.url, "").run().exits(0), "judge"), [1, 100, 10]);
        let body = server.asked().remove(0).body;
        assert_eq!(
            keys(&body),
            api.pick([
                "messages model response_format",
                "input model store text",
                "max_tokens messages model output_config system"
            ])
        );
        let schema = body.pointer(api.pick([
            "/response_format/json_schema/schema",
            "/text/format/schema",
            "/output_config/format/schema",
        ]));
        // Claude takes no bounds.
        assert_eq!(
            schema.unwrap()["properties"]["score"]["maximum"],
            api.pick([json!(5), json!(5), json!(null)])
        );
    }
}

#[test]
fn a_format_joins_the_users_settings_and_is_dropped_where_it_is_refused() {
    let server = Server::new(|asked| match asked.body["output_config"]["format"] {
        Value::Null => Response::ok(Api::Anthropic.answer(VERDICT)),
        _ => Response::status(400, "This model does not support output format."),
    });
    judged(Api::Anthropic, &server.url, "params: {output_config: {effort: low}}").run().exits(0);
    let sent: Vec<_> = server.asked().iter().map(|it| keys(&it.body["output_config"])).collect();
    assert_eq!(sent, ["effort format", "effort"]);
}

#[test]
fn a_judge_that_gives_no_verdict_is_paid_for() {
    let server = serving(|_| {
        Api::Responses.response(&Api::Responses.said("a", "", &[]), Some("max_output_tokens"))
    });
    let ran = judged(Api::Responses, &server.url, "").run();
    assert_eq!(spent(ran.exits(1).has_error("a", "token limit"), "judge"), [1, 100, 10]);
}

#[test]
fn verdicts_replay_from_a_cassette() {
    for api in Api::ALL {
        let server = serving(move |_| api.answer(VERDICT));
        let project = judged(api, &server.url, "");
        project.edit_suite("regression: off", "regression: off\ncassette: true");
        project.evalgate(&["run", "--cassette", "record"]).exits(0);
        assert_eq!(
            (&project.run().exits(0).suite()["cassette"]["replayed"], server.count()),
            (&json!(1), 1)
        );
    }
}

/// The fixture was recorded when every judge was sent `temperature: 0`.
#[test]
fn verdicts_that_were_recorded_with_a_temperature_still_replay() {
    let (project, fixture) =
        (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/greedy-judge"));
    for file in [
        "s.yaml",
        "snapshots/s.snap",
        "cassettes/s/a.cassette",
        "cassettes/s/texts/6a52860ae429588b9b25.txt",
    ] {
        let stored = fixture.join(Path::new(file).file_name().unwrap());
        project.write(&format!("evals/{file}"), std::fs::read(stored).unwrap());
    }
    assert!(project.read("evals/cassettes/s/a.cassette").contains("temperature"));
    let ran = project.run();
    assert_eq!((ran.exits(0).value("judge"), ran.verdict("judge")), (1.0, "held"));
}
