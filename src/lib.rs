//! Evaluations of LLM and retrieval systems as ordinary `cargo test`s.
//!
//! Cases live in YAML under `evals/`, the last accepted scores live in a committed snapshot, and a
//! drop that a paired bootstrap cannot put down to chance is a failed test.
//!
//! ```yaml
//! # evals/faq.yaml
//! target: {function: answer}
//! metrics: {token_f1: 0.75}
//! cases:
//!   - input: Which port does the server listen on?
//!     expected: [8080, port 8080]
//! ```
//!
//! Declare a test target with `harness = false` in `Cargo.toml`, and name your system in it:
//!
//! ```
//! # mod my_app { pub fn answer(_question: &str) -> String { "8080".into() } }
//! // tests/evals.rs
//! fn main() -> std::process::ExitCode {
//!     evalgate::harness!()
//!         .target("answer", |request| my_app::answer(request.text()))
//! #       .suites("tests/fixtures/docs/target.yaml")
//!         .run()
//! }
//! ```
//!
//! The first run fails and proposes a baseline, which `cargo insta review` accepts. The `docs` folder
//! of the repository describes suites, metrics and the gate.
//!
//! To reach private code, call [`Harness::check`] from an ordinary `#[test]`. For async code there is
//! [`Harness::async_target`].
//!
//! The harness takes libtest's flags, but captures no output: what a target prints is shown as it
//! is printed.

mod against;
mod baseline;
mod cache;
mod case;
mod cassette;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod client;
mod commands;
mod dataset;
mod disk;
mod document;
mod error;
mod gate;
mod git;
mod harness;
mod metric;
mod models;
mod mutant;
mod order;
mod outcome;
mod pattern;
mod progress;
mod report;
mod run;
mod scorer;
mod setting;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod simulation;
mod stats;
mod suite;
mod targets;
mod text;
mod threads;

pub use case::{
    Context, Error, IntoReply, Message, ParseError, Reply, Request, Sample, Service, ToolCall,
    ToolError, UnknownService,
};
pub use harness::Harness;
pub use metric::{IntoScore, OwnScore as Score};
