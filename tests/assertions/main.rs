//! `assert`, `{$file: …}` and inputs that are messages, through the binary.
#![cfg(feature = "cli")]

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod against;
mod datasets;
mod files;
mod gating;
#[cfg(feature = "http")]
mod live;
mod loading;
mod mutants;
mod placeholders;
mod reference;
mod unchecked;
mod verdicts;

use support::Ran;

/// Whether each assertion of a case holds, its own first.
#[track_caller]
fn holding(ran: &Ran, id: &str) -> Vec<bool> {
    let assertions = ran.case(id)["assertions"].as_array().unwrap();
    assertions.iter().map(|assertion| assertion["holds"].as_bool().unwrap()).collect()
}
