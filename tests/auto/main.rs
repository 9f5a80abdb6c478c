//! `repeats: auto`, through the real binary and a service whose replies follow a script.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

#[cfg(feature = "http")]
mod bars;
#[cfg(feature = "http")]
mod baselines;
#[cfg(feature = "http")]
mod defaults;
#[cfg(feature = "http")]
mod forecast;
#[cfg(feature = "http")]
mod known_failures;
mod recorded;
#[cfg(feature = "http")]
mod runs;
#[cfg(feature = "http")]
#[path = "../support/server.rs"]
mod server;
#[cfg(feature = "http")]
mod service;
#[cfg(feature = "http")]
mod slices;
#[cfg(feature = "http")]
mod verdicts;
