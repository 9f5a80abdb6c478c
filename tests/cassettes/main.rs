//! Cassettes, through the real binary and the harness in `app`, with providers on the loopback.
#![cfg(all(feature = "cli", feature = "http"))]

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod clients;
mod draws;
mod files;
mod loading;
mod misses;
mod models;
mod modes;
mod recording;
mod reference;
mod team;
