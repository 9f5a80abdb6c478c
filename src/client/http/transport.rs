//! Requests on the wire, through ureq and rustls.

use std::io::{ErrorKind, Read};
use std::time::Duration;

use ureq::http::response::Parts;
use ureq::http::{Request, Response, Uri};
use ureq::{Agent, Body, Error, ProxyProtocol};

use super::origin::Origin;
use super::{MOST_RELAYED_BYTES, Method, RawRequest, RawResponse, Received, proxy, refusal, tls};
use crate::client::{CallError, Retry, Secrets, limited, reply_text, timed_out};
use crate::error::Problem;

/// The origin of a valid `http` or `https` URL.
pub(super) fn origin(url: &str) -> Option<Origin> {
    let uri: Uri = url.parse().ok()?;
    let host = uri.host().filter(|host| !host.is_empty())?;
    // `Uri` ignores a port that is not a number, and the request would go to the default port.
    let port_is_valid = uri.port_u16().is_some() || uri.authority()?.as_str().ends_with(host);
    let scheme = uri.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
    let (is_https, host) = (scheme == "https", host.to_lowercase());
    port_is_valid.then(|| Origin { is_https, host, port: uri.port_u16() })
}

pub(super) struct Transport {
    agent: Agent,
    method: Method,
    shown_url: String,
    timeout: Duration,
    lacks_tls: bool,
}

impl Transport {
    pub fn new(
        method: Method,
        shown_url: String,
        origin: &Origin,
        timeout: Duration,
    ) -> Result<Self, Problem> {
        let proxy = proxy::choose(origin, |name| std::env::var(name).ok())?;
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // A redirect could send a key in a custom header to another host.
            .max_redirects(0)
            .timeout_global(Some(timeout))
            .user_agent(concat!("evalgate/", env!("CARGO_PKG_VERSION")))
            .max_idle_connections(1024)
            .max_idle_connections_per_host(1024)
            // gunicorn closes an idle connection after 2 s, sooner than other common servers.
            .max_idle_age(Duration::from_secs(1));
        let needs_tls = origin.is_https
            || proxy.as_ref().is_some_and(|proxy| proxy.protocol() == ProxyProtocol::Https);
        // Loading the roots takes time, so it is skipped where TLS is not needed.
        let tls = needs_tls.then(tls::config).flatten();
        let lacks_tls = needs_tls && tls.is_none();
        let config = config.proxy(proxy).tls_config(tls.unwrap_or_default());
        Ok(Self { agent: config.build().into(), method, shown_url, timeout, lacks_tls })
    }

    pub fn send(
        &self,
        url: &str,
        headers: &[(&str, String)],
        body: Option<&str>,
        secrets: &Secrets,
    ) -> Result<Received, CallError> {
        self.check_tls()?;
        let result = self.request(url, headers, body).and_then(|response| {
            let (head, body) = response.into_parts();
            let mut bytes = Vec::new();
            match limited(body.into_reader()).read_to_end(&mut bytes) {
                // An error status is reported even if its body cannot be read.
                Err(error) if head.status.is_success() => Err(error.into()),
                _ => Ok((head, bytes)),
            }
        });
        let error = match result {
            Ok((head, bytes)) if head.status.is_success() => {
                let packed = || unknown_packing(&head, secrets);
                return reply_text(bytes)
                    .map(|text| Received { text, is_stream: is_event_stream(&head) })
                    .map_err(|why| packed().unwrap_or(CallError::permanent(why)));
            }
            Ok((head, bytes)) => refusal::explain(&head, &String::from_utf8_lossy(&bytes), secrets),
            Err(error) => self.explain(&error, secrets),
        };
        Err(error.of(format_args!("{} {}", self.method, self.shown_url)))
    }

    pub fn relay(
        &self,
        url: &str,
        raw: &RawRequest,
        secrets: &Secrets,
    ) -> Result<RawResponse, CallError> {
        /// These are about one connection. ureq asks for gzip by itself, and unpacks it.
        const OF_ONE_HOP: &str = "accept-encoding connection content-length expect host \
            http2-settings keep-alive proxy-authorization proxy-connection te trailer \
            transfer-encoding upgrade";
        self.check_tls()?;
        let exchange = || {
            let mut request = Request::builder().method(raw.method.as_str()).uri(url);
            for (name, value) in &raw.headers {
                if !OF_ONE_HOP.split(' ').any(|it| it == name) {
                    request = request.header(name, value.as_slice());
                }
            }
            let response = match raw.method.as_str() {
                "GET" | "HEAD" | "DELETE" | "OPTIONS" if raw.body.is_empty() => {
                    self.agent.run(request.body(())?)
                }
                _ => self.agent.run(request.body(raw.body.as_slice())?),
            };
            let (head, body) = response?.into_parts();
            let mut bytes = Vec::new();
            body.into_reader().take(MOST_RELAYED_BYTES + 1).read_to_end(&mut bytes)?;
            Ok((head, bytes))
        };
        let (head, body) = exchange().map_err(|error: Error| self.explain(&error, secrets))?;
        if body.len() as u64 > MOST_RELAYED_BYTES {
            let most = MOST_RELAYED_BYTES >> 20;
            let why = format!("the response is larger than the limit of {most} MiB");
            return Err(CallError::permanent(why));
        }
        if head.status.is_redirection() && head.headers.contains_key("location") {
            return Err(refusal::explain(&head, "", secrets));
        }
        if let Some(error) = unknown_packing(&head, secrets) {
            return Err(error);
        }
        let headers = (head.headers.iter())
            .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
        Ok(RawResponse { status: head.status.as_u16(), headers: headers.collect(), body })
    }

    /// ureq would panic without a provider.
    fn check_tls(&self) -> Result<(), CallError> {
        if !self.lacks_tls {
            return Ok(());
        }
        let problem = Problem::missing_feature("aws-lc");
        Err(CallError::permanent(format!("cannot use HTTPS on this processor: {problem}")))
    }

    fn request(
        &self,
        url: &str,
        headers: &[(&str, String)],
        body: Option<&str>,
    ) -> Result<Response<Body>, Error> {
        let mut request = Request::builder().method(self.method.to_string().as_str()).uri(url);
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        match body {
            Some(body) => self.agent.run(request.body(body)?),
            None if self.method == Method::Get => self.agent.run(request.body(())?),
            None => self.agent.run(request.body("")?),
        }
    }

    fn explain(&self, error: &Error, secrets: &Secrets) -> CallError {
        let (message, retry) = match error {
            Error::Timeout(_) => (timed_out(self.timeout), Retry::Soon),
            Error::Io(error) => match (error.kind(), secrets.quote(&error.to_string())) {
                (ErrorKind::ConnectionRefused, _) => {
                    ("the connection was refused; is the server running?".into(), Retry::Soon)
                }
                // This is how rustls reports a certificate that it does not trust.
                (ErrorKind::InvalidData, why) => (format!("TLS failed: {why}"), Retry::Never),
                (_, why) => (format!("the connection failed: {why}"), Retry::Soon),
            },
            Error::HostNotFound
            | Error::ConnectionFailed
            | Error::ConnectProxyFailed(_)
            | Error::Decompress(..)
            | Error::Protocol(_) => (secrets.quote(&error.to_string()), Retry::Soon),
            _ => (secrets.quote(&error.to_string()), Retry::Never),
        };
        CallError::new(message, retry)
    }
}

fn is_event_stream(head: &Parts) -> bool {
    let kind = head.headers.get("content-type").and_then(|kind| kind.to_str().ok());
    kind.is_some_and(|kind| kind.to_lowercase().starts_with("text/event-stream"))
}

/// ureq unpacks gzip, and leaves a body in any other encoding as it is.
fn unknown_packing(head: &Parts, secrets: &Secrets) -> Option<CallError> {
    let encoding = head.headers.get("content-encoding").and_then(|name| name.to_str().ok());
    let name = secrets.quote(encoding.filter(|name| !["gzip", "identity"].contains(name))?);
    Some(CallError::permanent(format!("the reply is packed with `{name}`, and only gzip is read")))
}
