//! This target gives replies that were recorded in a file.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    Built, CallError, CallKind, Caller, Kind, Repeats, RunSettings, Setup, Started, Target,
};
use crate::case::{Case, Digest, Input, Part, Reply, ReplyKeys, Request};
use crate::cassette::Cassette;
use crate::dataset::{Files, Rows, Source, in_columns};
use crate::document::{Node, Value, json};
use crate::error::{Place, Problem, Problems};
use crate::order::Order;
use crate::setting::{Section, Setting};
use crate::text::is_blank;

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "recorded",
    about: "Replies from a file: rows with `id`, `output` and `contexts`, a JSON map of id to output, or a TREC run.",
    schema: Source::schema,
    build,
}];

struct Recorded {
    files: Files,
    replies: Arc<Recording>,
    /// This is the fewest replies of a case that has several, or 1.
    held: usize,
    place: Place,
    warnings: Vec<Problem>,
}

/// Each case's rows are in the order of their repeats. A row without an id is found by its input.
#[derive(Default)]
struct Recording {
    by_id: HashMap<String, Replies>,
    by_input: HashMap<String, Replies>,
}

type Replies = SmallVec<[Row; 1]>;

struct Row {
    reply: Option<Reply>,
    /// The `repeat` column is read only if the case has several rows.
    repeat: Option<Box<Node>>,
    /// This is the [`gist`] of its `input`, if it has one beside its id.
    input: Option<u64>,
    place: Place,
}

fn build(node: &Node, setup: &Setup<'_>) -> Built {
    let files = Source::read(node)?.find(setup.folder, Rows::Replies)?;
    let (mut replies, mut problems) = (Recording::default(), Problems::default());
    let read = files.read(&mut |row| _ = problems.keep(replies.add(&row, setup.repeats)));
    let mut warnings = problems.keep(read).unwrap_or_default();
    let mut several: Vec<_> = (replies.by_id.iter_mut().chain(&mut replies.by_input))
        .filter(|(_, rows)| rows.len() > 1)
        .collect();
    several.order_by_key(|(key, rows)| (rows.len(), *key));
    several.iter_mut().for_each(|(key, rows)| _ = problems.keep(put_in_order(key, rows)));
    let held = several.first().map_or(1, |(_, rows)| rows.len());
    if let (Some((key, rows)), Some((_, most))) = (several.first(), several.last()) {
        let has = |more: String| {
            Problem::at(&rows[0].place, format!("`{key}` has {held} replies, {more}"))
        };
        match setup.repeats {
            Repeats::Fixed(count) if held < count => problems.push(
                has(format!("and `repeats` is {count}"))
                    .help(format!("record the others, or set `repeats` to {held} or `auto`")),
            ),
            Repeats::Auto if held < most.len() => warnings.push(
                has(format!("so only {held} of each case's are used, of up to {}", most.len()))
                    .help("record as many for every case"),
            ),
            _ => {}
        }
    }
    let (replies, place) = (Arc::new(replies), node.place.clone());
    problems.or(Box::new(Recorded { files, replies, held, place, warnings }))
}

/// Sorts a case's rows by their `repeat` column, if they have one.
fn put_in_order(key: &str, rows: &mut Replies) -> Result<(), Problems> {
    if rows.iter().all(|row| row.repeat.is_none()) {
        return Ok(());
    }
    let mut numbered = Vec::new();
    for row in rows.drain(..) {
        numbered.push((row.repeat.as_deref().map(usize::read).transpose()?, row));
    }
    numbered.order_by_key(|(repeat, _)| *repeat);
    let fault = numbered.iter().zip(0..).find(|((repeat, _), due)| *repeat != Some(*due));
    let fault = fault.map(|((repeat, row), due)| {
        let message = match *repeat {
            None => format!("this reply for `{key}` has no `repeat`, and another has"),
            Some(repeat) if repeat < due => format!("`{key}` has a second reply with `repeat` {repeat}"),
            Some(repeat) => format!("`{key}` has a reply with `repeat` {repeat}, and none with {due}"),
        };
        Problem::at(&row.place, message)
            .help("number a case's replies from 0, or use them in the file's order with `columns: {repeat: null}`")
    });
    rows.extend(numbered.into_iter().map(|(_, row)| row));
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}

impl Recording {
    fn add(&mut self, row: &Node, repeats: Repeats) -> Result<(), Problems> {
        let (rows, key) = match (row.get("id"), row.get("input")) {
            (Some(id), _) => (&mut self.by_id, String::read(id)?),
            (None, Some(input)) => (&mut self.by_input, Input::read(input)?.text().into_owned()),
            (None, None) => {
                let help = "give it the `id` of its case, or name that column under `columns`";
                return Err(Problem::at(&row.place, "this reply has no `id`").help(help).into());
            }
        };
        if let Some(first) = rows.get(&key).filter(|_| repeats == Repeats::Fixed(1)) {
            let message = format!("a second reply for `{key}`; the first is at {}", first[0].place);
            let help = "keep one reply for each case, or use them all with `run: {repeats: auto}`";
            return Err(Problem::at(&row.place, message).help(help).into());
        }
        let keys = ReplyKeys::read_keys(row).map_err(|it| in_columns(Rows::Replies, row, it))?;
        let reply = keys.into_reply();
        let repeat = row.get("repeat").cloned().map(Box::new);
        let input = row.get("id").and(row.get("input")).filter(|input| !is_empty(input));
        // Messages are compared as they are sent, without an answer at their end.
        let sent = input.filter(|it| !it.items().is_empty()).and_then(|it| Input::read(it).ok());
        let input = sent.map(|sent| gist(&sent.node())).or_else(|| input.map(gist));
        rows.entry(key).or_default().push(Row { reply, repeat, input, place: row.place.clone() });
        Ok(())
    }

    fn find(&self, id: &str, input: &str) -> Option<&Replies> {
        self.by_id.get(id).or_else(|| self.by_input.get(input))
    }

    fn replies(&self) -> impl Iterator<Item = &Reply> {
        let rows = self.by_id.values().chain(self.by_input.values()).flatten();
        rows.filter_map(|row| row.reply.as_ref())
    }
}

fn is_empty(input: &Node) -> bool {
    input.value == Value::Null || input.as_str().is_some_and(is_blank)
}

/// Digests an input without what changes when a file is saved again: white space, the order of keys,
/// and whether a map is written as JSON text.
fn gist(input: &Node) -> u64 {
    let text = input.as_str().unwrap_or_default().trim_start();
    if text.starts_with(['{', '['])
        && let Ok(parsed) = json::parse(text, &input.place)
    {
        return gist(&parsed);
    }
    let named =
        |name: &str, node| Digest::default().add(name).add(&gist(node).to_string()).finish();
    let mut digest = Digest::default();
    text.split_whitespace().for_each(|word| _ = digest.add(word));
    let items = input.items().iter().enumerate().map(|(at, item)| named(&at.to_string(), item));
    let entries = input.entries().iter().map(|entry| named(&entry.key, &entry.node));
    items.chain(entries).fold(digest.finish(), u64::wrapping_add)
}

impl Row {
    /// One field of the input will do, as a file may keep only the question.
    fn was_made_for(&self, input: &str) -> bool {
        self.input.is_none_or(|recorded| {
            let has_field = |map: Node| map.entries().iter().any(|it| gist(&it.node) == recorded);
            gist(&Node::text(input, self.place.clone())) == recorded
                || json::parse(input, &self.place).is_ok_and(has_field)
        })
    }
}

impl Caller for Recording {
    /// A single reply is taken to repeat.
    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        let rows = self.find(request.id(), request.text());
        let row =
            rows.and_then(|rows| rows.get(if rows.len() == 1 { 0 } else { request.repeat() }));
        if let Some(Row { place, .. }) = row.filter(|row| !row.was_made_for(request.text())) {
            return Err(CallError::permanent(format!(
                "the reply at {place} was recorded for another input; record it again, or set `columns: {{input: null}}` if that column holds something else, such as the whole prompt"
            )));
        }
        row.and_then(|row| row.reply.clone())
            .ok_or_else(|| CallError::permanent("no recorded reply"))
    }
}

impl Target for Recorded {
    fn start(&self, _settings: &RunSettings, _: Option<&Arc<Cassette>>) -> Started {
        Ok(self.replies.clone())
    }

    fn identity(&self) -> String {
        "recorded".into()
    }

    fn call_kind(&self) -> CallKind {
        CallKind::Recorded
    }

    fn replies_held(&self) -> usize {
        self.held
    }

    fn gives(&self, part: Part<'_>) -> bool {
        self.replies.replies().any(|reply| match part {
            Part::Output => reply.output.is_some(),
            Part::ToolCalls => !reply.tool_calls.is_empty(),
            Part::ContextTexts => reply.contexts.iter().any(|context| context.text.is_some()),
            // A plain string may be an id, unless it is a passage.
            Part::ContextIds => reply.contexts.iter().any(|context| {
                context.id.is_some()
                    || context.text().is_some_and(|text| !text.contains(char::is_whitespace))
            }),
            Part::Stage(name) => reply.stages.iter().any(|(stage, _)| stage == name),
        })
    }

    fn check_for_unread_calls(&self) -> Result<(), Problems> {
        self.files.check_for_unread_calls()
    }

    fn admit(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        let mut warnings = self.warnings.clone();
        let none_found =
            cases.iter().all(|case| self.replies.find(&case.id, &case.input.text()).is_none());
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
