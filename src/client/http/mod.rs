//! HTTP services as a suite names them. Only `transport` needs the `http` feature.

#[cfg(feature = "http")]
mod refusal;
#[cfg_attr(not(feature = "http"), path = "absent.rs")]
mod transport;

use std::time::Duration;

use super::template::{Piece, Template, percent_encoded, percent_encoded_but};
use super::{CallError, Secrets};
use crate::case::Request;
use crate::document::{Node, Value};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, choice, schema};
use transport::Transport;

choice! {
    pub(crate) enum Method {
        Get = "GET",
        Post = "POST",
        Put = "PUT",
        Patch = "PATCH",
    }
}

/// An `http` or `https` URL, as far as can be told before its variables are read.
#[derive(Debug, Clone)]
pub(crate) struct Url(pub Template);

impl Url {
    pub fn new(mut template: Template) -> Result<Self, Problem> {
        for piece in &mut template.pieces {
            if let Piece::Text(text) = piece {
                let is_legal =
                    |byte: u8| byte.is_ascii_graphic() && !b"\"<>\\^`{|}".contains(&byte);
                *text = percent_encoded_but(text, is_legal);
            }
        }
        transport::require(&template.place)?;
        if !template.pieces.iter().any(|piece| matches!(piece, Piece::Variable(_))) {
            host(&template)?;
        }
        Ok(Self(template))
    }

    /// For messages: without a query or a password, which may be a key that was typed in.
    fn shown(&self) -> String {
        let source = self.0.source.split('?').next().unwrap_or_default();
        let (scheme, rest) = source.split_at(source.find("://").map_or(0, |at| at + 3));
        let authority = rest.split('/').next().unwrap_or_default();
        format!("{scheme}{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
    }
}

/// The host of a URL whose variables have been read. No case may choose it, since keys go there.
fn host(url: &Template) -> Result<String, Problem> {
    let origin = |filler: &'static str| transport::origin(&url.fill_with(|_| filler.into()));
    match (origin("1"), origin("2")) {
        (Some(one), Some(other)) if one == other => Ok(one.0),
        (Some(_), _) => {
            Err(Problem::at(&url.place, "a placeholder stands in the URL's host or port")
                .help("move it into the path or the query"))
        }
        (None, _) => {
            Err(Problem::at(&url.place, "this is not a valid `http://` or `https://` URL")
                .help("write it like `http://localhost:8000/v1`, and check any variable in it"))
        }
    }
}

impl Setting for Url {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self::new(Template::read(node)?)?)
    }

    fn schema() -> Schema {
        String::schema()
    }
}

/// Sorted by name, in lower case.
#[derive(Debug, Clone, Default)]
pub(crate) struct Headers(pub Vec<(String, Template)>);

impl Setting for Headers {
    fn read(node: &Node) -> Result<Self, Problems> {
        if !matches!(node.value, Value::Map(_)) {
            let help = r#"write it like `{Authorization: "Bearer ${API_KEY}"}`"#;
            // Not `mismatch`, which would repeat a key that was typed in.
            return Err(Problem::at(&node.place, "expected a map of headers").help(help).into());
        }
        let mut problems = Problems::default();
        let mut headers = Vec::new();
        for entry in node.entries() {
            // RFC 9110, section 5.6.2.
            let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
            if entry.key.is_empty() || !entry.key.chars().all(is_token) {
                let message = format!("`{}` cannot be the name of a header", entry.key);
                problems
                    .push(Problem::at(&entry.place, message).help("use letters, digits and `-`"));
            }
            let value = problems.keep(Template::read(&entry.node));
            headers.extend(value.map(|value| (entry.key.to_lowercase(), value)));
        }
        headers.sort_by(|a, b| a.0.cmp(&b.0));
        problems.or(Self(headers))
    }

    fn schema() -> Schema {
        schema!({"type": "object", "additionalProperties": String::schema()})
    }
}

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

    /// With the names of variables, and never their values.
    pub fn identity(&self) -> String {
        let headers: Vec<_> =
            self.headers.0.iter().map(|(name, value)| (name, &value.source)).collect();
        serde_json::json!([self.method, self.url.0.source, headers]).to_string()
    }

    /// Reads the environment. Sends nothing yet.
    pub fn connect(&self, timeout: Duration) -> Result<Connection, Problems> {
        let mut secrets = Secrets::default();
        let mut problems = Problems::default();
        // Before the query, a variable may be the whole start of the URL.
        let url = problems.keep(self.url.0.with_variables(&mut secrets, |value, before| {
            if before.contains('?') { percent_encoded(&value) } else { value }
        }));
        let mut headers = Vec::new();
        for (name, value) in &self.headers.0 {
            let value = problems.keep(value.with_variables(&mut secrets, |value, _| value));
            headers.extend(value.map(|value| (name.clone(), value)));
        }
        let Some(url) = url.filter(|_| problems.is_empty()) else { return Err(problems) };
        let transport = Transport::new(self.method, self.url.shown(), &host(&url)?, timeout);
        Ok(Connection { transport, url, headers, secrets })
    }
}

/// A service that many threads can call at once.
pub(crate) struct Connection {
    transport: Transport,
    url: Template,
    headers: Vec<(String, Template)>,
    /// To be hidden in whatever is made of a reply.
    pub secrets: Secrets,
}

impl Connection {
    /// One attempt. `request` fills the placeholders of the URL and the headers, if they have any.
    /// Returns the body of a successful response.
    pub fn send(&self, request: Option<&Request>, json: Option<&str>) -> Result<String, CallError> {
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
                return Err(CallError::lasting(message));
            }
            headers.push((name.as_str(), value));
        }
        if json.is_some() && !headers.iter().any(|(name, _)| *name == "content-type") {
            headers.push(("content-type", "application/json".into()));
        }
        self.transport.send(&fill(&self.url, Template::fill_url), &headers, json, &self.secrets)
    }
}
