//! Cassettes, through the real binary and the harness in `app`, with providers on the loopback.
#![cfg(all(feature = "cli", feature = "http"))]

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod against;
mod clients;
mod costs;
mod draws;
mod drift;
mod exports;
mod faults;
mod files;
mod keys;
mod loading;
mod misses;
mod models;
mod modes;
mod recording;
mod reference;
mod reports;
mod team;
mod week;
