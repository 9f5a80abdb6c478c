//! What a server's error says, in the forms that providers and gateways give it.

use std::time::Duration;

use regex::regex;
use serde_json::Value;

use super::{CallError, Refusal, Retry, Secrets, seconds};

pub(super) struct ErrorBody {
    /// The server's words, and those of the provider behind it.
    pub message: String,
    /// The status that the body names.
    status: Option<u16>,
    wait: Option<Duration>,
    /// The account has no credit, or no quota left today.
    is_exhausted: bool,
}

impl ErrorBody {
    pub fn read(body: &str) -> Self {
        Self::of(&serde_json::from_str(body).unwrap_or_default(), body)
    }

    fn of(json: &Value, body: &str) -> Self {
        // Gemini puts its error in a list.
        let json = json.get(0).unwrap_or(json);
        let error = &json["error"];
        // OpenAI and llama.cpp; Ollama's own API; older vLLM; FastAPI.
        let places = ["/error/message", "/error", "/message", "/detail"];
        let said = places.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(body);
        // Google's `RetryInfo` and `QuotaFailure`.
        let details = || error["details"].as_array().into_iter().flatten();
        let delay = details().find_map(|detail| span(detail["retryDelay"].as_str()?));
        let mut quotas = details().filter_map(|detail| detail["violations"].as_array()).flatten();
        let is_daily =
            |quota: &Value| quota["quotaId"].as_str().is_some_and(|id| id.contains("PerDay"));
        let code = &error["code"];
        let number = code.as_str().map_or_else(|| code.to_string(), String::from).parse().ok();
        let own = Self {
            message: said.into(),
            status: number.or_else(|| status_named(code.as_str().or(error["type"].as_str())?)),
            // `retryDelay` is rounded down, and the message is not.
            wait: delay.map(seconds).max(wait_in_words(said)),
            is_exhausted: code == "insufficient_quota" || quotas.any(is_daily),
        };
        // OpenRouter says only "Provider returned error", and passes the provider's error on.
        let upstream = match &error["metadata"]["raw"] {
            Value::Null => return own,
            Value::String(raw) => Self::read(raw),
            raw => Self::of(raw, &raw.to_string()),
        };
        Self {
            message: format!("{}: {}", own.message, upstream.message),
            status: own.status.or(upstream.status),
            wait: own.wait.or(upstream.wait),
            is_exhausted: own.is_exhausted || upstream.is_exhausted,
        }
    }

    /// `wait` is what the headers ask for, which comes before what the body does.
    pub fn retry(&self, status: u16, wait: Option<Duration>) -> Retry {
        match (status, wait) {
            (429, _) if self.is_exhausted => Retry::Never,
            (501 | 505, _) => Retry::Never,
            (408 | 429 | 500.., _) => wait.or(self.wait).map_or(Retry::Soon, Retry::After),
            // OpenRouter, while the calls in flight hold the rest of an account's credit.
            (402, Some(wait)) => Retry::After(wait),
            _ => Retry::Never,
        }
    }
}

/// The failure that `body` reports under `error`, as a gateway does that has already sent 200.
pub(crate) fn reported_error(body: &str, secrets: &Secrets) -> Option<CallError> {
    let json: Value = serde_json::from_str(body).ok()?;
    let error = &json.get(0).unwrap_or(&json)["error"];
    (error.is_object() || error.as_str().is_some_and(|error| !error.is_empty())).then_some(())?;
    let said = ErrorBody::of(&json, body);
    let reason = secrets.quote(&said.message);
    Some(match said.status.filter(|status| (400..600).contains(status)) {
        Some(status) => CallError {
            message: format!("the reply is an error, code {status}: {reason}"),
            retry: said.retry(status, None),
            refusal: Some(Refusal { status, reason }),
            usage: None,
        },
        None => CallError::permanent(format!("the reply is an error: {reason}")),
    })
}

/// The failures that may pass, as OpenAI and Anthropic name them where they give no status.
fn status_named(name: &str) -> Option<u16> {
    match name {
        "rate_limit_exceeded" | "rate_limit_error" => Some(429),
        "server_error" | "api_error" => Some(500),
        "overloaded_error" => Some(529),
        _ => None,
    }
}

/// As in OpenAI's "try again in 1.2s", Gemini's "retry in 45.5s" and Azure's "retry after 6 seconds".
fn wait_in_words(message: &str) -> Option<Duration> {
    let wait = regex!(r"(?i-u)(?:try again|retry) (?:in|after) ((?:[0-9][0-9.]* ?[a-z]+)+)");
    span(&wait.captures(message)?[1].to_lowercase()).map(seconds)
}

/// The seconds in `6m0s`, `120ms` or `6 seconds`.
pub(super) fn span(mut text: &str) -> Option<f64> {
    let mut total = 0.0;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(char::is_alphabetic)?);
        let after = rest.trim_start_matches(char::is_alphabetic);
        let size = match &rest[..rest.len() - after.len()] {
            "ms" | "milliseconds" => 0.001,
            "s" | "sec" | "second" | "seconds" => 1.0,
            "m" | "min" | "minute" | "minutes" => 60.0,
            "h" | "hour" | "hours" => 3600.0,
            _ => return None,
        };
        total += number.trim().parse::<f64>().ok()? * size;
        text = after;
    }
    Some(total)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn after_429(body: &Value) -> Retry {
        ErrorBody::read(&body.to_string()).retry(429, None)
    }

    fn after(milliseconds: u64) -> Retry {
        Retry::After(Duration::from_millis(milliseconds))
    }

    fn through_a_gateway(raw: impl Into<Value>) -> Value {
        json!({"error": {"message": "Provider returned error", "code": 429, "metadata": {"raw": raw.into()}}})
    }

    #[test]
    fn a_wait_in_the_body_is_found_also_behind_a_gateway() {
        let gemini = json!([{"error": {"code": 429, "message": "No quota.", "details": [{"links": []}, {"retryDelay": "7s"}]}}]);
        for body in [&gemini, &gemini[0]] {
            assert_eq!(after_429(body), after(7000));
            assert_eq!(after_429(&through_a_gateway(body.clone())), after(7000));
            assert_eq!(after_429(&through_a_gateway(body.to_string())), after(7000));
        }
        assert_eq!(ErrorBody::read(&gemini.to_string()).retry(429, Some(Duration::ZERO)), after(0));
        for (words, retry) in [
            ("Limit reached. Please try again in 1.5s. Visit", after(1500)),
            ("Please try again in 250ms.", after(250)),
            ("Please try again in 1m2.5s.", after(62_500)),
            ("Please retry after 6 seconds. Or pay.", after(6000)),
            ("Try again in 2 minutes", after(120_000)),
            ("Try again in 3 regions", Retry::Soon),
            ("Try again in a while", Retry::Soon),
        ] {
            assert_eq!(after_429(&json!({"error": {"message": words}})), retry, "{words}");
        }
        let both = json!({"error": {"message": "Please retry in 7.5s.", "details": [{"retryDelay": "7s"}]}});
        assert_eq!(after_429(&both), after(7500));
    }

    #[test]
    fn a_quota_for_the_day_is_not_waited_for() {
        let quota = |id: &str| json!([{"error": {"details": [{"violations": [{"quotaId": id}]}, {"retryDelay": "2s"}]}}]);
        assert_eq!(after_429(&quota("GenerateRequestsPerDayPerProjectPerModel")), Retry::Never);
        assert_eq!(after_429(&quota("GenerateRequestsPerMinutePerProjectPerModel")), after(2000));
    }

    #[test]
    fn an_error_under_status_200_is_treated_as_its_code_says() {
        let reported = |body: Value| reported_error(&body.to_string(), &Secrets::default());
        for (code, retry) in [
            (json!(408), Retry::Soon),
            (json!("429"), Retry::Soon),
            (json!(502), Retry::Soon),
            (json!(400), Retry::Never),
            (json!(1301), Retry::Never),
            (json!("invalid_api_key"), Retry::Never),
        ] {
            assert_eq!(reported(json!({"error": {"code": code}})).unwrap().retry, retry, "{code}");
        }
        let error = reported(through_a_gateway(r#"{"error": {"message": "Slow down."}}"#)).unwrap();
        assert_eq!(error.refusal.unwrap().reason, "Provider returned error: Slow down.");
        for error in [json!(null), json!(false), json!("")] {
            assert_eq!(reported(json!({"error": error})), None);
        }
    }
}
