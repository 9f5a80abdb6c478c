//! One case as data for the script. `script/data.js` describes the same shapes.

use serde::Serialize;

use super::calls::{self, Calls};
use crate::metric::StoredSignature;
use crate::outcome::{AssertionOutcome, CaseOutcome, CaseResult, OnRef, Results, Sources};
use crate::report::figures::and_more;
use crate::stats::Fixed;
use crate::text::counted;

const MOST_IN_A_LIST: usize = 20;

/// How much of a case the page can still take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Room {
    Ample,
    /// Texts are shorter, and there are no passages and no further replies.
    Tight,
}

impl Room {
    fn longest_text(self) -> usize {
        match self {
            Self::Ample => 20_000,
            Self::Tight => 2_000,
        }
    }

    /// The start of `text` that fits, and the number of characters that do not.
    fn split(self, text: &str) -> (&str, usize) {
        let most = self.longest_text();
        match (text.len() > most).then(|| text.char_indices().nth(most)).flatten() {
            Some((end, _)) => (&text[..end], text[end..].chars().count()),
            None => (text, 0),
        }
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Case<'a> {
    id: &'a str,
    place: String,
    tags: &'a [String],
    input: String,
    expected: Vec<String>,
    relevant: &'a [String],
    now: Answer<'a>,
    #[serde(skip_serializing_if = "is_default")]
    must_pass: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Before<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rival: Option<Answer<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    on_ref: Option<RefVersion<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_half: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    contexts: Option<Contexts<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<Calls>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assertions: Vec<Assertion<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    replies: Vec<(usize, Answer<'a>)>,
}

#[derive(Serialize)]
struct Scores<'a> {
    scores: &'a [Option<Fixed>],
    #[serde(skip_serializing_if = "Option::is_none")]
    replies: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    right: Option<&'a [Option<usize>]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    #[serde(flatten)]
    scores: Scores<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    left_out: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    retrieved: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<(usize, String)>,
    #[serde(skip_serializing_if = "is_default")]
    unstable: bool,
}

#[derive(Serialize)]
struct Before<'a> {
    #[serde(flatten)]
    scores: Scores<'a>,
    /// Left out if it is today's.
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rest: Option<Rest>,
}

/// What is known of the part of an earlier output that the page lacks.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Rest {
    Changed,
    Unknown,
}

#[derive(Serialize)]
struct RefVersion<'a> {
    expected: Vec<String>,
    #[serde(flatten)]
    scores: Scores<'a>,
}

#[derive(Serialize)]
struct Contexts<'a> {
    count: usize,
    first: Vec<Context<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Context<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    left_out: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Assertion<'a> {
    text: &'a str,
    place: String,
    held: Fixed,
    #[serde(skip_serializing_if = "is_default")]
    has_broken: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<'a> Case<'a> {
    pub fn new(results: &'a Results, case: &'a CaseOutcome, must_pass: bool, room: Room) -> Self {
        let (extras, answer) = (case.extras(), |result| Answer::new(results, result, room));
        let replies = extras.iter().filter(|_| room == Room::Ample).flat_map(|it| &it.replies);
        let mut now = answer(&case.now);
        // The assertions give their own reasons.
        now.notes.retain(|(metric, _)| {
            case.assertions().is_empty() || !results.metrics[*metric].is_of_assertions()
        });
        Self {
            id: &case.id,
            place: case.place.to_string(),
            tags: &case.tags,
            input: room.fit(&case.input),
            expected: room.first_few(&case.expected),
            relevant: &case.relevant,
            now,
            must_pass,
            description: case.description().map(|text| room.fit(text)),
            before: case.before().map(|before| Before::new(case, before, room)),
            rival: case.rival.as_deref().map(answer),
            on_ref: case.on_ref.as_deref().map(|OnRef { expected, result, .. }| RefVersion {
                expected: room.first_few(expected),
                scores: Scores::of(result),
            }),
            other_half: results.other_half(case).map(|half| half.id.as_str()),
            turn: extras.and_then(|it| it.turn),
            history: extras.and_then(|it| Some(room.fit(it.sources.history.as_ref()?))),
            contexts: extras.and_then(|it| Contexts::of(&it.sources, room)),
            calls: calls::side_by_side(results, case),
            assertions: assertions(case, room),
            replies: replies.map(|reply| (reply.count, answer(&reply.result))).collect(),
        }
    }
}

impl<'a> Scores<'a> {
    fn of(CaseResult { scores, replies, .. }: &'a CaseResult) -> Self {
        let replies = replies.as_deref();
        Self { scores, replies: replies.map(|it| it.count), right: replies.map(|it| &*it.right) }
    }
}

impl<'a> Answer<'a> {
    fn new(results: &Results, result: &'a CaseResult, room: Room) -> Self {
        let shown = result.reply.shown();
        let output = shown.as_deref().map(|output| room.split(output));
        let note = |(metric, note): &(usize, String)| {
            let is_diff = StoredSignature::is_of_tool_calls(&results.metrics[*metric].signature);
            (*metric, if is_diff { calls::reasons(note) } else { room.fit(note) })
        };
        Self {
            scores: Scores::of(result),
            output: output.map(|(start, _)| start.into()),
            left_out: output.map_or(0, |(_, rest)| rest),
            error: result.error.as_deref().map(|error| room.fit(error)),
            retrieved: result.reply.retrieved(),
            notes: result.notes.iter().map(note).collect(),
            unstable: result.is_unstable,
        }
    }
}

impl<'a> Before<'a> {
    fn new(case: &CaseOutcome, before: &'a CaseResult, room: Room) -> Self {
        let scores = Scores::of(before);
        // The digests are of the reply that a baseline would keep, which may not be the one shown.
        let is_only_reply =
            case.now.replies.is_none() || case.extras().is_some_and(|it| it.replies.len() == 1);
        let is_same = match case.is_before_cut {
            true => case.has_same_digest && is_only_reply,
            false => before.output() == case.now.reply.shown().as_deref(),
        };
        let Some(output) = before.output().filter(|_| !is_same) else {
            return Self { scores, output: None, rest: None };
        };
        let kept = output.strip_suffix('…').filter(|_| case.is_before_cut).unwrap_or(output);
        let (start, left_out) = room.split(kept);
        let rest = match (case.is_before_cut, left_out) {
            (false, 0) => None,
            (true, _) if !(case.has_unseen_change && is_only_reply) => Some(Rest::Unknown),
            _ => Some(Rest::Changed),
        };
        Self { scores, output: Some(start), rest }
    }
}

impl<'a> Contexts<'a> {
    fn of(Sources { contexts, context_count, .. }: &'a Sources, room: Room) -> Option<Self> {
        let first = contexts.iter().map(|context| Context {
            id: context.id.as_deref(),
            text: context.text.as_deref().filter(|_| room == Room::Ample),
            left_out: context.left_out,
        });
        let first = first.filter(|it| it.id.is_some() || it.text.is_some());
        (*context_count > 0).then(|| Self { count: *context_count, first: first.collect() })
    }
}

/// Its own, and those that only the ref's version of it misses.
fn assertions(case: &CaseOutcome, room: Room) -> Vec<Assertion<'_>> {
    let is_own =
        |of_ref: &AssertionOutcome| case.assertions().iter().any(|it| it.text == of_ref.text);
    let of_ref = case.on_ref.iter().flat_map(|on_ref| &on_ref.assertions);
    let of_ref =
        of_ref.filter(|it| !it.holds() && !is_own(it)).map(|it| (it, "on the base".into()));
    let own = case.assertions().iter().map(|it| (it, it.place.to_string()));
    (own.chain(of_ref))
        // A case that errored misses them all, which says nothing about any.
        .filter(|(it, _)| it.holds() || it.reason.is_some() || case.now.error.is_none())
        .map(|(it, place)| Assertion {
            text: &it.text,
            place,
            held: it.held,
            has_broken: it.has_broken,
            reason: it.reason.as_deref().map(|reason| room.fit(reason)),
        })
        .collect()
}
