//! A response that is not a success: what it says, and whether and when to ask again.

use std::time::{Duration, SystemTime};

use ureq::http::HeaderMap;
use ureq::http::response::Parts;

use crate::client::error_body::{ErrorBody, span};
use crate::client::{CallError, Refusal, Secrets, seconds};

pub(super) fn explain(head: &Parts, body: &str, secrets: &Secrets) -> CallError {
    let said = ErrorBody::read(body);
    let reason = secrets.quote(&said.message);
    let (status, name) = (head.status.as_u16(), head.status.canonical_reason());
    let mut message = format!("HTTP {status} {}", name.unwrap_or_default()).trim_end().to_owned();
    match header(&head.headers, "location") {
        Some(to) if head.status.is_redirection() => {
            message += &format!("; redirects are not followed, so use `{}`", secrets.quote(to));
        }
        _ if reason.is_empty() => {}
        _ => message += &format!(": {reason}"),
    }
    let retry = said.retry(status, asked_wait(&head.headers));
    CallError { refusal: Some(Refusal { status, reason }), ..CallError::new(message, retry) }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// `Retry-After` (RFC 9110, section 10.2.3), and the headers that OpenAI has beside it.
fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| header(headers, name)?.parse::<f64>().ok().filter(|n| *n >= 0.0);
    let date = |name: &str| httpdate::parse_http_date(header(headers, name)?).ok();
    let until_date = || {
        // The wait is measured by the server's clock, which may not agree with this one.
        date("retry-after")?.duration_since(date("date").unwrap_or_else(SystemTime::now)).ok()
    };
    let until_reset = |limit: &str| {
        number(&format!("x-ratelimit-remaining-{limit}")).filter(|left| *left == 0.0)?;
        // The header says when the whole limit resets. One call needs less, so wait a minute at most.
        Some(seconds(span(header(headers, &format!("x-ratelimit-reset-{limit}"))?)?.min(60.0)))
    };
    number("retry-after-ms")
        .map(|milliseconds| milliseconds / 1000.0)
        .or_else(|| number("retry-after"))
        .map(seconds)
        .or_else(until_date)
        .or_else(|| until_reset("requests").max(until_reset("tokens")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::Retry;

    fn refusal(status: u16, headers: &[(&str, &str)], body: &str) -> CallError {
        let mut response = ureq::http::Response::builder().status(status);
        for &(name, value) in headers {
            response = response.header(name, value);
        }
        explain(&response.body(()).unwrap().into_parts().0, body, &Secrets::default())
    }

    #[test]
    fn every_way_of_asking_for_a_wait_is_understood() {
        let retry = |headers: &[(&str, &str)]| refusal(429, headers, "").retry;
        let after = |milliseconds| Retry::After(Duration::from_millis(milliseconds));
        assert_eq!(retry(&[("retry-after", "2")]), after(2000));
        assert_eq!(retry(&[("retry-after", "1"), ("retry-after-ms", "250")]), after(250));
        let now = ("date", "Sun, 06 Nov 1994 08:49:37 GMT");
        assert_eq!(retry(&[now, ("retry-after", "Sun, 06 Nov 1994 08:49:40 GMT")]), after(3000));
        let spent = ("x-ratelimit-remaining-tokens", "0");
        assert_eq!(retry(&[spent, ("x-ratelimit-reset-tokens", "0m1s500ms")]), after(1500));
        assert_eq!(retry(&[spent, ("x-ratelimit-reset-tokens", "6m0s")]), after(60_000));
        assert_eq!(retry(&[("x-ratelimit-reset-tokens", "6m0s")]), Retry::Soon);
        for nonsense in ["-1", "NaN", "soon", ""] {
            assert_eq!(retry(&[("retry-after", nonsense)]), Retry::Soon);
        }
    }

    #[test]
    fn each_servers_error_body_gives_its_message() {
        for body in [
            r#"{"error": {"message": "no model", "type": "x", "param": null, "code": null}}"#,
            r#"{"error": {"code": 404, "message": "no model", "type": "not_found_error"}}"#,
            r#"{"object": "error", "message": "no model", "code": 404}"#,
            r#"{"error": "no model"}"#,
            r#"[{"error": {"code": 404, "message": "no model", "status": "NOT_FOUND"}}]"#,
            "no model\n",
        ] {
            let CallError { message, retry, refusal, .. } = refusal(404, &[], body);
            assert_eq!((&*message, retry), ("HTTP 404 Not Found: no model", Retry::Never));
            assert_eq!(refusal, Some(Refusal { status: 404, reason: "no model".into() }));
        }
    }

    #[test]
    fn an_empty_account_is_not_waited_for() {
        let body = r#"{"error": {"message": "pay", "code": "insufficient_quota"}}"#;
        assert_eq!(refusal(429, &[], body).retry, Retry::Never);
        assert_eq!(refusal(402, &[], "").retry, Retry::Never);
        assert_eq!(refusal(402, &[("retry-after", "0")], "").retry, Retry::After(Duration::ZERO));
    }
}
