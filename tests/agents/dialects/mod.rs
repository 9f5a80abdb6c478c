//! Chat completions, OpenAI's responses and Anthropic's messages, for targets and judges.

#[path = "../../support/apis.rs"]
mod apis;
mod faults;
mod judges;
mod loops;
mod real;
mod requests;

use apis::Api;
use serde_json::Value;

use crate::server::{Response, Server};
use crate::support::{Project, Ran};

const TOOLS: &str = "tools: [{name: look, description: Looks., parameters: {type: object, properties: {step: {type: integer}}}}, {name: refund}]";

/// A server that answers each request's body with a body.
fn serving(answer: impl Fn(&Value) -> Value + Send + Sync + 'static) -> Server {
    Server::new(move |asked| Response::ok(answer(&asked.body)))
}

/// A suite without a baseline, whose target has these `settings` and is asked each case once.
fn suite(api: Api, server: &Server, settings: &str, keys: &str) -> Project {
    let target = api.target(&format!("{}/v1", server.url), settings);
    Project::with_suite(&format!("{target}\nrun: {{repeats: 1}}\nregression: off\n{keys}"))
}

/// The calls and the input and output tokens of `who`.
fn spent(ran: &Ran, who: &str) -> [u64; 3] {
    ["calls", "input_tokens", "output_tokens"]
        .map(|it| ran.suite()["spent"][who][it].as_u64().unwrap())
}
