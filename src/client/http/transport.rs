//! Requests on the wire, through ureq and rustls.

use std::io::{ErrorKind, Read};
use std::net::IpAddr;
use std::time::Duration;

use ureq::http::{Request, Response, Uri};
use ureq::{Agent, Body, Error, Proxy, ProxyProtocol};

use super::{Method, refusal, tls};
use crate::client::{CallError, Retry, Secrets, limited, reply_text, timed_out};
use crate::error::Problem;

/// The host and port of a valid `http` or `https` URL.
pub(super) fn origin(url: &str) -> Option<(String, Option<u16>)> {
    let uri: Uri = url.parse().ok()?;
    let host = uri.host().filter(|host| !host.is_empty())?;
    // `Uri` ignores a port that is not a number, and the request would go to the default port.
    let port_is_valid = uri.port_u16().is_some() || uri.authority()?.as_str().ends_with(host);
    (matches!(uri.scheme_str()?, "http" | "https") && port_is_valid)
        .then(|| (host.to_lowercase(), uri.port_u16()))
}

fn is_local(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

pub(super) struct Transport {
    agent: Agent,
    method: Method,
    shown_url: String,
    timeout: Duration,
    has_tls: bool,
}

impl Transport {
    pub fn new(method: Method, shown_url: String, host: &str, timeout: Duration) -> Self {
        let proxy = Proxy::try_from_env().filter(|_| !is_local(host));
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
        // Loading the roots takes time, so it is skipped where TLS cannot be needed.
        let may_need_tls = !shown_url.starts_with("http://") || proxy.is_some();
        let tls = may_need_tls.then(tls::config).flatten();
        let has_tls = tls.is_some();
        let config = config.proxy(proxy).tls_config(tls.unwrap_or_default());
        Self { agent: config.build().into(), method, shown_url, timeout, has_tls }
    }

    pub fn send(
        &self,
        url: &str,
        headers: &[(&str, String)],
        body: Option<&str>,
        secrets: &Secrets,
    ) -> Result<String, CallError> {
        // ureq would panic without a provider.
        if !self.has_tls && self.needs_tls(url) {
            let problem = Problem::missing_feature("aws-lc");
            return Err(CallError::lasting(format!(
                "cannot use HTTPS on this processor: {problem}"
            )));
        }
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
                return reply_text(bytes).map_err(CallError::lasting);
            }
            Ok((head, bytes)) => refusal::explain(&head, &String::from_utf8_lossy(&bytes), secrets),
            Err(error) => self.explain(&error, secrets),
        };
        Err(error.of(format_args!("{} {}", self.method, self.shown_url)))
    }

    fn needs_tls(&self, url: &str) -> bool {
        let proxy = self.agent.config().proxy();
        url.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https:"))
            || proxy.is_some_and(|proxy| proxy.protocol() == ProxyProtocol::Https)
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
                // How rustls reports a certificate that it does not trust.
                (ErrorKind::InvalidData, why) => (format!("TLS failed: {why}"), Retry::Never),
                (_, why) => (format!("the connection failed: {why}"), Retry::Soon),
            },
            Error::HostNotFound
            | Error::ConnectionFailed
            | Error::ConnectProxyFailed(_)
            | Error::Protocol(_) => (secrets.quote(&error.to_string()), Retry::Soon),
            _ => (secrets.quote(&error.to_string()), Retry::Never),
        };
        CallError::new(message, retry)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_the_proxy() {
        for host in ["localhost", "app.localhost", "127.0.0.1", "127.8.0.1", "[::1]", "0.0.0.0"] {
            assert!(is_local(host), "{host}");
        }
        for host in ["localhost.example", "127.0.0.1.example", "192.0.2.1"] {
            assert!(!is_local(host), "{host}");
        }
    }
}
