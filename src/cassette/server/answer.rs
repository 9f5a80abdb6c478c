//! What the server makes of one request.

use std::io::{self, BufReader};
use std::net::TcpStream;
use std::sync::atomic::Ordering::Relaxed;

use super::wire::{self, Unread};
use crate::cache::Key;
use crate::cassette::Asker;
use crate::cassette::exchange::{Draw, Response};
use crate::cassette::keys::{Keys, replaced};
use crate::cassette::passing::passing_failure;
use crate::cassette::player::{MISSED, STOPPED, Unanswered, Wanted};
use crate::cassette::repeats::CallRequest;
use crate::cassette::services::Service;
use crate::cassette::shared::{Call, Cassette};
use crate::cassette::spelling::has_escapes;
use crate::client::http::{RawRequest, RawResponse};
use crate::client::recognise::looks_like_a_key;
use crate::error::Problem;
use crate::threads::locked;

/// Reads a request and answers it. Returns whether the connection may serve another.
pub(super) fn next_request(
    reader: &mut BufReader<&TcpStream>,
    cassette: &Cassette,
) -> io::Result<bool> {
    let stream = *reader.get_ref();
    let refuse = |why: &str| wire::write(stream, &refusal(why), "", false).map(|()| false);
    let (mut request, stays_open) = match wire::read_head(reader) {
        Ok(head) => head,
        Err(Unread::Closed(error)) => return Err(error),
        Err(Unread::Refused(why)) => {
            locked(&cassette.notes).stray = Some(why);
            return refuse(&format!("the request {why}"));
        }
    };
    let (secret, rest) = first_segment(&request.target);
    let (name, rest) = first_segment(rest);
    let call = locked(&cassette.calls).get(secret).cloned();
    let service = cassette.services.iter().find(|service| service.settings.name == name);
    let (Some(call), Some(service)) = (call, service) else {
        let why = "lacks the path of the address that it was given, which a client must keep";
        locked(&cassette.notes).stray = Some(why);
        return refuse(&format!("the request {why}"));
    };
    cassette.arrivals.fetch_add(1, Relaxed);
    request.target = rest.into();
    let Some(call) = call else {
        let problem = Problem::new(format!("{} used the address that was given for a call, after the target had returned from that call", named(service, &request)))
            .help("build a new client in each call, from `request.service(…)`, and finish every request before replying");
        return refuse(&fail(cassette, None, problem));
    };
    let asked = Asked { cassette, service, call: &call, client: stream };
    request.body = match wire::read_body(&request, reader, stream) {
        Ok(body) => body,
        Err(Unread::Closed(error)) => return Err(error),
        Err(Unread::Refused(why)) => return refuse(&asked.unrecordable(&request, why)),
    };
    let response = asked.answer(&request);
    wire::write(stream, &response, &request.method, stays_open).map(|()| stays_open)
}

/// A path's first segment, and what follows it.
fn first_segment(target: &str) -> (&str, &str) {
    let target = target.strip_prefix('/').unwrap_or_default();
    target.split_at(target.find(['/', '?']).unwrap_or(target.len()))
}

/// Without the query, which may hold a key.
fn named(service: &Service, request: &RawRequest) -> String {
    let path = request.target.split('?').next().unwrap_or_default();
    format!("the request `{} {path}` to `{}`", request.method, service.settings.name)
}

/// Fails the call and the run, and returns the message.
fn fail(cassette: &Cassette, call: Option<&Call>, mut problem: Problem) -> String {
    cassette.secrets.hide_in(&mut problem.message);
    let message = problem.message.clone();
    call.map(|call| locked(&call.refusal).replace(message.clone()));
    locked(&cassette.notes).fault.get_or_insert(problem);
    message
}

/// An error in the form that the vendors' SDKs show, and with a status that none of them retries.
fn refusal(why: &str) -> RawResponse {
    let mut response = error(400, why);
    response.headers.push(("x-should-retry".into(), "false".into()));
    response
}

fn error(status: u16, why: &str) -> RawResponse {
    let error = serde_json::json!({"type": "cassette", "message": format!("evalgate: {why}")});
    let body = serde_json::json!({"type": "error", "error": error}).to_string().into();
    RawResponse { status, headers: vec![("content-type".into(), "application/json".into())], body }
}

struct Asked<'a> {
    cassette: &'a Cassette,
    service: &'a Service,
    call: &'a Call,
    client: &'a TcpStream,
}

impl Asked<'_> {
    fn answer(&self, raw: &RawRequest) -> RawResponse {
        let Self { cassette, service, call, client } = *self;
        let path = raw.target.split('?').next().unwrap_or_default();
        if path.to_ascii_lowercase().replace("%2e", ".").split(['/', '\\']).any(|it| it == "..") {
            return refusal(&self.unrecordable(raw, "leaves the service's `url` through `..`"));
        }
        let mut keys = Keys::new(service.keys());
        let target = service.target(&raw.target);
        let head = [&*service.settings.name, &raw.method, &target];
        // A header may also hold a plain value, such as a tenant, whose place in the body must count.
        keys.add_headers(&raw.headers, looks_like_a_key);
        let mut body = steady_body(raw);
        let parts = head.into_iter().chain(keys.all()).map(str::as_bytes);
        let request = service.remembered(Key::of(parts.chain([&*body])), || {
            // The stored form has no escapes, and would show a secret that they hid.
            if str::from_utf8(&body).is_ok_and(has_escapes) {
                body = keys.spelt_out(body, &cassette.secrets);
            }
            cassette.request(head, &body, &mut keys)
        });
        let has_draws = service.settings.samples && !path.ends_with("/embeddings");
        let player = cassette.player();
        let claim = has_draws.then(|| {
            let client = player.mode.sends().then(|| client.try_clone().ok());
            call.taken.claim(request.key, client.flatten())
        });
        let draw = claim.as_ref().map(|it| Draw { repeat: call.repeat, resend: it.resend });
        let draw = draw.unwrap_or_default();
        // Every case may look up the same list of models, which does not make them one.
        let is_sampled = has_draws && raw.method != "GET";
        let asker = Asker::Target { repeat: call.repeat };
        let wanted = Wanted { case: call.case.clone(), asker, request, draw, is_sampled };
        locked(&call.requests).push(CallRequest { wanted: wanted.clone(), has_draws });
        let refuse = |why: &str| {
            locked(&call.refusal).get_or_insert_with(|| why.into());
            refusal(why)
        };
        let answered = player.answer(&wanted, || self.send(raw, keys));
        if let Some(claim) = claim {
            call.taken.settle(wanted.request.key, claim, answered.is_ok());
        }
        match answered {
            Ok(response) => RawResponse {
                status: response.status,
                headers: vec![("content-type".into(), response.content_type.clone())],
                body: response.restored_body(&cassette.secrets),
            },
            Err(Unanswered::Failed((why, response))) => {
                locked(&cassette.notes).not_kept.insert(wanted.slot(), why);
                response
            }
            Err(Unanswered::Missed) => refuse(MISSED),
            Err(Unanswered::Stopped) => refuse(STOPPED),
        }
    }

    /// The error is why nothing is to be kept, and what the client gets.
    fn send(&self, raw: &RawRequest, mut keys: Keys) -> Result<Response, (String, RawResponse)> {
        // A service may repeat any of them.
        keys.add_headers(&raw.headers, |_| true);
        keys.take_from_query(&self.service.target(&raw.target));
        let upstream = self.service.upstream.as_ref();
        let relayed = upstream.ok_or_else(|| (String::new(), refusal(MISSED)))?.relay(raw);
        let mut relayed = relayed.map_err(|failure| {
            let why = String::from_utf8_lossy(&keys.mask(failure.message.as_bytes())).into_owned();
            let response = match failure.is_temporary() {
                true => error(502, &why),
                false if self.cassette.player().cap.has_refused() => refusal(&why),
                false => refusal(&self.unrecordable(raw, &format!("failed: {why}"))),
            };
            (format!("failed: {why}"), response)
        })?;
        let body = keys.spelt_out(std::mem::take(&mut relayed.body), &self.cassette.secrets);
        let content_type = relayed.header("content-type").unwrap_or_default();
        let response = Response::of_today(relayed.status, content_type, keys.mask(&body));
        let Some(why) = passing_failure(&response) else {
            return Ok(response.hide(&self.cassette.secrets));
        };
        let is_for_retrying = |name: &str| name.contains("retry") || name.contains("ratelimit");
        relayed.headers.retain(|(name, _)| name == "content-type" || is_for_retrying(name));
        Err((why, RawResponse { body: response.body, ..relayed }))
    }

    fn unrecordable(&self, request: &RawRequest, why: &str) -> String {
        let (request, case) = (named(self.service, request), &self.call.case);
        let problem = Problem::new(format!("in case `{case}`, {request} {why}")).help(
            "a cassette holds plain HTTP/1.1 exchanges with the service's `url`; change the client's settings or that `url`",
        );
        fail(self.cassette, Some(self.call), problem)
    }
}

/// A form's parts are divided by a random boundary, which is no part of what it says.
fn steady_body(request: &RawRequest) -> Vec<u8> {
    let kind = request.header("content-type").filter(|kind| kind.starts_with("multipart/"));
    let boundary = kind.and_then(|kind| kind.split_once("boundary=")?.1.split(';').next());
    let body = request.body.clone();
    match boundary.map(|boundary| format!("--{}", boundary.trim_matches('"'))) {
        Some(boundary) => replaced(body, boundary.as_bytes(), b"--boundary"),
        None => body,
    }
}
