//! Replies that were recorded in a file.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::{Built, CallError, CallKind, Caller, Kind, RunSettings, Setup, Target};
use crate::case::{Case, Input, Part, Reply, ReplyKeys, Request};
use crate::dataset::{Rows, Source};
use crate::document::Node;
use crate::error::{Place, Problem, Problems};
use crate::setting::{Section, Setting};

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "recorded",
    about: "Replies from a file: rows with `id`, `output` and `contexts`, a JSON map of id to output, or a TREC run.",
    schema: Source::schema,
    build,
}];

struct Recorded {
    replies: Arc<Recording>,
    place: Place,
    warnings: Vec<Problem>,
}

/// A row without an id is found by its input.
#[derive(Default)]
struct Recording {
    by_id: HashMap<String, Row>,
    by_input: HashMap<String, Row>,
}

struct Row {
    reply: Option<Reply>,
    place: Place,
}

fn build(node: &Node, setup: &Setup<'_>) -> Built {
    let files = Source::read(node)?.find(setup.folder, Rows::Replies)?;
    let (mut replies, mut problems) = (Recording::default(), Problems::default());
    let read = files.read(&mut |row| _ = problems.keep(replies.add(&row)));
    let warnings = problems.keep(read).unwrap_or_default();
    let (replies, place) = (Arc::new(replies), node.place.clone());
    problems.or(Box::new(Recorded { replies, place, warnings }))
}

impl Recording {
    fn add(&mut self, row: &Node) -> Result<(), Problems> {
        let (rows, key) = match (row.get("id"), row.get("input")) {
            (Some(id), _) => (&mut self.by_id, String::read(id)?),
            (None, Some(input)) => (&mut self.by_input, Input::read(input)?.text().to_owned()),
            (None, None) => {
                let help = "give it the `id` of its case, or name that column under `columns`";
                return Err(Problem::at(&row.place, "this reply has no `id`").help(help).into());
            }
        };
        match rows.entry(key) {
            Entry::Vacant(free) => {
                let reply = ReplyKeys::read_keys(row)?.into_reply();
                free.insert(Row { reply, place: row.place.clone() });
                Ok(())
            }
            Entry::Occupied(first) => {
                let (key, first) = (first.key(), &first.get().place);
                let message = format!("a second reply for `{key}`; the first is at {first}");
                Err(Problem::at(&row.place, message).help("keep one reply for each case").into())
            }
        }
    }

    fn find(&self, id: &str, input: &str) -> Option<&Row> {
        self.by_id.get(id).or_else(|| self.by_input.get(input))
    }

    fn replies(&self) -> impl Iterator<Item = &Reply> {
        self.by_id.values().chain(self.by_input.values()).filter_map(|row| row.reply.as_ref())
    }
}

impl Caller for Recording {
    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        let reply = self.find(request.id(), request.text()).and_then(|row| row.reply.clone());
        reply.ok_or_else(|| CallError::lasting("no recorded reply"))
    }
}

impl Target for Recorded {
    fn start(&self, _settings: &RunSettings) -> Result<Arc<dyn Caller>, Problems> {
        Ok(self.replies.clone())
    }

    fn identity(&self) -> String {
        "recorded".into()
    }

    fn call_kind(&self) -> CallKind {
        CallKind::Recorded
    }

    fn gives(&self, part: Part<'_>) -> bool {
        self.replies.replies().any(|reply| match part {
            Part::Output => reply.output.is_some(),
            Part::ContextTexts => reply.contexts.iter().any(|context| context.text.is_some()),
            // A plain string may be an id, unless it is a passage.
            Part::ContextIds => reply.contexts.iter().any(|context| {
                context.id.is_some()
                    || context.text().is_some_and(|text| !text.contains(char::is_whitespace))
            }),
            Part::Stage(name) => reply.stages.iter().any(|(stage, _)| stage == name),
        })
    }

    fn admit(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        let mut warnings = self.warnings.clone();
        let none_found =
            cases.iter().all(|case| self.replies.find(&case.id, case.input.text()).is_none());
        if let (true, Some(case), Some(id)) =
            (none_found, cases.first(), self.replies.by_id.keys().min())
        {
            let message = format!(
                "no recorded reply has the id of a case: replies have ids like `{id}`, and cases like `{}`",
                case.id
            );
            warnings.push(Problem::at(&self.place, message).help("give both the same ids"));
        }
        Ok(warnings)
    }
}
