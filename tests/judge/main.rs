//! Judged metrics, through the real binary and a judge on the loopback.
#![cfg(all(feature = "cli", feature = "http"))]

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod cache;
mod calls;
mod labelling;
mod labels;
mod llama;
mod loading;
mod manual;
mod max_calls;
mod mock;
mod mutants;
mod own;
mod preference;
mod scores;
mod sheet;
mod trials;
