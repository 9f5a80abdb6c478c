//! HTTP services as a suite names them. Only `transport` needs the `http` feature.

mod headers;
mod method;
mod origin;
#[cfg(feature = "http")]
mod proxy;
mod raw;
#[cfg(feature = "http")]
mod refusal;
#[cfg(feature = "http")]
mod tls;
#[cfg_attr(not(feature = "http"), path = "absent.rs")]
mod transport;
mod url;

pub(crate) use headers::Headers;
pub(crate) use method::Method;
pub(crate) use origin::written_origin;
pub(crate) use raw::{
    MOST_RELAYED_BYTES, RawRequest, RawResponse, Received, joined, written_target,
};
pub(crate) use url::Url;

use std::path::Path;

use self::transport::Transport;
use super::recognise::names_a_secret;
use super::template::Template;
use super::{CallError, CallLimits, Secrets, percent};
use crate::case::{CallCap, Request};
use crate::error::Problems;

/// Where requests go, before the environment has been read.
#[derive(Debug, Clone)]
pub(crate) struct Service {
    pub method: Method,
    pub url: Url,
    pub headers: Headers,
}

impl Service {
    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        self.headers.0.iter().map(|(_, value)| value).chain([&self.url.0])
    }

    /// Identifies the service in cache keys. It holds the names of variables, never their values.
    pub fn identity(&self) -> String {
        let headers: Vec<_> =
            self.headers.0.iter().map(|(name, value)| (name, &value.source)).collect();
        serde_json::json!([self.method, self.url.0.source, headers]).to_string()
    }

    /// Reads the environment. Sends nothing yet.
    pub fn connect(&self, CallLimits { timeout, cap }: CallLimits) -> Result<Connection, Problems> {
        // A service of the same project may quote a key that it was never sent.
        let mut secrets =
            Secrets::around(self.url.0.place.path().parent().unwrap_or(Path::new("")));
        let mut problems = Problems::default();
        // A variable before the query may hold a scheme, host and path, so it is not encoded.
        let url = problems.keep(self.url.0.with_variables(&mut secrets, |value, before| {
            if before.contains('?') { percent::encoded(&value) } else { value }
        }));
        let mut headers = Vec::new();
        for (name, value) in &self.headers.0 {
            let value = problems.keep(value.with_variables(&mut secrets, |value, _| value));
            headers.extend(value.map(|value| (name.clone(), value)));
        }
        let Some(url) = url.filter(|_| problems.is_empty()) else { return Err(problems) };
        let transport =
            Transport::new(self.method, self.url.shown(), &url::origin(&url)?, timeout)?;
        Ok(Connection { transport, url, headers, cap, secrets })
    }
}

/// A service that many threads can call at once.
pub(crate) struct Connection {
    transport: Transport,
    url: Template,
    headers: Vec<(String, Template)>,
    cap: CallCap,
    /// To hide in replies and errors.
    pub secrets: Secrets,
}

impl Connection {
    /// Sends `request` below the service's URL, and returns the whole response, whatever its status.
    pub fn relay(&self, request: &RawRequest) -> Result<RawResponse, CallError> {
        let url = joined(&self.url.fill_with(|_| "".into()), &request.target);
        self.cap.take().map_err(CallError::permanent)?;
        self.transport.relay(&url, request, &self.secrets)
    }

    /// As [`Connection::receive`], for a caller that needs a whole response.
    pub fn send(&self, request: Option<&Request>, json: Option<&str>) -> Result<String, CallError> {
        let Received { text, is_stream } = self.receive(request, json)?;
        let why = "the reply is a stream of events; ask for the whole response, as with `\"stream\": false`";
        if is_stream { Err(CallError::permanent(why)) } else { Ok(text) }
    }

    /// One attempt. `request` fills the placeholders of the URL and the headers, if they have any.
    pub fn receive(
        &self,
        request: Option<&Request>,
        json: Option<&str>,
    ) -> Result<Received, CallError> {
        let fill = |template: &Template, fill: fn(&Template, &Request) -> String| match request {
            Some(request) => fill(template, request),
            None => template.fill_with(|_| "".into()),
        };
        let mut headers = Vec::new();
        for (name, value) in &self.headers {
            let value = fill(value, Template::fill);
            if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
                let message =
                    format!("the header `{name}` cannot hold a line break or control code");
                return Err(CallError::permanent(message));
            }
            headers.push((name.as_str(), value));
        }
        if json.is_some() && !headers.iter().any(|(name, _)| *name == "content-type") {
            headers.push(("content-type", "application/json".into()));
        }
        let url = fill(&self.url, Template::fill_url);
        self.cap.take().map_err(CallError::permanent)?;
        self.transport.send(&url, &headers, json, &self.secrets).map_err(|mut error| {
            let is_denied = error.refusal.as_ref().is_some_and(|it| matches!(it.status, 401 | 403));
            if is_denied && !self.headers.iter().any(|(name, _)| names_a_secret(name)) {
                error.message += "; no header with a key was sent: set `headers` (or for a model \
                    `api_key_env`), which an entry of a matrix does not inherit from another origin";
            }
            error
        })
    }
}
