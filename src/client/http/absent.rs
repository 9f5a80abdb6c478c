//! Replaces `transport` without the `http` feature. A suite with a URL then fails to load.

use std::time::Duration;

use super::origin::Origin;
use super::{Method, RawRequest, RawResponse, Received};
use crate::client::{CallError, Secrets};
use crate::error::Problem;

pub(super) fn origin(_url: &str) -> Option<Origin> {
    None
}

pub(super) struct Transport;

impl Transport {
    pub fn new(
        _method: Method,
        _shown_url: String,
        _origin: &Origin,
        _timeout: Duration,
    ) -> Result<Self, Problem> {
        Ok(Self)
    }

    pub fn relay(&self, _: &str, _: &RawRequest, _: &Secrets) -> Result<RawResponse, CallError> {
        Err(CallError::permanent(Problem::missing_feature("http").to_string()))
    }

    pub fn send(
        &self,
        _url: &str,
        _headers: &[(&str, String)],
        _body: Option<&str>,
        _secrets: &Secrets,
    ) -> Result<Received, CallError> {
        Err(CallError::permanent(Problem::missing_feature("http").to_string()))
    }
}
