//! `evalgate import` through the real binary, on configs that were written for these tests.
#![cfg(all(feature = "cli", feature = "http", feature = "json-schema"))]

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod assertions;
mod cases;
mod notes;
mod prompt_functions;
mod providers;
mod safety;

use serde_json::{Value, json};
use server::{Response, Server};
use support::{Project, Ran};

const CONFIG: &str = "promptfooconfig.yaml";
const SUITE: &str = "evals/promptfoo.yaml";

/// A model that replies with the last message that it was sent. After `call `, that is a call's arguments.
fn parrot() -> Server {
    Server::new(|asked| {
        let said = &asked.body["messages"].as_array().unwrap().last().unwrap()["content"];
        let Some(arguments) = said.as_str().and_then(|it| it.strip_prefix("call ")) else {
            return Response::completion(said.clone());
        };
        let call = json!({"id": "1", "type": "function", "function": {"name": "find", "arguments": arguments}});
        let message = json!({"role": "assistant", "content": null, "tool_calls": [call]});
        Response::ok(json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]}))
    })
}

fn provider(server: &Server) -> Value {
    provider_with(server, "openai:chat:parrot", &Value::Null)
}

fn provider_with(server: &Server, id: &str, config: &Value) -> Value {
    let mut provider = json!({"id": id, "config": config});
    provider["config"]["apiBaseUrl"] = format!("{}/v1", server.url).into();
    provider["config"]["apiKeyRequired"] = false.into();
    provider
}

impl Project {
    fn with_config(yaml: &str) -> Self {
        let project = Self::new();
        project.write(CONFIG, yaml);
        project
    }

    fn import(&self) -> Ran {
        self.evalgate(&["import", CONFIG])
    }

    fn imported(&self) -> Value {
        serde_yaml::from_str(&self.read(SUITE)).unwrap()
    }

    fn run_live(&self) -> Ran {
        self.evalgate(&["run", "--live", "--accept", "--format", "json", "--cases"])
    }
}

/// The outputs of a run's first suite, sorted.
fn outputs(ran: &Ran) -> Vec<&str> {
    let results = ran.suite()["results"].as_array().unwrap().iter();
    let mut outputs: Vec<_> = results
        .map(|case| case["output"].as_str().unwrap_or_else(|| panic!("{}", ran.printed())))
        .collect();
    outputs.sort();
    outputs
}
