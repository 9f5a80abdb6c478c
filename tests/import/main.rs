//! `evalgate import` through the real binary, on configs that were written for these tests.
#![cfg(all(feature = "cli", feature = "http", feature = "json-schema"))]

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod assertions;
mod cases;
mod providers;
mod safety;

use serde_json::Value;
use server::{Response, Server};
use support::{Project, Ran};

const CONFIG: &str = "promptfooconfig.yaml";
const SUITE: &str = "evals/promptfoo.yaml";

/// A model that replies with the last message that it was sent.
fn parrot() -> Server {
    Server::new(|asked| {
        Response::completion(
            asked.body["messages"].as_array().unwrap().last().unwrap()["content"].clone(),
        )
    })
}

fn provider(server: &Server) -> String {
    format!(
        "{{id: 'openai:chat:parrot', config: {{apiBaseUrl: '{}/v1', apiKeyRequired: false}}}}",
        server.url
    )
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
