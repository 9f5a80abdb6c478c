//! Metrics and targets that run a local model, through the binary.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

#[cfg(not(feature = "models"))]
mod absent;
#[cfg(feature = "models")]
mod hub;
#[cfg(feature = "models")]
mod loading;
#[cfg(feature = "models")]
mod meaning;
#[cfg(feature = "models")]
mod perplexity;
#[cfg(feature = "models")]
mod published;
#[cfg(feature = "models")]
mod reference;
#[cfg(feature = "models")]
mod saved;
#[cfg(feature = "models")]
mod tiny;
