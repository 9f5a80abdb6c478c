//! The reports for reviewers, and the ways in which they reach a pull request.
#![cfg(feature = "cli")]

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod action;
mod annotations;
mod browser;
#[cfg(feature = "http")]
mod cassettes;
mod caveats;
mod fields;
mod fixtures;
mod hostile;
mod junit;
mod markdown;
mod recipes;
