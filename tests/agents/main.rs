//! Tool calls and conversations, through the binary.
#![cfg(feature = "cli")]

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod against;
mod calls;
#[cfg(feature = "http")]
mod dialects;
#[cfg(feature = "http")]
mod example;
mod fine_tuning;
mod forbidden;
mod formats;
#[cfg(feature = "http")]
mod live;
mod reference;
mod results;
#[cfg(feature = "http")]
mod turns;
mod unread;
