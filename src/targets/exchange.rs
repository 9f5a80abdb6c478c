//! What the targets that call out share: the request as JSON, and replies from JSON.

use crate::case::{Case, Reply, ReplyKeys, Request, Usage, may_hold_calls, states_calls};
use crate::client::template::{Placeholder, Template};
use crate::client::{CallError, Secrets};
use crate::document::{Entry, Node, json};
use crate::error::{Place, Problem, Problems};
use crate::setting::Section;

pub(super) fn request_json(request: &Request) -> String {
    let (id, input) = (json::quoted(&request.id), request.input.json());
    match (request.input.messages(), &request.earlier) {
        ([], None) => format!(r#"{{"id":{id},"input":{input}}}"#),
        _ => format!(r#"{{"id":{id},"input":{input},"messages":{}}}"#, request.messages_json()),
    }
}

/// Reads a reply object. It may have other keys.
pub(super) fn read_reply(object: &Node, secrets: &Secrets) -> Result<Reply, CallError> {
    let unreadable =
        |why: &str| CallError::permanent(format!("cannot read the reply: {}", secrets.quote(why)));
    let keys = ReplyKeys::read_keys(object).map_err(|it| unreadable(it.first_message()))?;
    let is_known = |key: &str| ReplyKeys::KEYS.iter().any(|known| known.names.contains(&key));
    let may_hold = |it: &&Entry| !is_known(&it.key) && may_hold_calls(&it.key, &it.node);
    let unread = object.entries().iter().find(may_hold).filter(|_| !states_calls(object));
    let unread_key = unread.map(|entry| secrets.quote(&entry.key).into());
    let reply = keys.into_reply().ok_or_else(|| {
        let start = secrets.quote(&json::write(object));
        let why = format!("the reply has no `output` or `contexts`: `{start}`");
        CallError { usage: Usage::of_response(object), ..CallError::permanent(why) }
    })?;
    understood(Reply { unread_key, ..reply }, secrets)
}

/// Reads a reply that is all output.
pub(super) fn read_text(text: &str, secrets: &Secrets) -> Result<Reply, CallError> {
    understood(Reply::of_text(text), secrets)
}

/// An error here keeps the reply out of the journal, so `--resume` asks again.
fn understood(reply: Reply, secrets: &Secrets) -> Result<Reply, CallError> {
    let usage = reply.usage;
    reply
        .understood()
        .map_err(|why| CallError { usage, ..CallError::permanent(secrets.quote(&why)) })
}

/// A target that sends every case the same request measures nothing.
pub(super) fn require_placeholder(templates: &[&Template], place: &Place) -> Result<(), Problem> {
    if templates.iter().any(|template| template.placeholders().next().is_some()) {
        return Ok(());
    }
    Err(Problem::at(place, "every case would be sent the same request")
        .help("put `{{input}}`, in quotes, where the question belongs"))
}

/// Checks that every case has the fields that the templates name.
pub(super) fn require_fields<'a>(
    templates: &[&Template],
    cases: impl IntoIterator<Item = &'a Case> + Clone,
) -> Result<(), Problems> {
    let mut problems = Problems::default();
    for template in templates {
        for placeholder in template.placeholders() {
            let Placeholder::Field(name) = placeholder else { continue };
            let mut lacking =
                cases.clone().into_iter().filter(|case| case.input.field(name).is_none());
            let Some(case) = lacking.next() else { continue };
            let others = match lacking.count() {
                0 => String::new(),
                more => format!(" (and of {more} more)"),
            };
            let message = format!("the input of case `{}`{others} has no field `{name}`", case.id);
            let help = format!("add it, or change `{{{{input.{name}}}}}` at {}", template.place);
            problems.push(Problem::at(&case.place, message).help(help));
        }
    }
    problems.or(())
}
