//! The reports for reviewers, and the ways in which they reach a pull request.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod action;
mod annotations;
mod browser;
mod fields;
mod fixtures;
mod hostile;
mod junit;
mod markdown;
mod recipes;
