//! One case as data for the script. `script/data.js` declares its types.

use serde_json::{Value, json};

use super::calls;
use crate::error::Place;
use crate::metric::Note;
use crate::outcome::{AssertionOutcome, CaseOutcome, CaseResult, OnRef, Results, Sources};
use crate::report::figures::and_more;
use crate::text::{counted, opening};

const MOST_IN_A_LIST: usize = 20;

/// How much of a case goes into the page. Later cases get less once the page is large.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Room {
    Ample,
    /// Texts are shorter, and there are no passages and no further replies.
    Tight,
}

impl Room {
    /// The start of `text` that fits, and the number of characters that do not.
    fn split(self, text: &str) -> (&str, usize) {
        let start = opening(text, if self == Self::Ample { 20_000 } else { 2_000 });
        (start, text[start.len()..].chars().count())
    }

    fn fit(self, text: &str) -> String {
        match self.split(text) {
            (whole, 0) => whole.into(),
            (start, rest) => format!("{start}… ({} not kept)", counted(rest, "more character")),
        }
    }

    fn first_few(self, texts: &[String]) -> Vec<String> {
        let rest = and_more(texts.len(), MOST_IN_A_LIST);
        texts.iter().take(MOST_IN_A_LIST).map(|text| self.fit(text)).chain(rest).collect()
    }
}

/// One object with the members of `always`, and those of `optional` that are not null, false or `[]`.
fn object(mut always: Value, optional: Value) -> Value {
    let Value::Object(members) = optional else { return always };
    for (key, value) in members {
        if !(value.is_null() || value == false || value.as_array().is_some_and(Vec::is_empty)) {
            always[key] = value;
        }
    }
    always
}

pub(super) fn case(results: &Results, case: &CaseOutcome, must_pass: bool, room: Room) -> Value {
    let case = &*case.as_scored();
    let extras = case.extras();
    let replies = extras.iter().filter(|_| room == Room::Ample).flat_map(|it| &it.replies);
    let replies = replies.map(|reply| json!([reply.count, answer(&reply.result, |_| true, room)]));
    // The assertions give their own reasons.
    let shows_note =
        |metric: usize| case.assertions().is_empty() || !results.metrics[metric].is_of_assertions();
    let on_ref = |OnRef { expected, result, .. }: &OnRef| {
        object(json!({"expected": room.first_few(expected)}), scores(result))
    };
    let always = json!({
        "id": case.id,
        "place": case.place.to_string(),
        "tags": case.tags,
        "input": room.fit(&case.input.text()),
        "expected": room.first_few(&case.expected),
        "relevant": case.relevant,
        "now": answer(&case.now, shows_note, room),
    });
    let optional = json!({
        "mustPass": must_pass,
        "knownFailure": case.known_failure().map(|known| room.fit(&known.reason)),
        "description": case.description().map(|text| room.fit(text)),
        "before": case.before().map(|earlier| before(case, earlier, room)),
        "rival": case.rival.as_deref().map(|rival| answer(rival, |_| true, room)),
        "onRef": case.on_ref.as_deref().map(on_ref),
        "otherHalf": results.other_half(case).map(|half| &half.id),
        "turn": extras.and_then(|it| it.turn),
        "history": extras.and_then(|it| Some(room.fit(&it.sources.history.as_ref()?.text()))),
        "contexts": extras.map(|it| contexts(&it.sources, &case.expected, room)),
        "calls": calls::side_by_side(case),
        "assertions": assertions(case, room),
        "replies": replies.collect::<Value>(),
    });
    object(always, optional)
}

fn scores(CaseResult { scores, replies, .. }: &CaseResult) -> Value {
    match replies {
        Some(replies) => {
            json!({"scores": scores, "replies": replies.count, "right": replies.right})
        }
        None => json!({"scores": scores}),
    }
}

fn answer(result: &CaseResult, shows_note: impl Fn(usize) -> bool, room: Room) -> Value {
    let shown = result.reply.shown();
    let (output, left_out) = shown.as_deref().map(|output| room.split(output)).unzip();
    let note = |(metric, note): &(usize, Note)| match note {
        Note::Calls(diff) => json!([metric, calls::reasons(diff)]),
        note => json!([metric, room.fit(&note.to_string())]),
    };
    let optional = json!({
        "output": output,
        "leftOut": left_out.filter(|&characters| characters > 0),
        "error": result.error.as_deref().map(|error| room.fit(error)),
        "retrieved": result.reply.retrieved(),
        "notes": result.notes.iter().filter(|it| shows_note(it.0)).map(note).collect::<Value>(),
        "unstable": result.is_unstable,
    });
    object(scores(result), optional)
}

/// The output is left out if it is the same as today's. `rest` says what is known of the part of it
/// that the page lacks.
fn before(case: &CaseOutcome, before: &CaseResult, room: Room) -> Value {
    // The digests are of the reply that a baseline would keep, which may not be the one shown.
    let is_only_reply =
        case.now.replies.is_none() || case.extras().is_some_and(|it| it.replies.len() == 1);
    let is_same = match case.is_before_cut {
        true => case.has_same_digest && is_only_reply,
        false => before.output() == case.now.reply.shown().as_deref(),
    };

    let Some(output) = before.output().filter(|_| !is_same) else { return scores(before) };
    let kept = output.strip_suffix('…').filter(|_| case.is_before_cut).unwrap_or(output);
    let (start, left_out) = room.split(kept);
    let rest = match (case.is_before_cut, left_out) {
        (false, 0) => None,
        (true, _) if !(case.has_unseen_change && is_only_reply) => Some("unknown"),
        _ => Some("changed"),
    };
    object(scores(before), json!({"output": start, "rest": rest}))
}

fn contexts(sources: &Sources, expected: &[String], room: Room) -> Value {
    let Sources { contexts, context_count, .. } = sources;
    let first = contexts.iter().filter_map(|context| {
        let text = context.text.as_ref().filter(|_| room == Room::Ample);
        let left_out = (context.left_out > 0).then_some(context.left_out);
        let members = json!({"id": context.id, "text": text, "leftOut": left_out});
        context.id.as_ref().or(text).map(|_| object(json!({}), members))
    });
    let answer = sources.whereabouts(expected).map(|found| found.to_string());
    let first: Value = first.collect();
    object(json!({"count": context_count}), json!({"first": first, "answer": answer}))
}

/// The case's own assertions, and those that only the ref's version of it misses.
fn assertions(case: &CaseOutcome, room: Room) -> Value {
    let is_own =
        |of_ref: &AssertionOutcome| case.assertions().iter().any(|it| it.text == of_ref.text);
    let of_ref = case.on_ref.iter().flat_map(|on_ref| &on_ref.assertions);
    let of_ref =
        of_ref.filter(|it| !it.holds() && !is_own(it)).map(|it| (it, "on the base".into()));
    let place = |place: &Place| match place.path() == case.place.path() && place.line > 0 {
        true => format!("line {}", place.line),
        false => place.to_string(),
    };
    let own = case.assertions().iter().map(|it| (it, place(&it.place)));
    (own.chain(of_ref))
        // A case that errored misses every assertion, which says nothing about any one of them.
        .filter(|(it, _)| it.holds() || it.reason.is_some() || case.now.error.is_none())
        .map(|(it, place)| {
            let reason = it.reason.as_deref().map(|reason| room.fit(reason));
            let always = json!({"text": *it.text, "place": place, "held": it.held});
            object(always, json!({"hasBroken": it.has_broken, "reason": reason}))
        })
        .collect()
}
