//! The gate of a shop's support agent, which samples, calls tools and holds a conversation.
//!
//! ```sh
//! cargo test --example support_agent                    # passes
//! SUPPORT_SEED=7 cargo test --example support_agent     # other samples of the same agent pass too
//! SUPPORT_BREAK=1 cargo test --example support_agent    # it cancels shipped orders, and is blocked
//! EVALGATE_MUTANTS=1 cargo test --example support_agent # after a run: it catches every mutant
//! ```
//!
//! In your own crate this file is `tests/evals.rs`, with `harness = false`.

mod agent;
mod shop;

use std::env;
use std::process::ExitCode;

use agent::Agent;
use evalgate::{Error, Reply, Request};

fn main() -> ExitCode {
    evalgate::harness!().suites("examples/support_agent/support.yaml").target("agent", reply).run()
}

fn reply(request: &Request) -> Result<Reply, Error> {
    let run = env::var("SUPPORT_SEED").unwrap_or_default();
    let seed = format!("{run} {} {}", request.id(), request.repeat());
    let mut agent = Agent {
        temperature: request.param("temperature").ok_or("no `temperature` in `params`")?.parse()?,
        cancels_shipped_orders: env::var("SUPPORT_BREAK").is_ok_and(|value| value == "1"),
        random: fastrand::Rng::with_seed(xxhash_rust::xxh64::xxh64(seed.as_bytes(), 0)),
    };
    let messages = request.messages();
    let of_customer = messages.iter().filter(|message| message.role() == "user");
    let turn = agent.respond(&of_customer.map(|message| message.content()).collect::<Vec<_>>());
    let with_call = |reply: Reply, (tool, arguments)| reply.with_tool_call(tool, arguments);
    Ok(turn.calls.into_iter().fold(Reply::new(turn.text), with_call))
}
