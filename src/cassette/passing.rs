//! Failures that may pass, which a cassette never keeps.

use super::exchange::{Request, Response};
use super::matching::parse;
use crate::case::{Event, Stream};

/// Why the same request may get a better response later, in words that follow "the service".
pub(super) fn passing_failure(response: &Response) -> Option<String> {
    let text = String::from_utf8_lossy(&response.body);
    if is_passing(response.status) {
        return Some(format!("answered with status {}", response.status));
    }
    if response.status >= 300 {
        return None;
    }
    if response.content_type.to_ascii_lowercase().starts_with("text/event-stream") {
        let stream = Stream::parse(&text);
        let is_broken = stream.is_cut() || stream.events.iter().any(Event::is_error);
        return is_broken.then(|| "broke off its stream of events".into());
    }
    // A gateway that has already sent status 200 gives the true one in the body.
    let body = text.contains("\"error\"").then(|| parse(&response.body)).flatten()?;
    let status = body.get("error")?.get("code")?.as_str()?.parse().ok()?;
    is_passing(status).then(|| format!("reported an error with status {status}"))
}

pub(super) fn is_passing(status: u16) -> bool {
    matches!(status, 401..=403 | 407..=409 | 425 | 429 | 499..=599)
}

/// Whether a response may be due to what is no part of its request: the key, the account or the host.
/// It is kept like any other of its status, but `record` asks again.
pub(super) fn is_about_the_setup(request: &Request, response: &Response) -> bool {
    let says = |words| String::from_utf8_lossy(&response.body).contains(words);
    let is_for_a_model = || {
        request.line.contains("/models/")
            || String::from_utf8_lossy(&request.body).contains("\"model\":")
    };
    match response.status {
        // Gemini refuses a wrong key so, and Anthropic an empty account.
        400 => ["API key not valid", "API_KEY_INVALID", "credit balance"].into_iter().any(says),
        // The address is wrong, or the model is not yet installed there.
        404 | 405 => is_for_a_model(),
        _ => response.content_type.starts_with("text/html") && is_for_a_model(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_response_that_would_come_again_is_kept() {
        let (json, events) = ("application/json", "text/event-stream; charset=utf-8");
        let chunk = "data: {\"object\":\"chat.completion.chunk\"}\n\n";
        let overloaded = "event: error\ndata: {\"type\":\"error\"}\n\n";
        for (status, kind, body, is_kept) in [
            (200, json, r#"{"error": null}"#, true),
            (404, json, "{}", true),
            (400, json, "too long", true),
            (429, json, "{}", false),
            (529, json, "{}", false),
            (200, json, r#"{"error": {"code": 502}}"#, false),
            (200, events, &format!("{chunk}data: [DONE]\n\n"), true),
            (200, events, "data: plain words\n\n", true),
            (200, events, "data: {\"text\": \"candidates\"}\n\n", true),
            (200, events, chunk, false),
            (200, events, "data: {\"a\":", false),
            (200, events, overloaded, false),
            (200, events, "", false),
        ] {
            let response = Response::of_today(status, kind, body.into());
            assert_eq!(passing_failure(&response).is_none(), is_kept, "{status} {body}");
        }
    }
}
