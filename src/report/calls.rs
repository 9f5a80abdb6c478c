//! A reply's tool calls, with their results and with the wrong ones marked.

use std::collections::{BTreeMap, BTreeSet};

use super::Paint;
use super::figures::more_of;
use super::outputs::{Extent, Field};
use crate::case::{ToolCall, ToolResult, WrongCall};
use crate::document::json;
use crate::metric::Note;
use crate::outcome::CaseResult;
use crate::text::{excerpt, plain};

/// The positions of the calls that any metric or assertion finds fault with.
#[derive(Default)]
pub(super) struct Marks {
    /// Each call that was made, with the positions of its wrong arguments.
    pub made: BTreeMap<usize, BTreeSet<usize>>,
    pub expected: BTreeSet<usize>,
}

impl Marks {
    pub fn of(result: &CaseResult) -> Self {
        let mut marks = Self::default();
        for wrong in result.notes.iter().flat_map(|(_, note)| note.wrong_calls()) {
            match wrong {
                WrongCall::Made { position, arguments } => {
                    marks.made.entry(position).or_default().extend(arguments);
                }
                WrongCall::Expected { position } => _ = marks.expected.insert(position),
            }
        }
        marks
    }
}

/// The text of a call in pieces, of which each `wrong` argument is one and is marked `true`.
pub(super) fn pieces(call: &ToolCall, wrong: &BTreeSet<usize>) -> Vec<(String, bool)> {
    let Some(Ok(arguments)) = (!wrong.is_empty()).then(|| call.parsed()) else {
        return vec![(call.to_string(), false)];
    };
    let (mut pieces, mut right) = (Vec::new(), format!("{}({{", call.name));
    for (position, entry) in arguments.entries().iter().enumerate() {
        right += if position > 0 { "," } else { "" };
        let argument = format!("{}:{}", json::quoted(&entry.key), json::write(&entry.node));
        match wrong.contains(&position) {
            true => pieces.extend([(std::mem::take(&mut right), false), (argument, true)]),
            false => right += &argument,
        }
    }
    pieces.push((right + "})", false));
    pieces
}

/// What a call gave, in at most `most` characters after its label.
pub(super) fn result(call: &ToolCall, most: usize) -> Option<String> {
    Some(match call.result.as_ref()? {
        ToolResult::Value(text) => excerpt(text, most),
        ToolResult::Error(text) => format!("error: {}", excerpt(text, most)),
        ToolResult::NoStub => "error: no stub matches this call".into(),
    })
}

/// A numbered line for each call. There are none where the output and a metric's diff say it all.
pub(super) fn fields(of: &CaseResult, extent: Extent, paint: Paint) -> Vec<Field> {
    const FEW: usize = 8;
    const MOST_IN_BRIEF: usize = 20;
    const LONGEST_PIECE: usize = 120;
    let (calls, marks) = (of.reply.tool_calls(), Marks::of(of));
    let is_asserted = |(_, note): &(usize, Note)| {
        matches!(note, Note::Assertions(_)) && !note.wrong_calls().is_empty()
    };
    let says_more = calls.iter().any(|call| call.result.is_some())
        || of.reply.whole().is_some_and(|reply| reply.are_calls_unchecked)
        || of.notes.iter().any(is_asserted)
        || (extent == Extent::Whole && calls.len() > 1 && !marks.made.is_empty());
    if !says_more {
        return Vec::new();
    }
    let [most, longest] =
        if extent == Extent::Whole { [usize::MAX; 2] } else { [MOST_IN_BRIEF, LONGEST_PIECE] };
    let is_shown = |(position, _): &(usize, &ToolCall)| {
        extent == Extent::Whole
            || calls.len() <= FEW
            || marks.made.contains_key(position)
            || (marks.made.is_empty() && *position < FEW)
    };
    let line = |(position, call): (usize, &ToolCall)| {
        let wrong = marks.made.get(&position);
        let piece = |(text, is_wrong): (String, bool)| match plain(&excerpt(&text, longest)) {
            text if is_wrong => paint.bad(text),
            text => text,
        };
        let text: String =
            pieces(call, wrong.unwrap_or(&BTreeSet::new())).into_iter().map(piece).collect();
        let mark = wrong.map(|_| paint.bad("✕ ")).unwrap_or_default();
        let result = result(call, longest).map(|it| paint.faint(format!(" → {}", plain(&it))));
        format!("{}. {mark}{text}{}", position + 1, result.unwrap_or_default())
    };
    let mut lines: Vec<_> =
        calls.iter().enumerate().filter(is_shown).take(most).map(line).collect();
    lines.extend(more_of(calls.len(), lines.len(), "call"));
    std::iter::once("calls").chain(std::iter::repeat("")).zip(lines).collect()
}
