//! What the targets that call out share: the request as JSON, and replies from JSON.

use crate::case::{Case, Reply, ReplyKeys, Request};
use crate::client::template::{Placeholder, Template};
use crate::client::{CallError, Secrets};
use crate::document::{Node, json};
use crate::error::{Place, Problem, Problems};
use crate::setting::Section;

pub(super) fn request_json(request: &Request) -> String {
    let (id, input) = (json::quoted(&request.id), request.input.json());
    match (request.input.messages(), &request.earlier) {
        ([], None) => format!(r#"{{"id":{id},"input":{input}}}"#),
        _ => format!(r#"{{"id":{id},"input":{input},"messages":{}}}"#, request.messages_json()),
    }
}

/// Reads a reply object, passing over keys that it does not know.
pub(super) fn read_reply(object: &Node, secrets: &Secrets) -> Result<Reply, CallError> {
    let keys = ReplyKeys::read_keys(object).map_err(|problems| {
        let why = secrets.quote(problems.first_message());
        CallError::permanent(format!("cannot read the reply: {why}"))
    })?;
    keys.into_reply().ok_or_else(|| {
        let start = secrets.quote(&json::write(object));
        CallError::permanent(format!("the reply has no `output` or `contexts`: `{start}`"))
    })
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
