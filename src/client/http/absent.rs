//! Stands in for `transport` without the `http` feature. Every URL is turned away at load.

use std::time::Duration;

use super::Method;
use crate::client::{CallError, Secrets};
use crate::error::{Place, Problem};

const ABSENT: &str = "this build of evalgate lacks the `http` feature";

pub(super) fn require(place: &Place) -> Result<(), Problem> {
    Err(Problem::at(place, ABSENT).help("add `features = [\"http\"]` to evalgate in Cargo.toml"))
}

pub(super) fn origin(_url: &str) -> Option<(String, Option<u16>)> {
    None
}

pub(super) struct Transport;

impl Transport {
    pub fn new(_method: Method, _shown_url: String, _host: &str, _timeout: Duration) -> Self {
        Self
    }

    pub fn send(
        &self,
        _url: &str,
        _headers: &[(&str, String)],
        _body: Option<&str>,
        _secrets: &Secrets,
    ) -> Result<String, CallError> {
        Err(CallError::lasting(ABSENT))
    }
}
